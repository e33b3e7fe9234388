#include "coco/ir/quant/internal/histogram.h"

#include <algorithm>
#include <cmath>

#include "absl/base/casts.h"
#include "coco/ir/quant/internal/scales.h"

namespace coco::quant {
namespace {

constexpr int kDroppedBits = 20;

// The exponent and three bits of the fraction.
int32_t key_of(float x) {
  return static_cast<int32_t>((absl::bit_cast<uint32_t>(x) & 0x7fffffffU) >> kDroppedBits);
}

float least_with(int32_t key) {
  return absl::bit_cast<float>(static_cast<uint32_t>(key) << kDroppedBits);
}

}  // namespace

void Histogram::widen(ValueRange range) {
  range_ = {std::min(range_.min, range.min), std::max(range_.max, range.max)};
  const int32_t first = std::max(key_of(range_.min), key_of(range_.max)) + 1 - kBins;
  if (first <= first_) return;
  const int32_t dropped = std::min(first - first_, kBins);
  for (auto& side : counts_)
    std::fill(std::copy(side.begin() + 1 + dropped, side.end(), side.begin() + 1), side.end(), 0);
  first_ = first;
}

void Histogram::add(absl::Span<const float> numbers) {
  widen(range_of(numbers));
  count_ += static_cast<double>(numbers.size());
  for (const float x : numbers)
    counts_[std::signbit(x) ? 1 : 0][std::clamp(key_of(x) + 1 - first_, 0, kBins)] += 1;
}

void Histogram::add(const Histogram& other, float factor, double weight) {
  widen({other.range_.min * factor, other.range_.max * factor});
  count_ += other.count_ * weight;
  for (const size_t side : {0, 1}) {
    for (const Bin& bin : other.bins(side == 1)) {
      const int32_t key = key_of((bin.near / 2 + bin.far / 2) * factor);
      counts_[side][std::clamp(key + 1 - first_, 0, kBins)] += bin.count * weight;
    }
  }
}

std::vector<Histogram::Bin> Histogram::bins(bool is_negative) const {
  const float largest = is_negative ? -range_.min : range_.max;
  std::vector<Bin> filled;
  for (int32_t i = 0; i < kBins && std::isfinite(largest); ++i) {
    if (const double count = counts_[is_negative ? 1 : 0][i + 1]; count > 0)
      filled.push_back(
          {least_with(first_ + i), std::min(least_with(first_ + i + 1), largest), count});
  }
  return filled;
}

}  // namespace coco::quant
