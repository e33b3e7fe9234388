// What the tests of :quant share. test/runtimes holds its files to ONNX Runtime and TFLite Micro.
#ifndef COCO_TEST_QUANT_SUPPORT_H_
#define COCO_TEST_QUANT_SUPPORT_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/compare/random_inputs.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/ir.h"
#include "coco/ir/quant/quantize.h"
#include "coco/ir/script/script.h"
#include "coco/test/support/parsed.h"
#include "coco/test/support/status.h"

namespace coco::test {

using testing::ElementsAre;
using testing::FloatEq;
using testing::HasSubstr;

inline std::unique_ptr<Graph> scripted(const std::string& source) {
  CompilationUnit unit;
  const absl::Status status = define(unit, source);
  COCO_CHECK(status.ok(), "scripted", status.message());
  return unit.graph_of("forward").value()->clone();
}

// Its floats are uniform from -1 to 1. It must not outlive the graph.
inline QuantizeOptions on_noise(const Graph& graph, size_t samples = 40) {
  QuantizeOptions options;
  options.backend = std::make_shared<Backend>(cpu::backend());
  options.data = {samples, [&graph](size_t index) { return random_inputs(graph, {index}); }};
  return options;
}

// One sample, with ranges that hold all of it, and nothing else changed.
inline QuantizeOptions plainly_on(std::vector<Datum> inputs) {
  QuantizeOptions options;
  options.backend = std::make_shared<Backend>(cpu::backend());
  options.data = {1, [inputs = std::move(inputs)](size_t /*index*/) { return inputs; }};
  options.method = RangeMethod::kMinMax;
  options.equalize = options.correct_biases = false;
  return options;
}

// The DequantizeLinear that an operand of the first T comes from, or null.
template <class T>
const Op* dequantizer_of(const Graph& graph, size_t operand) {
  for (const Op* op : graph.body()->ops()) {
    if (isa<T>(op)) return dyn_cast<DequantizeLinear>(op->operand(operand)->producer());
  }
  return nullptr;
}

template <class T>
std::vector<T> elements_of(const Op* op, size_t operand) {
  COCO_CHECK(op, "elements_of", "it is not quantised");
  const absl::Span<const T> values = constant_of(op->operand(operand))->values<T>();
  return {values.begin(), values.end()};
}

inline float scale_of(const Op* dequantize) { return elements_of<float>(dequantize, 1).at(0); }

}  // namespace coco::test

#endif  // COCO_TEST_QUANT_SUPPORT_H_
