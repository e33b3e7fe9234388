#include "coco/ir/exec/internal/steps.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace coco::internal {

absl::Status Steps::append(const Datum& step, const RunOptions& options, Reserve reserve) {
  if (!step.is_tensor() || (count_ > 0 && step.type() != type_)) {
    return error("output ", output_, " of the block is ", step ? step.type().to_string() : "empty",
                 " in iteration ", count_, ", expected ",
                 count_ > 0 ? type_.to_string() + " as before" : "a tensor");
  }
  if (bit_width(step.type().dtype()) % 8 != 0)
    return absl::UnimplementedError("cannot stack " + step.type().to_string());
  const absl::string_view bytes = step.tensor().bytes();
  const size_t total = size_ + bytes.size();
  COCO_RETURN_IF_ERROR(check_tensor_size(DType::kU8, {static_cast<int64_t>(total)}, options));
  if (!buffer_ || total > buffer_.bytes().size()) {
    void* room = nullptr;
    const auto capacity = static_cast<int64_t>(size_ + total);
    COCO_RETURN_IF_ERROR(reserve(capacity));
    COCO_ASSIGN_OR_RETURN(Tensor larger, Tensor::allocate(DType::kU8, {capacity}, &room));
    std::copy_n(data_, size_, static_cast<char*>(room));
    buffer_ = std::move(larger);
    data_ = static_cast<char*>(room);
  }
  size_ += bytes.copy(data_ + size_, bytes.size());
  type_ = step.type();
  ++count_;
  return absl::OkStatus();
}

absl::StatusOr<Tensor> Steps::stacked() const {
  std::vector<int64_t> shape = {count_};
  for (size_t axis = 0; type_.has_rank() && axis < type_.rank(); ++axis) {
    const Dim& dim = type_.shape()[axis];
    shape.push_back(dim.is_static() ? dim.value() : 0);
  }
  return Tensor::borrow(type_.dtype(), shape, {data_, size_}, std::make_shared<Tensor>(buffer_));
}

}  // namespace coco::internal
