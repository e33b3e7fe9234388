#ifndef COCO_IR_SCRIPT_INTERNAL_COMPILING_BATCH_H_
#define COCO_IR_SCRIPT_INTERNAL_COMPILING_BATCH_H_

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/script/internal/compiling/budget.h"
#include "coco/ir/script/internal/compiling/constant_functions.h"
#include "coco/ir/script/internal/compiling/rounding.h"
#include "coco/ir/script/script.h"

namespace coco::internal::script {

// One script while it is defined: what its definitions share, and what their free names mean.
class Batch {
 public:
  // `module` is null for a bare unit.
  Batch(const Source& source, CompilationUnit& unit, const Module* module,
        const Resolvers& resolvers, const ScriptOptions& options);

  const Source& source() const { return source_; }
  CompilationUnit& unit() const { return unit_; }
  const Module* module() const { return module_; }
  const OpSet& ops() const { return options_.ops ? *options_.ops : builtin_ops_; }
  TensorMakers& tensor_makers() { return tensor_makers_; }
  Budget& budget() { return budget_; }
  Roundings& roundings() { return roundings_; }

  // Fails if the name is taken. `def` must stay in place.
  absl::Status add(const Def& def);
  const Def* find(absl::string_view name, bool takes_self) const;

  // A name that is no local variable of `def`. Errors have no location, and suggest `locals` too.
  absl::StatusOr<Item> resolve(const Def& def, absl::string_view name,
                               absl::FunctionRef<std::vector<std::string>()> locals) const;
  // `owner.name`, for a module or a domain. A parameter's path is given as a string.
  absl::StatusOr<Item> member(const Item& owner, absl::string_view name) const;
  // A tuple of them, in the order in which they were added. Fails if there are none.
  absl::StatusOr<Item> submodules(const ModulePath& owner) const;

  // The location for an op that is made at `offset`.
  Location location(size_t offset);
  // An error from the layers below, whose lines name locations, in the style of Source. One that
  // names none of ours points at `offset`.
  absl::Status restyle(const absl::Status& status, size_t offset) const;
  // Nothing unless location() gave it. O(ops).
  std::optional<size_t> offset_of(const Location& location) const;

 private:
  std::optional<Item> find_op_or_domain(const std::string& name) const;
  std::vector<std::string> op_names() const;

  const Source& source_;
  CompilationUnit& unit_;
  const Module* module_;
  const Resolvers& resolvers_;
  const ScriptOptions& options_;
  OpSet builtin_ops_;
  TensorMakers tensor_makers_;
  Budget budget_{unit_.options().max_inlined_ops, source_.text().size()};
  Roundings roundings_;
  absl::flat_hash_map<std::pair<absl::string_view, bool>, const Def*> defs_;
  std::vector<size_t> located_offsets_;
};

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_COMPILING_BATCH_H_
