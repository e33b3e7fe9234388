#include "coco/ir/onnx/internal/operators/old_restrictions.h"

#include <algorithm>
#include <vector>

#include "coco/ir/graph/block.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::internal::onnx {
namespace {

bool never_alike(const Type& a, const Type& b) {
  const auto may_equal = [](const Dim& one, const Dim& other) { return !never_equal(one, other); };
  return a.has_rank() && b.has_rank() &&
         !std::equal(a.shape().begin(), a.shape().end(), b.shape().begin(), b.shape().end(),
                     may_equal);
}

// None unless the operand is a constant.
std::vector<double> constant_numbers(const Op* op, size_t index) {
  const Tensor* tensor = constant_of(op->operand(index));
  return tensor ? to_doubles(*tensor) : std::vector<double>();
}

bool surely_broadcasts(const Op* op) {
  return std::any_of(op->operands().begin(), op->operands().end(), [&](const Value* x) {
    const Type& type = op->result()->type();
    return never_alike(x->type(), type) || (x->type().is_static() && !type.is_static());
  });
}

bool may_shrink(const Op* resize) {
  const std::vector<double> scales = constant_numbers(resize, Resize::kScales);
  return scales.empty() ||
         std::any_of(scales.begin(), scales.end(), [](double scale) { return scale < 1; });
}

bool has_unlike_branches(const Op* op) {
  return std::any_of(op->results().begin(), op->results().end(), [&](const Value* result) {
    return never_alike(op->block(If::kThen)->output(result->index())->type(),
                       op->block(If::kElse)->output(result->index())->type());
  });
}

bool has_crossed_bounds(const Op* clip) {
  const std::vector<double> low = constant_numbers(clip, Clip::kMin);
  const std::vector<double> high = constant_numbers(clip, Clip::kMax);
  return !low.empty() && !high.empty() && low[0] > high[0];
}

// The sizes of a fixed axis are written out.
bool may_be_uneven(const Split* op) {
  if (op->operand(1) || op->num_results() == 1) return false;
  const Type& type = op->operand(0)->type();
  if (!type.has_rank()) return true;
  const size_t axis = *resolve_axis(op->attributes().axis, type.rank());
  return !type.shape()[axis].is_static() &&
         !certainly_equal(op->result(0)->type().shape()[axis],
                          op->result(op->num_results() - 1)->type().shape()[axis]);
}

}  // namespace

absl::Status check_old_restrictions(const Op* op, int64_t opset) {
  if (opset < 8 && isa<Min, Max, Sum, Mean>(op) && surely_broadcasts(op))
    return error(op->kind().short_name(), " that broadcasts needs opset 8");
  if (opset < 8 && isa<MaxPoolIndices1D, MaxPoolIndices2D, MaxPoolIndices3D>(op))
    return error("MaxPool with indices needs opset 8");
  if (opset < 10 && isa<Resize>(op) && may_shrink(op))
    return error("Resize that may shrink needs opset 10");
  if (opset < 11 && isa<If>(op) && has_unlike_branches(op))
    return error("If with branches of different shapes needs opset 11");
  if (opset < 11 && isa<Clip>(op) && has_crossed_bounds(op))
    return error("Clip with its min above its max needs opset 11");
  if (opset < 12 && isa<Pow>(op) &&
      op->operand(0)->type().dtype() != op->operand(1)->type().dtype())
    return error("Pow with an exponent of another type needs opset 12");
  if (opset < 18 && isa<Split>(op) && may_be_uneven(cast<Split>(op)))
    return error("Split into parts that may be unequal needs opset 18");
  return absl::OkStatus();
}

}  // namespace coco::internal::onnx
