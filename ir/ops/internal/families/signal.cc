#include "coco/ir/ops/signal.h"

#include <algorithm>
#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {
namespace {

using internal::integer_operand;

// Of a signal whose last axis is `parts` long, which must be `only` unless that is unknown.
absl::Status check_parts(const TypeContext& context, const Dim& parts, const Dim& only) {
  if ((!never_equal(parts, 1) || !never_equal(parts, 2)) && !never_equal(parts, only))
    return absl::OkStatus();
  return context.mismatch(0, "a last axis of ", only.is_known() ? only.to_string() : "1 or 2");
}

Dim one_side_of(const Dim& length) { return floor_div(length, 2) + 1; }

// A length that is a prime has no fast transform.
std::optional<Work> transform_work(const Op* op, size_t axis) {
  const Type& type = op->result()->type();
  if (!type.has_rank()) return std::nullopt;
  return Work{0, type.num_elements() * type.shape()[axis] * 2};
}

}  // namespace

absl::StatusOr<Type> DFT::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes, {kX}));
  COCO_ASSIGN_OR_RETURN(Dim length,
                        context.has(kLength) ? integer_operand(context, kLength, 1) : Dim());
  COCO_ASSIGN_OR_RETURN(const Dim listed,
                        context.has(kAxis) ? integer_operand(context, kAxis) : Dim(-2));
  if (!context.type(kX).has_rank()) return Type::unranked(dtype);
  Shape shape = context.type(kX).shape();
  if (shape.size() < 2) return context.mismatch(kX, "rank 2 or more");
  const bool gives_reals = attributes.onesided && attributes.inverse;
  COCO_RETURN_IF_ERROR(check_parts(context, shape.back(),
                                   gives_reals           ? 2
                                   : attributes.onesided ? 1
                                                         : Dim()));
  shape.back() = gives_reals ? 1 : 2;
  if (!listed.is_static()) {
    if (context.has(kLength) || attributes.onesided)
      std::fill(shape.begin(), shape.end() - 1, Dim());
    return Type(dtype, std::move(shape));
  }
  COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(listed.value(), shape.size()));
  if (axis + 1 == shape.size())
    return error("axis is ", listed.value(), ", expected any but the last");
  if (!context.has(kLength)) length = gives_reals ? (shape[axis] - 1) * 2 : shape[axis];
  if (always_at_most(length, 0)) return context.mismatch(kX, "a signal of at least one element");
  shape[axis] = attributes.onesided && !gives_reals ? one_side_of(length) : length;
  return Type(dtype, std::move(shape));
}

std::optional<Work> DFT::work() const {
  const Type& type = result()->type();
  const Dim axis = operand(kAxis) ? operand_integers(this, kAxis).value_or(Shape(1))[0] : -2;
  if (!type.has_rank() || !axis.is_static()) return std::nullopt;
  const absl::StatusOr<size_t> resolved = resolve_axis(axis.value(), type.rank());
  return resolved.ok() ? transform_work(this, *resolved) : std::nullopt;
}

absl::StatusOr<Type> STFT::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes, {kSignal, kWindow}));
  const Type& type = context.type(kSignal);
  if (type.has_rank() && type.rank() == 2)  // As PyTorch has exported it.
    return absl::UnimplementedError("its signal has no axis for real and imaginary parts");
  COCO_ASSIGN_OR_RETURN(const Shape signal, context.shape(kSignal, 3));
  COCO_RETURN_IF_ERROR(check_parts(context, signal[2], attributes.onesided ? 1 : Dim()));
  COCO_ASSIGN_OR_RETURN(const Dim step, integer_operand(context, kFrameStep, 1));
  COCO_ASSIGN_OR_RETURN(Dim length, context.has(kFrameLength)
                                        ? integer_operand(context, kFrameLength, 1)
                                    : context.has(kWindow) ? Dim()
                                                           : signal[1]);
  if (context.has(kWindow)) {
    COCO_RETURN_IF_ERROR(internal::check_shape(context, kWindow, {length}));
    length = *unify(length, context.shape(kWindow, 1)->front());
  }
  if (length == 0 || always_at_most(signal[1] + 1, length))
    return error("a frame is ", length.to_string(), " long, expected 1 to ", signal[1].to_string());
  return Type(dtype, {signal[0], floor_div(signal[1] - length, step) + 1,
                      attributes.onesided ? one_side_of(length) : length, 2});
}

std::optional<Work> STFT::work() const { return transform_work(this, 2); }

absl::StatusOr<Type> internal::infer_cosine_window(const TypeContext& context, DType dtype) {
  COCO_RETURN_IF_ERROR(check_dtype("output_datatype", dtype, kNumberTypes));
  COCO_ASSIGN_OR_RETURN(const Dim size, integer_operand(context, 0, 0));
  return Type(dtype, {size});
}

absl::StatusOr<Type> MelWeightMatrix::infer(const TypeContext& context,
                                            const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(
      internal::check_dtype("output_datatype", attributes.output_datatype, kNumberTypes));
  COCO_ASSIGN_OR_RETURN(const Dim bins, integer_operand(context, kBins, 0));
  COCO_ASSIGN_OR_RETURN(const Dim length, integer_operand(context, kDftLength, 0));
  COCO_RETURN_IF_ERROR(integer_operand(context, kSampleRate, 1).status());
  for (const size_t edge : {kLowerHertz, kUpperHertz})
    COCO_RETURN_IF_ERROR(internal::check_one_element(context, edge, kFloatTypes));
  return Type(attributes.output_datatype, {one_side_of(length), bins});
}

}  // namespace coco
