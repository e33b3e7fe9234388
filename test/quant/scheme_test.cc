// Scales and integers, as worked out by hand from TFLite's int8 specification.
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "coco/ir/lower/target.h"
#include "coco/ir/ops/compound.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/testing/matchers.h"
#include "support.h"

namespace coco::test {
namespace {

// On the sample below, x runs from -1 to 1.55, and y up to 1.27 * 1.55 + 0.5 + 0.0815 = 2.55.
constexpr char kDense[] = R"(graph(%x: f32[1,2]) {
  %w = Constant(value=f32[2,2]{1.27, -0.5, 0.1, 0.254})
  %b = Constant(value=f32[2]{0.0815, -0.02})
  %sum = Linear(%x, %w, %b)
  %y = ReLU(%sum)
  return %y
})";

QuantizeOptions dense_options() { return plainly_on({Tensor::of<float>({1, 2}, {1.55F, -1})}); }

TEST(Scheme, TheDefaultIsTflites) {
  ASSERT_OK_AND_ASSIGN(const auto graph, quantize(*parsed(kDense), dense_options()));
  const Op* x = dequantizer_of<Linear>(*graph, Linear::kInput);
  EXPECT_FLOAT_EQ(scale_of(x), 0.01F);
  EXPECT_THAT(elements_of<int8_t>(x, 2), ElementsAre(-28));
  const Op* weight = dequantizer_of<Linear>(*graph, Linear::kWeight);
  EXPECT_THAT(elements_of<int8_t>(weight, 0), ElementsAre(127, -50, 50, 127));
  EXPECT_THAT(elements_of<float>(weight, 1), ElementsAre(FloatEq(0.01F), FloatEq(0.002F)));
  EXPECT_THAT(elements_of<int8_t>(weight, 2), ElementsAre(0, 0));
  EXPECT_THAT(elements_of<int32_t>(dequantizer_of<Linear>(*graph, Linear::kBias), 0),
              ElementsAre(815, -1000));
  EXPECT_EQ(dequantizer_of<ReLU>(*graph, 0), nullptr);
  EXPECT_FLOAT_EQ(scale_of(graph->output(0)->producer()), 0.01F);
  EXPECT_THAT(elements_of<int8_t>(graph->output(0)->producer(), 2), ElementsAre(-128));
}

TEST(Scheme, AConstantDivisorBecomesAFactorWhateverTheBatch) {
  const auto graph = scripted("def forward(x: f32[N,4]): return Tanh(x) / 4.0");
  ASSERT_OK_AND_ASSIGN(const auto quantized, quantize(*graph, on_noise(*graph)));
  EXPECT_NE(dequantizer_of<Mul>(*quantized, 0), nullptr) << to_string(*quantized);
}

TEST(Scheme, ATargetChangesIt) {
  QuantizeOptions options = dense_options();
  options.scheme =
      Target("chip").set_quantization_scheme({DType::kI8, true, false, true}).quantization_scheme();
  ASSERT_OK_AND_ASSIGN(auto graph, quantize(*parsed(kDense), options));
  EXPECT_EQ(scale_of(dequantizer_of<Linear>(*graph, 0)), 0x1p-6F);
  EXPECT_THAT(elements_of<int8_t>(dequantizer_of<Linear>(*graph, 0), 2), ElementsAre(0));
  EXPECT_THAT(elements_of<float>(dequantizer_of<Linear>(*graph, 1), 1), ElementsAre(0x1p-6F));
  EXPECT_THAT(elements_of<int8_t>(dequantizer_of<Linear>(*graph, 1), 0),
              ElementsAre(81, -32, 6, 16));

  options.scheme = {};
  options.scheme.weight_bits = 7;
  ASSERT_OK_AND_ASSIGN(graph, quantize(*parsed(kDense), options));
  EXPECT_THAT(elements_of<int8_t>(dequantizer_of<Linear>(*graph, 1), 0),
              ElementsAre(63, -25, 25, 63));

  options.scheme = {DType::kI16};
  ASSERT_OK_AND_ASSIGN(graph, quantize(*parsed(kDense), options));
  EXPECT_FLOAT_EQ(scale_of(dequantizer_of<Linear>(*graph, 0)), 1.55F / 32767);
  EXPECT_THAT(elements_of<int16_t>(dequantizer_of<Linear>(*graph, 0), 2), ElementsAre(0));
  options.scheme = {DType::kU8};
  EXPECT_THAT(quantize(*parsed(kDense), options), FailsWith("expected i8 or i16"));
}

TEST(Scheme, PortsBecomeIntegersWithTheirScales) {
  QuantizeOptions options = dense_options();
  options.integer_io = true;
  QuantizeReport report;
  ASSERT_OK_AND_ASSIGN(const auto graph, quantize(*parsed(kDense), options, &report));
  EXPECT_EQ(noted_quantization(graph->input(0)), report.integer_inputs.at(0).quantization);
  EXPECT_EQ(noted_quantization(graph->output(0)), report.integer_outputs.at(0).quantization);
  ASSERT_OK_AND_ASSIGN(const auto y, Code::compile(*graph, cpu::backend())
                                         .value()
                                         ->run({Tensor::of<int8_t>({1, 2}, {127, -128})}));
  EXPECT_EQ(y[0].tensor(), Tensor::of<int8_t>({1, 2}, {127, -128}));
}

TEST(Scheme, PoolsAndConcatsShareAScaleAndSigmoidHasItsOwn) {
  const auto original = scripted(R"(def forward(x: f32[1,1,4,4]):
    pooled = AvgPool2D(x, window=2, stride=2)
    return Concat(pooled * pooled * 300.0, Sigmoid(pooled), axis=1)
)");
  QuantizeReport report;
  ASSERT_OK_AND_ASSIGN(const auto graph, quantize(*original, on_noise(*original), &report));
  EXPECT_EQ(scale_of(dequantizer_of<AvgPool2D>(*graph, 0)),
            scale_of(dequantizer_of<Sigmoid>(*graph, 0)));
  const Op* scores = dequantizer_of<Concat>(*graph, 1);
  EXPECT_EQ(scale_of(scores), scale_of(graph->output(0)->producer()));
  EXPECT_EQ(scale_of(scores), scale_of(dequantizer_of<Concat>(*graph, 0)));
  EXPECT_EQ(scale_of(scores->operand(0)->producer()->operand(0)->producer()), 0x1p-8F);
  EXPECT_THAT(report.warnings, ElementsAre(HasSubstr("joins very different ranges")));
}

TEST(Scheme, ZerosAndHugeBiasesComeOutRight) {
  // A channel of zeros, one whose bias is 10^12 of its natural steps, and an input that is always
  // 0.
  const auto original = parsed(R"(graph(%x: f32[1,2], %z: f32[1,2]) {
    %w = Constant(value=f32[3,2]{0.0, 0.0, 1e-8, -1e-8, 1.0, 0.5})
    %b = Constant(value=f32[3]{1.5, 2.0, 0.0})
    %y = Linear(%x, %w, %b)
    %flat = Linear(%z, %w, %b)
    %none = Mul(%x, %z)
    return %y, %flat, %none
  })");
  const std::vector<Datum> inputs = {Tensor::of<float>({1, 2}, {0.01F, -0.01F}),
                                     *Tensor::zeros(DType::kF32, {1, 2})};
  QuantizeReport report;
  ASSERT_OK_AND_ASSIGN(const auto graph, quantize(*original, plainly_on(inputs), &report));
  ASSERT_OK_AND_ASSIGN(const auto y, Code::compile(*graph, cpu::backend()).value()->run(inputs));
  EXPECT_THAT(y[0].tensor(), matchers::IsNear(Tensor::of<float>({1, 3}, {1.5, 2, 0.005F}), 0.003));
  EXPECT_THAT(y[1].tensor(), matchers::IsNear(Tensor::of<float>({1, 3}, {1.5, 2, 0}), 0.003));
  EXPECT_THAT(y[2].tensor().values<float>(), ElementsAre(0, 0));
  EXPECT_THAT(report.warnings, ElementsAre(HasSubstr("gives only zeros")));
}

TEST(Scheme, ASharedWeightStaysShared) {
  const auto original = scripted(R"(def forward(x: f32[1,64]):
    w = random([64, 64])
    return ReLU(ReLU(ReLU(x @ w) @ w) @ w) @ w
)");
  QuantizeReport report;
  ASSERT_OK(quantize(*original, on_noise(*original), &report));
  EXPECT_EQ(report.bytes_before, 4 * 64 * 64);
  EXPECT_LT(report.bytes_after, 2 * 64 * 64);
}

struct Cube : OpOf<Cube> {
  static constexpr char kName[] = "acme.Cube";
  static constexpr char kOperands[] = "x";
  static constexpr Traits kTraits = kPure | kElementwise;
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
  static std::vector<Value*> expand(Builder& builder, Operands x) {
    return {builder.apply<Mul>({x[0], builder.apply<Mul>({x[0], x[0]})})};
  }
};

TEST(Scheme, AUsersOpIsQuantisedByItsTraitsAndTheTargetsConstraints) {
  const OpSet ops = builtin_ops().add<Cube>();
  const auto original = parsed("graph(%x: f32[2]) { %y = acme.Cube(%x)\n return %y }", &ops);
  QuantizeOptions options = plainly_on({Tensor::of<float>({2}, {0, 0.5})});
  const auto scales = [&] {
    const std::unique_ptr<Graph> graph = quantize(*original, options).value();
    return std::pair(scale_of(dequantizer_of<Cube>(*graph, 0)),
                     scale_of(graph->output(0)->producer()));
  };
  EXPECT_THAT(scales(), testing::Pair(FloatEq(0.5F / 255), FloatEq(0.125F / 255)));
  options.scheme.shares_scale = [](const Op* op) { return isa<Cube>(op); };
  EXPECT_THAT(scales(), testing::Pair(FloatEq(0.5F / 255), FloatEq(0.5F / 255)));
  options.scheme.shares_scale = nullptr;
  options.scheme.fixed_output = [](const Op* /*op*/) { return QuantizationParams{0.5, 0}; };
  EXPECT_EQ(scales().second, 0.5);
}

TEST(Scheme, MasksSizesAndOpsWithoutAnIntegerFormStayInFloats) {
  const auto original = scripted(R"(def forward(x: f32[N,2]):
    masked = Softmax((x * x + [0.0, -10000.0]) * 0.5)
    return Sin(masked), Cast(Shape(x), to="f32") * 1.001, x * 1e30
)");
  QuantizeReport report;
  ASSERT_OK_AND_ASSIGN(const auto graph, quantize(*original, on_noise(*original), &report));
  std::vector<std::string> kept;
  kept.reserve(report.kept.size());
  for (const auto& [layer, reason] : report.kept) kept.push_back(layer.kind + ": " + reason);
  EXPECT_THAT(kept, ElementsAre("Sin: it has no integer form", HasSubstr("Add: a mask"),
                                HasSubstr("Mul: a mask"), HasSubstr("Softmax: a mask"),
                                HasSubstr("Mul: it meets numbers that are huge")));
  EXPECT_TRUE(isa<Mul>(graph->output(1)->producer()));
  EXPECT_EQ(report.quantized_layers, 1);
}

}  // namespace
}  // namespace coco::test
