// The two 16-bit floating-point element types. They store and convert; arithmetic is done in float.
#ifndef COCO_IR_GRAPH_FLOAT16_H_
#define COCO_IR_GRAPH_FLOAT16_H_

#include <cstdint>

namespace coco {
namespace internal {

// Rounds once, to nearest even, to a 16-bit IEEE format with that many fraction bits.
uint16_t narrow_to_16_bits(double value, int fraction_bits);
float widen_from_16_bits(uint16_t bits, int fraction_bits);

template <int FractionBits>
struct Float16Of {
  Float16Of() = default;
  explicit Float16Of(double value) : bits(narrow_to_16_bits(value, FractionBits)) {}
  operator float() const {  // NOLINT(google-explicit-constructor): widening loses nothing.
    return widen_from_16_bits(bits, FractionBits);
  }

  uint16_t bits;
};

}  // namespace internal

using Float16 = internal::Float16Of<10>;
using BFloat16 = internal::Float16Of<7>;

}  // namespace coco

#endif  // COCO_IR_GRAPH_FLOAT16_H_
