#include "coco/ir/ops/elementwise.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {
namespace {

using internal::map_integers;
using Dims = absl::Span<const Dim>;

// Rounded towards zero, which takes knowing both signs.
Dim truncating_div(const Dim& a, const Dim& b) {
  const auto sign_of = [](const Dim& x) -> Dim {
    return always_at_most(0, x) ? 1 : always_at_most(x, 0) ? -1 : Dim();
  };
  return floor_div(a * sign_of(a), b * sign_of(b)) * sign_of(a) * sign_of(b);
}

}  // namespace

namespace internal {

absl::StatusOr<Type> infer_elementwise(const TypeContext& context, DTypeSet allowed) {
  if (context.num_operands() == 0) return error("found 0 operands, expected at least 1");
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(allowed));
  return broadcast_operands(context, dtype);
}

absl::Status check_stretches(const TypeContext& context, size_t index,
                             absl::Span<const Dim> shape) {
  if (!context.has(index) || !context.type(index).has_rank()) return absl::OkStatus();
  const Shape& own = context.type(index).shape();
  const auto stretches = [](const Dim& from, const Dim& to) {
    return !never_equal(from, 1) || !never_equal(from, to);
  };
  if (own.size() <= shape.size() &&
      std::equal(own.rbegin(), own.rend(), shape.rbegin(), stretches)) {
    return absl::OkStatus();
  }
  return context.mismatch(index, "a shape that broadcasts to ", to_string(shape));
}

absl::StatusOr<Type> broadcast_operands(const TypeContext& context, DType dtype) {
  Shape shape;
  for (size_t i = 0; i < context.num_operands(); ++i) {
    if (!context.type(i).has_rank()) return Type::unranked(dtype);
    COCO_ASSIGN_OR_RETURN(shape, broadcast(shape, context.type(i).shape()));
  }
  return Type(dtype, std::move(shape));
}

std::optional<Shape> map_integers(const TypeContext& context, absl::FunctionRef<Dim(Dims)> f) {
  std::vector<Shape> lists;
  size_t length = 1;
  for (size_t i = 0; i < context.num_operands(); ++i) {
    std::optional<Shape> list = context.integers(i);
    if (!list) return std::nullopt;
    if (list->size() != 1) length = list->size();
    lists.push_back(*std::move(list));
  }
  Shape results(length);
  for (size_t i = 0; i < length; ++i) {
    Shape elements;
    for (const Shape& list : lists) elements.push_back(list[list.size() == 1 ? 0 : i]);
    results[i] = f(elements);
  }
  return results;
}

}  // namespace internal

std::optional<Shape> Add::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return x[0] + x[1]; });
}

std::optional<Shape> Sub::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return x[0] - x[1]; });
}

std::optional<Shape> Mul::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return x[0] * x[1]; });
}

std::optional<Shape> Div::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return truncating_div(x[0], x[1]); });
}

std::optional<Shape> Neg::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return 0 - x[0]; });
}

std::optional<Shape> Min::integers(const TypeContext& context) {
  return map_integers(context,
                      [](Dims x) { return std::accumulate(x.begin() + 1, x.end(), x[0], min_of); });
}

std::optional<Shape> Max::integers(const TypeContext& context) {
  return map_integers(context,
                      [](Dims x) { return std::accumulate(x.begin() + 1, x.end(), x[0], max_of); });
}

std::optional<Shape> Mod::integers(const TypeContext& context, const Attributes& attributes) {
  const auto divide = attributes.fmod ? truncating_div : floor_div;
  return map_integers(context,
                      [&](Dims x) { return x[1] == 0 ? Dim() : x[0] - x[1] * divide(x[0], x[1]); });
}

absl::StatusOr<Type> Mod::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(Type result, internal::infer_elementwise(context, kElementTypes));
  if (attributes.fmod || !kFloatTypes.contains(result.dtype())) return result;
  return error("fmod is false, expected true for elements of ", to_string(result.dtype()));
}

absl::StatusOr<Type> Pow::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kElementTypes, {0}));
  COCO_RETURN_IF_ERROR(context.dtype(kNumberTypes, {1}).status());
  return internal::broadcast_operands(context, dtype);
}

absl::StatusOr<Type> Clip::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kElementTypes));
  COCO_RETURN_IF_ERROR(internal::check_scalar_or_list_of_one(context, kMin));
  COCO_RETURN_IF_ERROR(internal::check_scalar_or_list_of_one(context, kMax));
  return context.type(kX).with_dtype(dtype);
}

template <class T, const DTypeSet& Allowed>
std::optional<Work> internal::VariadicOp<T, Allowed>::work() const {
  return Work{
      0, this->result()->type().num_elements() * static_cast<int64_t>(this->num_operands() - 1)};
}

template struct internal::VariadicOp<Min, kNumberTypes>;
template struct internal::VariadicOp<Max, kNumberTypes>;
template struct internal::VariadicOp<Sum, kFloatTypes>;
template struct internal::VariadicOp<Mean, kFloatTypes>;

}  // namespace coco
