#include "coco/ir/quant/internal/writing.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/dead_ops.h"
#include "coco/ir/ops/matmul.h"
#include "coco/ir/ops/quantization.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/quant/internal/scales.h"

namespace coco::quant {
namespace {

class Writer {
 public:
  Writer(const Plan& plan, const Choices& choices)
      : plan_(plan),
        choices_(choices),
        made_{plan.graph().clone(twins_)},
        builder_(*made_.graph),
        rounded_(plan.graph()) {}

  Quantized run() && {
    const Graph& graph = plan_.graph();
    const std::vector<Unit>& units = plan_.units();
    // An op that only moves elements takes integers if a layer makes or reads them.
    ValueMap<bool> is_wanted(graph);
    for (size_t i = 0; i < units.size(); ++i) {
      if (choices_.is_kept[i] || units[i].only_moves) continue;
      is_wanted[plan_.origin(units[i].result())] = true;
      for (const size_t index : units[i].data)
        is_wanted[plan_.origin(units[i].op->operand(index))] = true;
    }
    for (size_t i = 0; choices_.rounds_ports && i < graph.num_inputs(); ++i) {
      if (is_f32(graph.input(i)) && !graph.input_default(i)) {
        move_after(nullptr);
        round_for_all(graph.input(i));
      }
    }
    for (size_t i = 0; i < units.size(); ++i) {
      if (!choices_.is_kept[i] && is_wanted.contains(plan_.origin(units[i].result())))
        write(units[i]);
    }
    builder_.move_to_end(made_.graph->body());
    for (size_t i = 0; choices_.rounds_ports && i < graph.num_outputs(); ++i) {
      if (is_f32(graph.output(i)))
        made_.graph->body()->set_output(
            i, rounded(graph.output(i), made_.graph->output(i), quantization(graph.output(i))));
    }
    COCO_CHECK(builder_.status().ok(), "quantize", std::string(builder_.status().message()));
    erase_dead_ops(made_.graph->body());
    return std::move(made_);
  }

 private:
  DType dtype() const { return plan_.scheme().activations; }
  QuantizationParams quantization(const Value* value) const {
    return quantization_of(value, plan_, choices_.calibration);
  }

  Value* dequantized(Value* integers, absl::Span<const float> scales, int64_t zero_point = 0,
                     size_t axis = 0) {
    const auto count = static_cast<int64_t>(scales.size());
    const std::vector<int64_t> shape(count > 1 ? 1 : 0, count);
    const Tensor points = to_integers(*Tensor::zeros(DType::kF32, shape), 0, {1}, zero_point,
                                      integers->type().dtype());
    DequantizeLinear::Attributes attributes;
    if (count > 1) attributes.axis = static_cast<int64_t>(axis);
    return builder_.apply<DequantizeLinear>(
        {integers, builder_.constant(Tensor::of<float>(shape, scales)), builder_.constant(points)},
        attributes);
  }

  Value* integer_constant(const Tensor& floats, const Value* original, size_t axis,
                          absl::Span<const float> scales, int64_t zero_point, DType type) {
    Value* integers = builder_.constant(to_integers(floats, axis, scales, zero_point, type));
    if (original) integers->set_name(original->name());
    return dequantized(integers, scales, zero_point, axis);
  }

  // `x`, which stands for `original`, by way of integers. It is the result of a DequantizeLinear.
  Value* rounded(const Value* original, Value* x, const QuantizationParams& wanted) {
    const bool is_own = wanted == quantization(original);
    if (Value** known = is_own ? rounded_.find(original) : nullptr) return *known;
    Value* y = nullptr;
    if (const Tensor* tensor = constant_of(x)) {
      y = integer_constant(*tensor, original, 0, {wanted.scale}, wanted.zero_point, dtype());
    } else {
      const Tensor point = to_integers(Tensor::scalar(0.0F), 0, {1}, wanted.zero_point, dtype());
      Value* scale = builder_.constant(Tensor::scalar(wanted.scale));
      Value* zero_point = builder_.constant(point);
      y = builder_.apply<DequantizeLinear>(
          {builder_.apply<QuantizeLinear>({x, scale, zero_point}), scale, zero_point});
    }
    if (is_own) rounded_[original] = y;
    return y;
  }

  void move_after(Op* op) {
    Op* next = op ? op->next() : made_.graph->body()->front();
    next ? builder_.move_before(next) : builder_.move_to_end(made_.graph->body());
  }

  // Has every reader take the rounded value. Gives its integers.
  Value* round_for_all(const Value* original) {
    Value* real = twins_[original];
    Value* y = rounded(original, real, quantization(original));
    Value* integers = y->producer()->operand(0);
    real->replace_all_uses_with(y);
    integers->producer()->set_operand(0, real);
    return integers;
  }

  // Empty if it has neither a bias nor a shift.
  std::vector<float> bias_of(const Unit& unit) const {
    if (!unit.bias) return {};
    const Tensor* own = constant_of(unit.bias_holder()->operand(*unit.bias));
    const auto shifts = choices_.calibration.bias_shifts.find(unit.result()->name());
    std::vector<float> bias;
    if (shifts != choices_.calibration.bias_shifts.end()) bias = shifts->second;
    if (own) bias.resize(own->num_elements());
    for (size_t i = 0; own && i < bias.size(); ++i) bias[i] += own->values<float>()[i];
    return bias;
  }

  void write_weight_and_bias(const Unit& unit) {
    // Three quarters of a sum's 32 bits are left for the products.
    constexpr double kLargestBias = 1 << 29;
    const float input_scale = quantization(unit.op->operand(unit.data[0])).scale;
    const std::vector<float> bias = bias_of(unit);
    const bool per_channel = plan_.scheme().per_channel && unit.weights->groups == 1;
    std::vector<float> least(per_channel ? unit.channels() : 1);
    for (size_t i = 0; i < bias.size(); ++i) {
      float& own = least[per_channel ? i : 0];
      own = std::max(own, static_cast<float>(std::abs(bias[i]) / kLargestBias / input_scale));
    }
    const size_t axis = unit.weights->weight_axis;
    std::vector<float> scales = weight_scales(unit.weight(), axis, least, plan_.scheme());
    const Value* original = unit.op->operand(unit.weights->weight);
    Value*& weight = weights_[{original, axis, scales}];
    if (!weight) weight = integer_constant(unit.weight(), original, axis, scales, 0, DType::kI8);
    twins_[unit.op]->set_operand(unit.weights->weight, weight);
    if (bias.empty()) return;
    for (float& scale : scales) scale *= input_scale;
    twins_[unit.bias_holder()]->set_operand(
        *unit.bias,
        integer_constant(Tensor::of<float>({unit.channels()}, bias),
                         unit.bias_holder()->operand(*unit.bias), 0, scales, 0, DType::kI32));
  }

  void write(const Unit& unit) {
    Op* op = twins_[unit.op];
    builder_.move_before(op);
    builder_.set_location(op->location());
    for (const size_t index : unit.data) {
      const Value* x = unit.op->operand(index);
      QuantizationParams wanted = quantization(unit.shares_scale ? unit.result() : x);
      if (isa<MatMul>(op) && constant_of(x)) {  // It is a weight in all but its shape.
        QuantizationScheme symmetric = plan_.scheme();
        symmetric.symmetric = true;
        wanted = quantization_for(range_of(constant_of(x)->values<float>()), symmetric);
      }
      op->set_operand(index, rounded(x, op->operand(index), wanted));
    }
    if (unit.weights) write_weight_and_bias(unit);

    const Op* last = unit.result()->producer();
    move_after(twins_[last]);
    for (const Value* original : last->results()) {
      if (!is_f32(original)) continue;
      // The integers take the name, since they are what lowering leaves.
      twins_[original]->set_name("");
      round_for_all(original)->set_name(original->name());
    }
    if (unit.result()->has_uses())
      made_.layers.push_back({&unit, twins_[unit.sum()], rounded_.at(unit.result())});
  }

  const Plan& plan_;
  const Choices& choices_;
  IrMapping twins_;
  Quantized made_;
  Builder builder_;
  ValueMap<Value*> rounded_;  // In the value's own scale.
  // By constant, axis and scales, since layers may share one.
  std::map<std::tuple<const Value*, size_t, std::vector<float>>, Value*> weights_;
};

// Of a QuantizeLinear or a DequantizeLinear that Writer has made for an activation.
void note_scale(Value* integers, const Op* op) {
  const Tensor& point = *constant_of(op->operand(QuantizeLinear::kZeroPoint));
  note_quantization(integers, {constant_of(op->operand(QuantizeLinear::kScale))->values<float>()[0],
                               point.dtype() == DType::kI8 ? point.values<int8_t>()[0]
                                                           : point.values<int16_t>()[0]});
}

}  // namespace

void make_ports_integers(Graph& graph) {
  for (size_t i = 0; i < graph.num_outputs(); ++i) {
    if (!is_f32(graph.output(i))) continue;
    Op* dequantize = graph.output(i)->producer();
    note_scale(dequantize->operand(0), dequantize);
    graph.body()->set_output(i, dequantize->operand(0));
  }
  for (Value* input : graph.body()->arguments()) {
    if (!is_f32(input) || graph.input_default(input->index()) || !input->has_uses()) continue;
    Op* quantizer = (*input->uses().begin())->user();
    input->set_type(quantizer->result()->type());
    note_scale(input, quantizer);
    quantizer->result()->replace_all_uses_with(input);
  }
  erase_dead_ops(graph.body());
}

ValueRange range_of(const Value* value, const Plan& plan, const Calibration& calibration) {
  value = plan.origin(value);
  if (const QuantizationParams* fixed = plan.fixed(value))
    return range_of(*fixed, plan.scheme().activations);
  return constant_of(value) ? range_of(constant_of(value)->values<float>())
                            : calibration.ranges.at(value->name());
}

QuantizationParams quantization_of(const Value* value, const Plan& plan,
                                   const Calibration& calibration) {
  const Value* owner = plan.owner(value);
  if (const QuantizationParams* fixed = plan.fixed(owner)) return *fixed;
  return quantization_for(range_of(owner, plan, calibration), plan.scheme());
}

Quantized write_quantized(const Plan& plan, const Choices& choices) {
  return Writer(plan, choices).run();
}

}  // namespace coco::quant
