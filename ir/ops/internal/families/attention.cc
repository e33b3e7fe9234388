#include "coco/ir/ops/attention.h"

#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {
namespace {

// An operand as [N, heads, sequence, size]. `heads` counts only if its rank is 3.
absl::StatusOr<Shape> shape_by_heads(const TypeContext& context, size_t index, int64_t heads) {
  const Type& type = context.type(index);
  if (!type.has_rank() || type.rank() != 3) return context.shape(index, 4);
  const Shape& shape = type.shape();
  if (heads < 1) return context.mismatch(index, "rank 4, or an attribute for its number of heads");
  if (shape[2].is_static() && shape[2].value() % heads != 0)
    return context.mismatch(index, "a last axis that ", heads, " heads divide");
  return Shape{shape[0], heads, shape[1], floor_div(shape[2], heads)};
}

// The keys or the values [N, heads, sequence, size], after the past ones.
absl::StatusOr<Shape> with_past(const TypeContext& context, size_t past, Shape shape) {
  if (!context.has(past)) return shape;
  COCO_RETURN_IF_ERROR(internal::check_shape(context, past, {shape[0], shape[1], Dim(), shape[3]}));
  shape[2] = shape[2] + (*context.shape(past, 4))[2];
  return shape;
}

absl::Status check_attention(const TypeContext& context, const Attention::Attributes& attributes) {
  if (attributes.left_window_size < -1 || attributes.right_window_size < -1)
    return error("a window's size is below -1, expected -1 for no limit");
  if (attributes.softmax_precision != DType::kUnknown) {
    COCO_RETURN_IF_ERROR(
        internal::check_dtype("softmax_precision", attributes.softmax_precision, kFloatTypes));
  }
  if (context.has(Attention::kPastKey) != context.has(Attention::kPastValue))
    return error("found one of past_key and past_value, expected both or neither");
  if (context.has(Attention::kPastKey) && context.has(Attention::kKeyLengths))
    return error("found past_key and key_lengths, expected at most one");
  COCO_RETURN_IF_ERROR(context.dtype(kComputableTypes, {Attention::kMask}).status());
  return context.dtype({DType::kI64}, {Attention::kKeyLengths}).status();
}

absl::Status check_mask(const TypeContext& context, Shape scores) {
  if (!context.has(Attention::kMask) || !context.type(Attention::kMask).has_rank())
    return absl::OkStatus();
  const Shape& mask = context.type(Attention::kMask).shape();
  if (mask.empty() || always_at_most(scores.back() + 1, mask.back()))
    return context.mismatch(Attention::kMask, "a last axis of at most ", scores.back().to_string());
  scores.back() = mask.back();
  return internal::check_stretches(context, Attention::kMask, scores);
}

}  // namespace

absl::StatusOr<std::vector<Type>> Attention::infer(const TypeContext& context,
                                                   const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(check_attention(context, attributes));
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes, {kQuery, kKey, kPastKey}));
  COCO_ASSIGN_OR_RETURN(const DType of_values, context.dtype(kFloatTypes, {kValue, kPastValue}));
  COCO_ASSIGN_OR_RETURN(const Shape query, shape_by_heads(context, kQuery, attributes.q_num_heads));
  COCO_ASSIGN_OR_RETURN(Shape key, shape_by_heads(context, kKey, attributes.kv_num_heads));
  COCO_ASSIGN_OR_RETURN(Shape value, shape_by_heads(context, kValue, attributes.kv_num_heads));
  if (never_equal(key[0], query[0]) || never_equal(key[3], query[3]))
    return context.mismatch(kKey, "the batch and the size of a head that the query has");
  if (key[1] == 0 ||
      (key[1].is_static() && query[1].is_static() && query[1].value() % key[1].value() != 0))
    return context.mismatch(kKey, "a number of heads that divides ", query[1].to_string());
  COCO_ASSIGN_OR_RETURN(key, with_past(context, kPastKey, key));
  COCO_ASSIGN_OR_RETURN(value, with_past(context, kPastValue, value));
  for (const size_t axis : {0, 1, 2}) {
    if (never_equal(value[axis], key[axis])) return context.mismatch(kValue, "one for each key");
  }
  COCO_RETURN_IF_ERROR(internal::check_shape(context, kKeyLengths, {query[0]}));
  const Shape scores = {query[0], query[1], query[2], key[2]};
  COCO_RETURN_IF_ERROR(check_mask(context, scores));

  const Type& type = context.type(kQuery);
  const Type result = !type.has_rank()   ? Type::unranked(dtype)
                      : type.rank() == 3 ? Type(dtype, {query[0], query[2], query[1] * value[3]})
                                         : Type(dtype, {query[0], query[1], query[2], value[3]});
  return std::vector{result, Type(dtype, key), Type(of_values, value), Type(dtype, scores)};
}

std::optional<Work> Attention::work() const {
  const Type& keys = result(1)->type();
  const Type& values = result(2)->type();
  if (!keys.has_rank() || !values.has_rank()) return std::nullopt;
  return Work{result(3)->type().num_elements() * (keys.shape()[3] + values.shape()[3])};
}

absl::StatusOr<Type> RotaryEmbedding::infer(const TypeContext& context,
                                            const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes, {kX, kCos, kSin}));
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI64}, {kPositions}).status());
  COCO_ASSIGN_OR_RETURN(const Shape x, shape_by_heads(context, kX, attributes.num_heads));
  const Dim rotated = attributes.rotary_embedding_dim == 0 ? x[3] : attributes.rotary_embedding_dim;
  if (rotated.is_static() &&
      (rotated.value() < 0 || rotated.value() % 2 != 0 || always_at_most(x[3] + 1, rotated))) {
    return error("it rotates ", rotated.value(), " elements, expected an even number up to ",
                 x[3].to_string());
  }
  COCO_RETURN_IF_ERROR(internal::check_shape(context, kPositions, {x[0], x[2]}));
  Shape table = {x[0], x[2], floor_div(rotated, 2)};
  if (context.has(kPositions)) {
    COCO_ASSIGN_OR_RETURN(const Shape cosines, context.shape(kCos, 2));
    table = {cosines[0], table.back()};
  }
  for (const size_t index : {kCos, kSin})
    COCO_RETURN_IF_ERROR(internal::check_shape(context, index, table));
  return context.type(kX).with_dtype(dtype);
}

absl::StatusOr<Type> TensorScatter::infer(const TypeContext& context,
                                          const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(DTypeSet::all(), {kCache, kUpdate}));
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI64}, {kStarts}).status());
  const Type& cache = context.type(kCache);
  if (!cache.has_rank()) return Type::unranked(dtype);
  COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(attributes.axis, cache.rank()));
  if (axis == 0) return error("axis is ", attributes.axis, ", expected one after the batch's");
  COCO_ASSIGN_OR_RETURN(const Shape update, context.shape(kUpdate, cache.rank()));
  Shape expected = cache.shape();
  if (!always_at_most(expected[axis] + 1, update[axis])) expected[axis] = update[axis];
  COCO_RETURN_IF_ERROR(internal::check_shape(context, kUpdate, expected));
  COCO_RETURN_IF_ERROR(internal::check_shape(context, kStarts, {expected[0]}));
  return cache.with_dtype(dtype);
}

}  // namespace coco
