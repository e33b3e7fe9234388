// Element types, types and tensors.
#include "coco/ir/graph/tensor.h"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

#include "coco/ir/graph/literal_printer.h"
#include "coco/test/support/death.h"
#include "coco/test/support/status.h"
#include "coco/test/support/types.h"

namespace coco::test {
namespace {

// Checks every finite value against IEEE 754's formula, and the rounding on each side of it.
template <class Half>
void expect_ieee_format(int fraction_bits, int bias) {
  const int one = 1 << fraction_bits;
  const auto value_of = [&](int bits) {
    const int exponent = bits / one;
    return exponent == 0 ? std::ldexp(bits, 1 - bias - fraction_bits)
                         : std::ldexp(one + bits % one, exponent - bias - fraction_bits);
  };
  const int infinity = (2 * bias + 1) * one;
  for (int bits = 0; bits < infinity; ++bits) {
    const double value = value_of(bits);
    const double tie = (value + value_of(bits + 1)) / 2;
    ASSERT_EQ(static_cast<float>(Half(value)), value);
    ASSERT_EQ(Half(-value).bits, bits | 0x8000);
    ASSERT_EQ(Half(std::nextafter(tie, 0.0)).bits, bits);
    ASSERT_EQ(Half(tie).bits, bits + bits % 2);
    ASSERT_EQ(Half(std::nextafter(tie, 1e300)).bits, bits + 1);
  }
  EXPECT_EQ(static_cast<float>(Half(-1e300)), -INFINITY);
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(NAN))));
}

TEST(Float16, IsIeeeBinary16) { expect_ieee_format<Float16>(10, 15); }
TEST(BFloat16, IsTheTopHalfOfAFloat) { expect_ieee_format<BFloat16>(7, 127); }

TEST(Type, EqualsOnlyItselfAndPrints) {
  const Type tensor(DType::kF32, {Dim::symbol("N"), 3, Dim()});
  const std::pair<Type, std::string> cases[] = {
      {Type(), "?"},
      {tensor, "f32[N,3,?]"},
      {Type(DType::kI4, {}), "i4[]"},
      {Type::unranked(DType::kI4), "i4[*]"},
      {Type::sequence(tensor), "sequence<f32[N,3,?]>"},
      {Type::sequence(Type()), "sequence<?>"},
      {Type::optional(Type()), "optional<?>"},
      {Type::opaque("map"), "opaque<\"map\">"},
  };
  for (const auto& [a, a_text] : cases) {
    EXPECT_EQ(a.to_string(), a_text);
    for (const auto& [b, b_text] : cases) EXPECT_EQ(a == b, a_text == b_text);
  }
  EXPECT_EQ(tensor.hash(), type("f32[N,3,?]").hash());
  EXPECT_TRUE(agree(tensor, type("f32[N,?,5]")));
  EXPECT_FALSE(agree(tensor, type("f32[8,3,5]")));
}

TEST(Type, RefusesImpossibleShapes) {
  EXPECT_OK(Type(DType::kF32, Shape(kMaxRank)).validate());
  EXPECT_THAT(Type(DType::kF32, Shape(33)).validate(), FailsWith("is 33, expected at most 32"));
  EXPECT_THAT(type("f32[0,4294967296,4294967296]").validate(), FailsWith("overflows"));
  EXPECT_THAT(Type::sequence(type("f32[-2]")).validate(), FailsWith("a dimension of -2"));
}

TEST(Tensor, ComparesTypesAndBits) {
  EXPECT_EQ(Tensor::scalar(NAN), Tensor::scalar(NAN));
  EXPECT_NE(Tensor::scalar(0.0F), Tensor::scalar(-0.0F));
  EXPECT_NE(Tensor::scalar(0.0F), Tensor::scalar(0));
  EXPECT_NE(Tensor::scalar(0), Tensor());
  EXPECT_EQ(Tensor::zeros(DType::kI64, {2})->hash(), ints({0, 0}).hash());
}

TEST(Tensor, BorrowsBytesAtAnyAlignment) {
  alignas(8) const char bytes[] = {0, 1, 0, 0, 0, 2, 1, 0, 0};
  ASSERT_OK_AND_ASSIGN(const Tensor tensor, Tensor::borrow(DType::kI32, {2}, {bytes + 1, 8}));
  EXPECT_EQ(tensor.values<int32_t>()[1], 258);
  ASSERT_OK_AND_ASSIGN(const Tensor view, tensor.reshape({2, 1}));
  EXPECT_TRUE(view.bytes().data() == bytes + 1);
  EXPECT_EQ(to_string(view), "i32[2,1]{1, 258}");
}

TEST(Tensor, RefusesDataThatDoesNotFitItsType) {
  const std::pair<absl::StatusOr<Tensor>, const char*> cases[] = {
      {Tensor::borrow(DType::kF32, {2}, "abc"), "f32[2] has 3 bytes, expected 8"},
      {Tensor::borrow(DType::kI4, {3}, "a"), "i4[3] has 1 byte, expected 2"},
      {Tensor::borrow(DType::kBool, {1}, "\2"), "a byte other than 0 or 1"},
      {Tensor::borrow(DType::kString, {1}, "12345678"), "is not 1 string"},
      {Tensor::of_strings({2}, {"a"}), "is not 2 strings"},
      {Tensor::zeros(DType::kF32, {-1}), "a dimension of -1"},
      {Tensor::zeros(DType::kF64, {INT64_MAX}), "overflows"},
      {ints({1, 2}).reshape({3}), "cannot reshape i64[2] to i64[3]"},
  };
  for (const auto& [result, message] : cases) EXPECT_THAT(result.status(), FailsWith(message));
  expect_death([] { Tensor::of<float>({3}, {1, 2}); }, "found 2 values, expected 3 for f32[3]");
  expect_death([] { ints({1}).values<float>(); }, "the tensor is i64[1], not f32");
}

TEST(Tensor, Prints) {
  const std::pair<Tensor, const char*> cases[] = {
      {Tensor::of<float>({5}, {1, -0.0F, 1e-5F, -INFINITY, NAN}),
       "f32[5]{1.0, -0.0, 1e-05, -inf, nan}"},
      {Tensor::of<int8_t>({2}, {-128, 65}), "i8[2]{-128, 65}"},
      {Tensor::scalar(true), "bool[]{true}"},
      {Tensor::scalar(Float16(0.5)), "f16[]{0.5}"},
      {*Tensor::of_strings({2}, {"", "a\n"}), R"(string[2]{"", "a\n"})"},
      {*Tensor::borrow(DType::kU4, {2}, "!"), R"(u4[2]{hex "21"})"},
      {*Tensor::zeros(DType::kF32, {17}), "f32[17]{...}"},
  };
  for (const auto& [tensor, text] : cases) EXPECT_EQ(to_string(tensor), text);
}

}  // namespace
}  // namespace coco::test
