#ifndef COCO_IR_EXEC_INTERNAL_MEMORY_METER_H_
#define COCO_IR_EXEC_INTERNAL_MEMORY_METER_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "coco/ir/exec/kernel.h"

namespace coco::internal {

// With its header, so that a great many empty tensors count too.
inline int64_t footprint(const Tensor& tensor) {
  constexpr int64_t kHeader = 128;
  return kHeader + static_cast<int64_t>(tensor.bytes().size());
}

// Of the list alone.
inline int64_t footprint(const std::vector<Tensor>& sequence) {
  return static_cast<int64_t>(sequence.capacity() * sizeof(Tensor));
}

// Holds a run to RunOptions::max_memory_bytes. It adds up what is allocated, and counts what is
// still held only when that sum reaches the limit.
class MemoryMeter {
 public:
  using Visit = absl::FunctionRef<void(const Datum&)>;

  // An input or a weight, which does not count.
  void exempt(const Datum& datum);

  // Each takes a function that visits all that the run holds.
  absl::Status reserve(int64_t bytes, const RunOptions& options, RunState& state,
                       absl::FunctionRef<void(Visit)> each_held) const;
  // Runs `step` under what is left of the limits. If that was too little, and some memory turns out
  // to have been freed, it runs it again.
  absl::Status run(const RunOptions& options, RunState& state,
                   absl::FunctionRef<absl::Status(const RunOptions&)> step,
                   absl::FunctionRef<void(Visit)> each_held);

 private:
  int64_t count(absl::FunctionRef<void(Visit)> each_held) const;

  absl::flat_hash_set<const char*> exempt_;
};

}  // namespace coco::internal

#endif  // COCO_IR_EXEC_INTERNAL_MEMORY_METER_H_
