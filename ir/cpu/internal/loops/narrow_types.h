// The element types of 8 bits or fewer that have no C++ type. Floats hold their values exactly.
#ifndef COCO_IR_CPU_INTERNAL_LOOPS_NARROW_TYPES_H_
#define COCO_IR_CPU_INTERNAL_LOOPS_NARROW_TYPES_H_

#include "absl/types/span.h"
#include "coco/ir/graph/tensor.h"
#include "coco/ir/ops/conversion.h"

namespace coco::internal {

inline constexpr DTypeSet kNarrowIntegerTypes = {DType::kI4, DType::kU4, DType::kI2, DType::kU2};
inline constexpr DTypeSet kNarrowFloatTypes = {DType::kF8E4M3FN, DType::kF8E4M3FNUZ,
                                               DType::kF8E5M2,   DType::kF8E5M2FNUZ,
                                               DType::kF4E2M1,   DType::kF8E8M0};
inline constexpr DTypeSet kNarrowTypes = kNarrowIntegerTypes | kNarrowFloatTypes;

// How a number becomes a narrow float, as in Cast.
struct Narrowing {
  bool saturate = true;
  RoundMode round_mode = RoundMode::kUp;
};

void unpack_narrow(const Tensor& tensor, float* to);
// An integer keeps the low bits of a number's whole part.
void pack_narrow(absl::Span<const double> numbers, DType dtype, Narrowing how, void* to);

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_LOOPS_NARROW_TYPES_H_
