// A scale and a shift for each channel, and the constants of a layer that has taken them in.
#ifndef COCO_IR_PASSES_INTERNAL_RULES_AFFINE_H_
#define COCO_IR_PASSES_INTERNAL_RULES_AFFINE_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/rewrite/rewriter.h"

namespace coco::builtin {

// In 16 bits, scaled weights would lose more than rounding.
inline constexpr DTypeSet kPreciseTypes = {DType::kF32, DType::kF64};

// scale * x + shift, with an entry for each index of one axis.
struct Affine {
  bool scales() const { return scale != std::vector<double>(scale.size(), 1); }
  bool shifts() const { return shift != std::vector<double>(shift.size(), 0); }
  // In units of x.
  bool shifts_by_at_most(double most) const;

  std::vector<double> scale;
  std::vector<double> shift;
};

// What a BatchNorm, Mul, Div, Add or Sub does to its operand at `side`, along an axis of that.
std::optional<Affine> affine_of(const Op* op, size_t side, size_t axis);

// `weight` with each channel scaled. Null if it needs scaling and is no constant, or a number would
// not be finite.
const Value* scaled_weight(Rewriter& rewriter, const Value* weight, const Weights& layout,
                           const Affine& affine);

// The bias, which counts `factor` times, after `affine`, as a list. Null unless `bias` is absent or
// a constant along its last axis.
const Value* shifted(Rewriter& rewriter, const Value* bias, double factor, const Affine& affine,
                     DType dtype);

}  // namespace coco::builtin

#endif  // COCO_IR_PASSES_INTERNAL_RULES_AFFINE_H_
