// Ops that move elements or read shapes, in other spellings.
#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::lowering {
namespace {

const Value* shape_of(Rewriter& rewriter, const Value* x) {
  const std::optional<Integers> sizes =
      x->type().has_rank() ? as_static(x->type().shape()) : std::nullopt;
  return sizes ? integers_constant(rewriter, *sizes) : rewriter.apply<ShapeOf>({x});
}

// view-as-reshape, for any view:
//        Flatten(x: [2,3,4])
//     => Reshape(x, [2,12])
bool view_as_reshape(const Op* op, Rewriter& rewriter) {
  return has_ranks(op, rewriter) &&
         replace_if_made(rewriter,
                         reshaped(rewriter, op->operand(0), op->result()->type().shape()));
}

// Without allow_zero, a 0 stands for the input's size on that axis.
//
// reshape-without-allow-zero:
//        Reshape(x, shape, allow_zero=true)
//     => Reshape(x, shape)
bool reshape_without_allow_zero(const Reshape* op, Rewriter& rewriter) {
  if (!op->attributes().allow_zero) return false;
  const Value* x = op->operand(Reshape::kX);
  const std::optional<Shape> sizes = operand_integers(op, Reshape::kShape);
  bool is_sure = sizes.has_value();
  for (size_t axis = 0; sizes && axis < sizes->size(); ++axis) {
    const Dim& size = (*sizes)[axis];
    const bool is_kept = x->type().has_rank() && axis < x->type().rank() &&
                         certainly_equal(size, x->type().shape()[axis]);
    if (size == 0 && !is_kept) return rewriter.decline("its result is empty");
    is_sure &= is_kept || never_equal(size, 0);
  }
  if (!is_sure && rewriter.options().exact) return rewriter.decline("its input may be empty");
  if (!is_sure)
    rewriter.warn("a Reshape has lost its allow_zero, so it no longer suits an empty tensor");
  return rewriter.replace_with(rewriter.apply<Reshape>({x, op->operand(Reshape::kShape)}));
}

// shape-as-slice:
//        Shape(x, start=1, end=2)
//     => Slice(Shape(x), [1], [2], [0])
bool shape_as_slice(const ShapeOf* op, Rewriter& rewriter) {
  const auto& [start, end] = op->attributes();
  if (start == 0 && !end) return false;
  const Value* whole = rewriter.apply<ShapeOf>({op->operand(0)});
  return rewriter.replace_with(
      sliced(rewriter, whole, 0, start, end.value_or(std::numeric_limits<int64_t>::max())));
}

// Each part but the last has the size of the axis over their count, rounded up.
std::vector<const Value*> even_slices(Rewriter& rewriter, const Value* x, int64_t axis,
                                      int64_t count) {
  const auto number = [&](int64_t value) { return integers_constant(rewriter, {value}); };
  const Value* size = rewriter.apply<ShapeOf>({x}, {axis, axis + 1});
  const Value* each =
      rewriter.apply<Div>({rewriter.apply<Add>({size, number(count - 1)}), number(count)});
  std::vector<const Value*> slices;
  const Value* start = number(0);
  for (int64_t i = 1; i <= count; ++i) {
    const Value* end = i == count ? size : i == 1 ? each : rewriter.apply<Mul>({each, number(i)});
    slices.push_back(rewriter.apply<Slice>({x, std::exchange(start, end), end, number(axis)}));
  }
  return slices;
}

// split-as-slices:
//        Split(x: [5], [2,3])
//     => Slice(x, [0], [2], [0]), Slice(x, [2], [5], [0])
bool split_as_slices(const Split* op, Rewriter& rewriter) {
  if (!has_ranks(op, rewriter)) return false;
  const size_t axis = *resolve_axis(op->attributes().axis, op->result()->type().rank());
  if (!op->operand(1) && !op->operand(0)->type().shape()[axis].is_static()) {
    return rewriter.replace_with(even_slices(rewriter, op->operand(0), static_cast<int64_t>(axis),
                                             static_cast<int64_t>(op->num_results())));
  }
  std::vector<const Value*> slices;
  int64_t start = 0;
  for (const Value* result : op->results()) {
    const Dim& size = result->type().shape()[axis];
    if (!size.is_static()) return rewriter.decline("its sizes are not fixed");
    slices.push_back(
        sliced(rewriter, op->operand(0), static_cast<int64_t>(axis), start, start + size.value()));
    start += size.value();
  }
  return rewriter.replace_with(slices);
}

// `lists` has runs of one entry for each of `axes`. This has runs of one for each axis of `rank`,
// and takes what `lists` lacks from the same place of `others`.
const Value* for_all_axes(Rewriter& rewriter, const Value* lists, const Axes& axes, size_t rank,
                          size_t runs, const Value* others) {
  Integers places = axes_between(runs * axes.size(), runs * (axes.size() + rank));
  for (size_t i = 0; i < runs * axes.size(); ++i)
    places[i / axes.size() * rank + axes[i % axes.size()]] = static_cast<int64_t>(i);
  return rewriter.apply<Gather>(
      {joined(rewriter, {lists, others}, 0), integers_constant(rewriter, places)});
}

// pad-all-axes:
//        Pad(x: [N,W], [1,2], axes=[1])
//     => Pad(x, [0,1, 0,2])
bool pad_all_axes(const Pad* op, Rewriter& rewriter) {
  if (!op->operand(Pad::kAxes) || !has_ranks(op, rewriter)) return false;
  const std::optional<Integers> listed = as_static(operand_integers(op, Pad::kAxes));
  if (!listed) return rewriter.decline("its axes are not known");
  const size_t rank = op->result()->type().rank();
  const Value* pads =
      for_all_axes(rewriter, op->operand(Pad::kPads), *resolve_axes("axes", *listed, rank), rank, 2,
                   integers_constant(rewriter, Integers(2 * rank)));
  return rewriter.replace_with(rewriter.apply<Pad>(
      {op->operand(Pad::kX), pads, op->operand(Pad::kValue)}, op->attributes()));
}

// resize-all-axes:
//        Resize(x: [N,C,W], scales=[2], axes=[2])
//     => Resize(x, scales=[1,1,2])
bool resize_all_axes(const Resize* op, Rewriter& rewriter) {
  Resize::Attributes all = op->attributes();
  if (all.axes.empty() || !has_ranks(op, rewriter)) return false;
  if (all.keep_aspect_ratio_policy != AspectRatioPolicy::kStretch ||
      all.coordinate_transformation_mode == CoordinateTransform::kTfCropAndResize)
    return rewriter.decline("it crops, or keeps its aspect ratio");
  const Value* x = op->operand(Resize::kX);
  const size_t rank = x->type().rank();
  const Axes axes = *resolve_axes("axes", std::exchange(all.axes, {}), rank);
  const Value* sizes = op->operand(Resize::kSizes);
  if (sizes && never_equal(sizes->type().num_elements(), 0)) {
    sizes = for_all_axes(rewriter, sizes, axes, rank, 1, shape_of(rewriter, x));
    return rewriter.replace_with(rewriter.apply<Resize>({x, nullptr, nullptr, sizes}, all));
  }
  const Value* scales = op->operand(Resize::kScales);
  if (!scales || !never_equal(scales->type().num_elements(), 0))
    return rewriter.decline("it is not known whether it has scales or sizes");
  const Tensor ones = Tensor::of<float>({static_cast<int64_t>(rank)}, std::vector<float>(rank, 1));
  scales = for_all_axes(rewriter, scales, axes, rank, 1, rewriter.constant(ones));
  return rewriter.replace_with(rewriter.apply<Resize>({x, nullptr, scales}, all));
}

// blocks-as-transpose, also for SpaceToDepth:
//        DepthToSpace(x: [N,4*C,H,W], blocksize=2)
//     => Reshape(Transpose(Reshape(x, [N,2,2,C,H,W]), perm=[0,3,4,1,5,2]), [N,C,2*H,2*W])
bool blocks_as_transpose(const Op* op, Rewriter& rewriter) {
  if (!has_ranks(op, rewriter)) return false;
  const Value* x = op->operand(0);
  const Shape& from = x->type().shape();
  const Shape& to = op->result()->type().shape();
  const int64_t block = *op->any_attributes().find("blocksize")->get<int64_t>();
  Shape parted = {from[0], from[1], to[2], block, to[3], block};
  Integers order = {0, 3, 5, 1, 2, 4};
  if (const auto* to_space = dyn_cast<DepthToSpace>(op);
      to_space && to_space->attributes().mode == DepthOrder::kDcr) {
    parted = {from[0], block, block, to[1], from[2], from[3]};
    order = {0, 3, 4, 1, 5, 2};
  } else if (to_space) {
    parted = {from[0], to[1], block, block, from[2], from[3]};
    order = {0, 1, 4, 2, 5, 3};
  }
  const Value* blocks = reshaped(rewriter, x, parted);
  return blocks &&
         replace_if_made(rewriter,
                         reshaped(rewriter, rewriter.apply<Transpose>({blocks}, {order}), to, x));
}

// explicit-broadcast, for any elementwise op:
//        Add(x: [2,3], y: [3])
//     => Add(x, Expand(y, [2,3]))
bool explicit_broadcast(const Op* op, Rewriter& rewriter) {
  if (op->num_operands() < 2 || isa<Clip>(op) || !has_ranks(op, rewriter)) return false;
  const Type& type = op->result()->type();
  std::vector<const Value*> operands = operands_of(op);
  const auto is_whole = [&](const Value* x) { return x && certainly_same_shape(x->type(), type); };
  const auto whole = std::find_if(operands.begin(), operands.end(), is_whole);
  const std::optional<Integers> sizes = as_static(type.shape());
  if (!sizes && whole == operands.end())
    return rewriter.decline("no operand has its shape, and that is not fixed");
  const Value* shape = nullptr;
  for (const Value*& x : operands) {
    if (!x || is_whole(x)) continue;
    if (!shape) shape = sizes ? integers_constant(rewriter, *sizes) : shape_of(rewriter, *whole);
    x = rewriter.apply<Expand>({x, shape});
  }
  return shape && replace_with_op(rewriter, op->any_attributes(), operands);
}

// expand-as-tile:
//        Expand(x: [3], [2,3])
//     => Tile(Reshape(x, [1,3]), [2,1])
bool expand_as_tile(const Expand* op, Rewriter& rewriter) {
  if (!has_ranks(op, rewriter)) return false;
  const Shape& to = op->result()->type().shape();
  Shape from = op->operand(0)->type().shape();
  from.insert(from.begin(), to.size() - from.size(), 1);
  Integers repeats;
  for (size_t axis = 0; axis < to.size(); ++axis) {
    const bool is_kept = certainly_equal(from[axis], to[axis]);
    if (!is_kept && (from[axis] != 1 || !to[axis].is_static()))
      return rewriter.decline("its sizes are not fixed");
    repeats.push_back(is_kept ? 1 : to[axis].value());
  }
  const Value* x = reshaped(rewriter, op->operand(0), from);
  return x &&
         rewriter.replace_with(rewriter.apply<Tile>({x, integers_constant(rewriter, repeats)}));
}

// trilu-as-where:
//        Trilu(x, k)
//     => Where(column - row < k, 0, x)
bool trilu_as_where(const Trilu* op, Rewriter& rewriter) {
  const Value* x = op->operand(Trilu::kX);
  if (!kComputableTypes.contains(x->type().dtype())) return false;
  const auto number = [&](int64_t value) { return rewriter.constant(Tensor::scalar(value)); };
  const Value* shape = shape_of(rewriter, x);
  const auto places = [&](int64_t axis) {
    return rewriter.apply<Range>(
        {number(0), rewriter.apply<Gather>({shape, number(axis)}), number(1)});
  };
  const Value* rows = rewriter.apply<Unsqueeze>({places(-2), integers_constant(rewriter, {1})});
  const Value* diagonals = rewriter.apply<Sub>({places(-1), rows});
  const Value* k =
      op->operand(Trilu::kK) ? reshaped(rewriter, op->operand(Trilu::kK), {}) : number(0);
  const Value* is_cut = op->attributes().upper ? rewriter.apply<Less>({diagonals, k})
                                               : rewriter.apply<Greater>({diagonals, k});
  return rewriter.replace_with(rewriter.apply<Where>({is_cut, scalar_constant(rewriter, 0, x), x}));
}

}  // namespace

std::vector<Rule> movement_rules() {
  constexpr Contract kExact = Contract::kExact;
  const auto is_other_view = [](const OpKind& kind) {
    return kind.has(kPure | kView) && kind != kind_of<Reshape>();
  };
  const auto is_elementwise = [](const OpKind& kind) { return kind.has(kPure | kElementwise); };
  return {
      Rule::of_kinds("view-as-reshape", kExact, is_other_view, view_as_reshape),

      Rule::of("reshape-without-allow-zero", kExact, reshape_without_allow_zero),
      Rule::of("shape-as-slice", kExact, shape_as_slice),
      Rule::of("split-as-slices", kExact, split_as_slices),
      Rule::of("pad-all-axes", kExact, pad_all_axes),
      Rule::of("resize-all-axes", Contract::kRounding, resize_all_axes),
      Rule::of_any<DepthToSpace, SpaceToDepth>("blocks-as-transpose", kExact, blocks_as_transpose),
      Rule::of_kinds("explicit-broadcast", kExact, is_elementwise, explicit_broadcast),
      Rule::of("expand-as-tile", kExact, expand_as_tile),
      Rule::of("trilu-as-where", kExact, trilu_as_where),
  };
}

}  // namespace coco::lowering
