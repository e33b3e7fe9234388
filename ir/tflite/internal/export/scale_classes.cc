#include "coco/ir/tflite/internal/export/scale_classes.h"

#include <utility>

#include "coco/ir/graph/constant.h"
#include "coco/ir/ops/quantization_notes.h"

namespace coco::internal::tflite {
namespace {

// A constant can be written once for each scale, so it joins nothing.
bool joins(const Port& port) {
  return port.value && may_be_quantized(port) && !constant_of(port.value);
}

const Value* first_joined(const Translation& translation) {
  for (const std::vector<Port>* ports : {&translation.outputs, &translation.inputs}) {
    for (const Port& port : *ports) {
      if (joins(port)) return port.value;
    }
  }
  return nullptr;
}

}  // namespace

bool may_be_quantized(const Port& port) {
  if (port.form == Port::Form::kSizes || (!port.value && !port.literal)) return false;
  return kQuantizedTypes.contains(port.value ? port.value->type().dtype() : port.literal.dtype());
}

ScaleClasses::ScaleClasses(const Graph& graph, absl::Span<const Step> steps)
    : parents_(graph), scales_(graph) {
  const auto for_each_port = [&](std::vector<Port> Translation::* side, auto visit) {
    for (const Step& step : steps) {
      for (const Port& port : step.translation.*side) {
        if (joins(port)) visit(step.translation, port);
      }
    }
  };
  for (const auto side : {&Translation::inputs, &Translation::outputs}) {
    for_each_port(side, [&](const Translation& translation, const Port& port) {
      if (!translation.has_one_scale) return;
      const Value* first = leader(first_joined(translation));
      if (const Value* own = leader(port.value); own != first) parents_[own] = first;
    });
  }
  const auto stated = [&](const Translation& /*translation*/, const Port& port) {
    state(port.value, port.scales.single());
  };
  for (const Value* input : graph.body()->arguments()) state(input, noted_quantization(input));
  for_each_port(&Translation::outputs, stated);
  for_each_port(&Translation::outputs, [&](const Translation& /*translation*/, const Port& port) {
    state(port.value, noted_quantization(port.value));
  });
  for_each_port(&Translation::inputs, stated);
}

const Value* ScaleClasses::leader(const Value* value) {
  const Value* top = value;
  while (const Value* const* parent = parents_.find(top)) top = *parent;
  while (value != top) value = std::exchange(parents_[value], top);
  return top;
}

void ScaleClasses::state(const Value* value,
                         const std::optional<QuantizationParams>& quantization) {
  if (quantization && !scales_.contains(leader(value)))
    scales_[leader(value)] = Scales::of(*quantization);
}

Scales ScaleClasses::of(const Value* value) {
  if (const Scales* found = scales_.find(leader(value))) return *found;
  const std::optional<QuantizationParams> noted = noted_quantization(value);
  return noted ? Scales::of(*noted) : Scales();
}

Scales ScaleClasses::of(const Translation& translation) {
  const Value* value = first_joined(translation);
  return value ? of(value) : Scales();
}

}  // namespace coco::internal::tflite
