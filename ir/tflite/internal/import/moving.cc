// The operators that move, pick or compare elements. Quantised ones work on the integers as they
// are.
#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

#include "coco/ir/graph/constant.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/tflite/internal/import/operator_reader.h"
#include "coco/ir/tflite/internal/operators/operator_table.h"

namespace coco::internal::tflite {
namespace {

constexpr int64_t kToTheEnd = std::numeric_limits<int64_t>::max();
constexpr int64_t kToTheStart = std::numeric_limits<int64_t>::min();

// Inference does not follow a symbol through arithmetic in i32, which might wrap. But one size that
// is unknown follows from the number of elements.
void solve_open_size(Value* value, const Dim& elements) {
  if (!value->type().has_rank()) return;
  Shape shape = value->type().shape();
  const auto open = std::find_if_not(shape.begin(), shape.end(), std::mem_fn(&Dim::is_known));
  if (open == shape.end()) return;
  *open = 1;
  const Dim rest = product(shape);
  if (!rest.is_static() || rest == 0) return;
  *open = floor_div(elements, rest);
  value->set_type(Type(value->type().dtype(), std::move(shape)));
}

}  // namespace

Value* OperatorReader::read_reshape() {
  const Value* given = optional_input(1);
  const bool has_list = given && given->type().rank() == 1 && given->type().dtype() == DType::kI32;
  if (has_list && !constant_of(given)) {
    Value* y = apply<Reshape>({inputs_[0], index_input(1)}, {/*allow_zero=*/true});
    if (y) solve_open_size(y, inputs_[0]->type().num_elements());
    return y;
  }
  const std::vector<int32_t>& declared = output_entry().shape;
  Integers shape = has_list              ? constant_integers(1).value_or(Integers())
                   : op_.options.find(0) ? op_.options.integers(0)
                                         : Integers(declared.begin(), declared.end());
  if (!has_list && shape == Integers{0}) shape.clear();  // As old converters spelt a scalar.
  const bool has_zero = std::count(shape.begin(), shape.end(), 0) > 0;
  return apply<Reshape>({inputs_[0], integers(shape)}, {has_zero});
}

Value* OperatorReader::read_pad() {
  Value* x = inputs_[0];
  const Integers pairs = constant_integers(1).value_or(Integers());
  Integers pads(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) pads[i % 2 * (pairs.size() / 2) + i / 2] = pairs[i];
  const auto is_beyond = [&](int64_t most) {
    return std::any_of(pads.begin(), pads.end(),
                       [&](int64_t amount) { return amount < 0 || amount > most; });
  };
  if (is_beyond(std::numeric_limits<int32_t>::max()))
    return fail("an amount is negative or too large");
  if (op_.code == Code::kMirrorPad) {
    if (option<int8_t>(0) != 0 && is_beyond(1))
      return unsupported("it is symmetric, by more than one element");
    for (size_t i = 0; i < std::min(pairs.size(), 2 * x->type().rank()); ++i) {
      if (pairs[i] > 0 &&
          always_at_most(x->type().shape()[i / 2], pairs[i] - (option<bool>(0) ? 1 : 0)))
        return fail("it mirrors more elements than there are");
    }
    return apply<Pad>({x, integers(pads)},
                      {option<int8_t>(0) == 0 ? PadMode::kReflect : PadMode::kEdge});
  }
  if (Value* value = optional_input(2)) return marked(apply<Pad>({x, integers(pads), value}));
  const int64_t zero_point =
      output_entry().scales.single().value_or(QuantizationParams()).zero_point;
  if (!kQuantizedTypes.contains(x->type().dtype()) || zero_point == 0)
    return apply<Pad>({x, integers(pads)});
  const auto [least, most] = IntegerScaling().range(x->type().dtype());
  if (zero_point < least || zero_point > most) return fail("its zero point is out of range");
  return apply<Pad>({x, integers(pads), scalar_like(static_cast<double>(zero_point), x)});
}

Value* OperatorReader::read_strided_slice() {
  if (!has_inputs(4)) return nullptr;
  const auto has_bit = [&](uint16_t mask, size_t axis) {
    return (option<uint32_t>(mask) >> axis & 1) != 0;
  };
  if (option<int32_t>(2) != 0 || option<int32_t>(3) != 0 || option<bool>(5))
    return unsupported("it has an ellipsis, new axes or an offset");
  Integers steps = constant_integers(3).value_or(Integers());
  if (steps.size() > inputs_[0]->type().rank()) return fail("it has more strides than axes");
  const bool has_masks = (option<int32_t>(0) | option<int32_t>(1) | option<int32_t>(4)) != 0;
  const bool goes_forwards =
      std::all_of(steps.begin(), steps.end(), [](int64_t step) { return step > 0; });
  if (!has_masks && goes_forwards && (!constant_of(inputs_[1]) || !constant_of(inputs_[2])))
    return apply<Slice>({inputs_[0], index_input(1), index_input(2), nullptr, integers(steps)});
  Integers starts = constant_integers(1).value_or(Integers());
  Integers ends = constant_integers(2).value_or(Integers());
  if (starts.size() != steps.size() || ends.size() != steps.size())
    return fail("its lists differ in length");
  Integers dropped;
  for (size_t axis = 0; axis < steps.size(); ++axis) {
    if (has_bit(0, axis)) starts[axis] = steps[axis] > 0 ? 0 : -1;
    if (has_bit(1, axis)) ends[axis] = steps[axis] > 0 ? kToTheEnd : kToTheStart;
    if (steps[axis] < 0 && starts[axis] < -1 &&
        !always_at_most(-(starts[axis] + 1), inputs_[0]->type().shape()[axis] - 1))
      return unsupported("it goes backwards, and may start before its axis");
    if (!has_bit(4, axis)) continue;
    ends[axis] = starts[axis] == -1 || starts[axis] == kToTheEnd ? kToTheEnd : starts[axis] + 1;
    steps[axis] = 1;
    dropped.push_back(static_cast<int64_t>(axis));
  }
  Value* y = apply<Slice>({inputs_[0], integers(starts), integers(ends), nullptr, integers(steps)});
  return dropped.empty() ? y : marked(apply<Squeeze>({y, integers(dropped)}));
}

Value* OperatorReader::read_slice() {
  const Integers starts = constant_integers(1).value_or(Integers());
  Integers ends = constant_integers(2).value_or(Integers());
  if (starts.size() != ends.size()) return fail("its lists differ in length");
  for (size_t axis = 0; axis < ends.size(); ++axis) {
    if (starts[axis] < 0 || ends[axis] < -1 || ends[axis] > kToTheEnd - starts[axis])
      return fail("a start or a size is out of range");
    ends[axis] = ends[axis] == -1 ? kToTheEnd : starts[axis] + ends[axis];
  }
  return marked(apply<Slice>({inputs_[0], integers(starts), integers(ends)}));
}

Value* OperatorReader::read_reverse() {
  const Integers axes = constant_integers(1).value_or(Integers());
  Value* backwards = integers(Integers(axes.size(), -1));
  return marked(apply<Slice>({inputs_[0], backwards, integers(Integers(axes.size(), kToTheStart)),
                              integers(axes), backwards}));
}

Value* OperatorReader::read_pack() {
  if (!has_inputs(inputs_.size())) return nullptr;
  Value* axis = integers({option<int32_t>(1)});
  std::vector<Value*> rows(inputs_.size());
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = apply<Unsqueeze>({inputs_[i], axis});
  return marked(apply<Concat>(rows, {option<int32_t>(1)}));
}

template <class T>
Value* OperatorReader::read_arg_extreme() {
  const Integers axis = constant_integers(1).value_or(Integers());
  if (axis.size() != 1) return fail("it does not have one axis");
  return as_declared(apply<T>({inputs_[0]}, {axis[0], /*keepdims=*/false}));
}

Op* OperatorReader::read_split() {
  const bool is_even = op_.code != Code::kSplitV;
  const auto count = static_cast<int64_t>(op_.outputs.size());
  Value* x = optional_input(op_.code == Code::kSplit ? 1 : 0);
  const Integers axis = op_.code == Code::kUnpack
                            ? Integers{option<int32_t>(1)}
                            : constant_integers(is_even ? 0 : 2).value_or(Integers());
  const absl::StatusOr<size_t> place =
      resolve_axis(axis.size() == 1 ? axis[0] : kToTheEnd, x ? x->type().rank() : 0);
  if (!place.ok()) return fail("it does not have one axis that is in range");
  check_row(x);
  const Dim& size = x->type().shape()[*place];
  if (is_even && size.is_static() && size.value() % count != 0)
    return fail("its pieces are not equal");
  if (is_even) return create(AnyAttributes::of<Split>({axis[0], count}), {x});
  Integers sizes = constant_integers(1).value_or(Integers());
  if (const auto open = std::find(sizes.begin(), sizes.end(), -1); open != sizes.end()) {
    const Dim rest = std::accumulate(sizes.begin(), sizes.end(), size - 1, std::minus<>());
    if (!rest.is_static()) return unsupported("the size of a piece is not fixed");
    *open = rest.value();
  }
  return create(AnyAttributes::of<Split>({axis[0], std::nullopt}), {x, integers(sizes)});
}

// Empty for an operator that has one result.
std::vector<Value*> OperatorReader::read_several() {
  if (op_.code == Code::kTopkV2) {
    check_row(inputs_[0]);
    check_one_scale();
    Op* top = constant_integers(1)
                  ? create(AnyAttributes(kind_of<TopK>()), {inputs_[0], index_input(1)})
                  : nullptr;
    return top ? std::vector{top->result(0), as_declared(top->result(1), 1)}
               : std::vector<Value*>();
  }
  if (op_.code != Code::kSplit && op_.code != Code::kSplitV && op_.code != Code::kUnpack) return {};
  check_one_scale();
  Op* split = read_split();
  if (!split) return {};
  std::vector<Value*> pieces(split->results().begin(), split->results().end());
  if (op_.code != Code::kUnpack) return pieces;
  marked(split->result());
  Value* axis = integers({option<int32_t>(1)});
  for (Value*& piece : pieces) piece = apply<Squeeze>({piece, axis});
  return pieces;
}

Value* OperatorReader::read_moving() {
  using C = Code;
  Value* x = inputs_[0];
  const bool is_second = op_.code == C::kSelect || op_.code == C::kSelectV2 ||
                         op_.code == C::kFill || op_.code == C::kEmbeddingLookup;
  if (is_second && !has_inputs(2)) return nullptr;
  check_row(is_second ? inputs_[1] : x);
  if (op_.code != C::kCast && op_.code != C::kReshape) check_one_scale();
  switch (op_.code) {
    case C::kReshape:
      return read_reshape();
    case C::kSqueeze: {
      const Integers axes = op_.options.integers(0);
      return marked(apply<Squeeze>({x, axes.empty() ? nullptr : integers(axes)}));
    }
    case C::kExpandDims:
      return constant_integers(1) ? marked(apply<Unsqueeze>({x, index_input(1)})) : nullptr;
    case C::kTranspose: {
      Integers order = constant_integers(1).value_or(Integers());
      for (int64_t& axis : order) axis += axis < 0 ? static_cast<int64_t>(order.size()) : 0;
      if (order.size() != x->type().rank()) return fail("its permutation does not have each axis");
      return apply<Transpose>({x}, {order});
    }
    case C::kConcatenation:
      if (option<uint8_t>(1) != 0) return unsupported("it has a fused activation");
      return apply<Concat>(inputs_, {option<int32_t>(0)});
    case C::kPack:
      return read_pack();
    case C::kPad:
    case C::kPadv2:
    case C::kMirrorPad:
      return read_pad();
    case C::kStridedSlice:
      return read_strided_slice();
    case C::kSlice:
      return read_slice();
    case C::kReverseV2:
      return read_reverse();
    case C::kTile:
      return apply<Tile>({x, index_input(1)});
    case C::kBroadcastTo:
      return marked(apply<Expand>({x, index_input(1)}));
    case C::kFill:
      if (inputs_[1]->type().rank() != 0) return fail("its value is no scalar");
      return marked(apply<Expand>({inputs_[1], index_input(0)}));
    case C::kGather:
      if (option<int32_t>(1) != 0) return unsupported("it has batch_dims");
      return marked(apply<Gather>({x, optional_input(1)}, {option<int32_t>(0)}));
    case C::kEmbeddingLookup:
      return marked(apply<Gather>({inputs_[1], x}));
    case C::kGatherNd:
      if (!has_inputs(2)) return nullptr;
      return marked(apply<GatherND>({x, inputs_[1]->type().dtype() == DType::kI32
                                            ? apply<Cast>({inputs_[1]}, {DType::kI64})
                                            : inputs_[1]}));
    case C::kDepthToSpace:
      return apply<ChannelsLast<DepthToSpace>>({x}, {option<int32_t>(0)});
    case C::kSpaceToDepth:
      return apply<ChannelsLast<SpaceToDepth>>({x}, {option<int32_t>(0)});
    case C::kShape:
      return as_declared(apply<ShapeOf>({x}));
    case C::kCast: {
      const DType to = dtype_of_tensor_type(output_entry().type).value_or(DType::kUnknown);
      if (!lists_dtype(find_row(op_.code)->in_litert, to))
        return unsupported("it casts to ", to_string(to));
      return marked(apply<Cast>({x}, {to}));
    }
    case C::kArgMax:
      return read_arg_extreme<ArgMax>();
    case C::kArgMin:
      return read_arg_extreme<ArgMin>();
    case C::kNotEqual:
      return apply<Not>({apply<Equal>(inputs_)});
    case C::kSelect:
      if (x->type().rank() != 0 && x->type().rank() != inputs_[1]->type().rank())
        return unsupported("its condition picks whole rows");
      return marked(apply<Where>(inputs_));
    default:
      const OpKind* kind = find_row(op_.code)->kind;
      if (!kind) return unsupported("its input is not sparse");
      if (inputs_.size() != (op_.code == C::kSelectV2 ? 3 : 2))
        return fail("it has ", count_of(inputs_.size(), "input"));
      Op* op = create(AnyAttributes(*kind), inputs_);
      return op ? op->result() : nullptr;
  }
}

}  // namespace coco::internal::tflite
