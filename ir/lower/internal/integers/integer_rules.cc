#include "coco/ir/lower/integer_rules.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "coco/ir/compare/op_summary.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/lower/internal/integers/quantizers.h"

namespace coco {
namespace {

// integer-quantize:
//        QuantizeLinear(x, 0.5, 3)
//     => IntegerIdentity(x, output_scale=0.5, output_zero_point=3)
bool integer_quantize(const QuantizeLinear* op, Rewriter& rewriter,
                      const RoundingChoice& rounding) {
  const std::optional<lowering::LinearScales> scales = lowering::LinearScales::of(op);
  const DType dtype = op->result()->type().dtype();
  const DType precision = op->attributes().precision;
  if (!scales || scales->channel_scales || !kQuantizedTypes.contains(dtype) ||
      (precision != DType::kUnknown && precision != DType::kF32))
    return rewriter.decline("it does not take f32 to i8, u8 or i16 by one constant scale");
  // Chips compute in i8, so u8 comes by way of that, and cancel-signs drops the second step.
  const bool is_unsigned = dtype == DType::kU8;
  QuantizationParams own{scales->first.scale, scales->first.zero_point - (is_unsigned ? 128 : 0)};
  const Value* y = lowering::rescaled(rewriter, op->operand(0), {}, own,
                                      is_unsigned ? DType::kI8 : dtype, rounding);
  return rewriter.replace_with(is_unsigned ? lowering::with_other_sign(rewriter, y, own, rounding)
                                           : y);
}

}  // namespace

std::optional<std::string> describe_float_fallbacks(const Graph& graph) {
  absl::flat_hash_set<const Op*> sources;  // Of floats that were once quantised.
  const auto was_quantized = [&](const Value* x) {
    return x && kFloatTypes.contains(x->type().dtype()) && sources.contains(x->producer());
  };
  std::vector<const Op*> floats;
  for (const Op* op : graph.body()->ops()) {
    if (isa<DequantizeLinear>(op) && !constant_of(op->operand(0))) sources.insert(op);
    if (isa<QuantizeLinear, DequantizeLinear, Integer<Identity>>(op) ||
        std::none_of(op->operands().begin(), op->operands().end(), was_quantized))
      continue;
    sources.insert(op);
    floats.push_back(op);
  }
  if (floats.empty()) return std::nullopt;
  return absl::StrCat("quantised values go back to floats for ", floats.size(),
                      floats.size() == 1 ? " op" : " ops", ", the first of which is ",
                      OpSummary::of(floats[0]).to_string());
}

void add_integer_rules(Target& target, const RoundingChoice& rounding) {
  COCO_CHECK(rounding, "add_integer_rules", "the function is null");
  const Rule quantize = Rule::of("integer-quantize", Contract::kIntegerSteps,
                                 [rounding](const QuantizeLinear* op, Rewriter& rewriter) {
                                   return integer_quantize(op, rewriter, rounding);
                                 });
  target.add_lowering(quantize).add_fusion(quantize);
  for (Rule& rule : lowering::moving_rules(rounding)) target.add_fusion(std::move(rule));
  for (Rule& rule : lowering::fusing_rules(rounding)) target.add_fusion(std::move(rule));
}

}  // namespace coco
