// Which ops can be quantised, and which values must agree in their scales. No data decides any of
// it.
#ifndef COCO_IR_QUANT_INTERNAL_PLAN_H_
#define COCO_IR_QUANT_INTERNAL_PLAN_H_

#include <optional>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/lower/quantization_scheme.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/quant/report.h"

namespace coco::quant {

// An op, and those after it that a chip does in the same step, with no rounding between them.
struct Unit {
  // Before the activation, and after it.
  const Value* sum() const { return (bias_add ? bias_add : op)->result(); }
  const Value* result() const { return activation ? activation->result() : sum(); }
  // The op that has the bias as an operand, or may have, and its place there.
  const Op* bias_holder() const { return bias_add ? bias_add : op; }
  const Tensor& weight() const { return *constant_of(op->operand(weights->weight)); }
  int64_t channels() const { return weight().shape()[weights->weight_axis] * weights->groups; }

  const Op* op;
  const Op* bias_add = nullptr;  // After a MatMul.
  const Op* activation = nullptr;
  std::vector<size_t> data{};        // The operands that are quantised as activations are.
  std::optional<Weights> weights{};  // If its weight is a constant.
  std::optional<size_t> bias{};      // The operand, if it can have one. It may be absent.
  bool shares_scale = false;
  bool stays_in_range = false;  // Its results lie within the range of its operands, and 0.
  // It is no layer, but a Reshape or the like, and works on whatever it is given.
  bool only_moves = false;
};

class Plan {
 public:
  // It must not outlive its arguments. Weights and biases may be replaced meanwhile.
  Plan(const Graph& graph, const QuantizationScheme& scheme);

  const Graph& graph() const { return graph_; }
  const QuantizationScheme& scheme() const { return scheme_; }
  const std::vector<Unit>& units() const { return units_; }
  // The ops that compute on floats, and are in no unit.
  const std::vector<QuantizeReport::Kept>& floats() const { return floats_; }
  // The values whose ranges come from data.
  const std::vector<const Value*>& calibrated() const { return calibrated_; }

  // The value whose range it has: itself, or one that a Reshape, a pool or the like took it from.
  const Value* origin(const Value* value) const;
  // The value whose scale it has: its origin, or the result of a Concat that only reads that.
  const Value* owner(const Value* value) const;
  // Null unless the op that gives it fixes its scale.
  const QuantizationParams* fixed(const Value* value) const { return fixed_.find(value); }

 private:
  void add(Unit unit);
  void calibrate(const Value* value);

  const Graph& graph_;
  const QuantizationScheme& scheme_;
  std::vector<Unit> units_;
  std::vector<QuantizeReport::Kept> floats_;
  std::vector<const Value*> calibrated_;
  ValueMap<const Value*> origins_;
  ValueMap<const Value*> owners_;
  ValueMap<QuantizationParams> fixed_;
  ValueMap<bool> is_shared_;  // It, or a value between it and its origin, has several uses.
};

bool is_f32(const Value* value);
// Null unless it has one use, and that is by an op of the same block.
const Op* only_reader(const Value* value);
// The only reader, if that is a function of one number, as Sigmoid is. Otherwise null.
const Op* function_after(const Value* value);

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_PLAN_H_
