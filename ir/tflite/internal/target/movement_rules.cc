// Ways of moving and picking elements, as those that TFLite has.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "coco/ir/exec/backend.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/rewrite/building.h"
#include "coco/ir/rewrite/numbers.h"
#include "coco/ir/tflite/internal/export/translator.h"
#include "coco/ir/tflite/internal/target/rules.h"

namespace coco::internal::tflite {
namespace {

using Integers = std::vector<int64_t>;

// The most elements of a table that says how one axis is padded or resized.
constexpr int64_t kLargestTable = 1 << 24;

std::optional<Tensor> compute_now(Rewriter& rewriter, const AnyAttributes& attributes,
                                  absl::Span<const Datum> inputs) {
  const Backend* backend = rewriter.options().backend.get();
  const Kernel* kernel = backend ? backend->find(attributes.kind()) : nullptr;
  const auto results =
      kernel ? run_kernel(*kernel, attributes, inputs, {/*max_tensor_bytes=*/8 * kLargestTable})
             : absl::UnimplementedError("there is no backend");
  if (results.ok()) return (*results)[0].tensor();
  rewriter.decline(results.status().message());
  return std::nullopt;
}

Tensor list_of(Sizes numbers) {
  return Tensor::of<int64_t>({static_cast<int64_t>(numbers.size())}, numbers);
}

// wrap-indices:
//        Gather(x: [9], i)
//     => Gather(x, Where(i < 0, i + 9, i))
bool wrap_indices(const Op* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  const Value* picks = op->operand(1);
  if (are_wrapped(picks) || !x->type().has_rank() || !picks->type().has_rank()) return false;
  const auto* gather = dyn_cast<Gather>(op);
  const Dim count = gather ? 1 : picks->type().shape().back();
  if (!count.is_static() || (!gather && cast<GatherND>(op)->attributes().batch_dims != 0))
    return false;
  const auto first = static_cast<int64_t>(
      gather ? resolve_axis(gather->attributes().axis, x->type().rank()).value_or(0) : 0);
  const Value* sizes = rewriter.apply<ShapeOf>({x}, {first, first + count.value()});
  if (const auto fixed = as_static(result_integers(sizes->producer()))) {
    sizes = gather ? scalar_constant(rewriter, static_cast<double>((*fixed)[0]), picks)
                   : integers_constant(rewriter, *fixed);
  } else if (gather) {
    sizes = rewriter.apply<Cast>({rewriter.apply<Squeeze>({sizes})}, {picks->type().dtype()});
  }
  const Value* is_negative = rewriter.apply<Less>({picks, scalar_constant(rewriter, 0, picks)});
  return replace_with_op(
      rewriter, op->any_attributes(),
      {x, rewriter.apply<Where>({is_negative, rewriter.apply<Add>({picks, sizes}), picks})});
}

// arg-extreme-without-axis:
//        ArgMax(x, axis=1, keepdims=true)
//     => Unsqueeze(ArgMax(x, axis=1, keepdims=false), [1])
bool arg_extreme_without_axis(const Op* op, Rewriter& rewriter) {
  const AnyAttributes attributes = op->any_attributes();
  if (attributes.find("keepdims") != true) return false;
  const Op* plain = rewriter.create(*attributes.with({{"keepdims", false}}), {op->operand(0)});
  return rewriter.replace_with(rewriter.apply<Unsqueeze>(
      {plain->result(), integers_constant(rewriter, {*attributes.find("axis")->get<int64_t>()})}));
}

// top-k-along-last-axis:
//        TopK(x: [4,5], k, axis=0, largest=false)
//     => TopK(-Transpose(x), k), with the first result negated and both transposed
bool top_k_along_last_axis(const TopK* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  const bool negates = !op->attributes().largest;
  if (!x->type().has_rank() || (negates && !kFloatTypes.contains(x->type().dtype()))) return false;
  Integers order = Permutation::identity(x->type().rank()).to_vector();
  std::swap(order[resolve_axis(op->attributes().axis, order.size()).value_or(0)], order.back());
  const bool transposes = !std::is_sorted(order.begin(), order.end());
  const auto moved = [&](const Value* y) {
    return transposes ? rewriter.apply<Transpose>({y}, {order}) : y;
  };
  const auto negated = [&](const Value* y) { return negates ? rewriter.apply<Neg>({y}) : y; };
  if (!transposes && !negates) return false;
  const Op* top = rewriter.create<TopK>({negated(moved(x)), op->operand(1)});
  return rewriter.replace_with({moved(negated(top->result(0))), moved(top->result(1))});
}

// concat-in-groups:
//        Concat(x1, ..., x12)
//     => Concat(Concat(x1, ..., x10), Concat(x11, x12))
bool concat_in_groups(const Concat* op, Rewriter& rewriter) {
  const std::vector<const Value*> pieces(op->operands().begin(), op->operands().end());
  if (pieces.size() <= kMostConcatenatedInMicro) return false;
  std::vector<const Value*> groups;
  for (size_t first = 0; first < pieces.size(); first += kMostConcatenatedInMicro) {
    const Values group = Values(pieces).subspan(first, kMostConcatenatedInMicro);
    groups.push_back(group.size() == 1 ? group[0]
                                       : rewriter.apply<Concat>(group, op->attributes()));
  }
  return replace_with_op(rewriter, op->any_attributes(), groups);
}

// pad-as-gathers, which pads a list of the places on each axis in the op's own way:
//        Pad(x: [3], [2,0], mode=edge)
//     => Gather(x, [0,0,0,1,2])
// With a constant, it takes only what is cropped:
//        Pad(x: [3], [-1,2])
//     => Pad(Gather(x, [1,2]), [0,2])
bool pad_as_gathers(const Pad* op, Rewriter& rewriter) {
  const Value* y = op->operand(Pad::kX);
  std::optional<Integers> amounts = as_static(operand_integers(op, Pad::kPads));
  if (!amounts || op->operand(Pad::kAxes) || !y->type().has_rank()) return false;
  const bool has_constant = op->attributes().mode == PadMode::kConstant;
  const size_t rank = y->type().rank();
  for (size_t axis = 0; axis < rank; ++axis) {
    Integers own = {(*amounts)[axis], (*amounts)[rank + axis]};
    for (size_t side = 0; has_constant && side < 2; ++side) {
      own[side] = std::min<int64_t>(own[side], 0);
      (*amounts)[side * rank + axis] -= own[side];
    }
    if (own == Integers{0, 0}) continue;
    const Dim size = y->type().shape()[axis];
    if (!always_at_most(size, kLargestTable)) return rewriter.decline("its sizes are not fixed");
    Integers places(size.value());
    std::iota(places.begin(), places.end(), 0);
    const std::optional<Tensor> picks = compute_now(
        rewriter, op->any_attributes(), {list_of(places), list_of(own), Tensor(), Tensor()});
    if (!picks) return false;
    y = rewriter.apply<Gather>({y, rewriter.constant(*picks)}, {static_cast<int64_t>(axis)});
  }
  if (y == op->operand(Pad::kX)) return false;
  return rewriter.replace_with(has_constant
                                   ? rewriter.apply<Pad>({y, integers_constant(rewriter, *amounts),
                                                          op->operand(Pad::kValue)})
                                   : y);
}

// resize-channels-last:
//        Resize(x: [N,C,H,W])
//     => Transpose(Resize(Transpose(x): [N,H,W,C], axes=[0,3,1,2]))
bool resize_channels_last(const Resize* op, Rewriter& rewriter) {
  const Type& from = op->operand(Resize::kX)->type();
  const Type& to = op->result()->type();
  if (!from.has_rank() || from.rank() != 4 || !to.has_rank() || from.shape()[1] != to.shape()[1])
    return false;
  const Permutation to_last = Permutation::channels_last(4);
  const Integers places = to_last.inverse().to_vector();
  Resize::Attributes moved = op->attributes();
  for (int64_t& axis : moved.axes) axis = places[resolve_axis(axis, 4).value_or(0)];
  if (moved.axes.empty()) moved.axes = places;
  std::vector<const Value*> operands(op->operands().begin(), op->operands().end());
  operands[Resize::kX] = rewriter.apply<Transpose>({operands[Resize::kX]}, {to_last.to_vector()});
  return rewriter.replace_with(
      rewriter.apply<Transpose>({rewriter.apply<Resize>(operands, moved)}, {places}));
}

// resize-to-sizes, for an image whose sizes are open, or for what may become an integer op:
//        Resize(x: [N,H,W,C], scales=[1,2,2,1])
//     => Resize(x, sizes=Shape(x, start=1, end=3) * [2,2], axes=[1,2])
bool resize_to_sizes(const Resize* op, Rewriter& rewriter) {
  const Value* x = op->operand(Resize::kX);
  const Tensor* given = constant_of(op->operand(Resize::kScales));
  Resize::Attributes sized = op->attributes();
  if (!given || !op->result()->type().has_rank() || op->result()->type().rank() != 4 ||
      sized.coordinate_transformation_mode == CoordinateTransform::kTfCropAndResize)
    return false;
  const std::optional<Integers> fixed =
      as_static(Shape{op->result()->type().shape()[1], op->result()->type().shape()[2]});
  if (fixed && (sized.mode != ResizeMode::kLinear || !isa<DequantizeLinear>(x->producer())))
    return false;
  const std::vector<double> scales = to_doubles(*given);
  Integers factors(4, 1);
  for (size_t i = 0; i < scales.size(); ++i) {
    if (scales[i] < 1 || scales[i] > 1024 || scales[i] != std::floor(scales[i])) return false;
    factors[sized.axes.empty() ? i : resolve_axis(sized.axes[i], 4).value_or(0)] =
        static_cast<int64_t>(scales[i]);
  }
  if (scales.empty() || factors[0] != 1 || factors[3] != 1) return false;
  sized.axes = {1, 2};
  sized.keep_aspect_ratio_policy = AspectRatioPolicy::kStretch;  // Scales ignore it.
  const Value* sizes =
      fixed ? integers_constant(rewriter, *fixed)
            : rewriter.apply<Mul>({rewriter.apply<ShapeOf>({x}, {1, 3}),
                                   integers_constant(rewriter, {factors[1], factors[2]})});
  return rewriter.replace_with(rewriter.apply<Resize>({x, nullptr, nullptr, sizes}, sized));
}

// A weighted sum of Gathers. `weights` is [to, from].
const Value* blend_along(Rewriter& rewriter, const Value* x, size_t axis, const Tensor& weights) {
  const int64_t to = weights.shape()[0];
  const int64_t from = weights.shape()[1];
  const double* weight = weights.values<double>().data();
  Integers shape(x->type().rank() - axis, 1);
  shape[0] = to;
  Integers next(to);  // Where each row is read on.
  const Value* sum = nullptr;
  while (true) {
    Integers picks(to);
    std::vector<double> shares(to);
    for (int64_t row = 0; row < to; ++row) {
      int64_t& column = next[row];
      const int64_t last = std::max<int64_t>(column - 1, 0);
      while (column < from && weight[row * from + column] == 0) ++column;
      picks[row] = column < from ? column : last;
      shares[row] = column < from ? weight[row * from + column] : 0;
      column = picks[row] + 1;
    }
    if (sum && shares == std::vector<double>(to)) return sum;
    const Value* term = rewriter.apply<Gather>({x, integers_constant(rewriter, picks)},
                                               {static_cast<int64_t>(axis)});
    if (shares != std::vector<double>(to, 1)) {
      const Tensor factors = from_doubles(x->type().dtype(), shape, shares);
      if (!factors) return nullptr;
      term = rewriter.apply<Mul>({term, rewriter.constant(factors)});
    }
    sum = sum ? rewriter.apply<Add>({sum, term}) : term;
  }
}

// resize-as-gathers, which resizes an identity matrix to learn what each element is made of:
//        Resize(x: [2], sizes=[3], mode=linear, coordinate_transformation_mode=align_corners)
//     => Gather(x, [0,0,1]) * [1,0.5,1] + Gather(x, [0,1,1]) * [0,0.5,0]
bool resize_as_gathers(const Resize* op, Rewriter& rewriter) {
  const Value* y = op->operand(Resize::kX);
  const Type& result = op->result()->type();
  Resize::Attributes one_axis = op->attributes();
  const Value* given = op->operand(Resize::kScales);
  const bool has_scales = given && given->type().num_elements() != 0;
  if (!result.has_rank() || !y->type().has_rank() || (has_scales && !constant_of(given)) ||
      one_axis.keep_aspect_ratio_policy != AspectRatioPolicy::kStretch ||
      one_axis.coordinate_transformation_mode == CoordinateTransform::kTfCropAndResize)
    return rewriter.decline("its scales are not fixed, or it crops or keeps an aspect ratio");
  if (one_axis.mode != ResizeMode::kNearest && !kFloatTypes.contains(result.dtype()))
    return rewriter.decline("it blends integers");
  const Integers axes =
      one_axis.axes.empty() ? Permutation::identity(result.rank()).to_vector() : one_axis.axes;
  const std::vector<double> scales =
      has_scales ? to_doubles(*constant_of(given)) : std::vector<double>();
  one_axis.axes = {0};
  for (size_t i = 0; y && i < axes.size(); ++i) {
    const size_t axis = resolve_axis(axes[i], result.rank()).value_or(0);
    const Dim from = y->type().shape()[axis];
    const Dim& to = result.shape()[axis];
    if (has_scales ? scales[i] == 1 : certainly_equal(from, to)) continue;
    if (!from.is_static() || !to.is_static() ||
        !always_at_most(from * max_of(from, to), kLargestTable))
      return rewriter.decline("its sizes are not fixed, or are too large");
    std::vector<double> identity(from.value() * from.value());
    for (size_t j = 0; j < identity.size(); j += from.value() + 1) identity[j] = 1;
    const std::optional<Tensor> weights = compute_now(
        rewriter, AnyAttributes::of<Resize>(one_axis),
        {Tensor::of<double>({from.value(), from.value()}, identity), Tensor(),
         has_scales ? Tensor::of<float>({1}, {static_cast<float>(scales[i])}) : Tensor(),
         has_scales ? Tensor() : list_of({to.value()})});
    y = weights ? blend_along(rewriter, y, axis, *weights) : nullptr;
  }
  return y && rewriter.replace_with(y);
}

// one-hot-as-where:
//        OneHot(i: [2], 3, [off,on])
//     => Where(Equal(Where(i < 0, i + 3, i) as [2,1], [0,1,2]), on, off)
bool one_hot_as_where(const OneHot* op, Rewriter& rewriter) {
  const Type& result = op->result()->type();
  const Value* picks = op->operand(OneHot::kIndices);
  if (!result.has_rank()) return false;
  const size_t axis = resolve_axis(op->attributes().axis, result.rank()).value_or(0);
  const Dim depth = result.shape()[axis];
  if (!depth.is_static() || depth.value() > kLargestTable)
    return rewriter.decline("its depth is not fixed, or is too large");
  if (picks->type().dtype() != DType::kI32 && picks->type().dtype() != DType::kI64)
    picks = rewriter.apply<Cast>({picks}, {DType::kI64});
  const auto number = [&](int64_t value) {
    return scalar_constant(rewriter, static_cast<double>(value), picks);
  };
  const Value* wrapped =
      rewriter.apply<Where>({rewriter.apply<Less>({picks, number(0)}),
                             rewriter.apply<Add>({picks, number(depth.value())}), picks});
  Integers places(depth.value());
  std::iota(places.begin(), places.end(), 0);
  Integers shape(result.rank() - axis, 1);
  shape[0] = depth.value();
  const Value* is_hot = rewriter.apply<Equal>(
      {rewriter.apply<Unsqueeze>(
           {wrapped, integers_constant(rewriter, {static_cast<int64_t>(axis)})}),
       rewriter.apply<Cast>({rewriter.constant(Tensor::of<int64_t>(shape, places))},
                            {picks->type().dtype()})});
  const auto value = [&](int64_t index) {
    return rewriter.apply<Gather>(
        {op->operand(OneHot::kValues), rewriter.constant(Tensor::scalar(index))});
  };
  return rewriter.replace_with(rewriter.apply<Where>({is_hot, value(1), value(0)}));
}

// gather-elements-as-gather:
//        GatherElements(x: [2,3], i: [2,1], axis=1)
//     => Gather(Reshape(x, [6]), Where(i < 0, i + 3, i) + [[0],[3]])
bool gather_elements_as_gather(const GatherElements* op, Rewriter& rewriter) {
  const Value* x = op->operand(0);
  const Value* picks = op->operand(1);
  if (!x->type().is_static() || !picks->type().is_static() ||
      !always_at_most(picks->type().num_elements(), kLargestTable))
    return rewriter.decline("its sizes are not fixed, or are too large");
  const Integers from = *as_static(x->type().shape());
  const Integers to = *as_static(picks->type().shape());
  const size_t axis = resolve_axis(op->attributes().axis, from.size()).value_or(0);
  Integers offsets = {0};
  for (size_t i = 0; i < from.size(); ++i) {
    Integers longer;
    longer.reserve(offsets.size() * to[i]);
    for (const int64_t offset : offsets) {
      for (int64_t place = 0; place < to[i]; ++place)
        longer.push_back(offset * from[i] + (i == axis ? 0 : place));
    }
    offsets = std::move(longer);
  }
  if (picks->type().dtype() != DType::kI64) picks = rewriter.apply<Cast>({picks}, {DType::kI64});
  const auto number = [&](int64_t value) { return rewriter.constant(Tensor::scalar(value)); };
  picks = rewriter.apply<Where>({rewriter.apply<Less>({picks, number(0)}),
                                 rewriter.apply<Add>({picks, number(from[axis])}), picks});
  picks = rewriter.apply<Mul>(
      {picks, number(product(absl::MakeSpan(x->type().shape()).subspan(axis + 1)).value())});
  picks = rewriter.apply<Add>({picks, rewriter.constant(Tensor::of<int64_t>(to, offsets))});
  return rewriter.replace_with(rewriter.apply<Gather>(
      {rewriter.apply<Reshape>({x, integers_constant(rewriter, {-1})}), picks}));
}

}  // namespace

Rule resize_sizing() { return Rule::of("resize-to-sizes", Contract::kRounding, resize_to_sizes); }

std::vector<Rule> movement_lowerings() {
  constexpr Contract kExact = Contract::kExact;
  return {
      Rule::of_any<Gather, GatherND>("wrap-indices", kExact, wrap_indices),
      Rule::of_any<ArgMax, ArgMin>("arg-extreme-without-axis", kExact, arg_extreme_without_axis),
      Rule::of("top-k-along-last-axis", Contract::kRounding, top_k_along_last_axis),
      Rule::of("concat-in-groups", kExact, concat_in_groups),
      Rule::of("pad-as-gathers", kExact, pad_as_gathers),
      Rule::of("resize-channels-last", Contract::kRounding, resize_channels_last),
      resize_sizing(),
      Rule::of("resize-as-gathers", Contract::kRounding, resize_as_gathers),
      Rule::of("one-hot-as-where", kExact, one_hot_as_where),
      Rule::of("gather-elements-as-gather", kExact, gather_elements_as_gather),
  };
}

}  // namespace coco::internal::tflite
