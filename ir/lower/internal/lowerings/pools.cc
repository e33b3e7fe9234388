// Averages and maxima, as one another and as other ops.
#include <algorithm>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/lower/internal/shared/named_axes.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::lowering {
namespace {

// How many of a window's taps lie from `low` up to `high`, if its first is at `start`.
int64_t taps_between(const SlidingWindow& window, size_t axis, int64_t start, int64_t low,
                     int64_t high) {
  const auto taps_before = [&](int64_t end) {
    return std::clamp<int64_t>(ceil_div(end - start, window.dilation[axis]).value(), 0,
                               window.size[axis].value());
  };
  return std::max<int64_t>(taps_before(high) - taps_before(low), 1);
}

// For each position, the taps on the padded input over the taps on the input.
std::vector<double> divisor_ratios(const SlidingWindow& window, Sizes image, Sizes positions) {
  const size_t rank = window.size.size();
  std::vector<double> ratios = {1};
  for (size_t axis = 0; axis < rank; ++axis) {
    const int64_t before = window.padding[axis];
    const int64_t end = image[axis] + window.padding[rank + axis];
    std::vector<double> longer;
    for (const double ratio : ratios) {
      for (int64_t position = 0; position < positions[axis]; ++position) {
        const int64_t start = position * window.stride[axis] - before;
        longer.push_back(ratio *
                         static_cast<double>(taps_between(window, axis, start, -before, end)) /
                         static_cast<double>(taps_between(window, axis, start, 0, image[axis])));
      }
    }
    ratios = std::move(longer);
  }
  return ratios;
}

std::optional<Integers> spatial_sizes(const Value* image) {
  if (!image->type().has_rank() || image->type().rank() < 3) return std::nullopt;
  return as_static(Shape(image->type().shape().begin() + 2, image->type().shape().end()));
}

// other-divisor, each way:
//        AvgPool1D(x: [1,1,3], window=3, padding=1, divisor=padding_excluded)
//     => AvgPool1D(x, window=3, padding=1, divisor=padding_included) * [3/2, 1, 3/2]
bool other_divisor(const Op* op, Rewriter& rewriter) {
  const std::optional<SlidingWindow> window = SlidingWindow::of(op);
  if (!window || window->padding.empty()) return rewriter.decline("its padding is not explicit");
  const bool counts_padding = window->pad_value.has_value();
  const AnyAttributes other = *op->any_attributes().with(
      {{"divisor", counts_padding ? "padding_excluded" : "padding_included"}});
  const Value* y = rewriter.create(other, {op->operand(0)})->result();
  if (window->padding == Integers(window->padding.size())) return rewriter.replace_with(y);

  const std::optional<Integers> image = spatial_sizes(op->operand(0));
  const std::optional<Integers> positions = spatial_sizes(op->result());
  if (!image || !positions) return rewriter.decline("its sizes are not fixed");
  const Type type(op->result()->type().dtype(), Shape(positions->begin(), positions->end()));
  if (type.num_elements() == 0 ||
      !always_at_most(type.byte_size(), 16 * Dim(rewriter.options().max_fold_growth)))
    return rewriter.decline("its factors would be too many");
  std::vector<double> factors = divisor_ratios(*window, *image, *positions);
  for (double& factor : factors) factor = counts_padding ? 1 / factor : factor;
  const Tensor tensor = from_doubles(type.dtype(), *positions, factors);
  return tensor && rewriter.replace_with(rewriter.apply<Mul>({y, rewriter.constant(tensor)}));
}

// average-as-conv:
//        AvgPool1D(x: [N,C,W], window=4)
//     => Conv1D(x, w: [C,1,4] of 1/4, group=C)
template <size_t Rank>
bool average_as_conv(const AvgPool<Rank>* op, Rewriter& rewriter) {
  const auto& pool = op->attributes();
  const Value* x = op->operand(0);
  const bool pads = pool.auto_pad != AutoPad::kExplicit || pool.padding != Padding<Rank>();
  if (pool.ceil_mode || (pads && pool.divisor == Divisor::kPaddingExcluded))
    return rewriter.decline("its divisor is not the same everywhere");
  if (!has_ranks(op, rewriter) || !x->type().shape()[1].is_static() || x->type().shape()[1] == 0)
    return rewriter.decline("its channels are not fixed");
  const int64_t channels = x->type().shape()[1].value();
  Integers shape = {channels, 1};
  shape.insert(shape.end(), pool.window.begin(), pool.window.end());
  const Dim taps = product(Shape(pool.window.begin(), pool.window.end()));
  if (!always_at_most(taps * channels, rewriter.options().max_fold_growth))
    return rewriter.decline("its weight would be too large");
  const std::vector<double> shares(taps.value() * channels, 1 / static_cast<double>(taps.value()));
  const Tensor weight = from_doubles(x->type().dtype(), shape, shares);
  return weight && rewriter.replace_with(rewriter.apply<Conv<Rank>>(
                       {x, rewriter.constant(weight)},
                       {pool.stride, pool.padding, pool.dilation, channels, pool.auto_pad}));
}

template <template <size_t> class Pool>
const OpKind& kind_of_rank(size_t rank) {
  return rank == 1 ? kind_of<Pool<1>>() : rank == 2 ? kind_of<Pool<2>>() : kind_of<Pool<3>>();
}

// global-pool-as-window:
//        GlobalAvgPool(x: [N,C,7,7])
//     => AvgPool2D(x, window=7)
bool global_pool_as_window(const Op* op, Rewriter& rewriter) {
  const std::optional<Integers> image = spatial_sizes(op->operand(0));
  if (!image || image->size() > 3 || std::count(image->begin(), image->end(), 0) > 0)
    return rewriter.decline("its sizes are not fixed, or are not those of a window");
  const OpKind& kind = isa<GlobalAvgPool>(op) ? kind_of_rank<AvgPool>(image->size())
                                              : kind_of_rank<MaxPool>(image->size());
  return replace_with_op(rewriter, *AnyAttributes::from_list(kind, {{"window", list_of(*image)}}),
                         {op->operand(0)});
}

// global-pool-as-reduction:
//        GlobalMaxPool(x: [N,C,H,W])
//     => ReduceMax(x, [2,3])
bool global_pool_as_reduction(const Op* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  if (!has_ranks(op, rewriter) || x->type().rank() < 3) return false;
  const AnyAttributes reduction(isa<GlobalAvgPool>(op) ? kind_of<ReduceMean>()
                                                       : kind_of<ReduceMax>());
  return replace_with_op(rewriter, reduction,
                         {x, integers_constant(rewriter, axes_between(2, x->type().rank()))});
}

// reduction-as-global-pool, with the channels second or last:
//        ReduceMean(x: [N,C,H,W], [2,3])
//     => GlobalAvgPool(x)
bool reduction_as_global_pool(const Op* op, Rewriter& rewriter) {
  const std::optional<NamedAxes> axes = NamedAxes::of(op);
  if (!axes || axes->rank < 3 || !has_floats(op, rewriter)) return false;
  const AxisSet after_channels = first_axes(axes->rank) & ~first_axes(2);
  if (axes->worked != after_channels && axes->worked != after_channels >> 1)
    return rewriter.decline("it is not over the spatial axes");
  AnyAttributes pool(isa<ReduceMean>(op) ? kind_of<GlobalAvgPool>() : kind_of<GlobalMaxPool>());
  if (axes->worked != after_channels) pool = *with_channels_last(pool);
  const Value* y = rewriter.create(pool, {op->operand(0)})->result();
  if (op->result()->type().rank() == axes->rank) return rewriter.replace_with(y);
  return rewriter.replace_with(rewriter.apply<Flatten>({y}));
}

}  // namespace

std::vector<Rule> pool_rules() {
  constexpr Contract kRounding = Contract::kRounding;
  return {
      Rule::of_any<AvgPool1D, AvgPool2D, AvgPool3D>("other-divisor", kRounding, other_divisor),
      Rule::of("average-as-conv", kRounding, average_as_conv<1>),
      Rule::of("average-as-conv", kRounding, average_as_conv<2>),
      Rule::of("average-as-conv", kRounding, average_as_conv<3>),
      Rule::of_any<GlobalAvgPool, GlobalMaxPool>("global-pool-as-reduction", kRounding,
                                                 global_pool_as_reduction),
      Rule::of_any<GlobalAvgPool, GlobalMaxPool>("global-pool-as-window", kRounding,
                                                 global_pool_as_window),
      Rule::of_any<ReduceMean, ReduceMax>("reduction-as-global-pool", kRounding,
                                          reduction_as_global_pool),
  };
}

}  // namespace coco::lowering
