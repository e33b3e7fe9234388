#ifndef COCO_IR_ONNX_INTERNAL_EXPORT_VALUE_NAMES_H_
#define COCO_IR_ONNX_INTERNAL_EXPORT_VALUE_NAMES_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/onnx/internal/export/unique_names.h"

namespace coco::internal::onnx {

// The field of the graph that an Opaque op stands for, or 0 if it is a node. Its name is in the
// bytes that it carries, and so cannot change.
uint32_t initializer_field(const Op* op);

// The names under which a graph's values are written. The interface has the first pick, then values
// that have names, and then the rest. A block is named before those inside it, which may not shadow
// it.
class ValueNames {
 public:
  ValueNames(const Graph& graph, bool is_function)
      : graph_(graph), is_function_(is_function), values_(graph.manager()) {}

  // Names the block's values. Returns the name that each output must have, or "" if any will do.
  absl::StatusOr<std::vector<absl::string_view>> enter(const Block* block);
  // Frees the names that were taken since the matching enter().
  void leave();

  // Empty for an absent result.
  absl::string_view of(const Value* value) const { return values_[value]; }
  // A name for something that is no value of the graph.
  absl::string_view make(absl::string_view stem) { return names_.make(stem); }

 private:
  absl::StatusOr<absl::string_view> pin_output(size_t index);

  const Graph& graph_;
  const bool is_function_;
  ValueArray<absl::string_view> values_;
  Names names_;
  std::vector<size_t> outer_sizes_;
};

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_EXPORT_VALUE_NAMES_H_
