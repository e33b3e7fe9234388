#include "coco/ir/ops/channels_last.h"

#include <algorithm>

#include "coco/core/located_status.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/permutation.h"

namespace coco::internal {
namespace {

Permutation to_last(const Type& type) {
  return Permutation::channels_last(type.has_rank() ? type.rank() : 0);
}

Type reordered(const Type& type, const Permutation& order) {
  return type.has_rank() ? Type(type.dtype(), order.apply(type.shape())) : type;
}

Type channels_first(const Type& type) { return reordered(type, to_last(type).inverse()); }

// Each turns what the op with its channels first says into what `op` does.
void move_channels(const Op* /*op*/, Work& /*work*/) {}

void move_channels(const Op* /*op*/, SlidingWindow& window) { window.channels_last = true; }

void move_channels(const Op* op, Weights& weights) {
  const auto place_of = [](size_t axis, const Type& type) {
    return type.has_rank() ? to_last(type).inverse()[axis] : axis;
  };
  weights.weight_axis = place_of(weights.weight_axis, op->operand(weights.weight)->type());
  weights.channel_axis = place_of(weights.channel_axis, op->result()->type());
}

void move_channels(const Op* op, AxisMap& map) {
  const Permutation places = to_last(op->result()->type()).inverse();
  for (std::vector<AxisMap::Axis>& axes : map.operands) {
    axes = Permutation::channels_last(axes.size()).apply(axes);
    for (AxisMap::Axis& axis : axes) {
      if (axis.result_axis) axis.result_axis = places[*axis.result_axis];
    }
  }
}

template <class From, class To>
bool convert_attributes(const AnyAttributes& attributes, std::optional<AnyAttributes>& converted) {
  const auto* values = attributes.get<From>();
  if (values) converted = AnyAttributes::of<To>(*values);
  return values != nullptr;
}

template <class... Types>
std::optional<AnyAttributes> other_form(OpList<Types...> /*list*/, const AnyAttributes& attributes,
                                        bool wants_last) {
  std::optional<AnyAttributes> other;
  static_cast<void>(
      ((wants_last ? convert_attributes<typename Types::ChannelsFirst, Types>(attributes, other)
                   : convert_attributes<Types, typename Types::ChannelsFirst>(attributes, other)) ||
       ...));
  return other;
}

}  // namespace

absl::StatusOr<Type> infer_channels_last(const TypeContext& context, const AnyAttributes& plain) {
  const size_t count = context.num_operands();
  absl::InlinedVector<Type, 5> types(count);
  absl::InlinedVector<const Type*, 5> present(count);
  for (size_t i = 0; i < count; ++i) {
    if (context.has(i)) present[i] = &(types[i] = channels_first(context.type(i)));
  }
  const absl::InlinedVector<const Tensor*, 5> no_values(count);
  ResultTypes results;
  const absl::Status status =
      infer(*Access::record(plain), TypeContext(plain.kind(), present, no_values), results);
  if (!status.ok()) return with_context(status, "with the channels moved to the second axis");
  return reordered(results[0], to_last(results[0]));
}

Value* expand_channels_last(Builder& builder, Operands operands, const AnyAttributes& plain) {
  const auto transposed = [&](Value* x, const Permutation& order) {
    if (!x->type().has_rank()) builder.fail(error("the rank of an operand is not known"));
    return order.is_identity() ? x : builder.apply<Transpose>({x}, {order.to_vector()});
  };
  std::vector<Value*> moved;
  for (Value* x : operands) moved.push_back(x ? transposed(x, to_last(x->type()).inverse()) : x);
  Value* y = builder.create(plain, moved)->result();
  return transposed(y, to_last(y->type()));
}

template <class Interface>
std::optional<Interface> ask_channels_last(const Op* op, const AnyAttributes& plain) {
  Graph alone;
  absl::InlinedVector<Value*, 5> operands;
  for (const Value* x : op->operands()) {
    if (x && !x->type().has_rank()) return std::nullopt;
    operands.push_back(x ? alone.add_input("", channels_first(x->type())) : nullptr);
  }
  std::optional<Interface> answer = Interface::of(Builder(alone).create(plain, operands));
  if (answer) move_channels(op, *answer);
  return answer;
}

template std::optional<AxisMap> ask_channels_last(const Op*, const AnyAttributes&);
template std::optional<SlidingWindow> ask_channels_last(const Op*, const AnyAttributes&);
template std::optional<Weights> ask_channels_last(const Op*, const AnyAttributes&);
template std::optional<Work> ask_channels_last(const Op*, const AnyAttributes&);

}  // namespace coco::internal

namespace coco {

std::optional<AnyAttributes> with_channels_last(const AnyAttributes& attributes) {
  return internal::other_form(internal::ChannelsLastOps(), attributes, /*wants_last=*/true);
}

std::optional<AnyAttributes> with_channels_first(const AnyAttributes& attributes) {
  return internal::other_form(internal::ChannelsLastOps(), attributes, /*wants_last=*/false);
}

}  // namespace coco
