#include "coco/ir/quant/quantize.h"

#include <memory>
#include <vector>

#include "coco/ir/compare/random_inputs.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/ir.h"
#include "coco/ir/ops/compound.h"
#include "coco/test/support/status.h"

namespace coco::test {
namespace {

TEST(Threads, ShareTheSamplesOfAQuantiser) {
  Graph graph;
  Builder builder(graph);
  Value* weight = builder.constant(Tensor::of<float>({2, 2}, {1, 2, -0.1F, 0.2F}));
  Value* hidden = builder.apply<Linear>({graph.add_input("x", {DType::kF32, {9, 2}}), weight});
  graph.add_output("y", builder.apply<Linear>({builder.apply<ReLU>({hidden}), weight}));
  QuantizeOptions options;
  options.backend = std::make_shared<Backend>(cpu::backend());
  options.data = {64, [&](size_t index) { return random_inputs(graph, {index}); }};
  options.threads = 6;
  options.min_snr = 20;
  QuantizeReport report;
  ASSERT_OK(quantize(graph, options, &report));
  EXPECT_EQ(report.quantized_layers, 2);
}

}  // namespace
}  // namespace coco::test
