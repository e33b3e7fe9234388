#include "coco/ir/exec/internal/memory_meter.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace coco::internal {
namespace {

absl::Span<const Tensor> tensors_of(const Datum& datum) {
  if (datum.is_sequence()) return datum.elements();
  return {&datum.tensor(), datum.is_tensor() ? 1U : 0U};
}

absl::Status past_limit(const RunOptions& options) {
  return absl::ResourceExhaustedError(
      absl::StrCat("the run passed its limit of ", options.max_memory_bytes, " bytes of memory"));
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
    if (datum.is_sequence()) total += footprint(datum.elements());
    for (const Tensor& tensor : tensors_of(datum)) {
      const absl::string_view bytes = tensor.bytes();
      if (bytes.empty() || (!exempt_.contains(bytes.data()) && seen.insert(bytes.data()).second))
        total += footprint(tensor);
    }
  });
  return total;
}

absl::Status MemoryMeter::reserve(int64_t bytes, const RunOptions& options, RunState& state,
                                  absl::FunctionRef<void(Visit)> each_held) const {
  if (state.allocated + bytes > options.max_memory_bytes) state.allocated = count(each_held);
  state.allocated += bytes;
  return state.allocated > options.max_memory_bytes ? past_limit(options) : absl::OkStatus();
}

absl::Status MemoryMeter::run(const RunOptions& options, RunState& state,
                              absl::FunctionRef<absl::Status(const RunOptions&)> step,
                              absl::FunctionRef<void(Visit)> each_held) {
  RunOptions left = options;
  const uint64_t draws = state.draws;
  const auto attempt = [&] {
    state.draws = draws;
    left.max_tensor_bytes =
        std::min(options.max_tensor_bytes, options.max_memory_bytes - state.allocated);
    return step(left);
  };
  COCO_RETURN_IF_ERROR(reserve(0, options, state, each_held));
  state.has_taken_input = false;
  absl::Status status = attempt();
  if (!absl::IsResourceExhausted(status) || state.has_taken_input) return status;
  state.allocated = count(each_held);
  status = attempt();
  if (!absl::IsResourceExhausted(status) || left.max_tensor_bytes == options.max_tensor_bytes)
    return status;
  return past_limit(options);
}

}  // namespace coco::internal
