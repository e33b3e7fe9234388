// Two ops of a family that one can stand for. The first may have other users, since the second
// then only reads past it.
#include <algorithm>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/indexing.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/ops/slicing.h"
#include "coco/ir/passes/internal/builtin_rules.h"
#include "coco/ir/passes/internal/rules/building.h"

namespace coco::builtin {
namespace {

bool may_only_reshape(const OpKind& kind) {
  return is_pure_view(kind) || kind == kind_of<Transpose>();
}

// A Transpose leaves its elements as they lie if it moves only axes of size 1.
bool only_reshapes(const Op* op) {
  const auto* transpose = dyn_cast<Transpose>(op);
  if (!transpose) return true;
  const Type& type = op->operand(0)->type();
  if (!type.has_rank()) return false;
  Integers perm = transpose->permutation()->to_vector();
  perm.erase(std::remove_if(perm.begin(), perm.end(),
                            [&](int64_t axis) { return type.shape()[axis] == 1; }),
             perm.end());
  return std::is_sorted(perm.begin(), perm.end());
}

// Whether a Reshape's operand means the same whatever the shape of its input. A size that may be 0
// would then stand for the input's.
bool ignores_input_shape(const Reshape* op) {
  const std::optional<Shape> dims = operand_integers(op, Reshape::kShape);
  const auto is_literal = [](const Dim& dim) { return dim == -1 || always_at_most(1, dim); };
  return op->attributes().allow_zero ||
         (dims && std::all_of(dims->begin(), dims->end(), is_literal));
}

// merge-reshapes:
//        Flatten(Unsqueeze(x, axes))
//     => Reshape(x, shape)
bool merge_reshapes(const Op* op, Rewriter& rewriter) {
  const Op* first = rewriter.shared_producer_if(op->operand(0), may_only_reshape);
  if (!first) return false;
  if (!only_reshapes(op) || !only_reshapes(first))
    return rewriter.decline("a Transpose moves elements");
  const Value* x = first->operand(0);
  const Type& type = op->result()->type();
  if (const Value* merged = type.has_rank() ? reshape_to(rewriter, x, type.shape()) : nullptr) {
    return rewriter.replace_with(merged);
  }
  const auto* reshape = dyn_cast<Reshape>(op);
  if (!reshape || !ignores_input_shape(reshape))
    return rewriter.decline("the shape depends on the one between them");
  return rewriter.replace_with(
      rewriter.apply<Reshape>({x, op->operand(Reshape::kShape)}, reshape->attributes()));
}

// The axes of `type` that an operand lists.
std::optional<Axes> listed_axes(const Op* op, size_t index, const Type& type) {
  const std::optional<Integers> listed = as_static(operand_integers(op, index));
  if (!listed || !type.has_rank()) return std::nullopt;
  const absl::StatusOr<Axes> axes = resolve_axes("axes", *listed, type.rank());
  return axes.ok() ? std::optional(*axes) : std::nullopt;
}

// Both lists as one. `wide` are axes of `rank`, and `narrow` are counted without those.
Integers united(const Axes& wide, const Axes& narrow, size_t rank) {
  Integers axes;
  for (size_t axis = 0, other = 0; axis < rank; ++axis) {
    const bool is_listed = std::count(wide.begin(), wide.end(), axis) > 0 ||
                           std::count(narrow.begin(), narrow.end(), other++) > 0;
    if (is_listed) axes.push_back(static_cast<int64_t>(axis));
  }
  return axes;
}

// merge-unsqueezes:
//        Unsqueeze(Unsqueeze(x, [0]), [2])
//     => Unsqueeze(x, [0,2])
bool merge_unsqueezes(const Unsqueeze* op, Rewriter& rewriter) {
  const auto* first = rewriter.shared_producer<Unsqueeze>(op->operand(0));
  if (!first) return false;
  const Type& type = op->result()->type();
  const std::optional<Axes> inner = listed_axes(first, Unsqueeze::kAxes, first->result()->type());
  const std::optional<Axes> outer = listed_axes(op, Unsqueeze::kAxes, type);
  if (!inner || !outer) return rewriter.decline("the axes are not known");
  return rewriter.replace_with(rewriter.apply<Unsqueeze>(
      {first->operand(0), integers_constant(rewriter, united(*outer, *inner, type.rank()))}));
}

// merge-squeezes:
//        Squeeze(Squeeze(x, [1]), [2])
//     => Squeeze(x, [1,3])
bool merge_squeezes(const Squeeze* op, Rewriter& rewriter) {
  const auto* first = rewriter.shared_producer<Squeeze>(op->operand(0));
  if (!first) return false;
  const Type& type = first->operand(0)->type();
  const std::optional<Axes> inner = listed_axes(first, Squeeze::kAxes, type);
  const std::optional<Axes> outer = listed_axes(op, Squeeze::kAxes, first->result()->type());
  if (!inner || !outer) return rewriter.decline("the axes are not known");
  return rewriter.replace_with(rewriter.apply<Squeeze>(
      {first->operand(0), integers_constant(rewriter, united(*inner, *outer, type.rank()))}));
}

// merge-gather-unsqueeze:
//        Unsqueeze(Gather(x, 1), [0])
//     => Gather(x, [1])
bool merge_gather_unsqueeze(const Unsqueeze* op, Rewriter& rewriter) {
  const auto* gather = rewriter.producer<Gather>(op->operand(0));
  const Tensor* index = gather ? rewriter.constant_of(gather->operand(Gather::kIndices)) : nullptr;
  if (!index) return false;
  const Type& type = op->result()->type();
  const std::optional<Axes> axes = listed_axes(op, Unsqueeze::kAxes, type);
  if (index->rank() != 0 || !axes || axes->size() != 1 ||
      *resolve_axis(gather->attributes().axis, type.rank()) != axes->front()) {
    return rewriter.decline("it does not restore the axis that a scalar index has dropped");
  }
  const Value* list =
      integers_constant(rewriter, *as_static(operand_integers(gather, Gather::kIndices)));
  return rewriter.replace_with(
      rewriter.apply<Gather>({gather->operand(Gather::kX), list}, gather->attributes()));
}

// merge-slices:
//        Slice(Slice(x, [1], [3], axes=[0]), [2], [4], axes=[1])
//     => Slice(x, [1,2], [3,4], axes=[0,1])
bool merge_slices(const Slice* op, Rewriter& rewriter) {
  const auto* first = rewriter.producer<Slice>(op->operand(0));
  if (!first) return false;
  Integers starts;
  Integers ends;
  Integers axes;
  Integers steps;
  for (const Slice* slice : {first, op}) {
    const auto append = [&](size_t operand, Integers& list) {
      const std::optional<Integers> numbers = as_static(operand_integers(slice, operand));
      if (numbers) list.insert(list.end(), numbers->begin(), numbers->end());
      return numbers.has_value();
    };
    if (!append(Slice::kStarts, starts) || !append(Slice::kEnds, ends) ||
        (slice->operand(Slice::kAxes) && !append(Slice::kAxes, axes)) ||
        (slice->operand(Slice::kSteps) && !append(Slice::kSteps, steps))) {
      return rewriter.decline("the bounds are not fixed");
    }
    for (int64_t axis = 0; axes.size() < starts.size(); ++axis) axes.push_back(axis);
    steps.resize(starts.size(), 1);
  }
  const Type& type = op->result()->type();
  if (!type.has_rank() || !resolve_axes("axes", axes, type.rank()).ok())
    return rewriter.decline("both may cut the same axis");
  // Before opset 10 there are no steps, so those are left out where they can be.
  const bool has_steps =
      std::count(steps.begin(), steps.end(), 1) != static_cast<ptrdiff_t>(steps.size());
  return rewriter.replace_with(
      rewriter.apply<Slice>({first->operand(0), integers_constant(rewriter, starts),
                             integers_constant(rewriter, ends), integers_constant(rewriter, axes),
                             has_steps ? integers_constant(rewriter, steps) : nullptr}));
}

// Whether any later cast gives the same from `wider` as from `from`. An integer that has become a
// float would saturate where it would have wrapped, so that is not among them.
bool only_widens(DType from, DType wider) {
  if (from == DType::kBool) return kNumberTypes.contains(wider);
  if (bit_width(wider) <= bit_width(from)) return false;
  if (kFloatTypes.contains(from)) return kFloatTypes.contains(wider);
  return kUnsignedTypes.contains(from)
             ? kIntegerTypes.contains(wider)
             : kSignedTypes.contains(from) && kSignedTypes.contains(wider);
}

// merge-casts:
//        Cast(Cast(x: f16, to=f32), to=f64)
//     => Cast(x, to=f64)
bool merge_casts(const Cast* op, Rewriter& rewriter) {
  const auto* first = rewriter.shared_producer<Cast>(op->operand(0));
  if (!first) return false;
  if (!only_widens(first->operand(0)->type().dtype(), first->attributes().to) ||
      !kComputableTypes.contains(op->attributes().to)) {
    return rewriter.decline("the first cast may change a value");
  }
  return rewriter.replace_with(rewriter.apply<Cast>({first->operand(0)}, op->attributes()));
}

// merge-concats:
//        Concat(Concat(a, b), c)
//     => Concat(a, b, c)
bool merge_concats(const Concat* op, Rewriter& rewriter) {
  // Bounds the copying in a long chain, which would be quadratic.
  constexpr size_t kMostOperands = 256;
  std::vector<const Value*> operands;
  bool has_merged = false;
  for (const Value* operand : op->operands()) {
    const auto* inner = rewriter.producer<Concat>(operand);
    if (inner && inner->attributes().axis == op->attributes().axis &&
        inner->num_operands() < kMostOperands) {
      operands.insert(operands.end(), inner->operands().begin(), inner->operands().end());
      has_merged = true;
    } else {
      operands.push_back(operand);
    }
  }
  if (!has_merged)
    return rewriter.decline("no operand is a Concat on the same axis with no other use");
  return rewriter.replace_with(rewriter.apply<Concat>(operands, op->attributes()));
}

}  // namespace

std::vector<Rule> chain_rules() {
  constexpr Contract kExact = Contract::kExact;
  return {
      Rule::of("merge-unsqueezes", kExact, merge_unsqueezes),
      Rule::of("merge-squeezes", kExact, merge_squeezes),
      Rule::of("merge-gather-unsqueeze", kExact, merge_gather_unsqueeze),
      Rule::of_kinds("merge-reshapes", kExact, may_only_reshape, merge_reshapes),
      Rule::of("merge-slices", kExact, merge_slices),
      Rule::of("merge-casts", kExact, merge_casts),
      Rule::of("merge-concats", kExact, merge_concats),
  };
}

}  // namespace coco::builtin
