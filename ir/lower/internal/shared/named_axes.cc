#include "coco/ir/lower/internal/shared/named_axes.h"

#include <algorithm>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/graph/type_context.h"

namespace coco::lowering {
namespace {

// An op that says no more than AxisMap::aligned() does, and so has no axis to name.
bool treats_axes_alike(const Op* op, const AxisMap& map) {
  const size_t rank = op->result()->type().rank();
  for (size_t i = 0; i < op->num_operands(); ++i) {
    if (!op->operand(i) || certainly_same_shape(op->operand(i)->type(), Type(DType::kUnknown, {})))
      continue;
    if (map.operands[i].size() != rank) return false;
    for (size_t axis = 0; axis < rank; ++axis) {
      if (!map.operands[i][axis].is_parallel || map.operands[i][axis].result_axis != axis)
        return false;
    }
  }
  return true;
}

bool drops_axes(const AxisMap& map) {
  return std::any_of(map.operands[0].begin(), map.operands[0].end(),
                     [](const AxisMap::Axis& axis) { return !axis.result_axis; });
}

// The first operand is the frame, and the results have what is left of it.
bool describe_dropping(const AxisMap& map, NamedAxes& axes) {
  size_t kept = 0;
  for (size_t axis = 0; axis < axes.rank; ++axis) {
    const AxisMap::Axis& fate = map.operands[0][axis];
    if (!fate.is_parallel) axes.worked |= AxisSet{1} << axis;
    if (!fate.result_axis) continue;
    if (*fate.result_axis != kept++) return false;
    axes.in_results |= AxisSet{1} << axis;
  }
  axes.in_operands[0] = first_axes(axes.rank);
  return std::all_of(map.operands.begin() + 1, map.operands.end(),
                     [](const auto& others) { return others.empty(); });
}

bool describe_aligned(const Op* op, const AxisMap& map, NamedAxes& axes) {
  axes.in_results = first_axes(axes.rank);
  for (size_t i = 0; i < op->num_operands(); ++i) {
    const std::vector<AxisMap::Axis>& fates = map.operands[i];
    if (fates.size() > axes.rank) return false;
    if (fates.size() < axes.rank && axes.naming.has_lists_along_axis) continue;
    size_t axis = axes.rank - fates.size();
    for (const AxisMap::Axis& fate : fates) {
      if (fate.result_axis != axis) return false;
      if (!fate.is_parallel) axes.worked |= AxisSet{1} << axis;
      axes.in_operands[i] |= AxisSet{1} << axis++;
    }
    if (fates.size() < axes.rank && !fates.empty() && op->operand(i)->type().num_elements() == 1)
      axes.in_operands[i] = 0;
  }
  return true;
}

}  // namespace

std::optional<NamedAxes> NamedAxes::of(const Op* op) {
  if (!op->kind().has(kPure) || op->num_blocks() > 0 || op->num_operands() == 0)
    return std::nullopt;
  const std::optional<AxisMap> map = AxisMap::of(op);
  if (!map || !op->result()->type().has_rank() || (!map->naming && !treats_axes_alike(op, *map)))
    return std::nullopt;
  NamedAxes axes{map->naming.value_or(AxisMap::Naming()), 0, 0, 0, {}};
  const std::optional<size_t> listed = axes.naming.operand;
  if (listed && op->operand(*listed) && !as_static(operand_integers(op, *listed)))
    return std::nullopt;
  for (const size_t index : axes.naming.per_axis_operands) {
    if (op->operand(index) && !op->operand(index)->type().num_elements().is_static())
      return std::nullopt;
  }
  const size_t result_rank = op->result()->type().rank();
  for (const Value* result : op->results()) {
    if (!result->type().has_rank() || result->type().rank() != result_rank) return std::nullopt;
  }
  axes.in_operands.resize(op->num_operands());
  axes.rank = drops_axes(*map) ? map->operands[0].size() : result_rank;
  const bool is_described =
      drops_axes(*map) ? describe_dropping(*map, axes) : describe_aligned(op, *map, axes);
  if (!is_described || static_cast<size_t>(__builtin_popcount(axes.in_results)) != result_rank)
    return std::nullopt;
  return axes;
}

NamedAxes::Renamed NamedAxes::rename(const Op* op,
                                     absl::FunctionRef<size_t(size_t)> new_place) const {
  // A type rule may accept an axis that it has no use for, and that stays.
  const auto moved = [&](int64_t axis) {
    const absl::StatusOr<size_t> resolved = resolve_axis(axis, rank);
    return resolved.ok() ? static_cast<int64_t>(new_place(*resolved)) : axis;
  };
  Renamed renamed{op->any_attributes(), {}};
  if (!naming.attribute.empty()) {
    Attribute value = *renamed.attributes.find(naming.attribute);
    if (const auto* list = value.get<Attribute::List>()) {
      Attribute::List axes;
      for (const Attribute& axis : *list) axes.emplace_back(moved(*axis.get<int64_t>()));
      value = std::move(axes);
    } else {
      value = moved(*value.get<int64_t>());
    }
    renamed.attributes = *renamed.attributes.with({{naming.attribute, value}});
  }
  if (!naming.operand) return renamed;

  const Value* listed = op->operand(*naming.operand);
  std::vector<int64_t> axes;
  if (listed) axes = *as_static(operand_integers(op, *naming.operand));
  for (size_t axis = 0; !listed && axis < rank; ++axis) {
    if (has_axis(worked, axis)) axes.push_back(static_cast<int64_t>(axis));
  }
  if (axes.empty()) return renamed;
  std::transform(axes.begin(), axes.end(), axes.begin(), moved);
  std::vector<int64_t> shape = {static_cast<int64_t>(axes.size())};
  if (listed && listed->type().has_rank() && listed->type().rank() == 0) shape.clear();
  // Some ops want all their lists in one type.
  const Value* like =
      listed ? listed : op->operand(*naming.operand - (*naming.operand > 0 ? 1 : 0));
  const bool is_i32 = like && like != op->operand(0) && like->type().dtype() == DType::kI32;
  renamed.axes = is_i32 ? Tensor::of<int32_t>(shape, std::vector<int32_t>(axes.begin(), axes.end()))
                        : Tensor::of<int64_t>(shape, axes);
  return renamed;
}

}  // namespace coco::lowering
