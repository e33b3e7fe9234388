#include "coco/ir/ops/detection.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/widening.h"
#include "coco/ir/cpu/internal/loops/window_ranges.h"
#include "coco/ir/cpu/internal/loops/workspace.h"

namespace coco::internal {
namespace {

struct Box {
  Box(const float* numbers, bool is_centered) {
    for (const int axis : {0, 1}) {
      const float a = numbers[axis];
      const float b = numbers[axis + 2];
      low[axis] = is_centered ? a - b / 2 : std::min(a, b);
      high[axis] = is_centered ? a + b / 2 : std::max(a, b);
    }
  }

  float area() const { return (high[0] - low[0]) * (high[1] - low[1]); }
  // The area of the intersection over that of the union.
  float overlap(const Box& other) const {
    float shared = 1;
    for (const int axis : {0, 1}) {
      const float side =
          std::min(high[axis], other.high[axis]) - std::max(low[axis], other.low[axis]);
      if (side <= 0) return 0;
      shared *= side;
    }
    return shared / (area() + other.area() - shared);
  }

  float low[2]{};
  float high[2]{};
};

template <class T>
std::optional<T> scalar_input(const KernelContext& context, size_t index) {
  return context.has(index) ? std::optional(context.input(index).values<T>()[0]) : std::nullopt;
}

// A sample between two pixels of one axis.
template <class T>
struct Between {
  int64_t index[2];
  T weight[2];
};

// The samples of each bin along one axis of a region, without those that miss the image.
template <class T>
struct RegionAxis {
  int64_t per_bin = 0;
  std::vector<std::vector<Between<T>>> bins;
};

template <class T>
absl::StatusOr<RegionAxis<T>> sample_region(const RoiAlign::Attributes& attributes, T first, T last,
                                            int64_t bins, int64_t pixels) {
  constexpr int64_t kMostSamples = 1 << 20;
  const bool is_moved = attributes.coordinate_transformation_mode == RoiTransform::kHalfPixel;
  const T shift = is_moved ? 0.5 : 0;
  const T start = first * attributes.spatial_scale - shift;
  const T length = last * attributes.spatial_scale - shift - start;
  const T bin_size = (is_moved ? length : std::max(length, T{1})) / static_cast<T>(bins);
  const T count = attributes.sampling_ratio > 0 ? static_cast<T>(attributes.sampling_ratio)
                                                : std::max(std::ceil(bin_size), T{0});
  if (!std::isfinite(length) || std::max(count, T{1}) * static_cast<T>(bins) > kMostSamples) {
    return error("a region reaches from ", first, " to ", last, ", expected at most ", kMostSamples,
                 " samples along a side");
  }
  RegionAxis<T> axis{static_cast<int64_t>(count), std::vector<std::vector<Between<T>>>(bins)};
  // Only those near the image are visited, since a region may be far larger than it.
  IndexRange near = {0, pixels > 0 ? bins * axis.per_bin : 0};
  if (const double step = static_cast<double>(bin_size) / count;
      step >= 0.5 && std::isfinite(step)) {
    const double margin = 2 + 1e-6 * (std::abs(start) + std::abs(length));  // For rounding.
    const auto index_of = [&](double at) {
      return std::clamp<int64_t>(convert_element<int64_t>((at - start) / step), 0, near.end);
    };
    near = {index_of(-margin),
            std::min(index_of(static_cast<double>(pixels) + margin) + 1, near.end)};
  }
  for (int64_t i = near.begin; i < near.end; ++i) {
    const int64_t bin = i / axis.per_bin;
    T at = start + static_cast<T>(bin) * bin_size +
           (static_cast<T>(i % axis.per_bin) + T{0.5}) * bin_size / count;
    if (at < -1 || at > static_cast<T>(pixels)) continue;
    at = std::max(at, T{0});
    const int64_t low = std::min(static_cast<int64_t>(at), pixels - 1);
    const T beyond = low + 1 < pixels ? at - static_cast<T>(low) : 0;
    axis.bins[bin].push_back({{low, std::min(low + 1, pixels - 1)}, {1 - beyond, beyond}});
  }
  return axis;
}

template <class T>
T pool_bin(RoiPooling mode, const T* plane, int64_t width, const std::vector<Between<T>>& rows,
           const std::vector<Between<T>>& columns, int64_t samples) {
  const bool are_all_inside =
      samples > 0 && static_cast<int64_t>(rows.size() * columns.size()) == samples;
  T result = mode == RoiPooling::kMax && are_all_inside ? -HUGE_VAL : 0;
  for (const Between<T>& y : rows) {
    for (const Between<T>& x : columns) {
      for (int i = 0; i < 4; ++i) {
        const T term =
            y.weight[i / 2] * x.weight[i % 2] * plane[y.index[i / 2] * width + x.index[i % 2]];
        result = mode == RoiPooling::kMax ? larger(result, term) : result + term;
      }
    }
  }
  return mode == RoiPooling::kMax ? result : result / static_cast<T>(std::max<int64_t>(samples, 1));
}

absl::Status check_image(int64_t image, int64_t count) {
  if (image >= 0 && image < count) return absl::OkStatus();
  return error("a region is of image ", image, ", expected 0 to ", count - 1);
}

template <class T>
absl::Status roi_align(const KernelContext& context, const T* input, const T* regions, T* result) {
  const auto& attributes = context.attributes<RoiAlign>();
  const Sizes shape = context.input(RoiAlign::kX).shape();
  for (const int64_t image : context.input(RoiAlign::kImages).values<int64_t>()) {
    COCO_RETURN_IF_ERROR(check_image(image, shape[0]));
    COCO_ASSIGN_OR_RETURN(const auto x, sample_region(attributes, regions[0], regions[2],
                                                      attributes.output_width, shape[3]));
    COCO_ASSIGN_OR_RETURN(const auto y, sample_region(attributes, regions[1], regions[3],
                                                      attributes.output_height, shape[2]));
    for (int64_t channel = 0; channel < shape[1]; ++channel) {
      const T* plane = input + (image * shape[1] + channel) * shape[2] * shape[3];
      for (const auto& rows : y.bins) {
        for (const auto& columns : x.bins)
          *result++ =
              pool_bin(attributes.mode, plane, shape[3], rows, columns, y.per_bin * x.per_bin);
      }
    }
    regions += 4;
  }
  return absl::OkStatus();
}

// The pixels of one of `bins` along an axis, where `first` and `last` are in the region.
IndexRange whole_pixels(float first, float last, int64_t bin, int64_t bins, int64_t pixels) {
  const float start = std::round(first);
  const float size = std::max(std::round(last) - start + 1, 1.0F) / static_cast<float>(bins);
  const auto within = [&](float offset) {
    return std::clamp<int64_t>(convert_element<int64_t>(start + offset), 0, pixels);
  };
  return {within(std::floor(static_cast<float>(bin) * size)),
          within(std::ceil(static_cast<float>(bin + 1) * size))};
}

template <class T>
absl::Status max_roi_pool(const KernelContext& context, const Arrays<T>& arrays) {
  const Sizes shape = context.input(MaxRoiPool::kX).shape();
  const auto bins = context.result_shape();
  const T* regions = arrays.input(MaxRoiPool::kRegions);
  for (int64_t i = 0; i < bins[0]; ++i)
    COCO_RETURN_IF_ERROR(check_image(convert_element<int64_t>(regions[5 * i]), shape[0]));
  const float scale = context.attributes<MaxRoiPool>().spatial_scale;
  T* result = arrays.result;
  for_each_index(bins, [&](Sizes at) {
    const T* region = regions + 5 * at[0];
    const auto edge = [&](int index) { return static_cast<float>(region[index]) * scale; };
    const IndexRange rows = whole_pixels(edge(2), edge(4), at[2], bins[2], shape[2]);
    const IndexRange columns = whole_pixels(edge(1), edge(3), at[3], bins[3], shape[3]);
    const T* plane = arrays.input(MaxRoiPool::kX) +
                     (convert_element<int64_t>(region[0]) * shape[1] + at[1]) * shape[2] * shape[3];
    T most = rows.size() > 0 && columns.size() > 0 ? -HUGE_VAL : 0;
    for (int64_t y = rows.begin; y < rows.end && columns.size() > 0; ++y) {
      for (int64_t x = columns.begin; x < columns.end; ++x)
        most = larger(most, plane[y * shape[3] + x]);
    }
    *result++ = most;
  });
  return absl::OkStatus();
}

}  // namespace

template <>
absl::Status cpu_kernel<NonMaxSuppression>(KernelContext& context) {
  using Op = NonMaxSuppression;
  const int64_t most = scalar_input<int64_t>(context, Op::kMaxPerClass).value_or(0);
  const float most_overlap = scalar_input<float>(context, Op::kIouThreshold).value_or(0);
  const std::optional<float> threshold = scalar_input<float>(context, Op::kScoreThreshold);
  if (std::isnan(most_overlap) || most_overlap < 0 || most_overlap > 1)
    return error("iou_threshold is ", most_overlap, ", expected 0 to 1");
  const Tensor& all_scores = context.input(Op::kScores);
  const int64_t classes = all_scores.shape()[1];
  const int64_t count = all_scores.shape()[2];
  std::vector<int64_t> rows;
  for (int64_t list = 0; list * count < all_scores.num_elements(); ++list) {
    const float* scores = &all_scores.values<float>()[list * count];
    const float* boxes = &context.input(Op::kBoxes).values<float>()[list / classes * count * 4];
    std::vector<int64_t> order;
    for (int64_t i = 0; i < count; ++i) {
      if (!threshold || scores[i] > *threshold) order.push_back(i);
    }
    std::sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
      return a < b ? !ranks_above(scores[b], scores[a]) : ranks_above(scores[a], scores[b]);
    });
    std::vector<Box> taken;
    for (const int64_t i : order) {
      if (static_cast<int64_t>(taken.size()) >= most) break;
      const Box box(boxes + 4 * i, context.attributes<Op>().center_point_box);
      const auto hides = [&](const Box& other) { return box.overlap(other) > most_overlap; };
      if (std::any_of(taken.begin(), taken.end(), hides)) continue;
      taken.push_back(box);
      rows.insert(rows.end(), {list / classes, list % classes, i});
    }
  }
  COCO_ASSIGN_OR_RETURN(
      int64_t* result,
      context.allocate<int64_t>(0, DType::kI64, {static_cast<int64_t>(rows.size() / 3), 3}));
  std::copy(rows.begin(), rows.end(), result);
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<RoiAlign>(KernelContext& context) {
  return compute_widened<kFloatTypes>(context, [&](auto arrays) {
    return roi_align(context, arrays.input(RoiAlign::kX), arrays.input(RoiAlign::kRegions),
                     arrays.result);
  });
}

template <>
absl::Status cpu_kernel<MaxRoiPool>(KernelContext& context) {
  return compute_widened<kFloatTypes>(context,
                                      [&](auto arrays) { return max_roi_pool(context, arrays); });
}

}  // namespace coco::internal
