// What follows from knowing which sizes are equal, even where they have no names.
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/creation.h"
#include "coco/ir/ops/indexing.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/ops/slicing.h"
#include "coco/ir/passes/internal/builtin_rules.h"
#include "coco/ir/passes/internal/rules/building.h"

namespace coco::builtin {
namespace {

bool is_pure_shape_arithmetic(const OpKind& kind) {
  return kind.has(kPure) && kind.has_shape_arithmetic();
}

// Most ops of these kinds work on floats, and need no analysis.
const Shape* known_integers(const Op* op, Rewriter& rewriter) {
  const bool is_data = op->num_results() != 1 || kFloatTypes.contains(op->result()->type().dtype());
  const Shape* elements = is_data ? nullptr : rewriter.sizes().integers(op->result());
  if (!elements) rewriter.decline("its result is not known");
  return elements;
}

// fold-sizes:
//        Equal(Shape(x: [?,?]), -1)
//     => [false,false]
bool fold_sizes(const Op* op, Rewriter& rewriter) {
  const Shape* elements = known_integers(op, rewriter);
  if (!elements) return false;
  const std::optional<Integers> numbers = as_static(*elements);
  return numbers ? replace_with_integers(rewriter, rewriter.sizes().type(op->result()), *numbers)
                 : rewriter.decline("its result is not fixed");
}

// Exporters compute `batch` afresh from whichever tensor is at hand, and the first serves for all.
//
// equal-shapes:
//        Shape(x: [N,3], end=1), Shape(y: [N,8], end=1)
//     => Shape(x, end=1), for both
bool equal_shapes(const Op* op, Rewriter& rewriter) {
  if (!known_integers(op, rewriter)) return false;
  const Value* twin = rewriter.sizes().earlier_equal(op->result());
  return twin && rewriter.is_visible(twin)
             ? rewriter.replace_with(twin)
             : rewriter.decline("it is the first to give those sizes");
}

bool is_idle_if_sizes_stay(const OpKind& kind) {
  return is_pure_view(kind) || kind == kind_of<Expand>() || kind == kind_of<Tile>() ||
         kind == kind_of<Slice>();
}

// idle-by-sizes:
//        Expand(ReLU(x: [?,?]), Shape(x))
//     => ReLU(x)
bool idle_by_sizes(const Op* op, Rewriter& rewriter) {
  const Value* steps = isa<Slice>(op) ? op->operand(Slice::kSteps) : nullptr;
  if (op->num_results() != 1 || (steps && !is_splat_of(steps, 1)))
    return rewriter.decline("it may move elements");
  const Value* x = op->operand(0);
  const Type& type = op->result()->type();
  // Ranks and fixed sizes settle most cases without the analysis.
  const bool may_stay = agree(x->type(), type) && !type.is_static();
  return may_stay &&
                 certainly_same_shape(rewriter.sizes().type(x), rewriter.sizes().type(op->result()))
             ? rewriter.replace_with(x)
             : rewriter.decline("the shape may change");
}

// Whether `size` is Gather(Shape(x), axis), which needs no rank.
bool reads_size(Rewriter& rewriter, const Value* size, const Value* x, int64_t axis) {
  if (const Op* view = rewriter.shared_producer_if(size, is_pure_view)) size = view->operand(0);
  const auto* gather = rewriter.shared_producer<Gather>(size);
  const auto* shape = gather ? rewriter.shared_producer<ShapeOf>(gather->operand(0)) : nullptr;
  return shape && shape->operand(0) == x && shape->attributes().start == 0 &&
         as_static(operand_integers(gather, Gather::kIndices)) == Integers{axis};
}

// reshape-by-own-sizes:
//        Reshape(x: [?,3,?], Concat(Shape(x, end=1), [-1]))
//     => Reshape(x, [0,-1])
bool reshape_by_own_sizes(const Reshape* op, Rewriter& rewriter) {
  const Value* x = op->operand(Reshape::kX);
  const Value* shape = op->operand(Reshape::kShape);
  const Shape* wanted = constant_of(shape) ? nullptr : rewriter.sizes().integers(shape);
  if (!wanted) return rewriter.decline("its shape is a constant already, or is not known");

  const Type& type = rewriter.sizes().type(x);
  std::vector<const Value*> pieces;  // For each axis, the operand of a Concat that gives it.
  if (const auto* concat = type.has_rank() ? nullptr : rewriter.shared_producer<Concat>(shape)) {
    for (const Value* piece : concat->operands()) {
      const Dim count = piece->type().num_elements();
      if (!count.is_static()) break;
      pieces.insert(pieces.end(), count.value(), piece);
    }
  }
  Integers spelled;
  for (const Dim& size : *wanted) {
    const size_t axis = spelled.size();
    const bool is_own = type.has_rank()
                            ? axis < type.rank() && certainly_equal(size, type.shape()[axis])
                            : axis < pieces.size() &&
                                  reads_size(rewriter, pieces[axis], x, static_cast<int64_t>(axis));
    // Beside a size of 0, ONNX Runtime takes a -1 with allow_zero, and refuses it without.
    if (size.is_static() ? size.value() <= 0 && op->attributes().allow_zero : !is_own)
      return rewriter.decline("no constant spells the size of axis ", axis);
    spelled.push_back(size.is_static() ? size.value() : 0);
  }
  return rewriter.replace_with(rewriter.apply<Reshape>({x, integers_constant(rewriter, spelled)}));
}

}  // namespace

std::vector<Rule> size_rules() {
  constexpr Contract kExact = Contract::kExact;
  return {
      Rule::of_kinds("fold-sizes", kExact, is_pure_shape_arithmetic, fold_sizes),
      Rule::of_kinds("equal-shapes", kExact, is_pure_shape_arithmetic, equal_shapes),
      Rule::of_kinds("idle-by-sizes", kExact, is_idle_if_sizes_stay, idle_by_sizes),
      Rule::of("reshape-by-own-sizes", kExact, reshape_by_own_sizes),
  };
}

}  // namespace coco::builtin
