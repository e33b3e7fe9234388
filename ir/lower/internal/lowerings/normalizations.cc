// Norms and Softmax, as arithmetic. Each computes in f32 at least, and its result is cast back.
#include <algorithm>
#include <limits>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::lowering {
namespace {

// A list with one element for each channel, so that it broadcasts to `x`.
const Value* per_channel(Rewriter& rewriter, const Value* list, const Value* x) {
  list = cast_to(rewriter, list, x->type().dtype());
  if (x->type().rank() <= 2) return list;
  return rewriter.apply<Unsqueeze>(
      {list, integers_constant(rewriter, axes_between(1, x->type().rank() - 1))});
}

const Value* scaled_and_shifted(Rewriter& rewriter, const Value* x, const Value* scale,
                                const Value* shift) {
  const Value* scaled = rewriter.apply<Mul>({x, per_channel(rewriter, scale, x)});
  return rewriter.apply<Add>({scaled, per_channel(rewriter, shift, x)});
}

struct Moments {
  const Value* centered;
  const Value* variance;
};

Moments moments_of(Rewriter& rewriter, const Value* x, const Integers& over) {
  const Value* axes = integers_constant(rewriter, over);
  const Value* centered = rewriter.apply<Sub>({x, rewriter.apply<ReduceMean>({x, axes})});
  return {centered, rewriter.apply<ReduceMean>({rewriter.apply<Mul>({centered, centered}), axes})};
}

// Over the axes from 2 on.
const Value* standardized(Rewriter& rewriter, const Value* x, float epsilon) {
  const auto [centered, variance] = moments_of(rewriter, x, axes_between(2, x->type().rank()));
  return rewriter.apply<Div>(
      {centered, rewriter.apply<Sqrt>({with_number<Add>(rewriter, variance, epsilon)})});
}

// batch-norm-as-arithmetic:
//        BatchNorm(x, scale, bias, mean, variance)
//     => x * factor + (bias - mean * factor), where factor = scale / Sqrt(variance + epsilon)
bool batch_norm_as_arithmetic(const BatchNorm* op, Rewriter& rewriter) {
  if (!has_ranks(op, rewriter) || !has_floats(op, rewriter)) return false;
  const Value* x = at_least_f32(rewriter, op->operand(BatchNorm::kInput));
  const DType wide = x->type().dtype();
  const auto parameter = [&](size_t index) { return cast_to(rewriter, op->operand(index), wide); };
  const Value* variance =
      with_number<Add>(rewriter, parameter(BatchNorm::kVariance), op->attributes().epsilon);
  const Value* deviation = rewriter.apply<Sqrt>({variance});
  const Value* factor = rewriter.apply<Div>({parameter(BatchNorm::kScale), deviation});
  const Value* moved = rewriter.apply<Mul>({parameter(BatchNorm::kMean), factor});
  const Value* shift = rewriter.apply<Sub>({parameter(BatchNorm::kBias), moved});
  return rewriter.replace_with(scaled_and_shifted(rewriter, x, factor, shift));
}

// instance-norm-as-arithmetic:
//        InstanceNorm(x, scale, bias)
//     => (x - mean) / Sqrt(variance + epsilon) * scale + bias
bool instance_norm_as_arithmetic(const InstanceNorm* op, Rewriter& rewriter) {
  if (!has_ranks(op, rewriter) || op->operand(0)->type().rank() < 3) return false;
  const Value* y =
      standardized(rewriter, at_least_f32(rewriter, op->operand(0)), op->attributes().epsilon);
  return rewriter.replace_with(scaled_and_shifted(rewriter, y, op->operand(1), op->operand(2)));
}

// group-norm-as-arithmetic:
//        GroupNorm(x: [N,C,H,W], scale, bias, num_groups=G)
//     => Reshape(standardised rows of Reshape(x, [N,G,-1]), Shape(x)) * scale + bias
bool group_norm_as_arithmetic(const GroupNorm* op, Rewriter& rewriter) {
  if (!has_ranks(op, rewriter)) return false;
  const Value* x = at_least_f32(rewriter, op->operand(0));
  const Shape& shape = x->type().shape();
  const int64_t groups = op->attributes().num_groups;
  const Dim row = floor_div(shape[1], groups) * product(absl::MakeSpan(shape).subspan(2));
  const Value* rows = reshaped(rewriter, x, {shape[0], groups, row});
  const Value* y =
      rows ? reshaped(rewriter, standardized(rewriter, rows, op->attributes().epsilon), shape, x)
           : nullptr;
  return y &&
         rewriter.replace_with(scaled_and_shifted(rewriter, y, op->operand(1), op->operand(2)));
}

// mean-variance-norm-as-arithmetic:
//        MeanVarianceNorm(x)
//     => (x - mean) / (Sqrt(variance) + 1e-9)
bool mean_variance_norm_as_arithmetic(const MeanVarianceNorm* op, Rewriter& rewriter) {
  const auto [centered, variance] =
      moments_of(rewriter, at_least_f32(rewriter, op->operand(0)), op->attributes().axes);
  return rewriter.replace_with(rewriter.apply<Div>(
      {centered, with_number<Add>(rewriter, rewriter.apply<Sqrt>({variance}), 1e-9)}));
}

// lp-norm-as-arithmetic:
//        LpNorm(x, p=2)
//     => x / Where(norm == 0, 1, norm), where norm = ReduceL2(x, [-1])
bool lp_norm_as_arithmetic(const LpNorm* op, Rewriter& rewriter) {
  const Value* x = at_least_f32(rewriter, op->operand(0));
  const AnyAttributes reduction(op->attributes().p == 1 ? kind_of<ReduceL1>()
                                                        : kind_of<ReduceL2>());
  const Value* norm =
      rewriter.create(reduction, {x, integers_constant(rewriter, {op->attributes().axis})})
          ->result();
  const Value* is_zero = with_number<Equal>(rewriter, norm, 0);
  const Value* divisor = rewriter.apply<Where>({is_zero, scalar_constant(rewriter, 1, x), norm});
  return rewriter.replace_with(rewriter.apply<Div>({x, divisor}));
}

// lrn-as-arithmetic:
//        LRN(x, size=3)
//     => x * Pow(bias + alpha / 3 * (the sum of 3 slices of Pad(x * x)), -beta)
bool lrn_as_arithmetic(const LRN* op, Rewriter& rewriter, UnrollBudget& budget) {
  const auto& [size, alpha, beta, bias] = op->attributes();
  if (!has_ranks(op, rewriter) || !budget.spend(Dim(size) * 5, rewriter)) return false;
  const Value* x = at_least_f32(rewriter, op->operand(0));
  const Value* squares =
      padded(rewriter, rewriter.apply<Mul>({x, x}), 1, {(size - 1) / 2}, {size / 2});
  const Value* sum = sliced(rewriter, squares, 1, size - 1, std::numeric_limits<int64_t>::max());
  for (int64_t start = 0; start + 1 < size; ++start)
    sum = rewriter.apply<Add>({sum, sliced(rewriter, squares, 1, start, start + 1 - size)});
  const Value* base =
      with_number<Add>(rewriter, times(rewriter, sum, alpha / static_cast<double>(size)), bias);
  return rewriter.replace_with(rewriter.apply<Mul>({x, with_number<Pow>(rewriter, base, -beta)}));
}

// softmax-as-arithmetic, also for LogSoftmax:
//        Softmax(x)
//     => e / ReduceSum(e, [-1]), where e = Exp(x - ReduceMax(x, [-1]))
bool softmax_as_arithmetic(const Op* op, Rewriter& rewriter) {
  const Value* x = at_least_f32(rewriter, op->operand(0));
  const Value* axes =
      integers_constant(rewriter, {*op->any_attributes().find("axis")->get<int64_t>()});
  const Value* shifted = rewriter.apply<Sub>({x, rewriter.apply<ReduceMax>({x, axes})});
  const Value* powers = rewriter.apply<Exp>({shifted});
  const Value* sum = rewriter.apply<ReduceSum>({powers, axes});
  if (isa<Softmax>(op)) return rewriter.replace_with(rewriter.apply<Div>({powers, sum}));
  return rewriter.replace_with(rewriter.apply<Sub>({shifted, rewriter.apply<Log>({sum})}));
}

// along-last-axis, also for LogSoftmax, Hardmax and LpNorm:
//        Softmax(x: [N,C,W], axis=1)
//     => Transpose(Softmax(Transpose(x, perm=[0,2,1])), perm=[0,2,1])
bool along_last_axis(const Op* op, Rewriter& rewriter) {
  const int64_t axis = *op->any_attributes().find("axis")->get<int64_t>();
  if (axis == -1 || !has_ranks(op, rewriter)) return false;
  Integers axes = axes_between(0, op->result()->type().rank());
  const auto moved = axes.begin() + static_cast<int64_t>(*resolve_axis(axis, axes.size()));
  std::rotate(moved, moved + 1, axes.end());
  const Permutation order = *Permutation::of(axes);
  const Op* last = rewriter.create(*op->any_attributes().with({{"axis", -1}}),
                                   {transposed(rewriter, op->operand(0), order)});
  return rewriter.replace_with(transposed(rewriter, last->result(), order.inverse()));
}

}  // namespace

std::vector<Rule> normalization_rules(UnrollBudget& budget) {
  constexpr Contract kRounding = Contract::kRounding;
  return {
      Rule::of("batch-norm-as-arithmetic", kRounding, batch_norm_as_arithmetic),
      Rule::of("instance-norm-as-arithmetic", kRounding, instance_norm_as_arithmetic),
      Rule::of("group-norm-as-arithmetic", kRounding, group_norm_as_arithmetic),
      Rule::of("mean-variance-norm-as-arithmetic", kRounding, mean_variance_norm_as_arithmetic),
      Rule::of_any<Softmax, LogSoftmax, Hardmax, LpNorm>("along-last-axis", kRounding,
                                                         along_last_axis),
      Rule::of("lp-norm-as-arithmetic", kRounding, lp_norm_as_arithmetic),
      budgeted_rule("lrn-as-arithmetic", kRounding, budget, lrn_as_arithmetic),
      Rule::of_any<Softmax, LogSoftmax>("softmax-as-arithmetic", kRounding, softmax_as_arithmetic),
  };
}

}  // namespace coco::lowering
