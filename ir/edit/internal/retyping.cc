#include "coco/ir/edit/internal/retyping.h"

#include <algorithm>

#include "coco/ir/graph/describe.h"

namespace coco::internal {
namespace {

Type without_sizes(const Type& type) {
  if (type.kind() == Type::Kind::kSequence) return Type::sequence(without_sizes(type.element()));
  if (type.kind() == Type::Kind::kOptional) return Type::optional(without_sizes(type.element()));
  return type.is_tensor() ? Type::unranked(type.dtype()) : type;
}

}  // namespace

void Retyper::set_type(Value* value, const Type& type) {
  log_.save(value);
  value->set_type(type);
  mark(value);
}

absl::Status Retyper::update(Op* op) {
  const auto is_any_changed = [&](const auto& values) {
    return std::any_of(values.begin(), values.end(),
                       [&](const Value* value) { return value && changed_.contains(value); });
  };
  const bool has_rule = op->kind().mechanics.infer != nullptr;
  bool is_affected = is_any_changed(op->operands());
  for (Block* block : op->blocks()) {
    for (Value* argument : block->arguments()) {
      if (is_affected)
        set_type(argument, has_rule ? argument->type() : without_sizes(argument->type()));
    }
    for (Op* inner : block->ops()) COCO_RETURN_IF_ERROR(update(inner));
    is_affected |= is_any_changed(block->outputs());
  }
  if (!is_affected) return absl::OkStatus();
  log_.save(op);
  if (const absl::Status status = assign_types(op, cache_); !status.ok())
    return error_at(op, status);
  for (Value* result : op->results()) {
    if (!has_rule) result->set_type(without_sizes(result->type()));
    mark(result);
  }
  return absl::OkStatus();
}

}  // namespace coco::internal
