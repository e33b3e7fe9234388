#include "coco/ir/cpu/internal/loops/strides.h"

#include <functional>
#include <numeric>

namespace coco::internal {

int64_t num_elements(Sizes shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

Strides dense_strides(Sizes shape) {
  Strides strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Strides broadcast_strides(Sizes shape, size_t rank) {
  Strides strides = dense_strides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), rank - shape.size(), 0);
  return strides;
}

void for_each_index(Sizes shape, absl::FunctionRef<void(Sizes)> f) {
  Strides index(shape.size());
  for (int64_t left = num_elements(shape); left > 0; --left) {
    f(index);
    for (size_t axis = shape.size(); axis-- > 0;) {
      if (++index[axis] < shape[axis]) break;
      index[axis] = 0;
    }
  }
}

void for_each_run(Sizes shape, absl::Span<const Strides> arrays,
                  absl::FunctionRef<void(const StridedRun&)> f) {
  if (num_elements(shape) == 0) return;
  StridedRun run{0, 1, Strides(arrays.size()), Strides(arrays.size())};
  for (; !shape.empty(); shape.remove_suffix(1)) {
    if (shape.back() == 1) continue;
    bool extends = true;
    for (size_t i = 0; i < arrays.size(); ++i) {
      const int64_t stride = arrays[i][shape.size() - 1];
      if (run.length == 1) run.steps[i] = stride;
      extends &= stride == run.steps[i] * run.length;
    }
    if (!extends) break;
    run.length *= shape.back();
  }
  for_each_index(shape, [&](Sizes index) {
    for (size_t i = 0; i < arrays.size(); ++i) {
      run.offsets[i] =
          std::inner_product(index.begin(), index.end(), arrays[i].begin(), int64_t{0});
    }
    f(run);
    run.position += run.length;
  });
}

AroundAxis::AroundAxis(Sizes shape, int64_t axis)
    : outer(num_elements(shape.first(from_front(axis, shape.size())))),
      size(shape[from_front(axis, shape.size())]),
      inner(num_elements(shape.subspan(from_front(axis, shape.size()) + 1))) {}

}  // namespace coco::internal
