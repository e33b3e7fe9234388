#include "coco/ir/lower/linear_rules.h"

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/compound.h"
#include "coco/ir/rewrite/building.h"

namespace coco {
namespace lowering {
namespace {

bool is_weight(const Value* value) {
  const auto* dequantize = dyn_cast<DequantizeLinear>(value->producer());
  return constant_of(dequantize ? dequantize->operand(0) : value) != nullptr;
}

// Whether adding it to a result of that type adds one element to each channel.
bool is_channel_list(const Value* addend, const Type& result) {
  const Type& type = addend->type();
  return type.is_static() && result.has_rank() && type.rank() > 0 && type.rank() <= result.rank() &&
         type.shape().back() == result.shape().back() && type.num_elements() == type.shape().back();
}

// gemm-as-linear:
//        Gemm(a, b, c: [1,N], trans_b=true)
//     => Linear(a, b, c as [N])
bool gemm_as_linear(const Gemm* op, Rewriter& rewriter) {
  const Gemm::Attributes& attributes = op->attributes();
  const Value* c = op->operand(Gemm::kC);
  if (attributes.alpha != 1 || (c && attributes.beta != 1) || attributes.trans_a ||
      !kFloatTypes.contains(op->result()->type().dtype()))
    return rewriter.decline("it has factors, trans_a or integers");
  const Value* weight = op->operand(Gemm::kB);
  if (!attributes.trans_b) weight = rewriter.apply<Transpose>({weight}, {{1, 0}});
  const Value* bias = c && is_channel_list(c, op->result()->type())
                          ? reshape_to(rewriter, c, {c->type().shape().back()})
                          : nullptr;
  const Value* y = rewriter.apply<Linear>({op->operand(Gemm::kA), weight, bias});
  return rewriter.replace_with(c && !bias ? rewriter.apply<Add>({y, c}) : y);
}

// matmul-as-linear:
//        MatMul(x, w: [K,N])
//     => Linear(x, Transpose(w))
bool matmul_as_linear(const MatMul* op, Rewriter& rewriter) {
  const Value* weight = op->operand(1);
  if (!is_weight(weight) || weight->type().rank() != 2 || weight->type().dtype() != DType::kF32)
    return rewriter.decline("its second operand is no constant matrix of f32");
  return rewriter.replace_with(
      rewriter.apply<Linear>({op->operand(0), rewriter.apply<Transpose>({weight}, {{1, 0}})}));
}

// add-as-bias:
//        Linear(x, w) + b: [N]
//     => Linear(x, w, b)
bool add_as_bias(const Add* op, Rewriter& rewriter) {
  for (const size_t side : {0, 1}) {
    const Value* addend = op->operand(1 - side);
    if (!is_weight(addend) || !is_channel_list(addend, op->operand(side)->type())) continue;
    const Op* layer =
        rewriter.any_producer<Linear, ChannelsLast<Conv2D>, ChannelsLast<ConvTranspose2D>>(
            op->operand(side));
    if (!layer || layer->operand(Linear::kBias)) continue;
    const Value* bias = reshape_to(rewriter, addend, {addend->type().shape().back()});
    return bias && replace_with_op(rewriter, layer->any_attributes(),
                                   {layer->operand(0), layer->operand(1), bias});
  }
  return false;
}

}  // namespace
}  // namespace lowering

void add_linear_rules(Target& target) {
  const Rule matmul = Rule::of("matmul-as-linear", Contract::kRounding, lowering::matmul_as_linear);
  target.add_fusion(matmul)
      .add_lowering(matmul)
      .add_fusion(Rule::of("add-as-bias", Contract::kRounding, lowering::add_as_bias))
      .add_lowering(Rule::of("gemm-as-linear", Contract::kRounding, lowering::gemm_as_linear));
}

}  // namespace coco
