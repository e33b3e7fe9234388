#include "coco/ir/graph/internal/inference/refinement.h"

#include <utility>

namespace coco::internal {

Type refine(const Type& type, const Type& other) {
  if (!type.is_known()) return other;
  if (type.kind() != other.kind() || type.kind() == Type::Kind::kOpaque) return type;
  if (!type.is_tensor()) {
    const Type element = refine(type.element(), other.element());
    return type.kind() == Type::Kind::kSequence ? Type::sequence(element) : Type::optional(element);
  }
  const DType dtype = type.dtype() == DType::kUnknown ? other.dtype() : type.dtype();
  if (!type.has_rank()) return other.with_dtype(dtype);
  Shape shape = type.shape();
  for (size_t axis = 0; other.has_rank() && other.rank() == shape.size() && axis < shape.size();
       ++axis) {
    if (!shape[axis].is_known()) shape[axis] = other.shape()[axis];
  }
  return Type(dtype, std::move(shape));
}

Type common_type(DType dtype, const Type& a, const Type& b) {
  if (!a.has_rank() || !b.has_rank() || a.rank() != b.rank()) return Type::unranked(dtype);
  Shape shape = a.shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != b.shape()[axis]) shape[axis] = Dim();
  }
  return Type(dtype, std::move(shape));
}

absl::Status refine_types(Op* op, SignatureCache& cache) {
  absl::InlinedVector<const InternedType*, 2> before;
  for (const Value* result : op->results()) before.push_back(Access::type(result));
  COCO_RETURN_IF_ERROR(assign_types(op, cache));
  for (size_t i = 0; i < before.size(); ++i) {
    Value* result = op->result(i);
    if (Access::type(result) != before[i])
      result->set_type(refine(result->type(), before[i]->type));
  }
  return absl::OkStatus();
}

}  // namespace coco::internal
