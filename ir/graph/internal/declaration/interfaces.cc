#include "coco/ir/graph/interfaces.h"

#include <algorithm>

#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/shapes.h"

namespace coco {
namespace {

using internal::InterfaceHooks;

bool is_well_typed(const Op* op) {
  internal::ResultTypes inferred;
  bool is_cacheable = false;
  return internal::SignatureCache::infer(op, inferred, is_cacheable).ok() &&
         internal::check_result_count(op, inferred.size(), /*may_add=*/false).ok() &&
         std::equal(inferred.begin(), inferred.end(), op->results().begin(),
                    [](const Type& type, const Value* result) {
                      return agree(result->type(), type) &&
                             result->type().has_rank() >= type.has_rank();
                    });
}

template <class Interface>
std::optional<Interface> ask(const char* call, const Op* op,
                             InterfaceHooks::Hook<Interface> InterfaceHooks::* which) {
  COCO_CHECK(op, call, "the op is null");
  const auto hook = op->kind().mechanics.interfaces.*which;
  return hook && is_well_typed(op) ? (op->*hook)() : std::nullopt;
}

// Passes index with what a member says, so that is checked here, once.
void check_answer(bool holds, const char* call, const Op* op) {
  COCO_CHECK(holds, call,
             "what " + describe_with_location(op) +
                 " says of itself does not fit its operands and results");
}

bool may_have_axis(const Value* value, size_t axis) {
  return value && (!value->type().has_rank() || axis < value->type().rank());
}

// Nothing unless the op has that attribute, and it is an integer or a list of them.
std::optional<std::vector<int64_t>> axes_in(const Op* op, absl::string_view attribute) {
  const Attribute value = op->any_attributes().find(attribute).value_or(Attribute());
  if (const auto* axis = value.get<int64_t>()) return std::vector{*axis};
  std::vector<int64_t> axes;
  return internal::from_attribute(value, axes).ok() ? std::optional(axes) : std::nullopt;
}

bool fits(const AxisMap::Naming& naming, const Op* op) {
  const auto is_operand = [&](size_t index) { return index < op->num_operands(); };
  return (naming.attribute.empty() || axes_in(op, naming.attribute)) &&
         (!naming.operand || is_operand(*naming.operand)) &&
         std::all_of(naming.per_axis_operands.begin(), naming.per_axis_operands.end(), is_operand);
}

}  // namespace

bool Work::is_declared_by(const OpKind& kind) { return kind.mechanics.interfaces.work != nullptr; }

std::optional<Work> Work::of(const Op* op) { return ask("Work::of", op, &InterfaceHooks::work); }

bool Weights::is_declared_by(const OpKind& kind) {
  return kind.mechanics.interfaces.weights != nullptr;
}

std::optional<Weights> Weights::of(const Op* op) {
  std::optional<Weights> weights = ask("Weights::of", op, &InterfaceHooks::weights);
  if (!weights) return weights;
  check_answer(op->num_results() == 1 && weights->groups >= 1 &&
                   std::max(weights->weight, weights->bias.value_or(0)) < op->num_operands() &&
                   (!op->operand(weights->weight) ||
                    may_have_axis(op->operand(weights->weight), weights->weight_axis)) &&
                   may_have_axis(op->result(), weights->channel_axis),
               "Weights::of", op);
  return op->operand(weights->weight) ? weights : std::nullopt;
}

bool SlidingWindow::is_declared_by(const OpKind& kind) {
  return kind.mechanics.interfaces.sliding_window != nullptr;
}

std::optional<SlidingWindow> SlidingWindow::of(const Op* op) {
  std::optional<SlidingWindow> window =
      ask("SlidingWindow::of", op, &InterfaceHooks::sliding_window);
  if (!window) return window;
  const size_t rank = window->size.size();
  check_answer(op->num_operands() > 0 && may_have_axis(op->operand(0), rank + 1) &&
                   window->stride.size() == rank && window->dilation.size() == rank &&
                   (window->padding.empty() || window->padding.size() == 2 * rank),
               "SlidingWindow::of", op);
  return window;
}

bool AxisMap::is_declared_by(const OpKind& kind) {
  return kind.mechanics.interfaces.axis_map != nullptr || kind.has(kElementwise);
}

std::optional<AxisMap> AxisMap::of(const Op* op) {
  std::optional<AxisMap> map = ask("AxisMap::of", op, &InterfaceHooks::axis_map);
  if (!map && op->kind().has(kElementwise) && is_well_typed(op))
    map = aligned(op, op->num_operands());
  if (!map) return map;
  if (op->kind().has(kElementwise) && !map->naming) map->naming = Naming();
  check_answer(map->operands.size() <= op->num_operands() && op->num_results() > 0, "AxisMap::of",
               op);
  map->operands.resize(op->num_operands());
  for (size_t i = 0; i < op->num_operands(); ++i) {
    std::vector<Axis>& axes = map->operands[i];
    if (!op->operand(i)) axes.clear();
    if (axes.empty()) continue;
    const Type& type = op->operand(i)->type();
    const auto is_in_result = [&](const Axis& axis) {
      return !axis.result_axis || may_have_axis(op->result(), *axis.result_axis);
    };
    check_answer((!type.has_rank() || type.rank() == axes.size()) &&
                     std::all_of(axes.begin(), axes.end(), is_in_result),
                 "AxisMap::of", op);
  }
  check_answer(!map->naming || fits(*map->naming, op), "AxisMap::of", op);
  return map;
}

std::optional<AxisMap> AxisMap::along(const Op* op, size_t count, absl::string_view attribute) {
  COCO_CHECK(op, "AxisMap::along", "the op is null");
  const std::optional<std::vector<int64_t>> mixed = axes_in(op, attribute);
  check_answer(mixed.has_value(), "AxisMap::along", op);
  std::optional<AxisMap> map = aligned(op, count, *mixed);
  if (map) map->naming = Naming{std::string(attribute)};
  return map;
}

std::optional<AxisMap> AxisMap::aligned(const Op* op, size_t count, Sizes mixed) {
  COCO_CHECK(op, "AxisMap::aligned", "the op is null");
  if (op->num_results() == 0 || !op->result()->type().has_rank()) return std::nullopt;
  const size_t rank = op->result()->type().rank();
  const absl::StatusOr<Axes> worked = resolve_axes("mixed", mixed, rank);
  if (!worked.ok()) return std::nullopt;
  AxisMap map{std::vector<std::vector<Axis>>(count)};
  for (size_t i = 0; i < count; ++i) {
    if (!op->operand(i)) continue;
    const Type& type = op->operand(i)->type();
    if (!type.has_rank()) return std::nullopt;
    if (type.rank() > rank) continue;  // One element in a list, such as a bound of Clip.
    for (size_t axis = rank - type.rank(); axis < rank; ++axis)
      map.operands[i].push_back({axis, std::count(worked->begin(), worked->end(), axis) == 0});
  }
  return map;
}

}  // namespace coco
