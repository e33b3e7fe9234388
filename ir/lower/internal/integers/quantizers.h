// Reading and making the ops that stand between floats and integers.
#ifndef COCO_IR_LOWER_INTERNAL_INTEGERS_QUANTIZERS_H_
#define COCO_IR_LOWER_INTERNAL_INTEGERS_QUANTIZERS_H_

#include <optional>
#include <string>
#include <vector>

#include "coco/ir/lower/integer_rules.h"
#include "coco/ir/ops/quantization.h"
#include "coco/ir/rewrite/rewriter.h"

namespace coco::lowering {

// With an operand of f32 it is a *quantiser*, and otherwise it changes a scale.
using Rescale = Integer<Identity>;

inline bool is_quantizer(const Rescale* op) {
  return op->operand(0)->type().dtype() == DType::kF32;
}

// The parameters of a QuantizeLinear or a DequantizeLinear.
struct LinearScales {
  // Nothing unless they are constants, without blocks, between f32 and integers of 8 to 32 bits,
  // with positive scales and one zero point.
  static std::optional<LinearScales> of(const Op* op);

  QuantizationParams first;
  Tensor channel_scales;  // Null if there is one scale.
  size_t axis;            // Theirs.
};

// A scalar of that type, which is one of kQuantizedTypes.
const Value* integer_constant(Rewriter& rewriter, int64_t value, DType dtype);

const Value* rescaled(Rewriter& rewriter, const Value* x, const QuantizationParams& from,
                      const QuantizationParams& to, DType dtype, const RoundingChoice& rounding);

// The same numbers in the other type of 8 bits, which `quantization` is then changed to describe.
const Value* with_other_sign(Rewriter& rewriter, const Value* x, QuantizationParams& quantization,
                             const RoundingChoice& rounding);

// Two rules with Contract::kIntegerSteps: one that is within a step, for ops on 8 bits, and one for
// those on 16, whose tables are coarser than their steps.
std::vector<Rule> step_rules(const std::string& name,
                             const std::function<bool(const OpKind&)>& admits,
                             const std::function<bool(const Op*, Rewriter&)>& rewrite);

std::vector<Rule> moving_rules(const RoundingChoice& rounding);
std::vector<Rule> fusing_rules(const RoundingChoice& rounding);

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_INTEGERS_QUANTIZERS_H_
