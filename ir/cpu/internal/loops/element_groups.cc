#include "coco/ir/cpu/internal/loops/element_groups.h"

#include <numeric>

#include "coco/ir/cpu/internal/loops/strided_copy.h"
#include "coco/ir/cpu/internal/loops/widening.h"

namespace coco::internal {

AxisSet axis_set(Sizes axes, size_t rank) {
  AxisSet set;
  for (const int64_t axis : axes) set[from_front(axis, rank)] = true;
  return set;
}

Groups::Groups(Sizes shape, AxisSet axes) {
  const Strides strides = dense_strides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    Layout& layout = axes[axis] ? within_ : between_;
    layout.shape.push_back(shape[axis]);
    layout.strides.push_back(strides[axis]);
  }
  size_ = num_elements(within_.shape);
}

absl::Status Groups::visit(int64_t element_size, const void* array, void* result,
                           absl::FunctionRef<void(const void*, void*)> f) const {
  if (num_elements(between_.shape) == 0) return absl::OkStatus();
  const Strides dense = dense_strides(within_.shape);
  const bool is_dense = dense == within_.strides;
  const int64_t bytes = is_dense ? 0 : size_ * element_size;
  Tensor owners[2];
  COCO_ASSIGN_OR_RETURN(uint8_t* const elements, scratch<uint8_t>(bytes, owners[0]));
  COCO_ASSIGN_OR_RETURN(uint8_t* const results, scratch<uint8_t>(result ? bytes : 0, owners[1]));
  for_each_index(between_.shape, [&](Sizes index) {
    if (size_ == 0) return f(array, result);
    const int64_t offset = element_size * std::inner_product(index.begin(), index.end(),
                                                             between_.strides.begin(), int64_t{0});
    const void* from = static_cast<const char*>(array) + offset;
    void* to = result ? static_cast<char*>(result) + offset : nullptr;
    if (is_dense) return f(from, to);
    copy_strided(element_size, within_.shape, from, within_.strides, elements, dense);
    f(elements, results);
    if (to) copy_strided(element_size, within_.shape, results, dense, to, within_.strides);
  });
  return absl::OkStatus();
}

}  // namespace coco::internal
