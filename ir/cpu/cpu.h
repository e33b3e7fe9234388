// The reference backend: a kernel for every built-in op, on one thread.
#ifndef COCO_IR_CPU_CPU_H_
#define COCO_IR_CPU_CPU_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/exec/backend.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::cpu {

// A new table, which the caller may change.
Backend backend();

// Computes one built-in op with the table's own kernel, and no lookup:
//     coco::cpu::run<Softmax>({}, {logits})
template <class T>
absl::StatusOr<std::vector<Datum>> run(const typename T::Attributes& attributes,
                                       absl::Span<const Datum> inputs,
                                       const RunOptions& options = {}) {
  return run_kernel(internal::cpu_kernel<T>, AnyAttributes::of<T>(attributes), inputs, options);
}

}  // namespace coco::cpu

#endif  // COCO_IR_CPU_CPU_H_
