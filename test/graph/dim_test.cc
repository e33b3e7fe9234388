#include "coco/ir/graph/dim.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <random>
#include <utility>

#include "coco/test/support/types.h"
#include "gtest/gtest.h"

namespace coco::test {
namespace {

TEST(Dim, KeepsExpressionsInOneForm) {
  const Dim n = Dim::symbol("N");
  const Dim h = Dim::symbol("H");
  const std::pair<Dim, const char*> cases[] = {
      {n + n, "2*N"},
      {n + 3 - n, "3"},
      {(n + h) * (h - n), "H*H-N*N"},
      {floor_div(h - 1, 2) + 1, "(H+1)//2"},
      {ceil_div(ceil_div(h, 2), 2), "(H+3)//4"},
      {floor_div(6 * n * h, 3 * n), "2*H"},
      {min_of(n, n + 1), "N"},
      {max_of(n, h) - max_of(h, n), "0"},
      {floor_div(-7, 2), "-4"},
      {ceil_div(-7, 2), "-3"},
      {Dim::symbol("a+b"), "\"a+b\""},
      {n + Dim(), "?"},
      {Dim() * 0, "0"},
      {Dim(INT64_MAX) + 1, "overflow"},
      {Dim(INT64_MIN) - 1 + n, "overflow"},
      {Dim(INT64_MAX) * 2, "overflow"},
      {floor_div(INT64_MIN, -1), "overflow"},
      {floor_div(n, 0), "overflow"},
  };
  for (const auto& [dim, text] : cases) EXPECT_EQ(dim.to_string(), text);
}

TEST(Dim, AnExpressionThatKeepsGrowingBecomesUnknown) {
  Dim dim = Dim::symbol("N");
  for (int i = 0; i < 1000; ++i) dim = floor_div(dim * dim + 1, Dim::symbol("M"));
  EXPECT_EQ(dim, Dim());
}

TEST(Dim, ComparesOnlyWhatHoldsForEverySize) {
  const Dim n = Dim::symbol("N");
  EXPECT_TRUE(always_at_most(min_of(n, 5), 5));
  EXPECT_TRUE(never_equal(n + 1, 0));
  EXPECT_FALSE(always_at_most(1, n));
  EXPECT_FALSE(never_equal(2 * n, n));
  EXPECT_FALSE(never_equal(Dim(), 3));
  EXPECT_FALSE(always_at_most(Dim(), Dim()));
}

// A Dim, with its value by plain arithmetic at each point where a and b are below kSide. That is
// NaN where it divides by zero. The values are small enough for a double to be exact.
constexpr int kSide = 5;
struct Sample {
  Dim dim;
  std::array<double, kSide * kSide> values;
};

Sample random_sample(std::mt19937& random, int depth) {
  Sample sample;
  const int choice = depth == 0 ? random() % 3 : random() % 10;
  if (choice < 3) {
    const int constant = static_cast<int>(random() % 13) - 4;
    sample.dim = choice == 0 ? Dim(constant) : Dim::symbol(choice == 1 ? "a" : "b");
    for (int i = 0; i < kSide * kSide; ++i) {
      sample.values[i] = std::array{constant, i / kSide, i % kSide}[choice];
    }
    return sample;
  }
  const Sample left = random_sample(random, depth - 1);
  const Sample right = random_sample(random, depth - 1);
  const Dim& a = left.dim;
  const Dim& b = right.dim;
  sample.dim = std::array{a + b,          a - b,        a * b,       floor_div(a, b),
                          ceil_div(a, b), min_of(a, b), max_of(a, b)}[choice - 3];
  for (int i = 0; i < kSide * kSide; ++i) {
    const double x = left.values[i];
    const double y = right.values[i];
    const double value =
        std::array{x + y,          x - y,         x * y, std::floor(x / y), std::ceil(x / y),
                   std::min(x, y), std::max(x, y)}[choice - 3];
    sample.values[i] = std::isfinite(x + y + value) ? value : NAN;
  }
  return sample;
}

TEST(Dim, AgreesWithIntegerArithmetic) {
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed)
  int ordered = 0;
  int distinct = 0;
  for (int round = 0; round < 2000; ++round) {
    const Sample x = random_sample(random, 3);
    const Sample y = random_sample(random, 2);
    const bool is_ordered = always_at_most(x.dim, y.dim);
    const bool is_distinct = never_equal(x.dim, y.dim);
    ordered += is_ordered && x.dim.is_symbolic() ? 1 : 0;
    distinct += is_distinct && x.dim.is_symbolic() ? 1 : 0;
    SCOPED_TRACE(x.dim.to_string() + " and " + y.dim.to_string());
    for (int i = 0; i < kSide * kSide; ++i) {
      if (std::isnan(x.values[i] + y.values[i])) continue;
      const Dim value = x.dim.substitute(
          [&](absl::string_view name) { return Dim(name == "a" ? i / kSide : i % kSide); });
      ASSERT_EQ(value, Dim(x.values[i])) << "at point " << i;
      ASSERT_TRUE(!is_ordered || x.values[i] <= y.values[i]) << "at point " << i;
      ASSERT_TRUE(!is_distinct || x.values[i] != y.values[i]) << "at point " << i;
    }
  }
  EXPECT_GT(ordered, 50);
  EXPECT_GT(distinct, 50);
}

}  // namespace
}  // namespace coco::test
