#include "coco/ir/exec/internal/memory_meter.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace coco::internal {
namespace {

absl::Span<const Tensor> tensors_of(const Datum& datum) {
  if (datum.is_sequence()) return datum.elements();
  return {&datum.tensor(), datum.is_tensor() ? 1U : 0U};
}

}  // namespace

void MemoryMeter::exempt(const Datum& datum) {
  for (const Tensor& tensor : tensors_of(datum)) {
    if (!tensor.bytes().empty()) exempt_.insert(tensor.bytes().data());
  }
}

int64_t MemoryMeter::count(absl::FunctionRef<void(Visit)> each_held) const {
  absl::flat_hash_set<const char*> seen;  // Views share their bytes.
  int64_t total = 0;
  each_held([&](const Datum& datum) {
    for (const Tensor& tensor : tensors_of(datum)) {
      const absl::string_view bytes = tensor.bytes();
      if (bytes.empty() || (!exempt_.contains(bytes.data()) && seen.insert(bytes.data()).second))
        total += footprint(tensor);
    }
  });
  return total;
}

absl::Status MemoryMeter::run(const RunOptions& options, RunState& state,
                              absl::FunctionRef<absl::Status(const RunOptions&)> step,
                              absl::FunctionRef<void(Visit)> each_held) {
  RunOptions left = options;
  const uint64_t draws = state.draws;
  const auto attempt = [&] {
    state.draws = draws;
    left.max_tensor_bytes =
        std::min(options.max_tensor_bytes, options.max_memory - state.allocated);
    return step(left);
  };
  const auto past_limit = [&] {
    return absl::ResourceExhaustedError(
        absl::StrCat("the run passed its limit of ", options.max_memory, " bytes of memory"));
  };
  if (state.allocated > options.max_memory) state.allocated = count(each_held);
  if (state.allocated > options.max_memory) return past_limit();
  absl::Status status = attempt();
  if (!absl::IsResourceExhausted(status)) return status;
  state.allocated = count(each_held);
  status = attempt();
  if (!absl::IsResourceExhausted(status) || left.max_tensor_bytes == options.max_tensor_bytes)
    return status;
  return past_limit();
}

}  // namespace coco::internal
