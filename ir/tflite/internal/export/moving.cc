// The ops that move, pick or compare elements.
#include <algorithm>
#include <limits>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/rewrite/numbers.h"
#include "coco/ir/tflite/internal/export/translator.h"
#include "coco/ir/tflite/internal/operators/operator_table.h"

namespace coco::internal::tflite {
namespace {

constexpr int64_t kLargestIndex = std::numeric_limits<int32_t>::max();

// Whether it is a Squeeze or an Unsqueeze of that one axis.
bool is_at_axis(const Op* op, int64_t axis) {
  return op && op->operand(1) && as_static(operand_integers(op, 1)) == std::vector{axis};
}

// Whether a computed list of i64 keeps its values in i32.
bool is_narrow(const Op* op, size_t index) {
  const Value* list = op->operand(index);
  const auto* widened = dyn_cast<Cast>(list->producer());
  if (constant_of(list) || (widened ? widened->operand(0) : list)->type().dtype() == DType::kI32)
    return true;
  const std::optional<Shape> elements = operand_integers(op, index);
  return elements && std::all_of(elements->begin(), elements->end(), [](const Dim& element) {
           return element.is_static() ? std::abs(element.value() / 2) <= kLargestIndex / 2
                                      : element.is_known();
         });
}

}  // namespace

bool are_wrapped(const Value* indices) {
  const auto* choice = dyn_cast<Where>(indices->producer());
  const auto* test =
      choice ? dyn_cast<Less>(choice->operand(Where::kCondition)->producer()) : nullptr;
  if (!test || test->operand(0) != choice->operand(Where::kY) || !is_splat_of(test->operand(1), 0))
    return false;
  const Value* wrapped = choice->operand(Where::kX);
  return isa<Add>(wrapped->producer()) || wrapped == test->operand(0);  // If the size is 0.
}

absl::Status Translator::reshape() {
  if (!may_absorb(op_) && noted_quantization(op_->result())) made_.has_one_scale = false;
  const Shape& shape = result_type().shape();
  const auto is_open = [](const Dim& size) { return !size.is_static(); };
  const auto open = std::count_if(shape.begin(), shape.end(), is_open);
  const bool can_spell = open == 0 || (open == 1 && std::count(shape.begin(), shape.end(), 0) == 0);
  const std::optional<Integers> given =
      op_->num_operands() > 1 && op_->operand(1) ? numbers(1) : std::nullopt;
  if (as<Squeeze>() && (came_from(op_, Code::kSqueeze) || !can_spell) &&
      (given || !op_->operand(1))) {
    options().set_integers(0, given.value_or(Integers()));
    return begin(Code::kSqueeze, {{x()}});
  }
  if (as<Unsqueeze>() && (came_from(op_, Code::kExpandDims) || !can_spell) && given &&
      given->size() == 1)
    return begin(Code::kExpandDims, {{x()}, scalar((*given)[0])});
  // A shape that was computed in i32 came from TFLite, which may run it at other sizes than the
  // file declares.
  const auto* own = as<Reshape>();
  if (own && !given && indices(op_->operand(1)).form == Port::Form::kAsItIs && own->allow_zero)
    return begin(Code::kReshape, {{x()}, indices(op_->operand(1))});
  if (can_spell) {
    Integers spelled(shape.size());
    std::transform(shape.begin(), shape.end(), spelled.begin(),
                   [&](const Dim& size) { return is_open(size) ? -1 : size.value(); });
    return begin(Code::kReshape, {{x()}, literal(spelled)});
  }
  if (as<Identity>())
    return begin(Code::kReshape, {{x()}, {x(), {}, Port::Form::kSizes, Integers(shape.size())}});
  if (!own) return error("several of its sizes are open");
  if (given && !own->allow_zero)
    return begin(Code::kReshape, {{x()}, {x(), {}, Port::Form::kSizes, *given}});
  const Shape known = operand_integers(op_, 1).value_or(Shape());
  if (!own->allow_zero && std::count(known.begin(), known.end(), 0) > 0)
    return error("its shape is computed, and has a 0");
  return begin(Code::kReshape, {{x()}, indices(op_->operand(1))});
}

absl::Status Translator::concat(int64_t axis) {
  const auto operands = op_->operands();
  const bool packs = came_from(op_, Code::kPack) &&
                     std::all_of(operands.begin(), operands.end(), [&](const Value* row) {
                       return is_at_axis(sole_producer<Unsqueeze>(row), axis);
                     });
  COCO_RETURN_IF_ERROR(begin_on_operands(packs ? Code::kPack : Code::kConcatenation));
  options().set(packs ? 1 : 0, static_cast<int32_t>(axis));
  if (!packs) return absl::OkStatus();
  options().set(0, static_cast<int32_t>(op_->num_operands()));
  for (Port& row : made_.inputs) row.value = row.value->producer()->operand(0);
  return absl::OkStatus();
}

absl::Status Translator::pad(PadMode mode) {
  const auto rank = static_cast<int64_t>(x()->type().rank());
  const std::optional<Integers> amounts = numbers(Pad::kPads);
  const std::optional<Integers> axes =
      op_->operand(Pad::kAxes) ? numbers(Pad::kAxes) : Permutation::identity(rank).to_vector();
  if (!amounts || !axes) return error("its amounts are not fixed");
  Integers pairs(2 * rank);
  for (size_t i = 0; i < amounts->size(); ++i) {
    const int64_t amount = (*amounts)[i];
    const size_t axis = resolve_axis((*axes)[i % axes->size()], rank).value_or(0);
    if (amount < 0 || amount > kLargestIndex) return error("it crops, or adds too much");
    if (amount > 0 &&
        (mode == PadMode::kWrap || (mode == PadMode::kEdge && amount > 1) ||
         (mode == PadMode::kReflect && always_at_most(x()->type().shape()[axis], amount))))
      return error("MIRROR_PAD would add other elements");
    pairs[2 * axis + i / axes->size()] = amount;
  }
  Port table = literal(pairs);
  table.literal = *table.literal.reshape({rank, 2});
  if (mode != PadMode::kConstant) {
    options().set(0, mode == PadMode::kEdge);
    return begin(Code::kMirrorPad, {{x()}, table});
  }
  // Export makes it a PAD if it can, once it knows the zero point.
  const Value* value = op_->operand(Pad::kValue);
  return begin(Code::kPadv2,
               {{x()},
                table,
                {value, value ? Tensor() : Tensor::zeros(made_.dtype, {}).value_or(Tensor())}});
}

absl::Status Translator::slice() {
  const Shape& shape = x()->type().shape();
  const Dim count = op_->operand(Slice::kStarts)->type().num_elements();
  if (!count.is_static()) return error("the number of its axes is not fixed");
  const Integers first_axes =
      Permutation::identity(std::min<size_t>(count.value(), kMaxRank)).to_vector();
  const std::optional<Integers> axes =
      op_->operand(Slice::kAxes) ? numbers(Slice::kAxes) : first_axes;
  const std::optional<Integers> steps =
      op_->operand(Slice::kSteps) ? numbers(Slice::kSteps) : Integers(count.value(), 1);
  const std::optional<Integers> starts = numbers(Slice::kStarts);
  const std::optional<Integers> ends = numbers(Slice::kEnds);
  if (!axes || !steps) return error("its axes or its steps are not fixed");
  for (size_t i = 0; i < axes->size(); ++i) {
    const Dim& size = shape[resolve_axis((*axes)[i], shape.size()).value_or(0)];
    if ((*steps)[i] < 0 && (!starts || !ends || ((*starts)[i] < -1 && !size.is_static())))
      return error("it goes backwards, and TFLite would take nothing if it starts before the axis");
  }
  if (!starts || !ends) {
    if (*axes != first_axes || count != static_cast<int64_t>(shape.size()) ||
        !is_narrow(op_, Slice::kStarts) || !is_narrow(op_, Slice::kEnds))
      return error(
          "its bounds are computed, and are not for each axis in turn or may not fit in i32");
    return begin(Code::kStridedSlice, {{x()},
                                       indices(op_->operand(Slice::kStarts)),
                                       indices(op_->operand(Slice::kEnds)),
                                       literal(*steps)});
  }
  if (came_from(op_, Code::kReverseV2) && *starts == Integers(axes->size(), -1) &&
      *steps == *starts && *ends == Integers(axes->size(), std::numeric_limits<int64_t>::min()))
    return begin(Code::kReverseV2, {{x()}, literal(*axes)});

  Integers begins(shape.size());
  Integers limits(shape.size());
  Integers strides(shape.size(), 1);
  Integers sizes(shape.size(), -1);
  uint32_t open_ends = ~(~0U << std::min<size_t>(shape.size(), 31));
  for (size_t i = 0; i < axes->size(); ++i) {
    const size_t axis = resolve_axis((*axes)[i], shape.size()).value_or(0);
    const Dim& length = result_type().shape()[axis];
    strides[axis] = std::clamp((*steps)[i], -kLargestIndex / 2, kLargestIndex / 2);
    begins[axis] = shape[axis].is_static() && length != 0
                       ? slice_start((*starts)[i], shape[axis].value())
                       : (*starts)[i];
    limits[axis] = (*ends)[i];
    if (strides[axis] > 0 ? limits[axis] < kLargestIndex : limits[axis] > -kLargestIndex) {
      open_ends &= ~(1U << axis);
      sizes[axis] = length.is_static()             ? length.value()
                    : limits[axis] >= begins[axis] ? limits[axis] - begins[axis]
                                                   : -2;
    } else {
      limits[axis] = 0;
    }
  }
  const auto is_below = [](const Integers& list, int64_t least) {
    return std::any_of(list.begin(), list.end(), [&](int64_t number) { return number < least; });
  };
  if (came_from(op_, Code::kSlice) && strides == Integers(shape.size(), 1) &&
      !is_below(begins, 0) && !is_below(sizes, -1))
    return begin(Code::kSlice, {{x()}, literal(begins), literal(sizes)});
  COCO_RETURN_IF_ERROR(
      begin(Code::kStridedSlice, {{x()}, literal(begins), literal(limits), literal(strides)}));
  options().set(1, open_ends);
  const auto* squeeze = dyn_cast<Squeeze>(sole_user(op_->result()));
  const std::optional<Integers> dropped = came_from(squeeze, Code::kStridedSlice)
                                              ? as_static(operand_integers(squeeze, 1))
                                              : std::nullopt;
  const auto can_shrink = [&](int64_t axis) { return axis >= 0 && strides[axis] > 0; };
  if (!dropped || dropped->empty() || !std::all_of(dropped->begin(), dropped->end(), can_shrink))
    return absl::OkStatus();
  uint32_t shrunk = 0;
  for (const int64_t axis : *dropped) shrunk |= 1U << axis;
  options().set(4, shrunk);
  made_.outputs[0].value = squeeze->result();
  return absl::OkStatus();
}

absl::Status Translator::split(int64_t axis) {
  const size_t place = resolve_axis(axis, x()->type().rank()).value_or(0);
  const auto count = static_cast<int32_t>(op_->num_results());
  const auto results = op_->results();
  if (came_from(op_, Code::kUnpack) &&
      std::all_of(results.begin(), results.end(), [&](const Value* piece) {
        return is_at_axis(dyn_cast<Squeeze>(sole_user(piece)), axis);
      })) {
    COCO_RETURN_IF_ERROR(begin(Code::kUnpack, {{x()}}));
    for (Port& piece : made_.outputs) piece.value = sole_user(piece.value)->result();
    options().set(0, count);
    options().set(1, static_cast<int32_t>(axis));
    return absl::OkStatus();
  }
  options().set(0, count);
  if (const Value* sizes = op_->operand(Split::kSplit))
    return begin(Code::kSplitV, {{x()}, indices(sizes), scalar(axis)});
  // On an axis that turns out not to divide, SPLIT fails.
  const Dim& size = x()->type().shape()[place];
  if (!size.is_static() || size.value() % count == 0)
    return begin(Code::kSplit, {scalar(axis), {x()}});
  Integers sizes(count);
  for (const Value* piece : results) sizes[piece->index()] = piece->type().shape()[place].value();
  return begin(Code::kSplitV, {{x()}, literal(sizes), scalar(axis)});
}

absl::Status Translator::expand() {
  const std::optional<Integers> fixed = as_static(result_type().shape());
  const bool fills = x()->type().rank() == 0 && !came_from(op_, Code::kBroadcastTo);
  const bool is_whole = x()->type().rank() == 0 || came_from(op_, Code::kBroadcastTo);
  const Shape& shape = result_type().shape();
  if (!fixed && !is_whole &&
      (operand_integers(op_, Expand::kShape) != shape ||
       std::count(shape.begin(), shape.end(), Dim()) > 0))
    return error("its shape is computed, and may be smaller than its result's");
  Port sizes = fixed && (!is_whole || numbers(Expand::kShape))
                   ? literal(*fixed)
                   : indices(op_->operand(Expand::kShape));
  return fills ? begin(Code::kFill, {sizes, {x()}}) : begin(Code::kBroadcastTo, {{x()}, sizes});
}

// TFLite has no negative indices.
absl::Status Translator::gather(int64_t axis) {
  const Value* picks = op_->operand(Gather::kIndices);
  if (came_from(op_, Code::kEmbeddingLookup) && axis == 0 && picks->type().rank() == 1 &&
      picks->type().dtype() == DType::kI32 && made_.dtype == DType::kF32)
    return begin(Code::kEmbeddingLookup, {{picks}, {x()}});
  options().set(0, static_cast<int32_t>(axis));
  const Tensor* tensor = constant_of(picks);
  if (!tensor) {
    if (!came_from(op_, Code::kGather) && !are_wrapped(picks))
      return error("its indices may be negative");
    return begin_on_operands(Code::kGather);
  }
  const std::vector<double> given = to_doubles(*tensor);
  const Dim& size = x()->type().shape()[resolve_axis(axis, x()->type().rank()).value_or(0)];
  Integers places(given.size());
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i] < 0 && !size.is_static()) return error("it has a negative index");
    places[i] = static_cast<int64_t>(std::clamp(given[i], -0x1p40, 0x1p40)) +
                (given[i] < 0 ? size.value() : 0);
  }
  return begin(Code::kGather,
               {{x()}, {nullptr, *literal(places).literal.reshape(tensor->shape())}});
}

absl::Status Translator::gather_nd() {
  const Value* picks = op_->operand(GatherND::kIndices);
  if (as<GatherND>()->batch_dims != 0) return error("it has batch_dims");
  const std::vector<double> given =
      constant_of(picks) ? to_doubles(*constant_of(picks)) : std::vector<double>{-1};
  if (!came_from(op_, Code::kGatherNd) && !are_wrapped(picks) &&
      std::any_of(given.begin(), given.end(), [](double index) { return index < 0; }))
    return error("its indices may be negative");
  const Port narrow = indices(picks);
  return begin(Code::kGatherNd, {{x()}, narrow.form == Port::Form::kAsItIs ? narrow : Port{picks}});
}

absl::Status Translator::arg_extreme(Code code, const ArgExtremeAttributes& attributes) {
  if (attributes.keepdims || attributes.select_last_index)
    return error("it keeps its axis, or picks the last of equals");
  COCO_RETURN_IF_ERROR(begin(code, {{x()}, scalar(attributes.axis)}));
  made_.outputs[0].value = narrowed(op_->result());
  options().set(0, *tensor_type_of(made_.outputs[0].value->type().dtype()));
  return absl::OkStatus();
}

absl::Status Translator::top_k(const TopK::Attributes& attributes) {
  const std::optional<Integers> count = numbers(1);
  if (!attributes.largest || !count ||
      resolve_axis(attributes.axis, x()->type().rank()).value_or(0) + 1 != x()->type().rank())
    return error("it is not for a fixed number of the largest along the last axis");
  COCO_RETURN_IF_ERROR(begin(Code::kTopkV2, {{x()}, scalar((*count)[0])}));
  Port& places = made_.outputs[1];
  places.value = narrowed(places.value);
  if (places.value->type().dtype() != DType::kI32) places.form = Port::Form::kInt32;
  return absl::OkStatus();
}

absl::Status Translator::convert(DType to) {
  made_.has_one_scale = false;
  if (made_.dtype == DType::kF16 && to == DType::kF32 && !came_from(op_, Code::kCast))
    return begin_on_operands(Code::kDequantize);
  if (!lists_dtype(find_row(Code::kCast)->in_litert, to))
    return error("CAST does not give ", to_string(to));
  return begin_on_operands(Code::kCast);
}

absl::Status Translator::moving() {
  using C = Code;
  if (as<Reshape>() || as<Flatten>() || as<Squeeze>() || as<Unsqueeze>() || as<Identity>())
    return reshape();
  if (const auto* transpose = dyn_cast<Transpose>(op_))
    return begin(C::kTranspose, {{x()}, literal(transpose->permutation()->to_vector())});
  if (const auto* own = as<Concat>()) return concat(own->axis);
  if (const auto* own = as<Pad>()) return pad(own->mode);
  if (as<Slice>()) return slice();
  if (const auto* own = as<Split>()) return split(own->axis);
  if (as<Expand>()) return expand();
  if (as<Tile>()) return begin(C::kTile, {{x()}, indices(op_->operand(Tile::kRepeats))});
  if (const auto* own = as<Gather>()) return gather(own->axis);
  if (as<GatherND>()) return gather_nd();
  if (const auto* own = as<ArgMax>()) return arg_extreme(C::kArgMax, *own);
  if (const auto* own = as<ArgMin>()) return arg_extreme(C::kArgMin, *own);
  if (const auto* own = as<TopK>()) return top_k(*own);
  if (const auto* own = as<Cast>()) return convert(own->to);
  if (as<IsNaN>()) return begin(C::kNotEqual, {{x()}, {x()}});
  if (const auto* own = as<ConstantOfShape>()) {
    const Tensor value = own->value ? *own->value.reshape({}) : Tensor::scalar(0.0F);
    made_.dtype = value.dtype();
    return begin(C::kFill, {indices(x()), {nullptr, value}});
  }
  if (const auto* own = as<ChannelsLast<DepthToSpace>>()) {
    options().set(0, static_cast<int32_t>(own->blocksize));
    return own->mode == DepthOrder::kDcr ? begin_on_operands(C::kDepthToSpace)
                                         : error("its mode is crd");
  }
  if (const auto* own = as<ChannelsLast<SpaceToDepth>>()) {
    options().set(0, static_cast<int32_t>(own->blocksize));
    return begin_on_operands(C::kSpaceToDepth);
  }
  if (const auto* own = as<ShapeOf>()) {
    if (own->start != 0 || own->end) return error("it gives only some of the sizes");
    COCO_RETURN_IF_ERROR(begin_on_operands(C::kShape));
    made_.outputs[0].value = narrowed(op_->result());
    options().set(0, *tensor_type_of(made_.outputs[0].value->type().dtype()));
    return absl::OkStatus();
  }
  const OperatorRow* row = find_row(attributes_.kind());
  if (!row) return error("TFLite has no such operator");
  if (as<Where>()) {
    made_.dtype = result_type().dtype();
    const bool is_plain = came_from(op_, C::kSelect) && op_->operand(1)->type() == result_type() &&
                          op_->operand(2)->type() == result_type() &&
                          (x()->type().rank() == 0 || x()->type().shape() == result_type().shape());
    return begin_on_operands(is_plain ? C::kSelect : C::kSelectV2);
  }
  if (op_->num_operands() != 2) return error("it does not have two operands");
  const auto* opposite = as<Equal>() ? dyn_cast<Not>(sole_user(op_->result())) : nullptr;
  COCO_RETURN_IF_ERROR(begin_on_operands(opposite ? C::kNotEqual : row->code));
  if (opposite) made_.outputs[0].value = opposite->result();
  return absl::OkStatus();
}

}  // namespace coco::internal::tflite
