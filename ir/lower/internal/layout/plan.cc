#include "coco/ir/lower/internal/layout/plan.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/lower/internal/shared/labelling.h"
#include "coco/ir/lower/internal/shared/transposes.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/creation.h"
#include "coco/ir/ops/matmul.h"

namespace coco::lowering {
namespace {

size_t rank_of(const Value* value) {
  return value && value->type().has_rank() ? value->type().rank() : 0;
}

bool is_pinned(const Op* op) {
  return op->has_notes() && find_metadata(op->metadata(), kPinnedKey);
}

// A size that is not fixed counts as a modest one.
int64_t bytes_of(const Type& type) {
  double bytes = std::max(bit_width(type.dtype()) / 8, 1);
  for (const Dim& size : type.shape())
    bytes *= size.is_static() ? static_cast<double>(size.value()) : 16;
  return static_cast<int64_t>(std::min(bytes, 0x1p39));
}

bool flattens_for_weights(const Op* op) {
  if (!op->kind().has(kPure | kView) || rank_of(op->operand(0)) < 3 || rank_of(op->result()) != 2)
    return false;
  const Dim row = product(absl::MakeSpan(op->operand(0)->type().shape()).subspan(1));
  const auto is_weighed = [&](const Use* use) {
    const Op* user = use->user();
    return isa<Gemm, MatMul>(user) && use->index() == 0 && user->parent() == op->parent() &&
           !is_pinned(user) && !(isa<Gemm>(user) && cast<Gemm>(user)->attributes().trans_a) &&
           constant_of(user->operand(1)) && rank_of(user->operand(1)) == 2;
  };
  return row.is_static() && row != 0 && row == op->result()->type().shape()[1] &&
         std::all_of(op->result()->uses().begin(), op->result()->uses().end(), is_weighed);
}

class Planner {
 public:
  LayoutPlan run(Block* block, ChannelsTest moves_channels) && {
    for (Op* op : block->ops()) add(op, moves_channels);
    for (Value* output : block->outputs()) hold(output);
    // An op that already has its channels last draws its neighbours to it, as a new one does.
    for (const auto& [source, layout] : anchors_) spread(source, layout, /*is_from_anchor=*/true);
    for (uint32_t source = 0; source < users_.size(); ++source) {
      for (const Permutation& layout : users_[source].fixed)
        spread(source, layout, /*is_from_anchor=*/false);
    }
    decide();
    return std::move(plan_);
  }

 private:
  struct PortRef {
    uint32_t node;
    uint32_t port;
  };
  struct Users {
    absl::InlinedVector<PortRef, 2> flexible;
    absl::InlinedVector<Permutation, 1> fixed;  // The layouts that are needed whatever is decided.
    absl::InlinedVector<Permutation, 1> offered;  // To the flexible ones.
  };
  // More than this many layouts of one tensor are not weighed against each other.
  static constexpr size_t kMostLayouts = 8;

  static bool add_once(absl::InlinedVector<Permutation, 1>& layouts, const Permutation& layout) {
    if (layouts.size() == kMostLayouts || std::count(layouts.begin(), layouts.end(), layout) > 0)
      return false;
    layouts.push_back(layout);
    return true;
  }

  // `is_flexible` says whether the op that gives a new source may give it in another layout.
  View view_of(Value* value, bool is_flexible = false) {
    const auto [entry, is_new] = views_.try_emplace(value);
    if (!is_new) return entry->second;
    entry->second = {static_cast<uint32_t>(plan_.sources.size()),
                     Permutation::identity(rank_of(value))};
    plan_.sources.push_back(value);
    Users& users = users_.emplace_back();
    if (!is_flexible) users.fixed.push_back(entry->second.order);
    return entry->second;
  }

  // Something needs the value as it is.
  void hold(Value* value) {
    const auto view = views_.find(value);
    if (view != views_.end()) add_once(users_[view->second.source].fixed, view->second.order);
  }

  void anchor(const View& view, const Permutation& order) {
    anchors_.emplace_back(view.source, view.order.then(order));
    add_once(users_[view.source].fixed, anchors_.back().second);
  }

  Port& add_port(Node& node, Value* value, AxisSet axes, size_t index, bool is_result) {
    return node.ports.emplace_back(
        Port{view_of(value, is_result), axes, static_cast<uint32_t>(index), is_result});
  }

  void add(Op* op, ChannelsTest moves_channels) {
    if (isa<Constant>(op)) return;
    const bool has_axes = op->num_operands() > 0 && rank_of(op->operand(0)) > 1 && !is_pinned(op);
    if (has_axes && (isa<Transpose, ShapeOf, Size>(op) || flattens_for_weights(op)))
      return add_reader(op);
    if (has_axes && add_with_channels(op, moves_channels)) return;
    if (!is_pinned(op) && add_flexible(op)) return;

    if (op->num_blocks() > 0) {
      for (Value* value : values_read_by(op)) hold(value);
      return;
    }
    for (Value* value : op->operands()) hold(value);
    const std::optional<SlidingWindow> window = SlidingWindow::of(op);
    if (!has_axes ||
        !(window ? window->channels_last : with_channels_first(op->any_attributes()).has_value()))
      return;
    for (Value* value : {op->operand(0), op->result()})
      anchor(view_of(value), Permutation::identity(rank_of(value)));
  }

  void add_reader(Op* op) {
    using Role = Node::Role;
    const Role role = isa<Transpose>(op)       ? Role::kTranspose
                      : isa<ShapeOf, Size>(op) ? Role::kShape
                                               : Role::kFlatten;
    const View view =
        add_port(plan_.nodes.emplace_back(Node{op, role}), op->operand(0), 0, 0, false).view;
    if (role == Role::kTranspose)
      views_[op->result()] = {view.source, view.order.then(*cast<Transpose>(op)->permutation())};
    plan_.nodes.back().ports.push_back({view_of(op->result()), 0, 0, /*is_result=*/true});
  }

  bool add_with_channels(Op* op, ChannelsTest moves_channels) {
    const auto has_rank = [](const Value* value) { return !value || value->type().has_rank(); };
    if (rank_of(op->operand(0)) < 3 ||
        !std::all_of(op->operands().begin(), op->operands().end(), has_rank) ||
        !with_channels_last(op->any_attributes()) || !moves_channels(op))
      return false;
    Node& node = plan_.nodes.emplace_back(Node{op, Node::Role::kChannels});
    for (size_t i = 0; i < op->num_operands(); ++i) {
      if (rank_of(op->operand(i)) > 2) {
        add_port(node, op->operand(i), 0, i, false);
      } else {
        hold(op->operand(i));
      }
    }
    add_port(node, op->result(), 0, 0, true);
    for (const Port& port : node.ports) anchor(port.view, port.order_in({}));
    return true;
  }

  bool add_flexible(Op* op) {
    const std::optional<NamedAxes> axes = NamedAxes::of(op);
    if (!axes || axes->rank < 2) return false;
    Node& node = plan_.nodes.emplace_back(Node{op, Node::Role::kFlexible});
    for (size_t i = 0; i < op->num_operands(); ++i) {
      if (axes->in_operands[i] != 0) {
        add_port(node, op->operand(i), axes->in_operands[i], i, false);
      } else {
        hold(op->operand(i));
      }
    }
    for (size_t i = 0; i < op->num_results(); ++i)
      add_port(node, op->result(i), axes->in_results, i, true);
    const auto index = static_cast<uint32_t>(plan_.nodes.size() - 1);
    for (uint32_t i = 0; i < node.ports.size(); ++i) {
      // A constant costs nothing to permute, and ties no two of its users together.
      const uint32_t source = node.ports[i].view.source;
      if (!constant_of(plan_.sources[source])) users_[source].flexible.push_back({index, i});
    }
    frames_.resize(plan_.nodes.size());
    frames_[index] = {first_axes(axes->rank), axes->goes_by_place() ? axes->worked : 0, false};
    return true;
  }

  // Proposes to each flexible op that `source` reaches the layout in which it needs no Transpose.
  void spread(uint32_t start, const Permutation& start_layout, bool is_from_anchor) {
    std::vector<std::pair<uint32_t, Permutation>> queue = {{start, start_layout}};
    while (!queue.empty()) {
      const auto [source, stored] = std::move(queue.back());
      queue.pop_back();
      if (users_[source].flexible.empty() || !add_once(users_[source].offered, stored)) continue;
      for (const PortRef& reference : users_[source].flexible) {
        Node& node = plan_.nodes[reference.node];
        Frame& frame = frames_[reference.node];
        const Port& port = node.ports[reference.port];
        if (node.layout || port.axes != frame.axes) continue;
        const Permutation layout = port.view.order.inverse().then(stored);
        if ((layout.is_identity() && !is_from_anchor) || !frame.allows(layout)) continue;
        node.layout = layout;
        frame.prefers_moving = is_from_anchor;
        for (const Port& other : node.ports)
          queue.emplace_back(other.view.source, other.view.order.then(other.order_in(layout)));
      }
    }
  }

  // A tensor costs its bytes for each layout that it is needed in.
  void add_costs(uint32_t source, Labelling& labelling) const {
    const Shape& shape = plan_.sources[source]->type().shape();
    struct Need {
      absl::InlinedVector<uint8_t, 16> axes;
      bool is_certain = false;
      absl::InlinedVector<Labelling::Item, 2> if_moved[2]{};
    };
    absl::InlinedVector<Need, 2> needs;
    const auto need_for = [&](const Permutation& layout) -> Need& {
      auto axes = long_axes(layout, shape);
      const auto found = std::find_if(needs.begin(), needs.end(),
                                      [&](const Need& need) { return need.axes == axes; });
      if (found != needs.end()) return *found;
      return needs.size() == kMostLayouts ? needs.back()
                                          : needs.emplace_back(Need{std::move(axes)});
    };
    for (const Permutation& layout : users_[source].fixed) need_for(layout).is_certain = true;
    for (const PortRef& reference : users_[source].flexible) {
      const Node& node = plan_.nodes[reference.node];
      const Port& port = node.ports[reference.port];
      const Permutation moved =
          node.layout ? port.view.order.then(port.order_in(*node.layout)) : port.view.order;
      if (long_axes(moved, shape) == long_axes(port.view.order, shape)) {
        need_for(moved).is_certain = true;
        continue;
      }
      need_for(port.view.order).if_moved[0].push_back(reference.node);
      need_for(moved).if_moved[1].push_back(reference.node);
    }
    for (const Need& need : needs) {
      for (const bool is_moved : {false, true}) {
        if (!need.is_certain)
          labelling.pay_if_any(need.if_moved[is_moved ? 1 : 0], is_moved,
                               bytes_of(plan_.sources[source]->type()));
      }
    }
  }

  void decide() {
    Labelling labelling(plan_.nodes.size());
    for (uint32_t source = 0; source < users_.size(); ++source) {
      if (!users_[source].flexible.empty()) add_costs(source, labelling);
    }
    const std::vector<std::optional<bool>> moves = std::move(labelling).solve();
    for (size_t i = 0; i < moves.size(); ++i) {
      std::optional<Permutation>& layout = plan_.nodes[i].layout;
      if (layout && (layout->is_identity() || !moves[i].value_or(frames_[i].prefers_moving)))
        layout.reset();
    }
  }

  struct Frame {
    bool allows(const Permutation& layout) const {
      for (size_t place = 0; place < layout.rank(); ++place) {
        if (has_axis(kept_together, place) != has_axis(kept_together, layout[place])) return false;
      }
      return true;
    }

    AxisSet axes = 0;
    AxisSet kept_together = 0;    // They may change places only among themselves.
    bool prefers_moving = false;  // Where both cost the same.
  };

  LayoutPlan plan_;
  absl::flat_hash_map<const Value*, View> views_;
  std::vector<Users> users_;   // For each source.
  std::vector<Frame> frames_;  // For each flexible node.
  std::vector<std::pair<uint32_t, Permutation>> anchors_;
};

}  // namespace

Permutation Port::order_in(const Permutation& layout) const {
  if (layout.rank() == 0) return Permutation::channels_last(view.order.rank());
  if (view.order.rank() == layout.rank()) return layout;
  std::vector<int64_t> order;
  for (size_t place = 0; place < layout.rank(); ++place) {
    if (has_axis(axes, layout[place]))
      order.push_back(__builtin_popcount(axes & first_axes(layout[place])));
  }
  return *Permutation::of(order);
}

LayoutPlan plan_layout(Block* block, ChannelsTest moves_channels) {
  return Planner().run(block, moves_channels);
}

}  // namespace coco::lowering
