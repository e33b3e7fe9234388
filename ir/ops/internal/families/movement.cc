#include "coco/ir/ops/movement.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/ops/internal/operands/axes.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"
#include "coco/ir/ops/window.h"

namespace coco {
namespace {

absl::StatusOr<Shape> blocked_image(const TypeContext& context, int64_t blocksize) {
  if (blocksize < 1) return error("blocksize is ", blocksize, ", expected at least 1");
  return context.shape(0, 4);
}

bool never_divides(const Dim& divisor, const Dim& size) {
  return never_equal(floor_div(size, divisor) * divisor, size);
}

}  // namespace

absl::StatusOr<Type> Concat::infer(const TypeContext& context, const Attributes& attributes) {
  if (context.num_operands() == 0) return error("found 0 operands, expected at least 1");
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(DTypeSet::all()));
  size_t ranked = 0;
  while (!context.type(ranked).has_rank()) {
    if (++ranked == context.num_operands()) return Type::unranked(dtype);
  }

  Shape result = context.type(ranked).shape();
  COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(attributes.axis, result.size()));
  result[axis] = 0;
  for (size_t operand = 0; operand < context.num_operands(); ++operand) {
    COCO_ASSIGN_OR_RETURN(const Shape shape, context.shape(operand, result.size()));
    for (size_t i = 0; i < result.size(); ++i) {
      const std::optional<Dim> dim = i == axis ? result[i] + shape[i] : unify(result[i], shape[i]);
      if (!dim)
        return context.mismatch(operand, result[i].to_string(), " on axis ", i, " like the others");
      result[i] = *dim;
    }
  }
  return Type(dtype, std::move(result));
}

std::optional<Shape> Concat::integers(const TypeContext& context, const Attributes& attributes) {
  std::vector<Shape> parts;
  for (size_t i = 0; i < context.num_operands(); ++i) {
    std::optional<Shape> part = context.matrix_integers(i);
    if (!part) return std::nullopt;
    parts.push_back(*std::move(part));
  }
  const Shape& first = context.type(0).shape();
  const bool joins_rows = first.size() == 2 && (attributes.axis == 1 || attributes.axis == -1);
  const int64_t rows = joins_rows ? first[0].value() : 1;
  Shape elements;
  for (int64_t row = 0; row < rows; ++row) {
    for (const Shape& part : parts) {
      const int64_t width = static_cast<int64_t>(part.size()) / rows;
      elements.insert(elements.end(), part.begin() + row * width, part.begin() + (row + 1) * width);
    }
  }
  return elements;
}

absl::StatusOr<Type> Pad::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(DTypeSet::all(), {kX, kValue}));
  COCO_ASSIGN_OR_RETURN(const auto pads, internal::list_operand(context, kPads));
  COCO_RETURN_IF_ERROR(internal::check_one_element(context, kValue, DTypeSet::all()));
  if (!context.type(kX).has_rank()) return Type::unranked(dtype);

  Shape shape = context.type(kX).shape();
  COCO_ASSIGN_OR_RETURN(const auto axes, internal::axes_operand(context, kAxes, shape.size()));
  if (!axes || !pads) return Type(dtype, Shape(shape.size()));
  if (pads->size() != 2 * axes->size()) {
    return context.mismatch(kPads, 2 * axes->size(), " amounts, two for each axis");
  }
  for (size_t i = 0; i < axes->size(); ++i) {
    Dim& dim = shape[(*axes)[i]];
    dim = dim + (*pads)[i] + (*pads)[axes->size() + i];
  }
  return Type(dtype, std::move(shape));
}

absl::StatusOr<Type> Transpose::infer(const TypeContext& context, const Attributes& attributes) {
  const Type& x = context.type(0);
  const std::vector<int64_t>& perm = attributes.perm;
  if (perm.empty()) {
    if (!x.has_rank()) return Type::unranked(x.dtype());
    return Type(x.dtype(), Shape(x.shape().rbegin(), x.shape().rend()));
  }
  COCO_ASSIGN_OR_RETURN(const Shape input, context.shape(0, std::min(perm.size(), kMaxRank)));
  COCO_ASSIGN_OR_RETURN(const auto axes, resolve_axes("perm", perm, input.size()));
  // As in ONNX. Rules index with it.
  COCO_RETURN_IF_ERROR(internal::check_at_least("perm", perm, 0));
  Shape shape;
  for (const size_t axis : axes) shape.push_back(input[axis]);
  return Type(x.dtype(), std::move(shape));
}

std::optional<Shape> Transpose::integers(const TypeContext& context, const Attributes& attributes) {
  std::optional<Shape> elements = context.matrix_integers(0);
  if (!elements || context.type(0).rank() < 2 || attributes.perm == std::vector<int64_t>{0, 1})
    return elements;
  const Shape& shape = context.type(0).shape();
  Shape columns;
  for (int64_t i = 0; i < shape[1].value(); ++i) {
    const Shape column = internal::take_along(*elements, shape, 1, {i});
    columns.insert(columns.end(), column.begin(), column.end());
  }
  return columns;
}

std::optional<Permutation> Transpose::permutation() const {
  if (!attributes().perm.empty()) return Permutation::of(attributes().perm);
  const Type& x = operand(0)->type();
  if (!x.has_rank()) return std::nullopt;
  absl::InlinedVector<int64_t, 8> reversed(x.rank());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  return Permutation::of(reversed);
}

absl::StatusOr<Type> Expand::infer(const TypeContext& context) {
  const Type& x = context.type(kX);
  COCO_ASSIGN_OR_RETURN(const auto wanted, internal::sizes_operand(context, kShape));
  if (!wanted || !x.has_rank()) return Type::unranked(x.dtype());
  COCO_ASSIGN_OR_RETURN(Shape shape, broadcast(x.shape(), *wanted));
  return Type(x.dtype(), std::move(shape));
}

std::optional<Shape> Expand::integers(const TypeContext& context) {
  std::optional<Shape> elements = context.integers(kX);
  if (!elements || elements->size() != 1) return elements;
  return internal::repeated(elements->front(), context.integers(kShape));
}

absl::StatusOr<Type> Tile::infer(const TypeContext& context) {
  const Type& x = context.type(kX);
  COCO_ASSIGN_OR_RETURN(const auto repeats, internal::sizes_operand(context, kRepeats));
  if (!repeats) return x.has_rank() ? Type(x.dtype(), Shape(x.rank())) : Type::unranked(x.dtype());
  COCO_ASSIGN_OR_RETURN(Shape shape, context.shape(kX, repeats->size()));
  for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = shape[axis] * (*repeats)[axis];
  return Type(x.dtype(), std::move(shape));
}

absl::StatusOr<Type> DepthToSpace::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const Shape x, blocked_image(context, attributes.blocksize));
  const Dim side = attributes.blocksize;
  if (never_divides(side * side, x[1])) {
    return context.mismatch(0, "a multiple of ", (side * side).to_string(), " channels");
  }
  return Type(context.type(0).dtype(),
              {x[0], floor_div(x[1], side * side), x[2] * side, x[3] * side});
}

absl::StatusOr<Type> SpaceToDepth::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_ASSIGN_OR_RETURN(const Shape x, blocked_image(context, attributes.blocksize));
  const Dim side = attributes.blocksize;
  if (never_divides(side, x[2]) || never_divides(side, x[3])) {
    return context.mismatch(0, "a height and a width that are multiples of ", side.value());
  }
  return Type(context.type(0).dtype(),
              {x[0], x[1] * side * side, floor_div(x[2], side), floor_div(x[3], side)});
}

absl::StatusOr<Type> Trilu::infer(const TypeContext& context) {
  COCO_RETURN_IF_ERROR(internal::check_one_element(context, kK, {DType::kI64}));
  const Type& x = context.type(kX);
  if (x.has_rank() && x.rank() < 2) return context.mismatch(kX, "rank 2 or more");
  return x.with_dtype(x.dtype());
}

std::optional<AxisMap> Concat::axis_map() const {
  return AxisMap::along(this, num_operands(), "axis");
}

std::optional<AxisMap> Pad::axis_map() const {
  const auto axes = internal::listed_axes(this, kAxes);
  const std::optional<Shape> pads = operand_integers(this, kPads);
  if (!axes || !pads || pads->size() != 2 * axes->size()) return std::nullopt;
  std::vector<int64_t> padded;
  for (size_t i = 0; i < axes->size(); ++i) {
    if ((*pads)[i] != 0 || (*pads)[axes->size() + i] != 0) padded.push_back((*axes)[i]);
  }
  return internal::named(AxisMap::aligned(this, 1, padded), operand(kAxes)
                                                                ? AxisMap::Naming{"", kAxes}
                                                                : AxisMap::Naming{"", {}, {kPads}});
}

std::optional<AxisMap> Transpose::axis_map() const {
  std::optional<AxisMap> map = AxisMap::aligned(this, 1);
  if (!map) return map;
  std::vector<AxisMap::Axis>& axes = map->operands[0];
  const std::vector<int64_t>& perm = attributes().perm;
  for (size_t i = 0; i < axes.size(); ++i)
    axes[perm.empty() ? axes.size() - 1 - i : perm[i]].result_axis = i;
  return map;
}

std::optional<AxisMap> Expand::axis_map() const {
  const std::optional<AxisMap> map = AxisMap::aligned(this, 1);
  const bool lists_all = map && operand(kShape)->type().num_elements() ==
                                    static_cast<int64_t>(result()->type().rank());
  return lists_all ? internal::named(map, {"", {}, {kShape}}) : map;
}

std::optional<AxisMap> Tile::axis_map() const {
  const std::optional<Shape> repeats = operand_integers(this, kRepeats);
  if (!repeats) return std::nullopt;
  std::vector<int64_t> tiled;
  for (size_t axis = 0; axis < repeats->size(); ++axis) {
    if ((*repeats)[axis] != 1) tiled.push_back(static_cast<int64_t>(axis));
  }
  return internal::named(AxisMap::aligned(this, 1, tiled), {"", {}, {kRepeats}});
}

std::optional<AxisMap> DepthToSpace::axis_map() const {
  return AxisMap::aligned(this, 1, {1, 2, 3});
}

std::optional<AxisMap> SpaceToDepth::axis_map() const {
  return AxisMap::aligned(this, 1, {1, 2, 3});
}

std::optional<AxisMap> Trilu::axis_map() const { return AxisMap::aligned(this, 1, {-2, -1}); }

}  // namespace coco
