#include "coco/ir/onnx/internal/export/value_names.h"

#include <string>

#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/onnx/internal/proto/attributes.h"
#include "coco/ir/onnx/internal/proto/fields.h"

namespace coco::internal::onnx {

uint32_t initializer_field(const Op* op) {
  const auto* opaque = dyn_cast<Opaque>(op);
  if (!opaque || op->num_results() != 1 || opaque->attributes().values.size() != 1 ||
      !bytes_carried_by(opaque->attributes().values[0].second)) {
    return 0;
  }
  if (opaque->attributes().name == kSparseInitializer) return InGraph::kSparseInitializer;
  return opaque->attributes().name == kOtherInitializer ? uint32_t{InGraph::kInitializer} : 0;
}

absl::StatusOr<std::vector<absl::string_view>> ValueNames::enter(const Block* block) {
  outer_sizes_.push_back(names_.size());
  const auto claim = [&](const Value* value) {
    const absl::string_view name = Access::name(value);
    if (values_[value].empty() && names_.claim(name)) values_[value] = name;
  };
  const auto invent = [&](const Value* value, absl::string_view stem) {
    if (!values_[value].empty()) return;
    const absl::string_view name = Access::name(value);
    values_[value] = make(name.empty() ? stem : name);
  };
  for (const Value* argument : block->arguments()) claim(argument);
  std::vector<absl::string_view> outputs(block->num_outputs());
  for (size_t i = 0; block == graph_.body() && i < outputs.size(); ++i) {
    COCO_ASSIGN_OR_RETURN(outputs[i], pin_output(i));
  }
  for (const Op* op : block->ops()) {
    for (const Value* result : op->results()) claim(result);
  }
  for (const Value* argument : block->arguments()) invent(argument, "input");
  for (const Op* op : block->ops()) {
    for (const Value* result : op->results()) {
      const bool is_absent = isa<Opaque>(op) && Access::name(result).empty() && !result->has_uses();
      if (!is_absent) invent(result, op->kind().short_name());
    }
  }
  return outputs;
}

void ValueNames::leave() {
  names_.shrink_to(outer_sizes_.back());
  outer_sizes_.pop_back();
}

absl::StatusOr<absl::string_view> ValueNames::pin_output(size_t index) {
  const absl::string_view name = graph_.output_name(index);
  absl::string_view& own = values_[graph_.output(index)];
  if (name.empty() || (is_function_ && own == name)) return absl::string_view();
  if (own != name && !names_.claim(name))
    return error("output ", quote(name), " has the name of an input, which ONNX cannot express");
  if (own.empty() && !initializer_field(graph_.output(index)->producer())) own = name;
  return name;
}

}  // namespace coco::internal::onnx
