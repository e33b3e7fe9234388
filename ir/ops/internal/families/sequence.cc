#include "coco/ir/ops/sequence.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"
#include "coco/ir/ops/slicing.h"

namespace coco {
namespace {

// The type of the elements of operand 0. Any operands after it are tensors, and `position` is one.
absl::StatusOr<Type> element_type(const TypeContext& context, size_t position = 1) {
  for (size_t i = 1; i < context.num_operands(); ++i) {
    if (context.has(i) && context.type(i).is_known() && !context.type(i).is_tensor()) {
      return context.mismatch(i, "a tensor");
    }
  }
  COCO_RETURN_IF_ERROR(internal::check_one_element(context, position, internal::kIndexTypes));
  const Type& sequence = context.type(0);
  if (!sequence.is_known()) return Type();
  if (sequence.kind() != Type::Kind::kSequence) return context.mismatch(0, "a sequence");
  return sequence.element();
}

// The size that all the pieces of an axis have, if they have one.
absl::StatusOr<Dim> piece_size(const TypeContext& context, const Dim& size) {
  constexpr size_t kSplit = SplitToSequence::kSplit;
  const Type& split = context.type(kSplit);
  if (split.has_rank() && split.rank() == 0) {
    const Dim each = context.integers(kSplit).value_or(Shape(1)).front();
    if (always_at_most(each, 0))
      return error("split is ", each.to_string(), ", expected at least 1");
    if (always_at_most(size, each)) return size;
    return floor_div(size, each) * each == size && size.is_known() ? each : Dim();
  }
  COCO_ASSIGN_OR_RETURN(const auto pieces,
                        internal::sizes_operand(context, kSplit, internal::kIndexTypes));
  if (!pieces) return Dim();
  COCO_RETURN_IF_ERROR(internal::check_pieces(*pieces, size));
  const bool are_equal =
      !pieces->empty() && std::equal(pieces->begin() + 1, pieces->end(), pieces->begin());
  return are_equal ? pieces->front() : Dim();
}

}  // namespace

absl::StatusOr<Type> SequenceEmpty::infer(const TypeContext& /*context*/,
                                          const Attributes& attributes) {
  if (attributes.dtype == DType::kUnknown) return error("dtype is ?, expected an element type");
  return Type::sequence(Type::unranked(attributes.dtype));
}

absl::StatusOr<Type> SequenceConstruct::infer(const TypeContext& context) {
  if (context.num_operands() == 0) return error("found 0 operands, expected at least 1");
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(DTypeSet::all()));
  Type element = context.type(0);
  for (size_t i = 0; i < context.num_operands(); ++i) {
    element = internal::common_type(dtype, element, context.type(i));
  }
  return Type::sequence(element);
}

absl::StatusOr<Type> SplitToSequence::infer(const TypeContext& context,
                                            const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype(internal::kIndexTypes, {kSplit}).status());
  const Type& x = context.type(kX);
  if (!x.has_rank()) return Type::sequence(Type::unranked(x.dtype()));
  Shape shape = x.shape();
  COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(attributes.axis, shape.size()));
  if (context.has(kSplit)) {
    COCO_ASSIGN_OR_RETURN(shape[axis], piece_size(context, x.shape()[axis]));
  } else if (attributes.keepdims) {
    shape[axis] = 1;
  } else {
    shape.erase(shape.begin() + axis);
  }
  return Type::sequence(Type(x.dtype(), std::move(shape)));
}

absl::StatusOr<Type> ConcatFromSequence::infer(const TypeContext& context,
                                               const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const Type element, element_type(context));
  if (!element.has_rank()) return Type::unranked(element.dtype());
  Shape shape = element.shape();
  const size_t rank = shape.size() + (attributes.new_axis ? 1 : 0);
  COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(attributes.axis, rank));
  if (attributes.new_axis) shape.insert(shape.begin() + axis, Dim());
  shape[axis] = Dim();
  return Type(element.dtype(), std::move(shape));
}

absl::StatusOr<Type> SequenceLength::infer(const TypeContext& context) {
  COCO_RETURN_IF_ERROR(element_type(context).status());
  return Type(DType::kI64, {});
}

absl::StatusOr<Type> SequenceAt::infer(const TypeContext& context) { return element_type(context); }

absl::StatusOr<Type> SequenceInsert::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const Type element, element_type(context, /*position=*/2));
  const Type& x = context.type(1);
  if (!agree(Type::unranked(x.dtype()), element)) {
    return context.mismatch(1, "an element for ", context.type(0).to_string());
  }
  return Type::sequence(internal::common_type(x.dtype(), element, x));
}

absl::StatusOr<Type> SequenceErase::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const Type element, element_type(context));
  return Type::sequence(element);
}

}  // namespace coco
