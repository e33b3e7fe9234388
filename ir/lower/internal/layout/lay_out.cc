#include "coco/ir/lower/internal/layout/lay_out.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/dead_ops.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/layout_notes.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/lower/internal/layout/plan.h"
#include "coco/ir/lower/internal/shared/transposes.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/rewrite/building.h"

namespace coco::lowering {
namespace {

void copy_notes(const Op* from, Op* to) {
  if (!from->has_notes()) return;
  to->set_location(from->location());
  to->set_name(from->name());
  to->set_metadata(from->metadata());
}

// First it makes each op anew, in its layout, beside the old one. Then it erases the old ones from
// the last, and gives whatever still reads one a copy in the layout that it had.
class BlockLayout {
 public:
  BlockLayout(Block* block, PassContext& context, LayoutPlan plan, TwinTest allows)
      : block_(block),
        context_(context),
        plan_(std::move(plan)),
        allows_(allows),
        builder_(block),
        copies_(plan_.sources.size()) {
    for (size_t source = 0; source < copies_.size(); ++source) {
      Value* value = plan_.sources[source];
      copies_[source] = {
          {Permutation::identity(value->type().has_rank() ? value->type().rank() : 0), value,
           Origin::kOld}};
    }
  }

  size_t run() {
    size_t changes = 0;
    std::vector<bool> is_remade(plan_.nodes.size());
    for (size_t i = 0; i < plan_.nodes.size(); ++i) is_remade[i] = remake(plan_.nodes[i]);
    for (size_t i = plan_.nodes.size(); i-- > 0;) {
      const Node& node = plan_.nodes[i];
      if (!is_remade[i] && (node.role != Node::Role::kTranspose || is_needed_as_it_is(node)))
        continue;
      for (const Port& port : node.ports) {
        if (port.is_result) restore(node, port);
      }
      block_->manager().erase(node.op);
      ++changes;
    }
    return changes;
  }

 private:
  enum class Origin : uint8_t {
    kOld,       // It was in the graph before, or stands for a value that was.
    kComputed,  // By an op that has been made anew.
    kShuffled,  // From another copy.
  };
  struct Copy {
    Permutation layout;  // Of its source.
    Value* value;
    Origin origin;
  };

  // Makes an op, or a constant if the backend can compute it now.
  Value* make(const AnyAttributes& attributes, const std::vector<Value*>& operands) {
    std::vector<Datum> constants;
    for (const Value* operand : operands) {
      if (const Tensor* tensor = constant_of(operand)) constants.emplace_back(*tensor);
    }
    const Backend* backend = context_.options().backend.get();
    if (constants.size() == operands.size()) {
      if (!backend)
        context_.warn(
            "weights are not permuted, since PassOptions::backend is not set; cpu::backend() gives "
            "one");
      const Kernel* kernel = backend ? backend->find(attributes.kind()) : nullptr;
      const auto results =
          kernel ? run_kernel(*kernel, attributes, constants) : absl::UnimplementedError("");
      if (results.ok()) return builder_.constant((*results)[0].tensor());
    }
    return builder_.create(attributes, operands)->result();
  }
  template <class T>
  Value* make(const std::vector<Value*>& operands, const typename T::Attributes& attributes = {}) {
    return make(AnyAttributes::of<T>(attributes), operands);
  }
  Value* integers(Sizes numbers) {
    return builder_.constant(Tensor::of<int64_t>({static_cast<int64_t>(numbers.size())}, numbers));
  }

  Value* transposed(Value* x, const Permutation& order) {
    const Shape& shape = x->type().shape();
    if (moves_data(order, shape)) return make<Transpose>({x}, {order.to_vector()});
    const Shape wanted = order.apply(shape);
    if (const auto spelled = reshape_operand_for(x->type(), wanted))
      return make<Reshape>({x, integers(*spelled)});
    const auto axes_of_one = [&](const Shape& sizes) {
      std::vector<int64_t> axes;
      for (size_t axis = 0; axis < sizes.size(); ++axis) {
        if (sizes[axis] == 1) axes.push_back(static_cast<int64_t>(axis));
      }
      return integers(axes);
    };
    Value* squeezed = make<Squeeze>({x, axes_of_one(shape)});
    return make<Unsqueeze>({squeezed, axes_of_one(wanted)});
  }

  Copy* find_copy(uint32_t source, const Permutation& layout) {
    auto& copies = copies_[source];
    const auto found = std::find_if(copies.begin(), copies.end(),
                                    [&](const Copy& copy) { return copy.layout == layout; });
    return found == copies.end() ? nullptr : &*found;
  }

  // It stands right after the copy that it is made from, where all who may need it can read it.
  Copy& copy_in(uint32_t source, const Permutation& layout) {
    if (Copy* found = find_copy(source, layout)) return *found;
    auto& copies = copies_[source];
    const Shape shape = copies[0].layout.inverse().apply(copies[0].value->type().shape());
    const auto alike = std::find_if(copies.begin(), copies.end(), [&](const Copy& copy) {
      return long_axes(copy.layout, shape) == long_axes(layout, shape);
    });
    const Copy from = alike == copies.end() ? copies[0] : *alike;
    Op* producer = from.value->block() == block_ ? from.value->producer() : nullptr;
    builder_.move_before(producer ? producer->next() : block_->front());
    builder_.set_location(producer ? producer->location() : Location());
    Value* value = transposed(from.value, from.layout.inverse().then(layout));
    builder_.set_location({});
    if (constant_of(value)) value->set_name(from.value->name());
    if (producer && !constant_of(value))
      note_layout(value, noted_layout(from.value).then(from.layout.inverse().then(layout)));
    return copies.emplace_back(Copy{layout, value, Origin::kShuffled});
  }

  // An operand of lower rank gains the axes of size 1 that it needs to broadcast as it did.
  Value* operand_for(const Node& node, const Port& port) {
    const Permutation layout = node.layout.value_or(Permutation());
    Value* value = copy_in(port.view.source, port.view.order.then(port.order_in(layout))).value;
    builder_.move_before(node.op);
    std::vector<int64_t> missing;
    for (size_t place = 0, own = 0; place < layout.rank(); ++place) {
      const bool is_own = has_axis(port.axes, layout[place]);
      if (!is_own && own > 0) missing.push_back(static_cast<int64_t>(own));
      if (is_own || own > 0) ++own;
    }
    return missing.empty() ? value : make<Unsqueeze>({value, integers(missing)});
  }

  AnyAttributes rename_axes(const Node& node, std::vector<Value*>& operands) {
    const NamedAxes axes = *NamedAxes::of(node.op);
    const Permutation places = node.layout->inverse();
    const NamedAxes::Renamed renamed =
        axes.rename(node.op, [&](size_t axis) { return places[axis]; });
    if (renamed.axes) operands[*axes.naming.operand] = builder_.constant(renamed.axes);
    for (const size_t index : axes.naming.per_axis_operands) {
      const Dim count = operands[index] ? operands[index]->type().num_elements() : 0;
      if (count == 0 || count.value() % axes.rank != 0) continue;
      std::vector<int64_t> picks(count.value());
      for (size_t i = 0; i < picks.size(); ++i)
        picks[i] = static_cast<int64_t>(i - i % axes.rank + (*node.layout)[i % axes.rank]);
      operands[index] = make<Gather>({operands[index], integers(picks)});
    }
    return renamed.attributes;
  }

  bool remake(const Node& node) {
    switch (node.role) {
      case Node::Role::kShape:
        return remake_shape(node);
      case Node::Role::kFlatten:
        return remake_flatten(node);
      case Node::Role::kTranspose:
        return false;
      default:
        return (node.layout || node.role == Node::Role::kChannels) && remake_in_layout(node);
    }
  }

  bool remake_in_layout(const Node& node) {
    std::vector<Value*> operands(node.op->operands().begin(), node.op->operands().end());
    for (const Port& port : node.ports) {
      if (!port.is_result) operands[port.index] = operand_for(node, port);
    }
    builder_.move_before(node.op);
    const AnyAttributes attributes =
        node.layout ? rename_axes(node, operands) : *with_channels_last(node.op->any_attributes());
    OpManager& ops = block_->manager();
    Op* twin = ops.create(attributes, operands);
    block_->insert_before(node.op, twin);
    copy_notes(node.op, twin);
    if (!infer_types(twin).ok() || !has_types_of(node, twin) ||
        (node.layout && !allows_(node.op, twin))) {
      ops.erase(twin);
      return false;
    }
    for (const Port& port : node.ports) {
      if (!port.is_result) continue;
      const Permutation order = port.order_in(node.layout.value_or(Permutation()));
      const Value* old = node.op->result(port.index);
      Value* result = twin->result(port.index);
      result->set_type(Type(old->type().dtype(), order.apply(old->type().shape())));
      inherit_notes(result, old);
      if (old->has_notes() || node.op->has_notes())
        note_layout(result, noted_layout(old).then(order));
      copies_[port.view.source] = {{order, result, Origin::kComputed}};
    }
    return true;
  }

  static bool has_types_of(const Node& node, const Op* twin) {
    return twin->num_results() == node.op->num_results() &&
           std::all_of(node.ports.begin(), node.ports.end(), [&](const Port& port) {
             if (!port.is_result) return true;
             const Type& old = node.op->result(port.index)->type();
             const Permutation order = port.order_in(node.layout.value_or(Permutation()));
             return agree(twin->result(port.index)->type(),
                          Type(old.dtype(), order.apply(old.shape())));
           });
  }

  // `heir` is just like the result of the reader, and takes its place.
  bool succeed(const Node& node, Value* heir) {
    copy_notes(node.op, heir->producer());
    inherit_notes(heir, node.op->result());
    copies_[node.ports[1].view.source][0].value = heir;
    return true;
  }

  // What takes the operand of a reader to the first copy of its source.
  Permutation stored_order(const Node& node) const {
    const View& view = node.ports[0].view;
    return view.order.inverse().then(copies_[view.source][0].layout);
  }

  bool remake_shape(const Node& node) {
    const Permutation order = stored_order(node);
    Value* stored = copies_[node.ports[0].view.source][0].value;
    const auto* shape = dyn_cast<ShapeOf>(node.op);
    if (!shape || order.is_identity()) {
      node.op->set_operand(0, stored);
      return false;
    }
    const auto rank = static_cast<int64_t>(order.rank());
    const auto clamped = [&](int64_t axis) {
      return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
    };
    const std::vector<int64_t> places = order.inverse().to_vector();
    const int64_t start = clamped(shape->attributes().start);
    const int64_t end = std::max(start, clamped(shape->attributes().end.value_or(rank)));
    builder_.move_before(node.op);
    Value* sizes = builder_.apply<ShapeOf>({stored});
    return succeed(
        node, builder_.apply<Gather>({sizes, integers(Sizes(places).subspan(start, end - start))}));
  }

  bool remake_flatten(const Node& node) {
    const Permutation order = stored_order(node);
    if (order.is_identity() || order[0] != 0) return false;
    const Shape shape = node.op->operand(0)->type().shape();
    builder_.move_before(node.op);
    Value* rows = builder_.apply<Flatten>({copies_[node.ports[0].view.source][0].value});
    if (!moves_data(order, shape)) return succeed(node, rows);
    // The rows hold their elements in another order, so they do not take the old name or location.
    for (Op* product : node.op->result()->users()) {
      const bool is_transposed = isa<Gemm>(product) && cast<Gemm>(product)->attributes().trans_b;
      product->set_operand(1, reordered_weight(product->operand(1), is_transposed, shape, order));
      product->set_operand(0, rows);
    }
    return true;
  }

  // `weight` is [K, O], or [O, K] if it is transposed, where K runs over `shape` without its batch.
  Value* reordered_weight(Value* weight, bool is_transposed, const Shape& shape,
                          const Permutation& order) {
    const std::vector<int64_t> whole = *as_static(weight->type().shape());
    std::vector<int64_t> parted = *as_static(Shape(shape.begin() + 1, shape.end()));
    std::vector<int64_t> axes = order.to_vector();
    parted.insert(is_transposed ? parted.begin() : parted.end(), whole[is_transposed ? 0 : 1]);
    if (!is_transposed) {
      std::rotate(axes.begin(), axes.begin() + 1, axes.end());
      for (int64_t& axis : axes)
        axis = (axis + static_cast<int64_t>(axes.size()) - 1) % static_cast<int64_t>(axes.size());
    }
    Value*& reordered = reordered_weights_[{weight, parted, axes}];
    if (reordered) return reordered;
    builder_.move_before(weight->producer()->next());
    Value* image =
        make<Reshape>({weight, integers(parted)}, {/*allow_zero=*/whole[0] * whole[1] == 0});
    Value* moved = make<Transpose>({image}, {axes});
    reordered = make<Reshape>({moved, integers(whole)}, {/*allow_zero=*/whole[0] * whole[1] == 0});
    reordered->set_name(weight->name());
    return reordered;
  }

  // Whether a Transpose of the model still does just what is needed.
  bool is_needed_as_it_is(const Node& node) {
    const View& view = node.ports[1].view;
    const Copy& first = copies_[view.source][0];
    return node.op->has_uses() && first.value == node.op->operand(0) &&
           first.origin == Origin::kOld && !find_copy(view.source, view.order) &&
           moves_data(view.order, first.value->type().shape());
  }

  // Gives the remaining readers of an old value a copy that is just like it, and has its notes.
  void restore(const Node& node, const Port& port) {
    Value* old = node.op->result(port.index);
    if (!old->has_uses()) return;
    Copy& copy = copy_in(port.view.source, port.view.order);
    const Origin origin = std::exchange(copy.origin, Origin::kOld);
    if (origin != Origin::kOld) {
      Value* first = copies_[port.view.source][0].value;
      if (first != copy.value && first->name() == old->name()) first->set_name("");
      copy.value->set_name(old->name());
      copy.value->set_metadata(old->metadata());
      Op* producer = copy.value->producer();
      if (node.role == Node::Role::kTranspose && origin == Origin::kShuffled)
        copy_notes(node.op, producer);
      if (origin == Origin::kComputed)
        producer->set_location(Location::fuse({producer->location(), node.op->location()}));
    }
    replace_keeping_quantization(old, copy.value);
  }

  Block* block_;
  PassContext& context_;
  LayoutPlan plan_;
  TwinTest allows_;
  Builder builder_;
  absl::flat_hash_map<std::tuple<const Value*, std::vector<int64_t>, std::vector<int64_t>>, Value*>
      reordered_weights_;
  std::vector<absl::InlinedVector<Copy, 1>>
      copies_;  // For each source. The first is where it comes from.
};

size_t lay_out_block(Block* block, PassContext& context, ChannelsTest moves_channels,
                     TwinTest allows) {
  size_t changes = 0;
  for (Op* op : block->ops()) {
    for (Block* inner : op->blocks())
      changes += lay_out_block(inner, context, moves_channels, allows);
  }
  return changes + BlockLayout(block, context, plan_layout(block, moves_channels), allows).run();
}

}  // namespace

bool lay_out(Graph& graph, PassContext& context, ChannelsTest moves_channels, TwinTest allows) {
  const size_t changes = lay_out_block(graph.body(), context, moves_channels, allows);
  erase_dead_ops(graph.body());
  context.tally("channels-last").changes += changes;
  return changes > 0;
}

}  // namespace coco::lowering
