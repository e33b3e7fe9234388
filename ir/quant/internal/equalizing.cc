#include "coco/ir/quant/internal/equalizing.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/quant/internal/scales.h"

namespace coco::quant {
namespace {

// The axis of a layer's input that it sums over, if its weight is laid out in a way that is known.
std::optional<size_t> input_axis(const Unit& unit) {
  const Type& x = unit.op->operand(0)->type();
  if (!unit.weights || !unit.op->kind().is_builtin() || !x.has_rank()) return std::nullopt;
  if (const std::optional<SlidingWindow> window = SlidingWindow::of(unit.op))
    return window->channels_last ? x.rank() - 1 : 1;
  const auto* gemm = dyn_cast<Gemm>(unit.op);
  if (unit.weight().rank() != 2 || (gemm && gemm->attributes().trans_a)) return std::nullopt;
  return x.rank() - 1;
}

// Where an operand's channels are in the result, if scaling one scales that of the result alike.
std::optional<size_t> axis_through(const Op* op, size_t operand, size_t axis) {
  const Type& from = op->operand(operand)->type();
  const Type& to = op->result()->type();
  if (!to.has_rank() || op->num_results() != 1) return std::nullopt;
  if (op->kind().has(kView) && to.rank() == 2 && axis > 0 && to.shape()[1] == from.shape()[axis] &&
      product(absl::MakeSpan(from.shape()).subspan(1)) == to.shape()[1])
    return 1;
  const bool is_pool = op->kind().is_builtin() && SlidingWindow::is_declared_by(op->kind()) &&
                       !Weights::is_declared_by(op->kind());
  const bool scales =
      isa<Add, Sub, Mul>(op) ||
      (operand == 0 &&
       (is_pool || isa<ReLU, LeakyReLU, PReLU, ReduceMean, ReduceSum, ReduceMax, Transpose>(op) ||
        (isa<Pad>(op) && !op->operand(Pad::kValue))));
  const std::optional<AxisMap> map = scales ? AxisMap::of(op) : std::nullopt;
  if (!map || axis >= map->operands[operand].size()) return std::nullopt;
  const AxisMap::Axis& own = map->operands[operand][axis];
  return own.is_parallel && to.shape()[*own.result_axis] == from.shape()[axis] ? own.result_axis
                                                                               : std::nullopt;
}

class GroupFinder {
 public:
  explicit GroupFinder(const Plan& plan) : places_(plan.graph()), units_(plan.graph()) {
    for (const Unit& unit : plan.units()) units_[unit.op] = &unit;
    for (const Op* op : plan.graph().body()->ops()) visit(op);
    for (const Value* output : plan.graph().body()->outputs()) spoil(output);
  }

  std::vector<ChannelGroup> groups() && {
    std::vector<ChannelGroup> found(nodes_.size());
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[root(i)].is_spoilt) continue;
      ChannelGroup& group = found[root(i)];
      const ChannelGroup& own = nodes_[i].own;
      group.makers.push_back(own.makers[0]);
      group.members.insert(group.members.end(), own.members.begin(), own.members.end());
      group.readers.insert(group.readers.end(), own.readers.begin(), own.readers.end());
    }
    found.erase(std::remove_if(found.begin(), found.end(),
                               [](const ChannelGroup& group) { return group.readers.empty(); }),
                found.end());
    return found;
  }

 private:
  // One for each layer. A sum joins those of its operands.
  struct Node {
    ChannelGroup own;
    size_t parent;
    bool is_spoilt = false;
  };
  struct Place {
    size_t node = 0;
    size_t axis = 0;
  };

  size_t root(size_t node) {
    while (nodes_[node].parent != node)
      node = nodes_[node].parent = nodes_[nodes_[node].parent].parent;
    return node;
  }

  void spoil(const Value* value) {
    if (const Place* place = places_.find(value)) nodes_[root(place->node)].is_spoilt = true;
  }

  void add_member(const Value* value, const Place& place) {
    places_[value] = place;
    nodes_[place.node].own.members.push_back({value, place.axis});
  }

  std::optional<Place> place_through(const Op* op, size_t operand) const {
    const Place* from = operand < op->num_operands() && op->operand(operand)
                            ? places_.find(op->operand(operand))
                            : nullptr;
    const std::optional<size_t> axis = from ? axis_through(op, operand, from->axis) : std::nullopt;
    return axis ? std::optional(Place{from->node, *axis}) : std::nullopt;
  }

  // Says whether the op passes on all the factors of its operands.
  bool pass_on(const Op* op) {
    const std::optional<Place> first = place_through(op, 0);
    const std::optional<Place> second = place_through(op, 1);
    if (isa<Add, Sub>(op)) {
      if (!first || !second || first->axis != second->axis) return false;
      const size_t a = root(first->node);
      const size_t b = root(second->node);
      nodes_[a].is_spoilt |= nodes_[b].is_spoilt;
      nodes_[b].parent = a;
    } else if (!first && !second) {
      return false;
    } else if (op->num_operands() > 1 && op->operand(first ? 1 : 0)) {
      spoil(op->operand(first ? 1 : 0));
    }
    add_member(op->result(), first ? *first : *second);
    return true;
  }

  void visit(const Op* op) {
    if (op->num_results() > 0 && places_.contains(op->result())) return;  // It adds a bias.
    const Unit* unit = units_.contains(op) ? units_.at(op) : nullptr;
    if (!unit || !unit->weights) {
      if (op->num_results() > 0 && pass_on(op)) return;
      for (const Value* x : values_read_by(op)) spoil(x);
      return;
    }
    // One that is shared would have to be copied.
    const bool owns_weight = op->operand(unit->weights->weight)->has_one_use();
    for (size_t i = 0; i < op->num_operands(); ++i) {
      const Place* place = op->operand(i) ? places_.find(op->operand(i)) : nullptr;
      if (!place) continue;
      if (i == 0 && owns_weight && input_axis(*unit) == place->axis) {
        nodes_[place->node].own.readers.push_back(unit);
      } else {
        spoil(op->operand(i));
      }
    }
    const Type& type = unit->sum()->type();
    if (unit->weights->groups > 1 || !owns_weight || !type.has_rank() ||
        type.shape()[unit->weights->channel_axis] != unit->channels())
      return;
    nodes_.push_back({{{unit}, {}, {}}, nodes_.size()});
    add_member(unit->sum(), {nodes_.size() - 1, unit->weights->channel_axis});
  }

  std::vector<Node> nodes_;
  ValueMap<Place> places_;
  OpMap<const Unit*> units_;
};

// The axis of a reader's weight that runs over its input's channels, or those of one group.
size_t weight_input_axis(const Unit& unit) {
  const std::optional<SlidingWindow> window = SlidingWindow::of(unit.op);
  if (!window) return 1 - unit.weights->weight_axis;
  return window->is_transposed ? 0 : window->channels_last ? unit.weight().rank() - 1 : 1;
}

// A new constant takes the operand's place, since others may read the old one.
void replace_constant(Graph& graph, const Op* reader, size_t operand,
                      absl::Span<const float> values) {
  Op* op = const_cast<Op*>(reader);  // It is of `graph`.
  Value* old = op->operand(operand);
  Builder builder(graph);
  builder.move_before(op);
  op->set_operand(operand, builder.constant(Tensor::of<float>(constant_of(old)->shape(), values)));
  if (old->has_uses()) return;
  op->operand(operand)->set_name(old->name());
  graph.manager().erase(old->producer());
}

void scale_operand(Graph& graph, const Op* op, size_t operand, size_t axis,
                   absl::FunctionRef<float(int64_t index, int64_t element)> factor) {
  const Tensor& old = *constant_of(op->operand(operand));
  std::vector<float> values(old.values<float>().begin(), old.values<float>().end());
  for_each_channel_run(old.shape(), axis, [&](int64_t index, int64_t first, int64_t count) {
    const float own = factor(index, first);
    for (int64_t i = first; i < first + count; ++i) values[i] *= own;
  });
  replace_constant(graph, op, operand, values);
}

}  // namespace

std::vector<ChannelGroup> find_channel_groups(const Plan& plan) {
  return GroupFinder(plan).groups();
}

std::vector<float> choose_factors(const ChannelGroup& group,
                                  const ValueMap<std::vector<Histogram>>& seen,
                                  const QuantizationScheme& scheme) {
  // A channel that the samples have hardly woken needs room for other inputs.
  constexpr float kLeastShare = 1.0F / 8;
  // The most of any member's range that each channel takes.
  std::vector<float> shares(group.makers[0]->channels(), kLeastShare);
  for (const ChannelGroup::Member& member : group.members) {
    const std::vector<Histogram>* channels = seen.find(member.value);
    if (!channels) continue;
    const auto reach = [](const Histogram& own) {
      return std::max(-own.range().min, own.range().max);
    };
    float widest = 0;
    for (const Histogram& channel : *channels) widest = std::max(widest, reach(channel));
    if (!std::isnormal(widest)) return std::vector<float>(shares.size(), 1);
    for (size_t i = 0; i < shares.size(); ++i)
      shares[i] = std::max(shares[i], reach((*channels)[i]) / widest);
  }
  // Where channels share the scale of a weight, that loses what the value gains, so they meet
  // halfway.
  const bool is_free =
      scheme.per_channel &&
      std::all_of(group.readers.begin(), group.readers.end(), [](const Unit* unit) {
        return unit->weight().shape()[weight_input_axis(*unit)] == 1;
      });
  for (float& share : shares) share = std::pow(share, is_free ? -0.75F : -0.5F);
  return shares;
}

void apply_factors(Graph& graph, const ChannelGroup& group, absl::Span<const float> factors) {
  const auto by_channel = [&](int64_t channel, int64_t /*element*/) { return factors[channel]; };
  for (const Unit* unit : group.makers) {
    scale_operand(graph, unit->op, unit->weights->weight, unit->weights->weight_axis, by_channel);
    const Value* bias = unit->bias ? unit->bias_holder()->operand(*unit->bias) : nullptr;
    if (bias)
      scale_operand(graph, unit->bias_holder(), *unit->bias, bias->type().rank() - 1, by_channel);
  }
  for (const Unit* unit : group.readers) {
    const size_t axis = weight_input_axis(*unit);
    const int64_t group_size = unit->weight().shape()[axis];
    const int64_t group_elements =
        unit->weight().num_elements() / (static_cast<int64_t>(factors.size()) / group_size);
    scale_operand(graph, unit->op, unit->weights->weight, axis,
                  [&](int64_t index, int64_t element) {
                    return 1 / factors[element / group_elements * group_size + index];
                  });
  }
}

}  // namespace coco::quant
