// A small Python-like language that defines functions and methods. See docs/script.md.
#ifndef COCO_IR_SCRIPT_SCRIPT_H_
#define COCO_IR_SCRIPT_SCRIPT_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "coco/ir/graph/op_set.h"
#include "coco/ir/module/module.h"

namespace coco {

// What a free name stands for: a constant or a function.
using Resolved = std::variant<StackValue, std::shared_ptr<Function>>;
// Gives nothing for a name that it does not know. It is not kept after define() returns.
using Resolver = std::function<std::optional<Resolved>(absl::string_view name)>;

struct Resolvers {
  Resolver shared{};
  // By the name of a `def`. It is asked before the shared one.
  std::map<std::string, Resolver> by_definition{};
};

struct ScriptOptions {
  // For messages and locations.
  std::string file_name = "<script>";
  // The ops that the script can name; by default, builtin_ops(). Not kept after define() returns.
  const OpSet* ops = nullptr;
  // For all that full() and random() make in one script.
  int64_t max_constant_bytes = int64_t{1} << 30;
};

// Each defines every `def` in `source`, or none. In a module, those that take `self` are methods,
// and the others are free functions of its unit.
absl::Status define(CompilationUnit& unit, absl::string_view source,
                    const Resolvers& resolvers = {}, const ScriptOptions& options = {});
absl::Status define(const Module& module, absl::string_view source, const Resolvers& resolvers = {},
                    const ScriptOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_SCRIPT_SCRIPT_H_
