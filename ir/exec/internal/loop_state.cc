#include "coco/ir/exec/internal/loop_state.h"

#include <algorithm>
#include <utility>

#include "coco/ir/ops/control_flow.h"

namespace coco::internal {

absl::Status LoopState::Scan::append(absl::string_view bytes) {
  if (!buffer || size + bytes.size() > buffer.bytes().size()) {
    void* room = nullptr;
    const auto capacity = static_cast<int64_t>(2 * size + bytes.size());
    COCO_ASSIGN_OR_RETURN(Tensor larger, Tensor::allocate(DType::kU8, {capacity}, &room));
    std::copy_n(data, size, static_cast<char*>(room));
    buffer = std::move(larger);
    data = static_cast<char*>(room);
  }
  size += bytes.copy(data + size, bytes.size());
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<LoopState>> LoopState::start(const Routine& block, Data& data) {
  auto loop = std::make_unique<LoopState>();
  if (data[Loop::kTripCount]) {
    COCO_ASSIGN_OR_RETURN(loop->trip_count_,
                          only_element<int64_t>("trip_count", data[Loop::kTripCount]));
  }
  if (data[Loop::kCondition]) {
    loop->has_condition_ = true;
    COCO_ASSIGN_OR_RETURN(loop->condition_,
                          only_element<bool>("condition", data[Loop::kCondition]));
  }
  for (size_t i = data.size() - 1; i < block.outputs.size(); ++i) {
    loop->scans_.push_back({block.output_types[i]});
  }
  return loop;
}

bool LoopState::begin_iteration(Data& data) const {
  if (iteration_ >= trip_count_ || (has_condition_ && !condition_)) return false;
  data[Loop::kTripCount] = Tensor::scalar(iteration_);
  data[Loop::kCondition] = Tensor::scalar(condition_);
  return true;
}

absl::Status LoopState::end_iteration(Data& data, const RunOptions& options) {
  COCO_ASSIGN_OR_RETURN(condition_, only_element<bool>("output 0 of the block", data[0]));
  const size_t first_scanned = data.size() - scans_.size();
  for (size_t i = 0; i < scans_.size(); ++i) {
    Scan& scan = scans_[i];
    const Datum& step = data[first_scanned + i];
    if (!step.is_tensor() || (iteration_ > 0 && step.type() != scan.step)) {
      return error("output ", first_scanned + i, " of the block is ",
                   step ? step.type().to_string() : "empty", " in iteration ", iteration_,
                   ", expected ",
                   iteration_ > 0 ? scan.step.to_string() + " as before" : "a tensor");
    }
    if (bit_width(step.type().dtype()) % 8 != 0) {
      return absl::UnimplementedError("cannot stack " + step.type().to_string());
    }
    const absl::string_view bytes = step.tensor().bytes();
    const auto total = static_cast<int64_t>(scan.size + bytes.size());
    COCO_RETURN_IF_ERROR(check_tensor_size(DType::kU8, {total}, options));
    scan.step = step.type();
    COCO_RETURN_IF_ERROR(scan.append(bytes));
  }
  data.resize(first_scanned);
  data.insert(data.begin(), Datum());
  ++iteration_;
  return absl::OkStatus();
}

absl::Status LoopState::finish(Data& data) {
  data.erase(data.begin(), data.begin() + Loop::kFirstCarried);
  for (Scan& scan : scans_) {
    // After no iterations there is only the declared type to go by.
    std::vector<int64_t> shape = {iteration_};
    for (size_t axis = 0; scan.step.has_rank() && axis < scan.step.rank(); ++axis) {
      const Dim& dim = scan.step.shape()[axis];
      shape.push_back(dim.is_static() ? dim.value() : 0);
    }
    COCO_ASSIGN_OR_RETURN(Tensor stacked,
                          Tensor::borrow(scan.step.dtype(), shape, {scan.data, scan.size},
                                         std::make_shared<Tensor>(scan.buffer)));
    data.emplace_back(std::move(stacked));
  }
  return absl::OkStatus();
}

}  // namespace coco::internal
