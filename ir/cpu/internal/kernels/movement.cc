#include "coco/ir/ops/movement.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/rearrange.h"
#include "coco/ir/cpu/internal/loops/strided_copy.h"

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
  COCO_ASSIGN_OR_RETURN(const Integers listed, integers_in(context, Pad::kAxes));
  std::vector<PaddedAxis> axes(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) axes[axis].kept = shape[axis];
  for (size_t i = 0; i < pads.size() / 2; ++i) {
    const size_t axis = listed.empty() ? i : from_front(listed[i], shape.size());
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
  std::vector<Tensor> parts(context.num_inputs());
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = context.input(i);
  return set_result_joined(context, parts, context.attributes<Concat>().axis,
                           context.result_shape());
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

template <>
absl::Status cpu_kernel<Transpose>(KernelContext& context) {
  std::vector<int64_t> order = context.attributes<Transpose>().perm;
  if (order.empty()) {
    order.resize(context.input(0).rank());
    std::iota(order.rbegin(), order.rend(), 0);
  }
  return set_result_from(context, View(context.input(0).shape()).transposed(order));
}

template <>
absl::Status cpu_kernel<Expand>(KernelContext& context) {
  View view(context.result_shape());
  view.strides = broadcast_strides(context.input(Expand::kX).shape(), view.shape.size());
  return set_result_from(context, view);
}

template <>
absl::Status cpu_kernel<Tile>(KernelContext& context) {
  View view(context.input(Tile::kX).shape());
  const Sizes repeats = context.input(Tile::kRepeats).values<int64_t>();
  for (size_t axis = 0; axis < repeats.size(); ++axis) {
    view.shape.insert(view.shape.begin() + 2 * axis, repeats[axis]);
    view.strides.insert(view.strides.begin() + 2 * axis, 0);
  }
  return set_result_from(context, view);
}

template <>
absl::Status cpu_kernel<DepthToSpace>(KernelContext& context) {
  const auto [side, mode] = context.attributes<DepthToSpace>();
  const Sizes x = context.input(0).shape();
  if (num_elements(x) == 0) return context.allocate().status();
  const int64_t depth = context.result_shape()[1];
  return set_result_from(
      context, mode == DepthOrder::kDcr
                   ? View({x[0], side, side, depth, x[2], x[3]}).transposed({0, 3, 4, 1, 5, 2})
                   : View({x[0], depth, side, side, x[2], x[3]}).transposed({0, 1, 4, 2, 5, 3}));
}

template <>
absl::Status cpu_kernel<SpaceToDepth>(KernelContext& context) {
  const int64_t side = context.attributes<SpaceToDepth>().blocksize;
  const Sizes x = context.input(0).shape();
  if (num_elements(x) == 0) return context.allocate().status();
  const View blocks({x[0], x[1], x[2] / side, side, x[3] / side, side});
  return set_result_from(context, blocks.transposed({0, 3, 5, 1, 2, 4}));
}

template <>
absl::Status cpu_kernel<Trilu>(KernelContext& context) {
  const Tensor& x = context.input(Trilu::kX);
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(x.dtype()));
  COCO_ASSIGN_OR_RETURN(void* data, context.allocate());
  char* result = static_cast<char*>(data);
  if (x.num_elements() == 0) return absl::OkStatus();
  const bool upper = context.attributes<Trilu>().upper;
  const AroundAxis rows(x.shape(), -2);
  const int64_t given = context.has(Trilu::kK) ? context.input(Trilu::kK).values<int64_t>()[0] : 0;
  const int64_t k = std::clamp(given, -rows.size, rows.inner);
  std::copy(x.bytes().begin(), x.bytes().end(), result);
  for (int64_t row = 0; row < rows.outer * rows.size; ++row, result += rows.inner * size) {
    const int64_t edge = std::clamp<int64_t>(row % rows.size + k + (upper ? 0 : 1), 0, rows.inner);
    std::fill(result + (upper ? 0 : edge) * size, result + (upper ? edge : rows.inner) * size, 0);
  }
  return absl::OkStatus();
}

}  // namespace coco::internal
