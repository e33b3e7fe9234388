#include <algorithm>
#include <atomic>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "coco/ir/quant/internal/histogram.h"
#include "coco/ir/testing/matchers.h"
#include "support.h"

namespace coco::test {
namespace {

// Its first layer's channels are up to 50 times as wide as one another, which its readers undo.
constexpr char kUneven[] = R"(def forward(x: f32[1,2,6,6]):
    widths = Reshape([1.0, 0.02, 0.1, 0.05], [4, 1, 1, 1])
    a = ReLU(Conv2D(x, random([4, 2, 3, 3]) * widths, random([4]) * 0.01, padding=1))
    b = Conv2D(a, random([4, 1, 3, 3]) / widths, group=4, padding=1)
    c = Conv2D(ReLU(b), random([4, 2, 1, 1]), group=2) + b
    d = ConvTranspose2D(MaxPool2D(LeakyReLU(c), window=2, stride=2), random([4, 3, 2, 2]))
    return Flatten(GlobalAvgPool(ReLU(d))) @ random([3, 5]), Conv2D(b, random([2, 4, 1, 1]))
)";

QuantizeReport report_on(const Graph& graph, const QuantizeOptions& options) {
  QuantizeReport report;
  EXPECT_OK(quantize(graph, options, &report));
  return report;
}

TEST(Calibrating, NeedsData) {
  const auto graph = scripted(kUneven);
  EXPECT_THAT(quantize(*graph, on_noise(*graph, 0)), FailsWith("no samples to calibrate on"));
  ASSERT_OK_AND_ASSIGN(const auto once, quantize(*graph, on_noise(*graph, 2)));
  EXPECT_THAT(quantize(*once, on_noise(*graph)), FailsWith("quantised already"));
}

TEST(Calibrating, EqualizingChangesNoFloatResultAndLessensTheNoise) {
  const auto graph = scripted(kUneven);
  QuantizeOptions options = on_noise(*graph);
  const QuantizeReport with = report_on(*graph, options);
  EXPECT_EQ(with.calibration.equalizing_factors.size(), 3);
  options.equalize = false;
  EXPECT_GT(with.outputs[1].snr, report_on(*graph, options).outputs[1].snr + 3);

  options.equalize = true;
  options.keep_float = [](const Op* /*op*/) { return true; };
  EXPECT_THAT(quantize(*graph, options), matchers::HasSameResultsAs(*graph, cpu::backend()));
}

// Each 0.004 is rounded to 1/127, which adds 9 * 0.00387 times the mean input.
TEST(Calibrating, ABiasMakesUpForTheRoundingOfItsWeights) {
  const auto graph = scripted(R"(def forward(x: f32[50,10]):
    y = Linear(x * 0.01 + 1.0, [[1.0, 0.004, 0.004, 0.004, 0.004, 0.004, 0.004, 0.004, 0.004, 0.004]])
    return y
)");
  QuantizeOptions options = on_noise(*graph);
  const QuantizeReport with = report_on(*graph, options);
  EXPECT_THAT(with.calibration.bias_shifts.at("y"),
              ElementsAre(testing::FloatNear(-0.0349F, 0.002F)));
  options.correct_biases = false;
  EXPECT_GT(with.outputs[0].snr, report_on(*graph, options).outputs[0].snr + 10);
}

TEST(Calibrating, EachMethodChoosesItsRange) {
  // A million numbers from 0 to 1, and one 3. To clip that costs 4, and to hold it costs
  // 10^6 * (3^2 - 1) / 255^2 / 12 = 10.
  std::vector<float> numbers(1000000);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<float>(i) * 1e-6F;
  numbers[7] = 3;
  QuantizeOptions options = plainly_on({Tensor::of<float>({1000000}, numbers)});
  const auto graph = parsed("graph(%x: f32[1000000]) { %y = Mul(%x, %x)\n return %y }");
  const auto top = [&](RangeMethod method) {
    options.method = method;
    return report_on(*graph, options).calibration.ranges.at("x").max;
  };
  EXPECT_EQ(top(RangeMethod::kMinMax), 3);
  EXPECT_NEAR(top(RangeMethod::kLeastError), 1, 0.01);
  options.percentile = 90;
  EXPECT_NEAR(top(RangeMethod::kPercentile), 0.9, 0.001);
}

TEST(Calibrating, WhatAMaximumReadsIsNotClipped) {
  std::vector<float> numbers(1000000, 1);
  numbers[7] = 3;
  QuantizeOptions options = plainly_on({Tensor::of<float>({1000000}, numbers)});
  options.method = RangeMethod::kLeastError;
  const auto graph =
      parsed("graph(%x: f32[1000000]) { %y = ReduceMax(%x)\n %z = Mul(%y, %y)\n return %z }");
  EXPECT_EQ(report_on(*graph, options).calibration.ranges.at("x").max, 3);
}

TEST(Calibrating, WhatTheNextFunctionIgnoresIsClipped) {
  const auto graph =
      scripted("def forward(x: f32[999]):\n    y = x * x * x * 50.0\n    return HardSwish(y)\n");
  const ValueRange range = report_on(*graph, on_noise(*graph)).calibration.ranges.at("y");
  EXPECT_NEAR(range.min, -3, 0.3);
  EXPECT_GT(range.max, 45);
}

TEST(Calibrating, HistogramsDoNotDependOnTheOrder) {
  const std::vector<float> parts[] = {{1e-3F, -0.5F, 0}, {700, 0.02F}, {-3, 1e-9F}};
  const auto bins_after = [&](const std::vector<int>& order) {
    quant::Histogram histogram;
    for (const int part : order) histogram.add(parts[part]);
    std::vector<double> listed;
    for (const bool side : {false, true}) {
      for (const auto& bin : histogram.bins(side))
        listed.insert(listed.end(), {bin.near, bin.count});
    }
    return listed;
  };
  std::vector<int> order = {0, 1, 2};
  do {
    EXPECT_THAT(bins_after(order), ElementsAre(0.01953125, 1, 640, 1, 0.5, 1, 3, 1));
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(Calibrating, ThreadsAndSavedRangesGiveTheSameGraph) {
  const auto graph = scripted(kUneven);
  QuantizeOptions options = on_noise(*graph);
  options.threads = 1;
  QuantizeReport report;
  PrintOptions whole;
  whole.max_elements = 1000;
  const std::string expected = to_string(*quantize(*graph, options, &report).value(), whole);
  options.threads = 5;
  EXPECT_EQ(to_string(*quantize(*graph, options).value(), whole), expected);
  EXPECT_EQ(report_on(*graph, options).to_html(""), report.to_html(""));

  options.data = {};
  ASSERT_OK_AND_ASSIGN(options.calibration, Calibration::parse(report.calibration.to_string()));
  EXPECT_EQ(to_string(*quantize(*graph, options).value(), whole), expected);
  options.calibration->ranges.at("x") = {0, 25.5};
  EXPECT_FLOAT_EQ(scale_of(dequantizer_of<Conv2D>(*quantize(*graph, options).value(), 0)), 0.1F);

  options.calibration->equalizing_factors.at("a").pop_back();
  EXPECT_THAT(quantize(*graph, options), FailsWith("3 factors for \"a\", expected 4"));
  options.calibration->ranges.erase("x");
  EXPECT_THAT(quantize(*graph, options), FailsWith("no range for \"x\""));
  options.calibration->ranges["ex"] = {};
  EXPECT_THAT(quantize(*graph, options), FailsWith("a range for \"ex\""));
}

TEST(Calibrating, TheFirstBadSampleIsNamedAndProgressIsShown) {
  const auto graph = scripted(kUneven);
  QuantizeOptions options = on_noise(*graph, 20);
  options.threads = 4;
  std::vector<size_t> steps;
  options.progress = [&](absl::string_view step, size_t done, size_t /*total*/) {
    if (step == "calibrating") steps.push_back(done);
  };
  ASSERT_OK(quantize(*graph, options));
  EXPECT_TRUE(steps.size() == 20 && steps.back() == 20);
  options.data.sample = [&](size_t index) -> absl::StatusOr<std::vector<Datum>> {
    return index < 7 ? random_inputs(*graph) : std::vector<Datum>{Tensor::scalar(1.0F)};
  };
  EXPECT_THAT(quantize(*graph, options), FailsWith("sample 7: "));
}

TEST(CalibrationText, IsReadAsPeopleSaveIt) {
  const std::string clean = "range \"a b\\\"\" -1.5 2\nfactors \"c\" 1 2\n";
  ASSERT_OK_AND_ASSIGN(const Calibration expected, Calibration::parse(clean));
  EXPECT_EQ(expected.ranges.at("a b\"").min, -1.5);
  EXPECT_THAT(expected.equalizing_factors.at("c"), ElementsAre(1, 2));
  for (const std::string& text :
       {"\xef\xbb\xbf" + clean, absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
        absl::StrReplaceAll(clean, {{"\n", "\r"}}),
        absl::StrReplaceAll(
            clean,
            {{"\n", "\t# mine\n\n"}, {"\"c\"", "c"}, {"range", " Range"}, {" 2", "\t+2e0"}})})
    EXPECT_EQ(Calibration::parse(text).value().to_string(), expected.to_string()) << text;

  const std::pair<std::string, const char*> bad[] = {
      {"range x -1,5 2", "f:1:1: found \"-1,5\", expected a number"},
      {"\nrange x 2 1", "f:2:1: a range is two numbers"},
      {"range x 0 nan", "expected a number"},
      {"range \"x 0 1", "no closing quote"},
      {"range \xe2\x80\x9cx\xe2\x80\x9d 0 1", "curly quotes"},
      {"x 0 1", "expected range, factors, shifts or widened"},
      {"range", "there is no name"},
      {"version 2", "for a later release"},
      {"range x 0 1\nrange x 0 2", "an earlier line"},
      {std::string("r\0a\0", 4), "UTF-16"}};
  for (const auto& [text, message] : bad)
    EXPECT_THAT(Calibration::parse(text, "f"), FailsWith(message));
}

}  // namespace
}  // namespace coco::test
