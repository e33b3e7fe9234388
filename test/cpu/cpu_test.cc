#include "coco/ir/cpu/cpu.h"

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "coco/test/support/case_file.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"

namespace coco::test {
namespace {

template <class T>
Tensor counting(Sizes shape) {
  std::vector<T> values(product(Shape(shape.begin(), shape.end())).value());
  std::iota(values.begin(), values.end(), 0);
  return Tensor::of<T>(shape, values);
}

TEST(Cpu, StaticDispatchEqualsTheTable) {
  Gelu::Attributes attributes;
  attributes.approximate = Approximation::kTanh;
  const std::vector<Datum> inputs = {parse_tensor("f32[2] -1 2")};
  const Backend backend = cpu::backend();
  ASSERT_OK_AND_ASSIGN(const auto direct, cpu::run<Gelu>(attributes, inputs));
  ASSERT_OK_AND_ASSIGN(
      const auto looked_up,
      run_kernel(*backend.find(kind_of<Gelu>()), AnyAttributes::of<Gelu>(attributes), inputs));
  EXPECT_EQ(direct[0].tensor(), looked_up[0].tensor());
  EXPECT_PRED2(is_close, parse_tensor("f32[2] -0.158808 1.954598"), direct[0].tensor());
}

TEST(Cpu, RefusesAResultAboveTheLimit) {
  RunOptions options;
  options.max_tensor_bytes = 1000;
  const Tensor column = counting<float>({20, 1});
  const Tensor row = counting<float>({1, 20});
  EXPECT_TRUE(absl::IsResourceExhausted(cpu::run<Add>({}, {column, row}, options).status()));
  EXPECT_TRUE(absl::IsResourceExhausted(cpu::run<MatMul>({}, {column, row}, options).status()));
}

TEST(Cpu, ReadsMisalignedInputs) {
  const std::string bytes = "." + std::string(parse_tensor("f64[2] 4 9").bytes());
  ASSERT_OK_AND_ASSIGN(const Tensor x,
                       Tensor::borrow(DType::kF64, {2}, absl::string_view(bytes).substr(1)));
  EXPECT_EQ(cpu::run<Sqrt>({}, {x}).value()[0].tensor(), parse_tensor("f64[2] 2 3"));
  EXPECT_EQ(cpu::run<MatMul>({}, {x, x}).value()[0].tensor(), parse_tensor("f64[] 97"));
}

TEST(Cpu, BroadcastsRowsLongerThanAChunk) {
  constexpr int kLength = 2500;
  ASSERT_OK_AND_ASSIGN(const auto sum, cpu::run<Add>({}, {counting<int32_t>({kLength}),
                                                          parse_tensor("i32[2,1] 0 2500")}));
  EXPECT_TRUE(sum[0].tensor() == counting<int32_t>({2, kLength}));
}

TEST(Cpu, ConvolvesAnImageLargerThanATile) {
  constexpr int kSide = 300;
  Conv2D::Attributes attributes;
  attributes.padding = Padding2D::all(1);
  const Tensor takes_upper_left = parse_tensor("f32[1,1,3,3] 1 0 0 0 0 0 0 0 0");
  ASSERT_OK_AND_ASSIGN(
      const auto results,
      cpu::run<Conv2D>(attributes, {counting<float>({1, 1, kSide, kSide}), takes_upper_left}));
  for (int i = 0; i < kSide * kSide; ++i) {
    const bool is_padding = i < kSide || i % kSide == 0;
    ASSERT_EQ(results[0].tensor().values<float>()[i], is_padding ? 0 : i - kSide - 1) << i;
  }
}

}  // namespace
}  // namespace coco::test
