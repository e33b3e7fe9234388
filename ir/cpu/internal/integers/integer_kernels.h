// The kernels of Integer<T>, in groups. A fixed-point rounding gives the bits of TFLite Micro.
#ifndef COCO_IR_CPU_INTERNAL_INTEGERS_INTEGER_KERNELS_H_
#define COCO_IR_CPU_INTERNAL_INTEGERS_INTEGER_KERNELS_H_

#include "coco/ir/exec/kernel.h"
#include "coco/ir/ops/integer.h"

namespace coco::internal {

// Any of them.
absl::Status integer_kernel(KernelContext& context, const IntegerForm& form);

// An op with weights.
absl::Status integer_product(KernelContext& context, const IntegerForm& form);
// These are in fixed point alone.
absl::Status integer_softmax(KernelContext& context, const IntegerForm& form);
absl::Status integer_curve(KernelContext& context, const IntegerForm& form);  // Of one operand.

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_INTEGERS_INTEGER_KERNELS_H_
