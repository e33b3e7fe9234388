// Computing in another element type.
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/lower/internal/shared/retyping.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::lowering {
namespace {

// It looks through a Cast that has only widened such a value.
const Value* converted(Rewriter& rewriter, const Value* x, DType to) {
  const Op* cast = x->producer();
  if (isa<Cast>(cast) && cast->operand(0)->type().dtype() == to &&
      holds_all_of(x->type().dtype(), to) && rewriter.shared_producer<Cast>(x))
    return cast->operand(0);
  return cast_to(rewriter, x, to);
}

// Whether `x` is a constant that would overflow.
bool is_too_large_for(DType to, const Value* x) {
  const Tensor* tensor = constant_of(x);
  if (!tensor || holds_all_of(to, tensor->dtype())) return false;
  const std::vector<double> values = to_doubles(*tensor);
  bool fits = true;
  dispatch<kNumberTypes>(to, [&](auto zero) {
    using T = decltype(zero);
    for (const double value : values) {
      if constexpr (std::is_integral_v<T>) {
        fits &= value >= static_cast<double>(std::numeric_limits<T>::min()) &&
                value <= static_cast<double>(std::numeric_limits<T>::max());
      } else {
        fits &= !std::isfinite(value) || std::isfinite(static_cast<double>(static_cast<T>(value)));
      }
    }
  });
  return !fits;
}

// Whether operand `index` is a constant that f16 would lose, such as an epsilon.
bool is_too_small_for_f16(const Op* op, size_t index) {
  constexpr double kLeast = 0x1p-21;  // Below the normal numbers, but it keeps a few bits.
  const Tensor* tensor = constant_of(op->operand(index));
  if (!tensor) return false;
  bool some_vanish = false;
  bool all_vanish = true;
  for (const double value : to_doubles(*tensor)) {
    some_vanish |= value != 0 && std::abs(value) < kLeast;
    all_vanish &= std::abs(value) < kLeast;
  }
  return some_vanish && minds_vanishing(op, index, all_vanish);
}

// The legaliser casts the results back.
//
// f16-as-f32, bf16-as-f32, and the same for any two types:
//        Add(a: f16, b: f16)
//     => Cast(Add(Cast(a, to=f32), Cast(b, to=f32)), to=f16)
bool convert(const Op* op, Rewriter& rewriter, DType from, DType to) {
  const std::optional<std::vector<size_t>> retyped = operands_to_retype(op, from, to, nullptr);
  if (!retyped) return false;
  std::vector<const Value*> operands = operands_of(op);
  for (const size_t index : *retyped) {
    if (is_too_large_for(to, operands[index]))
      return rewriter.decline("a constant would overflow ", to_string(to));
    if (to == DType::kF16 && is_too_small_for_f16(op, index))
      return rewriter.decline("a constant would vanish in f16");
    operands[index] = converted(rewriter, operands[index], to);
  }
  return replace_with_op(rewriter, op->any_attributes(), operands);
}

}  // namespace

Rule conversion_rule(DType from, DType to) {
  const bool loses_integers = kIntegerTypes.contains(to) && !holds_all_of(to, from);
  return Rule::of(
      absl::StrCat(to_string(from), "-as-", to_string(to)),
      loses_integers ? Contract::kLossy : Contract::kRounding,
      [=](const Op* op, Rewriter& rewriter) { return convert(op, rewriter, from, to); });
}

}  // namespace coco::lowering
