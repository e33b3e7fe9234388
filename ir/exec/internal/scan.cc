#include "coco/ir/ops/scan.h"

#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "coco/ir/exec/internal/iteration.h"

namespace coco::internal {
namespace {

// How the elements of a tensor lie around one axis: in `count` rounds of a run for each step.
struct Runs {
  Runs(Sizes shape, size_t axis, size_t total_bytes) {
    if (total_bytes == 0) return;
    count = std::accumulate(shape.begin(), shape.begin() + axis, size_t{1}, std::multiplies<>());
    steps = shape[axis];
    bytes = total_bytes / (count * steps);
  }
  size_t offset(size_t round, size_t step) const { return (round * steps + step) * bytes; }

  size_t count = 0;
  size_t steps = 0;
  size_t bytes = 0;
};

// It is a copy, since a view would keep the whole of `x` alive.
absl::StatusOr<Tensor> slice_at(const Tensor& x, size_t axis, int64_t step, Reserve reserve) {
  const Runs runs(x.shape(), axis, x.bytes().size());
  std::vector<int64_t> shape(x.shape().begin(), x.shape().end());
  shape.erase(shape.begin() + axis);
  COCO_RETURN_IF_ERROR(reserve(static_cast<int64_t>(runs.count * runs.bytes)));
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor slice, Tensor::allocate(x.dtype(), shape, &data));
  for (size_t i = 0; i < runs.count; ++i)
    x.bytes().copy(static_cast<char*>(data) + i * runs.bytes, runs.bytes, runs.offset(i, step));
  return slice;
}

// `x` with its first axis, perhaps reversed, in the place `axis`.
absl::StatusOr<Tensor> stacked_along(const Tensor& x, size_t axis, bool reverses, Reserve reserve) {
  if (axis == 0 && !reverses) return x;
  std::vector<int64_t> shape(x.shape().begin() + 1, x.shape().end());
  shape.insert(shape.begin() + axis, x.shape()[0]);
  const Runs runs(shape, axis, x.bytes().size());
  COCO_RETURN_IF_ERROR(reserve(static_cast<int64_t>(x.bytes().size())));
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor moved, Tensor::allocate(x.dtype(), shape, &data));
  for (size_t i = 0; i < runs.steps * runs.count; ++i) {
    const size_t step = reverses ? runs.steps - 1 - i / runs.count : i / runs.count;
    x.bytes().copy(static_cast<char*>(data) + runs.offset(i % runs.count, step), runs.bytes,
                   i * runs.bytes);
  }
  return moved;
}

absl::Status check_whole_bytes(const Datum& datum) {
  if (!datum.is_tensor()) return error("found no tensor, expected one to scan");
  const int width = bit_width(datum.type().dtype());
  if (width > 0 && width % 8 == 0) return absl::OkStatus();
  return absl::UnimplementedError("cannot scan " + datum.type().to_string());
}

// Between steps, `data` holds the states.
struct ScanIteration : Iteration {
  explicit ScanIteration(const Scan::Attributes& attributes) : attributes(attributes) {}

  absl::StatusOr<bool> begin_step(Data& data, Reserve reserve) override {
    if (step == length) return false;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const bool reverses = entry_or_zero(attributes.scan_input_directions, i) == 1;
      COCO_ASSIGN_OR_RETURN(
          Tensor slice, slice_at(inputs[i], axes[i], reverses ? length - 1 - step : step, reserve));
      data.emplace_back(std::move(slice));
    }
    ++step;
    return true;
  }

  absl::Status end_step(Data& data, const RunOptions& options, Reserve reserve) override {
    for (size_t i = 0; i < states.size(); ++i) {
      if (data[i] && data[i].type() == states[i]) continue;
      return error("output ", i, " of the block is ",
                   data[i] ? data[i].type().to_string() : "empty", ", expected ",
                   states[i].to_string(), " like its state");
    }
    for (size_t i = 0; i < stacks.size(); ++i)
      COCO_RETURN_IF_ERROR(stacks[i].append(data[states.size() + i], options, reserve));
    data.resize(states.size());
    return absl::OkStatus();
  }

  absl::Status finish(Data& data, Reserve reserve) override {
    for (size_t i = 0; i < stacks.size(); ++i) {
      COCO_ASSIGN_OR_RETURN(const Tensor stacked, stacks[i].stacked());
      COCO_RETURN_IF_ERROR(check_whole_bytes(stacked));
      COCO_ASSIGN_OR_RETURN(
          const size_t axis,
          resolve_axis(entry_or_zero(attributes.scan_output_axes, i), stacked.rank()));
      const bool reverses = entry_or_zero(attributes.scan_output_directions, i) == 1;
      COCO_ASSIGN_OR_RETURN(Tensor result, stacked_along(stacked, axis, reverses, reserve));
      data.emplace_back(std::move(result));
    }
    return absl::OkStatus();
  }

  const Scan::Attributes& attributes;
  std::vector<Type> states;
  std::vector<Tensor> inputs;
  std::vector<size_t> axes;  // Along which each is scanned.
  int64_t length = 0;
  int64_t step = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Iteration>> start_scan(const Instruction& scan, const Routine& block,
                                                      Data& data) {
  const Scan::Attributes& attributes = *scan.attributes.get<Scan>();
  auto iteration = std::make_unique<ScanIteration>(attributes);
  const size_t states = data.size() - attributes.num_scan_inputs;
  for (size_t i = 0; i < states; ++i) {
    if (!data[i]) return error("state ", i, " is empty, expected a tensor");
    iteration->states.push_back(data[i].type());
  }
  for (size_t i = 0; states + i < data.size(); ++i) {
    COCO_RETURN_IF_ERROR(check_whole_bytes(data[states + i]));
    const Tensor& input = data[states + i].tensor();
    COCO_ASSIGN_OR_RETURN(const size_t axis,
                          resolve_axis(entry_or_zero(attributes.scan_input_axes, i), input.rank()));
    if (i > 0 && input.shape()[axis] != iteration->length) {
      return error("input ", states + i, " has ", count_of(input.shape()[axis], "slice"),
                   ", expected ", iteration->length, " like the others");
    }
    iteration->length = input.shape()[axis];
    iteration->inputs.push_back(input);
    iteration->axes.push_back(axis);
  }
  for (size_t i = states; i < block.outputs.size(); ++i)
    iteration->stacks.emplace_back(i, block.output_types[i]);
  data.resize(states);
  return iteration;
}

}  // namespace coco::internal
