#include "coco/ir/ops/movement.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "coco/ir/cpu/conversion.h"
#include "coco/ir/cpu/copy.h"
#include "coco/ir/cpu/kernel.h"
#include "coco/ir/cpu/strides.h"

namespace coco::internal {
namespace {

// Cropping comes first, and padding then repeats what is kept.
struct PaddedAxis {
  // The index into the input that `index` of the result copies, or nothing for the constant.
  std::optional<int64_t> source(int64_t index, PadMode mode) const {
    const auto modulo = [](int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); };
    index -= before;
    if (index >= 0 && index < kept) return cropped + index;
    switch (mode) {
      case PadMode::kConstant:
        break;
      case PadMode::kEdge:
        return cropped + std::clamp<int64_t>(index, 0, kept - 1);
      case PadMode::kWrap:
        return cropped + modulo(index, kept);
      case PadMode::kReflect:
        const int64_t period = std::max<int64_t>(2 * (kept - 1), 1);
        return cropped + std::min(modulo(index, period), modulo(-index, period));
    }
    return std::nullopt;
  }

  int64_t before = 0;   // Added at the front.
  int64_t cropped = 0;  // Taken from the front.
  int64_t kept = 0;
};

absl::StatusOr<std::vector<PaddedAxis>> padded_axes(const KernelContext& context, PadMode mode) {
  const Sizes shape = context.input(Pad::kX).shape();
  const Sizes pads = context.input(Pad::kPads).values<int64_t>();
  Tensor listed;
  if (context.has(Pad::kAxes)) {
    COCO_ASSIGN_OR_RETURN(listed, converted(context, context.input(Pad::kAxes), DType::kI64));
  }
  std::vector<PaddedAxis> axes(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) axes[axis].kept = shape[axis];
  for (size_t i = 0; i < pads.size() / 2; ++i) {
    const size_t axis = listed ? from_front(listed.values<int64_t>()[i], shape.size()) : i;
    const auto crop = [&](int64_t pad) { return -std::clamp<int64_t>(pad, -shape[axis], 0); };
    const int64_t kept = shape[axis] - crop(pads[i]) - crop(pads[pads.size() / 2 + i]);
    if (kept <= 0 && mode != PadMode::kConstant) {
      return error("axis ", axis, " keeps no elements, expected at least one to repeat");
    }
    axes[axis] = {std::max<int64_t>(pads[i], 0), crop(pads[i]), kept};
  }
  return axes;
}

}  // namespace

template <>
absl::Status cpu_kernel<Concat>(KernelContext& context) {
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(context.result_type().dtype()));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate());
  const auto shape = context.result_shape();
  const size_t axis = from_front(context.attributes<Concat>().axis, shape.size());
  const Strides strides = dense_strides(shape);
  char* next = static_cast<char*>(result);
  for (size_t i = 0; i < context.num_inputs(); ++i) {
    const Tensor& part = context.input(i);
    if (part.num_elements() == 0) continue;
    copy_strided(size, part.shape(), part.bytes().data(), dense_strides(part.shape()), next,
                 strides);
    next += part.shape()[axis] * strides[axis] * size;
  }
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<Pad>(KernelContext& context) {
  const Tensor& x = context.input(Pad::kX);
  if (x.rank() == 0) {
    context.set_result(0, x);
    return absl::OkStatus();
  }
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(x.dtype()));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate());
  const auto shape = context.result_shape();
  if (num_elements(shape) == 0) return absl::OkStatus();
  const PadMode mode = context.attributes<Pad>().mode;
  COCO_ASSIGN_OR_RETURN(const std::vector<PaddedAxis> axes, padded_axes(context, mode));
  const std::string constant = context.has(Pad::kValue)
                                   ? std::string(context.input(Pad::kValue).bytes())
                                   : std::string(size, '\0');
  const Strides strides = dense_strides(x.shape());
  char* next = static_cast<char*>(result);
  for_each_index(Sizes(shape).first(x.rank() - 1), [&](Sizes row) {
    std::optional<int64_t> start = 0;
    for (size_t axis = 0; axis < row.size() && start; ++axis) {
      const std::optional<int64_t> index = axes[axis].source(row[axis], mode);
      start = index ? std::optional(*start + *index * strides[axis]) : std::nullopt;
    }
    const PaddedAxis& last = axes.back();
    for (int64_t i = 0, count = 1; i < shape.back(); i += count, next += count * size) {
      const std::optional<int64_t> index = start ? last.source(i, mode) : std::nullopt;
      count = index && i == last.before ? last.kept : 1;
      copy_run(size, count, index ? &x.bytes()[(*start + *index) * size] : constant.data(), 1,
               next);
    }
  });
  return absl::OkStatus();
}

}  // namespace coco::internal
