// Whole modules as text, and .coco files: see docs/text-format.md.
#ifndef COCO_IR_TEXT_MODULE_TEXT_H_
#define COCO_IR_TEXT_MODULE_TEXT_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/literal_printer.h"
#include "coco/ir/module/module.h"
#include "coco/ir/text/parser.h"

namespace coco {

// The version of the format that this release writes. It reads every earlier one too.
inline constexpr int kFormatVersion = 1;
// Submodules may be nested this deep in text.
inline constexpr int kMaxModuleDepth = 100;

// A module that is only this graph, as its method `forward`. It prints as the graph alone.
absl::StatusOr<Module> module_of(std::shared_ptr<const Graph> graph, UnitOptions options = {});

// The version line and the module, with all that it holds. It defines every function first, and
// fails if one fails. A builtin is written as its schema.
absl::StatusOr<std::string> print_module(const Module& module, const PrintOptions& options = {});

struct LoadOptions {
  // Functions are verified whatever `text.verify` says.
  ParseOptions text{};
  // For the unit of every module that is read.
  UnitOptions unit{};
  // The code of the builtin with that qualified name. One that gets none fails when it is called.
  std::function<Builtin(const std::string& name)> find_builtin{};
  // Where the weights file is. For load_module(), the default is beside the text.
  std::optional<std::string> weights_folder{};
};

absl::StatusOr<Module> parse_module(absl::string_view text, const LoadOptions& options = {});

// Reads a .coco file and maps its weights file, which stays mapped while any tensor needs it.
absl::StatusOr<Module> load_module(const std::string& path, LoadOptions options = {});

struct SaveOptions {
  // A tensor with more elements goes to the weights file.
  int64_t max_inline_elements = 16;
};

// Writes `path` and, if any tensor is large, "`path`.HASH.weights", and then removes the weights
// file of the text that it replaced. If it fails or is killed, the earlier files still load. The
// module may have been loaded from them.
absl::Status save_module(const Module& module, const std::string& path,
                         const SaveOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_TEXT_MODULE_TEXT_H_
