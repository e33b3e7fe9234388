#include <cmath>
#include <string>
#include <vector>

#include "coco/ir/compare/diff.h"
#include "coco/ir/graph/notes.h"
#include "support.h"

namespace coco::test {
namespace {

// Two weights of `third` are 400 times the rest, and cancel, since their inputs are the same.
constexpr char kOutlier[] = R"(def forward(x: f32[40,8]):
    first = Tanh(x @ random([8, 8]))
    second = Tanh(first @ Concat(full([8, 2], 0.2), random([8, 6]), axis=1))
    third = second @ Concat(full([1, 8], 400.0), full([1, 8], -400.0), random([6, 8]), axis=0)
    fourth = Tanh(third * third) @ random([8, 8])
    return ReLU(fourth) @ random([8, 4])
)";

TEST(Report, CountsWeightsThatStartAtOneAddress) {
  const Tensor all = Tensor::of<float>({4}, {1, 2, 3, 4});
  Graph graph;
  Builder builder(graph);
  Value* x = graph.add_input("x", {DType::kF32, {4}});
  Value* first = builder.constant(*Tensor::borrow(DType::kF32, {1}, all.bytes().substr(0, 4)));
  graph.add_output("y", builder.apply<Div>({first, builder.apply<Tanh>({x})}));
  graph.add_output("z", builder.apply<Div>({builder.constant(all), x}));
  QuantizeReport report;
  ASSERT_OK(quantize(graph, on_noise(graph), &report));
  EXPECT_EQ(report.bytes_before, 4 + 16);
}

TEST(Report, AnOutlyingLayerRanksFirstAndIsWidened) {
  const auto graph = scripted(kOutlier);
  QuantizeOptions options = on_noise(*graph);
  QuantizeReport report;
  ASSERT_OK(quantize(*graph, options, &report));
  const std::vector<size_t> worst = report.worst_layers(2);
  EXPECT_EQ(report.layers[worst[0]].layer.name, "third");
  EXPECT_GT(report.layers[worst[1]].own_snr, 25);
  // The last layer is a victim.
  EXPECT_GT(report.layers.back().own_snr, 30);
  EXPECT_LT(report.layers.back().total_snr, 10);

  options.min_snr = 22;
  ASSERT_OK(quantize(*graph, options, &report));
  ASSERT_EQ(report.widened.size(), 1);
  EXPECT_EQ(report.widened[0].name, "third");
  EXPECT_GE(report.outputs[0].snr, 22);
  EXPECT_FALSE(report.is_held_out);
  QuantizeOptions again = on_noise(*graph, 0);
  again.calibration = Calibration::parse(report.calibration.to_string()).value();
  ASSERT_OK(quantize(*graph, again, &report));
  EXPECT_EQ(report.widened.at(0).name, "third");

  options.min_snr = 1000;
  ASSERT_OK(quantize(*graph, options, &report));
  EXPECT_THAT(report.warnings, ElementsAre("every layer stays in floats"));
  options.integer_io = true;
  EXPECT_THAT(quantize(*graph, options),
              FailsWith("even floats between them have less than 1000 dB"));
}

// Uniform noise of one step on a uniform signal of 255 is 20 * log10(255) = 48.1 dB below it.
TEST(Report, ItsFiguresAreThoseOfArithmetic) {
  const auto graph = scripted("def forward(x: f32[500,2]):\n    return x * 3.0\n");
  QuantizeReport report;
  ASSERT_OK(quantize(*graph, on_noise(*graph, 64), &report));
  EXPECT_NEAR(report.outputs[0].snr, 48.1, 0.3);
  // Two numbers fall in one step once in 255 times, and half of those ties go the wrong way.
  EXPECT_NEAR(*report.outputs[0].top1_agreement, 1 - 1.0 / 510, 0.0015);
  EXPECT_TRUE(report.is_held_out && report.calibration_samples == 56 &&
              report.measured_samples == 8);
  EXPECT_THAT(report.to_string(), HasSubstr("On 8 samples kept out of calibration"));

  ASSERT_OK(quantize(*graph, on_noise(*graph, 31), &report));
  EXPECT_THAT(report.to_string(), HasSubstr("On 31 samples that may have guided it"));
}

TEST(Report, OutliersThatHideInTheSignalAreNamed) {
  const auto graph = scripted(R"(def forward(x: f32[50,4]):
    spiky = x * [900.0, 1.0, 1.0, 1.0]
    return spiky * [0.001, 1.0, 1.0, 1.0]
)");
  QuantizeOptions options = on_noise(*graph);
  graph->output(0)->producer()->set_metadata({{kPinnedKey, "the two would be merged"}});
  QuantizeReport report;
  ASSERT_OK(quantize(*graph, options, &report));
  EXPECT_GT(report.layers.at(0).own_snr, 35);
  EXPECT_THAT(report.warnings,
              ElementsAre(testing::AllOf(HasSubstr("outliers"), HasSubstr("spiky"))));
}

TEST(Report, HeldOutSamplesChangeNoRange) {
  const auto graph = scripted("def forward(x: f32[1]):\n    return x * x\n");
  QuantizeOptions options = plainly_on({});
  options.data = {
      32, [](size_t index) {
        return std::vector<Datum>{Tensor::of<float>({1}, {index % 8 == 4 ? 2.0F : 1.0F})};
      }};
  QuantizeReport report;
  ASSERT_OK(quantize(*graph, options, &report));
  EXPECT_EQ(report.calibration.ranges.at("x").max, 1);
  EXPECT_NEAR(report.outputs[0].snr, 20 * std::log10(4.0 / 3), 1e-3);
}

TEST(Report, NamesStayTextInThePage) {
  const auto graph = scripted("def forward(x: f32[4]):\n    return x * x\n");
  graph->output(0)->producer()->set_name("<script>&");
  QuantizeReport report;
  ASSERT_OK(quantize(*graph, on_noise(*graph), &report));
  const std::string page = report.to_html("</title><script>");
  EXPECT_THAT(page, HasSubstr("&lt;script&gt;&amp;"));
  EXPECT_THAT(page, testing::Not(
                        testing::AnyOf(HasSubstr("<script"), HasSubstr("nan"), HasSubstr("http"))));
}

TEST(Report, DiffReadsIntegersAsTheNumbersThatTheyStandFor) {
  const auto graph =
      scripted("def forward(x: f32[99]):\n    inner = x * x\n    return inner + x\n");
  ASSERT_OK_AND_ASSIGN(const auto quantized, quantize(*graph, on_noise(*graph)));
  DiffOptions options;
  options.tolerance = 0.02;
  ASSERT_OK_AND_ASSIGN(const Diff diff, diff_graphs(*graph, *quantized, cpu::backend(),
                                                    *random_inputs(*graph), options));
  EXPECT_EQ(diff.layers.at(0).layer.name, "inner");
  EXPECT_TRUE(diff.layers[0].agrees() && diff.layers[0].difference->num_different > 0) << diff;
}

}  // namespace
}  // namespace coco::test
