#include "coco/ir/cpu/internal/loops/narrow_types.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "coco/ir/cpu/internal/kernels/conversion.h"

namespace coco::internal {
namespace {

constexpr int kNoCode = -1;
constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

// A sign, an exponent and a fraction. The codes are of positive values.
struct FloatFormat {
  // With no negative zero, that code is the one NaN.
  bool has_unsigned_zero() const { return nan == sign; }

  int sign;
  int fraction_bits;
  int bias;
  int largest;
  int infinity;
  int nan;
};

FloatFormat format_of(DType dtype) {
  switch (dtype) {
    case DType::kF8E4M3FN:
      return {0x80, 3, 7, 0x7E, kNoCode, 0x7F};
    case DType::kF8E4M3FNUZ:
      return {0x80, 3, 8, 0x7F, kNoCode, 0x80};
    case DType::kF8E5M2:
      return {0x80, 2, 15, 0x7B, 0x7C, 0x7E};
    case DType::kF8E5M2FNUZ:
      return {0x80, 2, 16, 0x7F, kNoCode, 0x80};
    default:
      return {0x8, 1, 1, 0x7, kNoCode, kNoCode};
  }
}

float decode_float(int code, const FloatFormat& format) {
  if (code == format.nan) return kNaN;
  const int magnitude = code & ~format.sign;
  float value = magnitude == format.infinity ? std::numeric_limits<float>::infinity() : kNaN;
  if (magnitude <= format.largest) {
    const int steps = std::max((magnitude >> format.fraction_bits) - 1, 0);
    value = std::ldexp(static_cast<float>(magnitude - (steps << format.fraction_bits)),
                       1 - format.bias + steps - format.fraction_bits);
  }
  return code == magnitude ? value : -value;
}

int encode_float(double value, const FloatFormat& format, bool saturate) {
  const int sign = std::signbit(value) ? format.sign : 0;
  if (std::isnan(value)) return format.nan == kNoCode ? format.sign : sign | format.nan;
  // Counted in units of the last place, a value that rounds up carries into the exponent.
  const double size = std::min(std::abs(value), 0x1p20);
  const int lowest = 1 - format.bias;
  const int exponent = std::max(std::ilogb(size), lowest);
  const double units = std::nearbyint(std::ldexp(size, format.fraction_bits - exponent));
  const int magnitude = ((exponent - lowest) << format.fraction_bits) + static_cast<int>(units);
  if (magnitude == 0 && format.has_unsigned_zero()) return 0;
  if (magnitude <= format.largest) return sign | magnitude;
  if (saturate || format.nan == kNoCode) return sign | format.largest;
  return sign | (format.infinity == kNoCode ? format.nan : format.infinity);
}

// An f8e8m0 is 2 to the power of its code less this.
constexpr int kPowerBias = 127;
constexpr int kPowerNaN = 0xFF;

int encode_power(double value, Narrowing how) {
  if (std::isnan(value)) return kPowerNaN;
  const double size = std::abs(value);
  const double bounded = std::clamp(size, 0x1p-127, 0x1p127);
  if (bounded != size && !how.saturate) return kPowerNaN;
  const int below = std::ilogb(bounded);
  const double excess = std::ldexp(bounded, -below);
  const bool rounds_up = how.round_mode == RoundMode::kUp
                             ? excess > 1
                             : how.round_mode == RoundMode::kNearest && excess >= 1.5;
  return kPowerBias + below + (rounds_up ? 1 : 0);
}

float decode(int code, DType dtype) {
  if (dtype == DType::kF8E8M0)
    return code == kPowerNaN ? kNaN : std::ldexp(1.0F, code - kPowerBias);
  if (kNarrowFloatTypes.contains(dtype)) return decode_float(code, format_of(dtype));
  const int sign = dtype == DType::kI4 || dtype == DType::kI2 ? 1 << (bit_width(dtype) - 1) : 0;
  return static_cast<float>((code ^ sign) - sign);
}

int64_t encode(double value, DType dtype, Narrowing how) {
  if (kNarrowIntegerTypes.contains(dtype)) return convert_element<int64_t>(value);
  return dtype == DType::kF8E8M0 ? encode_power(value, how)
                                 : encode_float(value, format_of(dtype), how.saturate);
}

}  // namespace

void unpack_narrow(const Tensor& tensor, float* to) {
  const int width = bit_width(tensor.dtype());
  const int mask = (1 << width) - 1;
  std::array<float, 256> values{};
  for (int code = 0; code <= mask; ++code) values[code] = decode(code, tensor.dtype());
  const absl::string_view bytes = tensor.bytes();
  for (int64_t bit = 0, end = tensor.num_elements() * width; bit < end; bit += width)
    *to++ = values[static_cast<uint8_t>(bytes[bit / 8]) >> bit % 8 & mask];
}

void pack_narrow(absl::Span<const double> numbers, DType dtype, Narrowing how, void* to) {
  const int width = bit_width(dtype);
  size_t bit = 0;
  for (const double number : numbers) {
    uint8_t& byte = static_cast<uint8_t*>(to)[bit / 8];
    if (bit % 8 == 0) byte = 0;
    byte |= (encode(number, dtype, how) & ((1 << width) - 1)) << bit % 8;
    bit += width;
  }
}

}  // namespace coco::internal
