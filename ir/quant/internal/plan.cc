#include "coco/ir/quant/internal/plan.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::quant {
namespace {

bool is_average_pool(const Op* op) {
  return isa<AvgPool1D, AvgPool2D, AvgPool3D, ChannelsLast<AvgPool1D>, ChannelsLast<AvgPool2D>,
             ChannelsLast<AvgPool3D>>(op);
}

bool stays_in_range(const Op* op) {
  const auto* resize = dyn_cast<Resize>(op);
  return op->kind().has(kKeepsValues) || is_average_pool(op) ||
         (resize && resize->attributes().mode != ResizeMode::kCubic &&
          resize->attributes().extrapolation_value == 0) ||
         (isa<Pad>(op) && (!op->operand(Pad::kValue) || is_splat_of(op->operand(Pad::kValue), 0)));
}

bool is_clamp(const Op* op) {
  const auto is_fixed = [&](size_t bound) {
    return !op->operand(bound) || constant_of(op->operand(bound));
  };
  return isa<ReLU>(op) || (isa<Clip>(op) && is_fixed(Clip::kMin) && is_fixed(Clip::kMax));
}

// A norm has weights too, but no integer form.
bool is_product(const Op* op) {
  return Weights::is_declared_by(op->kind()) &&
         (!op->kind().is_builtin() || SlidingWindow::is_declared_by(op->kind()) ||
          isa<Gemm, MatMul, Linear>(op));
}

bool has_integer_form(const Op* op) {
  if (is_product(op) || stays_in_range(op) || is_clamp(op)) return true;
  if (op->kind().is_builtin())
    return !isa<Resize>(op) && IntegerForm{op->any_attributes(), {}}.attributes();
  return op->kind().has(kElementwise) || SlidingWindow::is_declared_by(op->kind());
}

std::optional<QuantizationParams> fixed_output(const Op* op, const QuantizationScheme& scheme) {
  if (const auto own = scheme.fixed_output ? scheme.fixed_output(op) : std::nullopt) {
    const auto [least, most] = IntegerScaling().range(scheme.activations);
    COCO_CHECK(std::isnormal(own->scale) && own->scale > 0 && own->zero_point >= least &&
                   own->zero_point <= most,
               "QuantizationScheme::fixed_output",
               "the scale is not positive, or the zero point is out of range");
    return own;
  }
  if (!isa<Softmax, Sigmoid, Tanh>(op)) return std::nullopt;
  if (scheme.activations == DType::kI16) return QuantizationParams{0x1p-15F, 0};
  return scheme.symmetric || isa<Tanh>(op) ? QuantizationParams{0x1p-7F, 0}
                                           : QuantizationParams{0x1p-8F, -128};
}

bool is_bias_for(const Value* bias, int64_t channels) {
  const Tensor* tensor = constant_of(bias);
  return tensor && tensor->rank() > 0 && tensor->shape().back() == channels &&
         tensor->num_elements() == channels;
}

const Op* fusable_reader(const Value* value) {
  const Op* reader = only_reader(value);
  return reader && !find_metadata(reader->metadata(), kPinnedKey) ? reader : nullptr;
}

void find_weight_and_bias(Unit& unit) {
  const Op* op = unit.op;
  const std::optional<Weights> weights = is_product(op) ? Weights::of(op) : std::nullopt;
  const Value* weight = weights ? op->operand(weights->weight) : nullptr;
  if (!constant_of(weight) || !is_f32(weight) || constant_of(weight)->num_elements() == 0) return;
  // No runtime has a scale for each column of a batch of matrices.
  if (isa<MatMul>(op) && weight->type().rank() != 2) return;
  unit.weights = weights;
  unit.bias = weights->bias;
  if (unit.bias) return;
  const Op* add = dyn_cast<Add>(fusable_reader(op->result()));
  if (!add || add->result()->type() != op->result()->type() ||
      weights->channel_axis + 1 != op->result()->type().rank())
    return;
  const size_t side = add->operand(0) == op->result() ? 1 : 0;
  if (!is_bias_for(add->operand(side), unit.channels())) return;
  unit.bias_add = add;
  unit.bias = side;
}

Unit unit_of(const Op* op, const QuantizationScheme& scheme) {
  Unit unit{op};
  unit.stays_in_range = stays_in_range(op);
  unit.shares_scale =
      (scheme.shares_scale ? scheme.shares_scale(op) : std::nullopt).value_or(unit.stays_in_range);
  find_weight_and_bias(unit);
  const bool takes_all = (op->kind().has(kElementwise) && !isa<Clip>(op)) ||
                         (!unit.weights && (!op->kind().is_builtin() || isa<Concat, MatMul>(op)));
  for (size_t i = 0; i < op->num_operands(); ++i) {
    if ((i == 0 || takes_all) && is_f32(op->operand(i)) &&
        (!unit.weights || i != unit.weights->weight))
      unit.data.push_back(i);
  }
  unit.only_moves = unit.shares_scale && unit.stays_in_range && unit.data.size() == 1 &&
                    !constant_of(op->operand(unit.data[0])) &&
                    !SlidingWindow::is_declared_by(op->kind());
  const Op* next = fusable_reader(unit.sum());
  if (!unit.shares_scale && !is_clamp(op) && !fixed_output(op, scheme) && next && is_clamp(next) &&
      next->operand(0) == unit.sum())
    unit.activation = next;
  return unit;
}

// Empty if it can be quantised.
std::string obstacle_to(const Op* op) {
  if (const std::string* pin = find_metadata(op->metadata(), kPinnedKey))
    return "it is pinned, since " + *pin;
  if (op->num_blocks() > 0) return "it has blocks";
  if (!op->kind().has(kPure) || !has_integer_form(op)) return "it has no integer form";
  if (!is_product(op) || isa<MatMul>(op)) return "";
  const std::optional<Weights> weights = Weights::of(op);
  const Tensor* weight = weights ? constant_of(op->operand(weights->weight)) : nullptr;
  if (!weight) return "its weight is no constant";
  const Value* bias = weights->bias ? op->operand(*weights->bias) : nullptr;
  if (weights->bias_factor != 1 ||
      (bias && !is_bias_for(bias, weight->shape()[weights->weight_axis] * weights->groups)))
    return "its bias is no constant for each channel";
  return "";
}

}  // namespace

bool is_f32(const Value* value) { return value && value->type().dtype() == DType::kF32; }

const Op* only_reader(const Value* value) {
  const Op* reader = value->has_one_use() ? (*value->uses().begin())->user() : nullptr;
  return reader && !reader->parent()->parent() ? reader : nullptr;
}

const Op* function_after(const Value* value) {
  const Op* reader = only_reader(value);
  return reader && reader->kind().has(kPure | kElementwise) && !reader->kind().has(kKeepsValues) &&
                 reader->num_operands() == 1 && is_f32(reader->result())
             ? reader
             : nullptr;
}

Plan::Plan(const Graph& graph, const QuantizationScheme& scheme)
    : graph_(graph),
      scheme_(scheme),
      origins_(graph),
      owners_(graph),
      fixed_(graph),
      is_shared_(graph) {
  // Floats that come from sizes alone, such as a Resize's scales, must stay exact.
  ValueMap<bool> is_data(graph);
  OpMap<bool> is_fused(graph);
  for (const Value* input : graph.body()->arguments()) {
    is_data[input] = true;
    if (is_f32(input)) calibrate(input);
  }
  for (const Op* op : graph.body()->ops()) {
    const std::vector<const Value*> reads = values_read_by(op);
    if (isa<ShapeOf, Size>(op) || std::none_of(reads.begin(), reads.end(),
                                               [&](const Value* x) { return is_data.contains(x); }))
      continue;
    for (const Value* result : op->results()) is_data[result] = true;
    if (is_fused.contains(op) || op->num_results() == 0 || !is_f32(op->result())) continue;
    std::string obstacle = obstacle_to(op);
    Unit unit = obstacle.empty() ? unit_of(op, scheme) : Unit{op};
    if (unit.data.empty()) {
      floats_.push_back(
          {OpSummary::of(op), obstacle.empty() ? "it reads no f32" : std::move(obstacle)});
      continue;
    }
    for (const Op* fused : {unit.bias_add, unit.activation}) {
      if (fused) is_fused[fused] = true;
    }
    add(std::move(unit));
  }
  for (const Value* output : graph.body()->outputs()) {
    if (is_f32(output)) calibrate(output);
  }
  // From the last, so that a chain of Concats leads to its end in one step.
  for (auto unit = units_.rbegin(); unit != units_.rend(); ++unit) {
    if (!unit->shares_scale || origin(unit->result()) != unit->result()) continue;
    for (const size_t index : unit->data) {
      const Value* x = unit->op->operand(index);
      if (x->has_one_use() && !is_shared_.contains(x) && !fixed(origin(x)))
        owners_[origin(x)] = owner(unit->result());
    }
  }
}

void Plan::calibrate(const Value* value) {
  if (origins_.contains(value) || constant_of(value)) return;
  origins_[value] = value;
  if (!fixed(value)) calibrated_.push_back(value);
}

void Plan::add(Unit unit) {
  const Op* op = unit.op;
  for (const size_t index : unit.data) calibrate(op->operand(index));
  if (const auto own = fixed_output(op, scheme_)) fixed_[op->result()] = *own;
  for (const Value* result : unit.result()->producer()->results()) {
    if (!is_f32(result)) continue;
    if (!unit.shares_scale || !unit.stays_in_range || unit.data.size() > 1 || fixed(result)) {
      calibrate(result);
      continue;
    }
    const Value* x = op->operand(unit.data[0]);
    origins_[result] = origin(x);
    if (!x->has_one_use() || op->num_results() > 1 || is_shared_.contains(x))
      is_shared_[result] = true;
  }
  units_.push_back(std::move(unit));
}

const Value* Plan::origin(const Value* value) const {
  const Value* const* found = origins_.find(value);
  return found ? *found : value;
}

const Value* Plan::owner(const Value* value) const {
  const Value* const* found = owners_.find(origin(value));
  return found ? *found : origin(value);
}

}  // namespace coco::quant
