#ifndef COCO_IR_CPU_INTERNAL_CPU_KERNEL_H_
#define COCO_IR_CPU_INTERNAL_CPU_KERNEL_H_

#include "absl/status/status.h"
#include "coco/ir/exec/kernel.h"

namespace coco::internal {

// The reference kernel of the op T. Each family's file specialises it, and there is no general
// definition, so an op that is listed in its family without a kernel does not link.
template <class T>
absl::Status cpu_kernel(KernelContext& context);

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_CPU_KERNEL_H_
