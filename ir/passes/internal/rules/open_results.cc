#include "coco/ir/passes/internal/rules/open_results.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/creation.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/logic.h"
#include "coco/ir/ops/math.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/pool.h"
#include "coco/ir/ops/reduction.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::builtin {
namespace {

// Whether it holds a NaN or, if they count, an infinity.
bool has_special_floats(const Tensor& tensor, bool counts_infinities) {
  bool is_found = false;
  dispatch<kFloatTypes>(tensor.dtype(), [&](auto zero) {
    for (const auto element : tensor.values<decltype(zero)>()) {
      const auto number = static_cast<double>(element);
      is_found |= counts_infinities ? !std::isfinite(number) : std::isnan(number);
    }
  });
  return is_found;
}

// Whether `integers` are the whole parts of `floats`, and all of those are smaller than `limit`.
bool are_whole_parts(const Tensor& integers, const Tensor& floats, double limit) {
  const std::vector<double> wholes = to_doubles(integers);
  const std::vector<double> numbers = to_doubles(floats);
  return std::equal(
      wholes.begin(), wholes.end(), numbers.begin(), numbers.end(),
      [&](double whole, double x) { return whole == std::trunc(x) && std::abs(x) < limit; });
}

// Some runtimes work these integers out in doubles, and so round and saturate where others wrap.
bool is_same_in_doubles(const Op* op, const Kernel& kernel, const Tensor& result) {
  std::vector<Datum> inputs;
  for (const Value* operand : op->operands())
    inputs.emplace_back(operand ? *constant_of(operand) : Tensor());
  const Tensor& x = *constant_of(op->operand(0));
  inputs[0] = Tensor::of<double>(x.shape(), to_doubles(x));
  const auto results = run_kernel(kernel, op->any_attributes(), inputs);
  return results.ok() && are_whole_parts(result, results->front().tensor(), 0x1p53);
}

}  // namespace

const char* why_open(const Op* op, const Kernel& kernel, const Tensor& result) {
  // These take whole weights, which are better left unread.
  if (op->kind().has(kView) || isa<Transpose>(op)) return nullptr;
  const bool gives_integers = kIntegerTypes.contains(result.dtype());
  if (isa<Cast, CastLike>(op)) {
    const Tensor& x = *constant_of(op->operand(0));
    const bool fits =
        !gives_integers || !kFloatTypes.contains(x.dtype()) || are_whole_parts(result, x, 0x1p63);
    return fits ? nullptr : "processors differ on a cast out of range";
  }
  if (gives_integers &&
      isa<Pow, ReduceSum, ReduceProd, ReduceMean, ReduceL1, ReduceL2, ReduceSumSquare, ReduceLogSum,
          ReduceLogSumExp>(op) &&
      !is_same_in_doubles(op, kernel, result)) {
    return "runtimes differ on a result that the integers cannot hold";
  }
  // A bound that is absent, or a maximum that is yet to be found, may be the largest finite number.
  const bool counts_infinities =
      isa<Clip, GlobalMaxPool>(op) || SlidingWindow::is_declared_by(op->kind());
  const auto is_special = [&](const Value* operand) {
    return operand && has_special_floats(*constant_of(operand), counts_infinities);
  };
  const bool meets_any = std::any_of(op->operands().begin(), op->operands().end(), is_special) ||
                         has_special_floats(result, counts_infinities);
  return meets_any ? "runtimes differ on NaN and on infinities" : nullptr;
}

bool has_one_rounding(const Op* op) {
  const auto is_inexact = [](const Value* value) {
    return value && !(kIntegerTypes | DTypeSet{DType::kBool}).contains(value->type().dtype());
  };
  const bool has_floats = std::any_of(op->operands().begin(), op->operands().end(), is_inexact) ||
                          std::any_of(op->results().begin(), op->results().end(), is_inexact);
  // A runtime may keep the result of f16 arithmetic in f32 for the next op.
  const bool is_ieee =
      isa<Add, Sub, Mul, Div, Sqrt, Cast>(op) && op->result()->type().dtype() != DType::kF16;
  return !has_floats || op->kind().has(kKeepsValues) || is_ieee ||
         isa<Neg, Abs, Floor, Ceil, Equal, Less, Greater, Where, ConstantOfShape, ShapeOf, Size>(
             op);
}

}  // namespace coco::builtin
