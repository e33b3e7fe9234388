#include "coco/ir/compare/tensors.h"

#include <cmath>
#include <limits>

#include "coco/ir/compare/random_inputs.h"
#include "coco/test/support/case_file.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"

namespace coco::test {
namespace {

TensorDifference between(const char* expected, const char* found, const TensorEncoding& how = {}) {
  return compare_tensors(parse_tensor(expected), parse_tensor(found), how).value();
}

TEST(CompareTensorsTest, MeasuresTheWorstElementAgainstTheLargest) {
  const TensorDifference difference = between("f32[3] 3 -4 0", "f64[3] 3.25 -4 0.5");
  EXPECT_EQ(difference.relative_error(), 0.125);
  EXPECT_DOUBLE_EQ(difference.snr(), 10 * std::log10(25 / 0.3125));
  EXPECT_EQ(difference.num_different, 2);
  EXPECT_EQ(difference.to_string(), "element 2 is 0.5, expected 0");
}

TEST(CompareTensorsTest, KnowsTheAwkwardValues) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(between("f32[3] nan inf 0", "f32[3] nan inf 0").num_different, 0);
  EXPECT_EQ(between("f32[1] 0", "f32[1] -0").num_different, 1);
  EXPECT_EQ(between("f32[1] 0", "f32[1] -0").relative_error(), 0);
  EXPECT_EQ(between("f32[2] 1 2", "f32[2] nan 2").relative_error(), kInfinity);
  EXPECT_EQ(between("f32[2] inf 2", "f32[2] -inf 2").relative_error(), kInfinity);
  EXPECT_EQ(between("f32[1] 0", "f32[1] 1e-30").relative_error(), kInfinity);
  EXPECT_EQ(between("f32[0]", "f32[0]").snr(), kInfinity);
  EXPECT_GT(compare_tensors(ints({INT64_MAX}), ints({INT64_MAX - 1}))->relative_error(), 0);
  EXPECT_THAT(compare_tensors(ints({1}), ints({1, 2})), FailsWith("found i64[2], expected i64[1]"));
  const Tensor word = *Tensor::of_strings({}, {"a"});
  EXPECT_OK(compare_tensors(word, word));
  EXPECT_THAT(compare_tensors(word, *Tensor::of_strings({}, {"b"})), FailsWith("differ"));
}

TEST(CompareTensorsTest, SeesThroughAPermutationAScaleAndAZeroPoint) {
  const char* first = "f32[1,3,2] 0 0.5 1 1.5 2 2.5";
  const char* last = "u8[1,2,3] 10 12 14 11 13 15";
  EXPECT_EQ(between(first, last, {{0, 2, 1}, 0.5, 10}).num_different, 0);
  EXPECT_EQ(between(first, last, {{0, 2, 1}, 0.5, 9}).largest_error, 0.5);
  EXPECT_EQ(between("i32[2,1,3] 0 2 4 1 3 5", "i32[3,2,1] 0 1 2 3 4 5", {{1, 2, 0}}).num_different,
            0);
  EXPECT_THAT(compare_tensors(parse_tensor(first), parse_tensor(last), {{0, 2, 2}}),
              FailsWith("no permutation"));
}

TEST(RandomInputsTest, FollowTheSeedAndTheSizes) {
  Graph graph;
  graph.add_input("x", type("f32[N,M,?]"));
  graph.add_input("w", type("i64[1]"));
  graph.set_input_default(1, ints({7}));
  ASSERT_OK_AND_ASSIGN(const auto inputs, random_inputs(graph, {1, {{"N", 5}}, 2}));
  EXPECT_EQ(inputs[0].type(), type("f32[5,2,2]"));
  EXPECT_THAT(inputs[0].tensor().values<float>(), testing::Each(testing::FloatNear(0, 1)));
  EXPECT_FALSE(inputs[1]);
  EXPECT_EQ(inputs[0].tensor(), random_inputs(graph, {1, {{"N", 5}}, 2})->front().tensor());
  EXPECT_NE(inputs[0].tensor(), random_inputs(graph, {2, {{"N", 5}}, 2})->front().tensor());
  graph.add_input("any", {});
  EXPECT_THAT(random_inputs(graph), FailsWith("cannot make up input any"));
}

}  // namespace
}  // namespace coco::test
