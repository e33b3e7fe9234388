// Arithmetic, comparisons and reductions, from simpler ones.
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/lower/internal/shared/named_axes.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::lowering {
namespace {

// sub-as-add:
//        a - b
//     => a + -b
bool sub_as_add(const Sub* op, Rewriter& rewriter) {
  if (!(kFloatTypes | kSignedTypes).contains(op->result()->type().dtype()))
    return rewriter.decline("its type has no sign");
  return rewriter.replace_with(
      rewriter.apply<Add>({op->operand(0), rewriter.apply<Neg>({op->operand(1)})}));
}

// neg-as-mul:
//        -x
//     => x * -1
bool neg_as_mul(const Neg* op, Rewriter& rewriter) {
  return rewriter.replace_with(times(rewriter, op->operand(0), -1));
}

// abs-as-max:
//        Abs(x)
//     => Max(x, -x)
bool abs_as_max(const Abs* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  return has_floats(op, rewriter) &&
         rewriter.replace_with(rewriter.apply<Max>({x, rewriter.apply<Neg>({x})}));
}

// reciprocal-as-div:
//        Reciprocal(x)
//     => 1 / x
bool reciprocal_as_div(const Reciprocal* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  return rewriter.replace_with(rewriter.apply<Div>({scalar_constant(rewriter, 1, x), x}));
}

// div-as-mul:
//        a / b
//     => a * Reciprocal(b)
bool div_as_mul(const Div* op, Rewriter& rewriter) {
  if (!has_floats(op, rewriter)) return false;
  if (op->result()->type().dtype() == DType::kF16)
    return rewriter.decline("a reciprocal may overflow f16");
  return rewriter.replace_with(
      rewriter.apply<Mul>({op->operand(0), rewriter.apply<Reciprocal>({op->operand(1)})}));
}

// pow-as-mul:
//        Pow(x, 3)
//     => x * x * x
bool pow_as_mul(const Pow* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  if (!has_floats(op, rewriter) || !broadcasts_to(op->operand(1)->type(), x->type())) return false;
  if (is_splat_of(op->operand(1), 0.5)) return rewriter.replace_with(rewriter.apply<Sqrt>({x}));
  const bool is_cube = is_splat_of(op->operand(1), 3);
  if (!is_cube && !is_splat_of(op->operand(1), 2))
    return rewriter.decline("its exponent is not 0.5, 2 or 3");
  const Value* square = rewriter.apply<Mul>({x, x});
  return rewriter.replace_with(is_cube ? rewriter.apply<Mul>({square, x}) : square);
}

// variadic-as-binary, also for Mean, Min and Max:
//        Sum(a, b, c)
//     => a + b + c
bool variadic_as_binary(const Op* op, Rewriter& rewriter) {
  const bool adds = isa<Sum, Mean>(op);
  if (!adds && op->num_operands() == 2) return false;
  const AnyAttributes step = adds ? AnyAttributes(kind_of<Add>()) : op->any_attributes();
  const auto term = [&](size_t index) {
    return isa<Mean>(op) ? at_least_f32(rewriter, op->operand(index)) : op->operand(index);
  };
  const Value* y = term(0);
  for (size_t i = 1; i < op->num_operands(); ++i) y = rewriter.create(step, {y, term(i)})->result();
  return rewriter.replace_with(
      times(rewriter, y, isa<Mean>(op) ? 1.0 / static_cast<double>(op->num_operands()) : 1));
}

// comparison-as-two, also for GreaterOrEqual:
//        a <= b
//     => Or(a < b, a == b)
bool comparison_as_two(const Op* op, Rewriter& rewriter) {
  const std::vector<const Value*> sides = operands_of(op);
  const Value* beyond =
      isa<LessOrEqual>(op) ? rewriter.apply<Less>(sides) : rewriter.apply<Greater>(sides);
  return rewriter.replace_with(rewriter.apply<Or>({beyond, rewriter.apply<Equal>(sides)}));
}

// reduction-as-sum, also for ReduceL1, ReduceSumSquare and ReduceLogSum:
//        ReduceL2(x, axes)
//     => Sqrt(ReduceSum(x * x, axes))
bool reduction_as_sum(const Op* op, Rewriter& rewriter) {
  if (!has_floats(op, rewriter)) return false;
  const Value* x = at_least_f32(rewriter, op->operand(0));
  if (isa<ReduceL1>(op)) x = rewriter.apply<Abs>({x});
  if (isa<ReduceL2, ReduceSumSquare>(op)) x = rewriter.apply<Mul>({x, x});
  const AnyAttributes sum =
      *AnyAttributes::from_list(kind_of<ReduceSum>(), op->any_attributes().list());
  const Value* y = rewriter.create(sum, {x, op->operand(1)})->result();
  if (isa<ReduceL2>(op)) y = rewriter.apply<Sqrt>({y});
  if (isa<ReduceLogSum>(op)) y = rewriter.apply<Log>({y});
  return rewriter.replace_with(y);
}

// mean-as-sum:
//        ReduceMean(x: [N,4], [1])
//     => ReduceSum(x, [1]) / 4
bool mean_as_sum(const ReduceMean* op, Rewriter& rewriter) {
  const std::optional<NamedAxes> axes = NamedAxes::of(op);
  if (!axes || !has_floats(op, rewriter)) return false;
  Dim count = 1;
  for (size_t axis = 0; axis < axes->rank; ++axis) {
    if (has_axis(axes->worked, axis)) count = count * op->operand(0)->type().shape()[axis];
  }
  if (!count.is_static() || count == 0)
    return rewriter.decline("the number of elements is not fixed");
  const Value* x = at_least_f32(rewriter, op->operand(0));
  const Value* sum = rewriter.apply<ReduceSum>({x, op->operand(1)}, op->attributes());
  return rewriter.replace_with(times(rewriter, sum, 1 / static_cast<double>(count.value())));
}

}  // namespace

std::vector<Rule> arithmetic_rules() {
  constexpr Contract kExact = Contract::kExact;
  constexpr Contract kRounding = Contract::kRounding;
  return {
      Rule::of("sub-as-add", kExact, sub_as_add),
      Rule::of("neg-as-mul", kExact, neg_as_mul),
      Rule::of("abs-as-max", kRounding, abs_as_max),
      Rule::of("reciprocal-as-div", kExact, reciprocal_as_div),
      Rule::of("div-as-mul", kRounding, div_as_mul),
      Rule::of("pow-as-mul", kRounding, pow_as_mul),
      Rule::of_any<Sum, Mean, Min, Max>("variadic-as-binary", kRounding, variadic_as_binary),
      Rule::of_any<LessOrEqual, GreaterOrEqual>("comparison-as-two", kExact, comparison_as_two),
      Rule::of_any<ReduceL1, ReduceL2, ReduceSumSquare, ReduceLogSum>("reduction-as-sum", kRounding,
                                                                      reduction_as_sum),
      Rule::of("mean-as-sum", kRounding, mean_as_sum),
  };
}

}  // namespace coco::lowering
