// The bounds are five standard errors of each statistic.
#include "coco/ir/ops/random.h"

#include <cmath>
#include <numeric>
#include <vector>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/rewrite/numbers.h"
#include "coco/test/support/status.h"

namespace coco::test {
namespace {

constexpr int64_t kDraws = 10000;

void expect_moments(const absl::StatusOr<std::vector<Datum>>& drawn, double mean,
                    double deviation) {
  ASSERT_OK(drawn);
  const std::vector<double> x = to_doubles(drawn->front().tensor());
  ASSERT_EQ(x.size(), kDraws);
  const double found = std::accumulate(x.begin(), x.end(), 0.0) / kDraws;
  const double squares = std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / kDraws;
  EXPECT_NEAR(found, mean, 0.05 * deviation);
  EXPECT_NEAR(std::sqrt(squares - found * found), deviation, 0.05 * deviation);
}

TEST(RandomTest, EachDrawsFromItsDistribution) {
  expect_moments(cpu::run<RandomUniform>({{kDraws}, DType::kF32, 2, 8, {}}, {}), 5, std::sqrt(3.0));
  expect_moments(cpu::run<RandomNormal>({{kDraws}, DType::kF64, -1, 3, {}}, {}), -1, 3);
  const Tensor chances = Tensor::of<float>({kDraws}, std::vector<float>(kDraws, 0.2F));
  expect_moments(cpu::run<Bernoulli>({}, {chances}), 0.2, 0.4);
  const Tensor logits = Tensor::of<float>({1, 2}, {std::log(4.0F), 0});
  expect_moments(cpu::run<Multinomial>({kDraws, DType::kI32, {}}, {logits}), 0.2, 0.4);
}

TEST(RandomTest, ASeedDecidesARunButNoTwoOpsDrawAlike) {
  Graph graph;
  Builder builder(graph);
  for (const std::optional<float> seed : {std::optional<float>(), {}, {7.0F}})
    graph.body()->add_output(builder.apply<RandomUniform>({}, {{4}, DType::kF32, 0, 1, seed}));
  ASSERT_OK_AND_ASSIGN(const auto code, Code::compile(graph, cpu::backend()));
  const auto draw = [&](uint64_t seed, size_t output) {
    RunOptions options;
    options.seed = seed;
    return code->run({}, options).value()[output].tensor();
  };
  EXPECT_EQ(draw(1, 0), draw(1, 0));
  EXPECT_NE(draw(1, 0), draw(1, 1));
  EXPECT_NE(draw(1, 0), draw(2, 0));
  EXPECT_EQ(draw(1, 2), draw(2, 2));
}

}  // namespace
}  // namespace coco::test
