#include "coco/ir/cpu/internal/loops/rearrange.h"

#include <utility>

#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/strided_copy.h"

namespace coco::internal {
namespace {

absl::StatusOr<Tensor> copy_view(const KernelContext& context, const Tensor& x, const View& view,
                                 Sizes shape) {
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(x.dtype()));
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor copy, context.allocate_scratch(x.dtype(), shape, &data));
  if (copy.num_elements() > 0) {
    copy_strided(size, view.shape, &x.bytes()[view.offset * size], view.strides, data,
                 dense_strides(view.shape));
  }
  return copy;
}

}  // namespace

absl::StatusOr<Integers> integers_in(const KernelContext& context, size_t index) {
  if (!context.has(index)) return Integers();
  COCO_ASSIGN_OR_RETURN(const Tensor list, converted(context, context.input(index), DType::kI64));
  return Integers(list.values<int64_t>().begin(), list.values<int64_t>().end());
}

View View::transposed(Sizes order) const {
  View view = *this;
  for (size_t i = 0; i < order.size(); ++i) {
    view.shape[i] = shape[from_front(order[i], order.size())];
    view.strides[i] = strides[from_front(order[i], order.size())];
  }
  return view;
}

absl::Status set_result_from(KernelContext& context, const View& view) {
  COCO_ASSIGN_OR_RETURN(Tensor result,
                        copy_view(context, context.input(0), view, context.result_shape()));
  context.set_result(0, std::move(result));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Tensor>> cut(const KernelContext& context, const Tensor& x, int64_t axis,
                                        Sizes sizes) {
  const size_t along = from_front(axis, x.rank());
  std::vector<Tensor> pieces;
  View view(x.shape());
  for (const int64_t size : sizes) {
    view.shape[along] = size;
    COCO_ASSIGN_OR_RETURN(Tensor piece, copy_view(context, x, view, view.shape));
    pieces.push_back(std::move(piece));
    view.offset += size * view.strides[along];
  }
  return pieces;
}

absl::Status set_result_joined(KernelContext& context, absl::Span<const Tensor> parts, int64_t axis,
                               Sizes shape) {
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(parts[0].dtype()));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate(0, parts[0].dtype(), shape));
  const size_t along = from_front(axis, shape.size());
  const Strides strides = dense_strides(shape);
  char* next = static_cast<char*>(result);
  for (const Tensor& part : parts) {
    if (part.num_elements() == 0) continue;
    copy_strided(size, part.shape(), part.bytes().data(), dense_strides(part.shape()), next,
                 strides);
    next += part.shape()[along] * strides[along] * size;
  }
  return absl::OkStatus();
}

}  // namespace coco::internal
