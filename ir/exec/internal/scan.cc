#include "coco/ir/ops/scan.h"

#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "coco/ir/exec/internal/iteration.h"

namespace coco::internal {
namespace {

// `x` with the axis `from`, perhaps reversed, in the place `to`. One of the two is 0.
absl::StatusOr<Tensor> with_axis_moved(const Tensor& x, size_t from, size_t to, bool reverses) {
  if (from == to && !reverses) return x;
  std::vector<int64_t> shape(x.shape().begin(), x.shape().end());
  const int64_t length = shape[from];
  shape.erase(shape.begin() + from);
  const int64_t passed =
      std::accumulate(shape.begin(), shape.begin() + from + to, int64_t{1}, std::multiplies<>());
  shape.insert(shape.begin() + to, length);
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor moved, Tensor::allocate(x.dtype(), shape, &data));
  if (x.num_elements() == 0) return moved;
  const size_t run = x.bytes().size() / (length * passed);
  for (int64_t i = 0; i < length * passed; ++i) {
    const int64_t step = i / passed;
    const int64_t first = (reverses ? length - 1 - step : step) * passed + i % passed;
    const int64_t inner = i % passed * length + step;
    x.bytes().copy(static_cast<char*>(data) + (to == 0 ? first : inner) * run, run,
                   (to == 0 ? inner : first) * run);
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

  absl::StatusOr<bool> begin_step(Data& data) override {
    const int64_t length = inputs[0].shape()[0];
    if (step == length) return false;
    for (const Tensor& input : inputs) {
      const size_t size = input.bytes().size() / length;
      COCO_ASSIGN_OR_RETURN(
          data.emplace_back(),
          Tensor::borrow(input.dtype(), input.shape().subspan(1),
                         input.bytes().substr(step * size, size), std::make_shared<Tensor>(input)));
    }
    ++step;
    return true;
  }

  absl::Status end_step(Data& data, const RunOptions& options) override {
    for (size_t i = 0; i < states.size(); ++i) {
      if (data[i] && data[i].type() == states[i]) continue;
      return error("output ", i, " of the block is ",
                   data[i] ? data[i].type().to_string() : "empty", ", expected ",
                   states[i].to_string(), " like its state");
    }
    for (size_t i = 0; i < stacks.size(); ++i)
      COCO_RETURN_IF_ERROR(stacks[i].append(data[states.size() + i], options));
    data.resize(states.size());
    return absl::OkStatus();
  }

  absl::Status finish(Data& data) override {
    for (size_t i = 0; i < stacks.size(); ++i) {
      COCO_ASSIGN_OR_RETURN(const Tensor stacked, stacks[i].stacked());
      COCO_RETURN_IF_ERROR(check_whole_bytes(stacked));
      COCO_ASSIGN_OR_RETURN(
          const size_t axis,
          resolve_axis(entry_or_zero(attributes.scan_output_axes, i), stacked.rank()));
      const bool reverses = entry_or_zero(attributes.scan_output_directions, i) == 1;
      COCO_ASSIGN_OR_RETURN(data.emplace_back(), with_axis_moved(stacked, 0, axis, reverses));
    }
    return absl::OkStatus();
  }

  const Scan::Attributes& attributes;
  std::vector<Type> states;
  std::vector<Tensor> inputs;  // Each with its slices along the first axis, in their order.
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
    if (i > 0 && input.shape()[axis] != iteration->inputs[0].shape()[0]) {
      return error("input ", states + i, " has ", count_of(input.shape()[axis], "slice"),
                   ", expected ", iteration->inputs[0].shape()[0], " like the others");
    }
    const bool reverses = entry_or_zero(attributes.scan_input_directions, i) == 1;
    COCO_ASSIGN_OR_RETURN(iteration->inputs.emplace_back(),
                          with_axis_moved(input, axis, 0, reverses));
  }
  for (size_t i = states; i < block.outputs.size(); ++i)
    iteration->stacks.emplace_back(i, block.output_types[i]);
  data.resize(states);
  return iteration;
}

}  // namespace coco::internal
