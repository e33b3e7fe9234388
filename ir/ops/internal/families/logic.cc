#include "coco/ir/ops/logic.h"

#include "coco/ir/graph/shapes.h"

namespace coco {
namespace {

using internal::map_integers;
using Dims = absl::Span<const Dim>;

// A bool is 1, 0 or unknown.
Dim truth(bool always, bool never) { return always ? 1 : never ? 0 : Dim(); }

Dim is_equal(const Dim& a, const Dim& b) { return truth(certainly_equal(a, b), never_equal(a, b)); }

Dim is_at_most(const Dim& a, const Dim& b) {
  return truth(always_at_most(a, b), always_at_most(b + 1, a));
}

}  // namespace

std::optional<Shape> Equal::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return is_equal(x[0], x[1]); });
}

std::optional<Shape> Less::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return 1 - is_at_most(x[1], x[0]); });
}

std::optional<Shape> LessOrEqual::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return is_at_most(x[0], x[1]); });
}

std::optional<Shape> Greater::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return 1 - is_at_most(x[0], x[1]); });
}

std::optional<Shape> GreaterOrEqual::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return is_at_most(x[1], x[0]); });
}

std::optional<Shape> Not::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return 1 - x[0]; });
}

std::optional<Shape> And::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return x[0] * x[1]; });
}

std::optional<Shape> Or::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return 1 - (1 - x[0]) * (1 - x[1]); });
}

std::optional<Shape> Xor::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) { return 1 - is_equal(x[0], x[1]); });
}

std::optional<Shape> Where::integers(const TypeContext& context) {
  return map_integers(context, [](Dims x) {
    if (x[kCondition] == 1 || x[kX] == x[kY]) return x[kX];
    return x[kCondition] == 0 ? x[kY] : Dim();
  });
}

absl::StatusOr<Type> Where::infer(const TypeContext& context) {
  COCO_RETURN_IF_ERROR(context.dtype({DType::kBool}, {kCondition}).status());
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(DTypeSet::all(), {kX, kY}));
  return internal::broadcast_operands(context, dtype);
}

}  // namespace coco
