// Ops on quantised integers, as float ops.
#include "coco/ir/graph/cast.h"
#include "coco/ir/lower/internal/integers/quantizers.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/ops/qlinear.h"
#include "coco/ir/rewrite/building.h"

namespace coco::lowering {
namespace {

// integer-as-floats and integer-as-floats-16:
//        IntegerAdd(a, b)
//     => QuantizeLinear(Add(DequantizeLinear(a), DequantizeLinear(b)))
bool integer_as_floats(const Op* op, Rewriter& rewriter) {
  return rewriter.replace_with(rewriter.copy_definition(op));
}

// qlinear-as-floats:
//        QLinearMatMul(a, b)
//     => QuantizeLinear(MatMul(DequantizeLinear(a), DequantizeLinear(b)))
bool qlinear_as_floats(const Op* op, Rewriter& rewriter) {
  using Q = QLinearConv2D;  // All have their operands in its order.
  const Value* weight_scale = op->operand(Q::kWeightScale);
  if (weight_scale->type().dtype() != DType::kF32 || !has_ranks(op, rewriter) ||
      weight_scale->type().rank() > 1 ||
      weight_scale->type().shape() != op->operand(Q::kWeightZeroPoint)->type().shape())
    return rewriter.decline("its weight's scales are no list of f32, with as many zero points");
  const auto dequantized = [&](size_t first, int64_t axis) {
    return rewriter.apply<DequantizeLinear>(
        {op->operand(first), op->operand(first + 1), op->operand(first + 2)}, {axis});
  };
  const bool is_product = isa<QLinearMatMul>(op);
  std::vector<const Value*> operands = {dequantized(Q::kInput, 0),
                                        dequantized(Q::kWeight, is_product ? -1 : 0)};
  if (!is_product && op->operand(Q::kBias)) {
    const Value* unit = rewriter.apply<Mul>({op->operand(Q::kInputScale), weight_scale});
    operands.push_back(
        rewriter.apply<Mul>({cast_to(rewriter, op->operand(Q::kBias), DType::kF32), unit}));
  }
  const OpKind& kind = is_product               ? kind_of<MatMul>()
                       : isa<QLinearConv1D>(op) ? kind_of<Conv1D>()
                       : isa<QLinearConv2D>(op) ? kind_of<Conv2D>()
                                                : kind_of<Conv3D>();
  const Op* real =
      rewriter.create(*AnyAttributes::from_list(kind, op->any_attributes().list()), operands);
  return rewriter.replace_with(rewriter.apply<QuantizeLinear>(
      {real->result(), op->operand(Q::kScale), op->operand(Q::kZeroPoint)}));
}

// dequantize-as-arithmetic:
//        DequantizeLinear(x, scale, zero_point)
//     => (Cast(x) - Cast(zero_point)) * scale
bool dequantize_as_arithmetic(const DequantizeLinear* op, Rewriter& rewriter) {
  const Value* x = op->operand(DequantizeLinear::kX);
  if (op->attributes().block_size != 0 || !kIntegerTypes.contains(x->type().dtype()))
    return rewriter.decline("it has blocks, or elements that are no plain integers");
  if (!has_ranks(op, rewriter)) return false;
  const size_t rank = x->type().rank();
  const auto along_axis = [&](const Value* list) {
    Integers shape;
    if (list->type().num_elements() != 1) {
      shape.assign(rank - resolve_axis(op->attributes().axis, rank).value_or(0), 1);
      shape.at(0) = -1;
    }
    return rewriter.apply<Reshape>(
        {cast_to(rewriter, list, DType::kF32), integers_constant(rewriter, shape)});
  };
  const Value* y = cast_to(rewriter, x, DType::kF32);
  if (const Value* zero_point = op->operand(DequantizeLinear::kZeroPoint))
    y = rewriter.apply<Sub>({y, along_axis(zero_point)});
  y = rewriter.apply<Mul>({y, along_axis(op->operand(DequantizeLinear::kScale))});
  return rewriter.replace_with(cast_to(rewriter, y, op->result()->type().dtype()));
}

}  // namespace

std::vector<Rule> dequantizing_rules() {
  std::vector<Rule> rules =
      step_rules("integer-as-floats", IntegerForm::is_declared_by, integer_as_floats);
  rules.push_back(Rule::of_any<QLinearConv1D, QLinearConv2D, QLinearConv3D, QLinearMatMul>(
      "qlinear-as-floats", Contract::kIntegerSteps, qlinear_as_floats));
  rules.push_back(
      Rule::of("dequantize-as-arithmetic", Contract::kRounding, dequantize_as_arithmetic));
  return rules;
}

}  // namespace coco::lowering
