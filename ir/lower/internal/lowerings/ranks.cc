// Ops on tensors of high rank, between Reshapes that merge their axes.
#include <algorithm>
#include <vector>

#include "coco/ir/graph/permutation.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/lower/internal/shared/named_axes.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::lowering {
namespace {

// The sizes of `x` along the axes of a frame of that rank.
Shape aligned_shape(const Value* x, size_t rank) {
  Shape shape = x->type().shape();
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

Shape merged_at(Shape shape, size_t axis) {
  shape[axis] = shape[axis] * shape[axis + 1];
  shape.erase(shape.begin() + static_cast<ptrdiff_t>(axis) + 1);
  return shape;
}

// Whether every operand treats `axis` and the next alike: none broadcasts along just one of them.
bool may_merge(const Op* op, const NamedAxes& axes, size_t axis) {
  const Shape& frame =
      (axes.in_results == first_axes(axes.rank) ? op->result() : op->operand(0))->type().shape();
  for (size_t i = 0; i < op->num_operands(); ++i) {
    if (axes.in_operands[i] == 0) continue;
    const Shape shape = aligned_shape(op->operand(i), axes.rank);
    const bool is_whole = certainly_equal(shape[axis], frame[axis]) &&
                          certainly_equal(shape[axis + 1], frame[axis + 1]);
    if (!is_whole && (shape[axis] != 1 || shape[axis + 1] != 1)) return false;
  }
  // An entry of 0 or 1 says the same of two axes as of each, and another may be a size.
  for (const size_t index : axes.naming.per_axis_operands) {
    if (!op->operand(index) || op->operand(index)->type().num_elements() == 0) continue;
    const Tensor* tensor = constant_of(op->operand(index));
    const std::vector<double> entries = tensor ? to_doubles(*tensor) : std::vector<double>();
    if (entries.empty() || entries.size() % axes.rank != 0) return false;
    for (size_t at = axis; at < entries.size(); at += axes.rank) {
      if (entries[at] != entries[at + 1] || (entries[at] != 0 && entries[at] != 1)) return false;
    }
  }
  return true;
}

// merge-axes, for any op whose AxisMap has a naming:
//        Softmax(x: [2,3,4,5,6], axis=4)
//     => Reshape(Softmax(Reshape(x, [2,3,20,6]), axis=3), [2,3,4,5,6])
bool merge_axes(const Op* op, Rewriter& rewriter) {
  const std::optional<NamedAxes> axes = NamedAxes::of(op);
  if (!axes || !AxisMap::of(op)->naming || axes->rank < 2 ||
      (axes->goes_by_place() && axes->worked != 0))
    return false;
  // An op may name an axis that it does not work along, as a Pad may, and say what size that has.
  AxisSet fixed = axes->worked;
  axes->rename(op, [&](size_t named) {
    fixed |= AxisSet{1} << named;
    return named;
  });
  // From the end, since a batch is the likeliest size to be open.
  size_t axis = axes->rank - 2;
  while (has_axis(fixed, axis) || has_axis(fixed, axis + 1) || !may_merge(op, *axes, axis)) {
    if (axis-- == 0) return rewriter.decline("no two of its axes can be merged");
  }

  std::vector<const Value*> operands = operands_of(op);
  const Value* source = op->operand(0);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (axes->in_operands[i] == first_axes(axes->rank) &&
        certainly_same_shape(operands[i]->type(), op->result()->type()))
      source = operands[i];
    if (!has_axis(axes->in_operands[i], axis + 1)) continue;
    operands[i] =
        reshaped(rewriter, operands[i], merged_at(aligned_shape(operands[i], axes->rank), axis));
    if (!operands[i]) return false;
  }
  for (const size_t index : axes->naming.per_axis_operands) {
    if (!operands[index] || operands[index]->type().num_elements() == 0) continue;
    Integers kept;
    for (int64_t at = 0; at < operands[index]->type().num_elements().value(); ++at) {
      if (at % axes->rank != axis + 1) kept.push_back(at);
    }
    operands[index] = rewriter.apply<Gather>({operands[index], integers_constant(rewriter, kept)});
  }
  const NamedAxes::Renamed renamed =
      axes->rename(op, [&](size_t named) { return named > axis ? named - 1 : named; });
  if (renamed.axes) operands[*axes->naming.operand] = rewriter.constant(renamed.axes);

  std::vector<const Value*> results;
  for (const Value* y : rewriter.create(renamed.attributes, operands)->results()) {
    results.push_back(reshaped(rewriter, y, op->result(y->index())->type().shape(), source));
    if (!results.back()) return false;
  }
  return rewriter.replace_with(results);
}

// merge-batch-axes:
//        MatMul(a: [2,3,4,M,K], b: [2,3,4,K,N])
//     => Reshape(MatMul(Reshape(a, [24,M,K]), Reshape(b, [24,K,N])), [2,3,4,M,N])
bool merge_batch_axes(const MatMul* op, Rewriter& rewriter) {
  if (!has_ranks(op, rewriter) || op->result()->type().rank() < 4) return false;
  const Shape& shape = op->result()->type().shape();
  const Dim batches = product(absl::MakeSpan(shape).first(shape.size() - 2));
  std::vector<const Value*> operands = operands_of(op);
  for (const Value*& x : operands) {
    const absl::Span<const Dim> own = x->type().shape();
    if (own.size() < 2) return false;
    const Dim count = product(own.first(own.size() - 2));
    if (count != 1 && !certainly_equal(count, batches))
      return rewriter.decline("it broadcasts some of its batch");
    if (own.size() > 2) x = reshaped(rewriter, x, {count, own[own.size() - 2], own.back()});
    if (!x) return false;
  }
  return replace_if_made(
      rewriter, reshaped(rewriter, rewriter.apply<MatMul>(operands), shape, op->operand(0)));
}

// merge-transposed-axes:
//        Transpose(x: [2,3,4,5,6], perm=[0,2,1,3,4])
//     => Reshape(Transpose(Reshape(x, [2,3,4,30]), perm=[0,2,1,3]), [2,4,3,5,6])
bool merge_transposed_axes(const Transpose* op, Rewriter& rewriter) {
  if (!has_ranks(op, rewriter)) return false;
  const Value* x = op->operand(0);
  Shape shape = x->type().shape();
  Integers order = op->permutation()->to_vector();
  for (size_t place = order.size(); place-- > 0 && order.size() > 1;) {
    const int64_t axis = order[place];
    if (shape[axis] != 1 && (place == 0 || order[place - 1] != axis - 1)) continue;
    shape = merged_at(shape, std::max<int64_t>(axis - 1, 0));
    order.erase(order.begin() + static_cast<ptrdiff_t>(place));
    for (int64_t& other : order) other -= other > axis ? 1 : 0;
    place = order.size();
  }
  if (shape.size() == x->type().rank()) return rewriter.decline("no two of its axes move together");
  const Value* merged = reshaped(rewriter, x, shape);
  return merged &&
         replace_if_made(rewriter,
                         reshaped(rewriter, transposed(rewriter, merged, *Permutation::of(order)),
                                  op->result()->type().shape(), x));
}

// Each step brings one axis to its place, and takes the axes before, between and after as one each.
//
// transpose-in-steps:
//        Transpose(x, perm=[0,3,1,4,2])
//     => Transpose(Transpose(x, perm=[0,3,1,2,4]), perm=[0,1,2,4,3])
bool transpose_in_steps(const Transpose* op, Rewriter& rewriter) {
  if (!has_ranks(op, rewriter) || op->result()->type().rank() <= 4) return false;
  const Permutation wanted = *op->permutation();
  Integers present = axes_between(0, wanted.rank());
  const Value* y = op->operand(0);
  for (size_t place = 0; place < wanted.rank(); ++place) {
    const ptrdiff_t from =
        std::find(present.begin(), present.end(), wanted[place]) - present.begin();
    Integers step = axes_between(0, wanted.rank());
    std::rotate(step.begin() + static_cast<ptrdiff_t>(place), step.begin() + from,
                step.begin() + from + 1);
    present = Permutation::of(step)->apply(present);
    y = transposed(rewriter, y, *Permutation::of(step));
  }
  return rewriter.replace_with(y);
}

}  // namespace

std::vector<Rule> rank_rules() {
  constexpr Contract kExact = Contract::kExact;
  return {
      Rule::of_kinds("merge-axes", Contract::kRounding, AxisMap::is_declared_by, merge_axes),
      Rule::of("merge-batch-axes", Contract::kRounding, merge_batch_axes),
      Rule::of("merge-transposed-axes", kExact, merge_transposed_axes),
      Rule::of("transpose-in-steps", kExact, transpose_in_steps),
  };
}

}  // namespace coco::lowering
