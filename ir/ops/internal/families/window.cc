#include "coco/ir/ops/window.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "coco/ir/graph/interfaces.h"

namespace coco::internal {

absl::Status check_at_least(absl::string_view name, Sizes values, int64_t least) {
  if (values.empty() || *std::min_element(values.begin(), values.end()) >= least)
    return absl::OkStatus();
  return error(name, " is [", absl::StrJoin(values, ", "), "], expected at least ", least);
}

absl::Status Sliding::validate() const {
  COCO_RETURN_IF_ERROR(check_at_least("stride", stride, 1));
  COCO_RETURN_IF_ERROR(check_at_least("dilation", dilation, 1));
  COCO_RETURN_IF_ERROR(check_at_least("padding", padding, 0));
  if (auto_pad != AutoPad::kExplicit && *std::max_element(padding.begin(), padding.end()) > 0) {
    return error("padding is [", absl::StrJoin(padding, ", "), "], expected zeros with auto_pad");
  }
  return absl::OkStatus();
}

absl::StatusOr<Dim> Sliding::positions(size_t axis, const Dim& input, const Dim& window) const {
  const int64_t step = stride[axis];
  const int64_t after = padding[rank() + axis];
  const Dim span = (window - 1) * dilation[axis] + 1;
  const Dim padded = input + padding[axis] + after;
  if ((span + padded + step).is_overflow()) {
    return error("the window or the padding overflows on axis ", axis + 2,
                 ", expected sizes below 2^63");
  }
  if (auto_pad != AutoPad::kExplicit) return ceil_div(input, step);

  // In ceil mode even the first window may overhang, by less than a step.
  const Dim room = padded - span;
  if (room.is_static() && room.value() < (ceil_mode ? 1 - step : 0)) {
    return error("the window spans ", span.to_string(), " on axis ", axis + 2,
                 ", expected at most the padded input's ", padded.to_string());
  }
  if (!ceil_mode) return floor_div(room, step) + 1;

  // The last window is dropped if it would start in the padding after the input.
  Dim count = ceil_div(room, step) + 1;
  const Dim starts = ceil_div(input + padding[axis], step);
  if (always_at_most(Dim(after) + step, span) || always_at_most(count, starts)) return count;
  if (always_at_most(starts, count - 1)) return count - 1;
  return always_at_most(after, span) ? min_of(count, starts) : Dim();
}

SlidingWindow Sliding::describe(absl::Span<const Dim> size) const {
  const auto list = [](Sizes values) { return std::vector<int64_t>(values.begin(), values.end()); };
  SlidingWindow window{Shape(size.begin(), size.end()), list(stride), list(dilation), {}};
  window.ceil_mode = ceil_mode;
  if (auto_pad != AutoPad::kExplicit) return window;
  window.padding = list(padding);
  window.padding_attribute = "padding";
  return window;
}

}  // namespace coco::internal
