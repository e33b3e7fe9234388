#include "coco/ir/quant/internal/ranges.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "coco/ir/exec/code.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/quant/internal/plan.h"
#include "coco/ir/quant/internal/scales.h"

namespace coco::quant {
namespace {

using Bins = std::vector<Histogram::Bin>;

// The magnitude beyond which that many numbers lie.
float bound_before(const Bins& bins, double outside) {
  for (auto bin = bins.rbegin(); bin != bins.rend(); ++bin) {
    if (bin->count > outside)
      return bin->far - (bin->far - bin->near) * static_cast<float>(outside / bin->count);
    outside -= bin->count;
  }
  return 0;
}

// What the function_after() the value makes of them. Without one, they stay as they are.
std::vector<float> as_read(std::vector<float> points, const Value* value, const Backend& backend) {
  const Op* reader = function_after(value);
  if (!reader) return points;
  const Tensor x = Tensor::of<float>({static_cast<int64_t>(points.size())}, points);
  Graph alone;
  alone.add_output(
      "",
      Builder(alone).create(reader->any_attributes(), {alone.add_input("", x.type())})->result());
  const auto code = Code::compile(alone, backend);
  const auto results = code.ok() ? (*code)->run({x}) : code.status();
  if (!results.ok()) return points;
  const absl::Span<const float> y = (*results)[0].tensor().values<float>();
  const ValueRange range = range_of(y);
  if (!std::isfinite(range.max - range.min)) return points;
  return {y.begin(), y.end()};
}

// One end of a range, and the squared errors on that side of 0.
struct End {
  float bound;
  double clipping;
  double rounding;  // For a step whose variance is 1.
};

// The widest comes first.
std::vector<End> ends_for(const Bins& bins, float sign, const Value* value,
                          const Backend& backend) {
  std::vector<float> edges;
  edges.reserve(2 * bins.size());
  for (const Histogram::Bin& bin : bins)
    edges.insert(edges.end(), {sign * bin.near, sign * bin.far});
  const std::vector<float> read = as_read(std::move(edges), value, backend);
  std::vector<End> ends;
  ends.reserve(bins.size() + 1);
  double rounding = 0;
  for (size_t i = 0; i < bins.size(); ++i) {
    const double width = bins[i].far - bins[i].near;
    const double slope = width > 0 ? (double{read[2 * i + 1]} - read[2 * i]) / width : 0;
    rounding += bins[i].count * slope * slope;
    double clipping = 0;
    for (size_t j = i + 1; j < bins.size(); ++j) {
      const double near = double{read[2 * j]} - read[2 * i + 1];
      const double far = double{read[2 * j + 1]} - read[2 * i + 1];
      clipping += bins[j].count * (near * near + near * far + far * far) / 3;
    }
    ends.push_back({sign * bins[i].far, clipping, rounding});
  }
  if (ends.empty()) ends.push_back({0, 0, 0});
  std::reverse(ends.begin(), ends.end());
  return ends;
}

ValueRange least_error(const Histogram& histogram, const Value* value,
                       const QuantizeOptions& options) {
  const std::vector<End> lows = ends_for(histogram.bins(true), -1, value, *options.backend);
  const std::vector<End> highs = ends_for(histogram.bins(false), 1, value, *options.backend);
  ValueRange best;
  double least = std::numeric_limits<double>::infinity();
  for (const End& low : lows) {
    for (const End& high : highs) {
      const double step = quantization_for({low.bound, high.bound}, options.scheme).scale;
      const double total =
          low.clipping + high.clipping + (low.rounding + high.rounding) * step * step / 12;
      if (total >= least) continue;
      least = total;
      best = {low.bound, high.bound};
    }
  }
  return best;
}

}  // namespace

ValueRange choose_range(const Histogram& histogram, const Value* value,
                        const QuantizeOptions& options) {
  const ValueRange all = histogram.range();
  if (options.method == RangeMethod::kMinMax || !std::isfinite(all.max - all.min)) return all;
  if (options.method == RangeMethod::kLeastError) return least_error(histogram, value, options);
  const double outside = histogram.count() * (1 - options.percentile / 100);
  const ValueRange most{-bound_before(histogram.bins(true), outside),
                        bound_before(histogram.bins(false), outside)};
  return most.min < most.max ? most : all;
}

}  // namespace coco::quant
