#include "coco/ir/ops/selection.h"

#include <algorithm>
#include <utility>

#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {
namespace {

// The type of some of the slices of x, and how many slices x has.
struct Selection {
  Type type;
  Dim slices;
};

absl::StatusOr<Selection> select_slices(const Type& x, std::optional<int64_t> axis,
                                        const Dim& count) {
  if (!axis) return Selection{Type(x.dtype(), {count}), x.num_elements()};
  if (!x.has_rank()) return Selection{Type::unranked(x.dtype()), Dim()};
  COCO_ASSIGN_OR_RETURN(const size_t along, resolve_axis(*axis, x.rank()));
  Shape shape = x.shape();
  const Dim slices = std::exchange(shape[along], count);
  return Selection{Type(x.dtype(), std::move(shape)), slices};
}

}  // namespace

absl::StatusOr<Type> Compress::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype({DType::kBool}, {kCondition}).status());
  COCO_RETURN_IF_ERROR(context.shape(kCondition, 1).status());
  COCO_ASSIGN_OR_RETURN(const Selection any,
                        select_slices(context.type(kX), attributes.axis, Dim()));
  const Tensor* condition = context.constant(kCondition);
  if (!condition || !any.slices.is_static()) return any.type;
  const absl::Span<const bool> kept = condition->values<bool>().subspan(0, any.slices.value());
  return select_slices(context.type(kX), attributes.axis,
                       std::count(kept.begin(), kept.end(), true))
      ->type;
}

absl::StatusOr<std::vector<Type>> Unique::infer(const TypeContext& context,
                                                const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(context.dtype(kComputableTypes).status());
  COCO_ASSIGN_OR_RETURN(const Selection distinct,
                        select_slices(context.type(0), attributes.axis, Dim()));
  const Type list(DType::kI64, {Dim()});
  return std::vector{distinct.type, list, Type(DType::kI64, {distinct.slices}), list};
}

absl::StatusOr<Type> ReverseSequence::infer(const TypeContext& context,
                                            const Attributes& attributes) {
  const auto [low, high] = std::minmax(attributes.time_axis, attributes.batch_axis);
  if (low != 0 || high != 1)
    return error("the axes are ", low, " and ", high, ", expected 0 and 1");
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI64}, {kLengths}).status());
  const Type& x = context.type(kX);
  if (!x.has_rank()) return Type::unranked(x.dtype());
  if (x.rank() < 2) return context.mismatch(kX, "rank 2 or more");
  COCO_RETURN_IF_ERROR(
      internal::check_shape(context, kLengths, {x.shape()[attributes.batch_axis]}));
  return x;
}

}  // namespace coco
