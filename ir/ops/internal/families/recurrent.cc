#include "coco/ir/ops/recurrent.h"

#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"

namespace coco {
namespace {

using internal::check_shape;

struct CellLayout {
  int64_t gates;
  size_t activations;
  size_t states;
};

absl::Status check_recurrent(const internal::RecurrentAttributes& attributes,
                             const CellLayout& cell) {
  if (attributes.hidden_size < 1)
    return error("hidden_size is ", attributes.hidden_size, ", expected at least 1");
  if (attributes.clip && !(*attributes.clip > 0))
    return error("clip is ", *attributes.clip, ", expected more than 0");
  const size_t found = attributes.activations.size();
  const size_t expected = cell.activations * attributes.num_directions();
  // ONNX's default for an RNN lists two, whatever its direction.
  if (found == 0 || found == expected || (found == 2 && expected == 1)) return absl::OkStatus();
  return error("activations has ", internal::count_of(found, "name"), ", expected ", expected);
}

absl::StatusOr<std::vector<Type>> infer_recurrent(const TypeContext& context,
                                                  const internal::RecurrentAttributes& attributes,
                                                  const CellLayout& cell) {
  COCO_RETURN_IF_ERROR(check_recurrent(attributes, cell));
  COCO_ASSIGN_OR_RETURN(
      const DType dtype,
      context.dtype(kFloatTypes, {LSTM::kX, LSTM::kWeight, LSTM::kRecurrence, LSTM::kBias,
                                  LSTM::kInitialHidden, LSTM::kInitialCell, LSTM::kPeepholes}));
  COCO_RETURN_IF_ERROR(context.dtype({DType::kI32}, {LSTM::kLengths}).status());
  COCO_ASSIGN_OR_RETURN(const Shape x, context.shape(LSTM::kX, 3));
  const Dim& time = x[attributes.batch_first ? 1 : 0];
  const Dim& batch = x[attributes.batch_first ? 0 : 1];
  const Dim directions = attributes.num_directions();
  const Dim hidden = attributes.hidden_size;
  const Dim gates = hidden * cell.gates;
  COCO_RETURN_IF_ERROR(check_shape(context, LSTM::kWeight, {directions, gates, x[2]}));
  COCO_RETURN_IF_ERROR(check_shape(context, LSTM::kRecurrence, {directions, gates, hidden}));
  COCO_RETURN_IF_ERROR(check_shape(context, LSTM::kBias, {directions, gates * 2}));
  COCO_RETURN_IF_ERROR(check_shape(context, LSTM::kLengths, {batch}));
  COCO_RETURN_IF_ERROR(check_shape(context, LSTM::kPeepholes, {directions, hidden * 3}));

  Shape state = {directions, batch, hidden};
  if (attributes.batch_first) std::swap(state[0], state[1]);
  COCO_RETURN_IF_ERROR(check_shape(context, LSTM::kInitialHidden, state));
  COCO_RETURN_IF_ERROR(check_shape(context, LSTM::kInitialCell, state));
  std::vector<Type> results(1 + cell.states, Type(dtype, state));
  state.insert(state.begin() + (attributes.batch_first ? 1 : 0), time);
  results[0] = Type(dtype, std::move(state));
  return results;
}

}  // namespace

absl::StatusOr<std::vector<Type>> RNN::infer(const TypeContext& context,
                                             const Attributes& attributes) {
  return infer_recurrent(context, attributes, {/*gates=*/1, /*activations=*/1, /*states=*/1});
}

absl::StatusOr<std::vector<Type>> GRU::infer(const TypeContext& context,
                                             const Attributes& attributes) {
  return infer_recurrent(context, RNN::Attributes::of(attributes),
                         {/*gates=*/3, /*activations=*/2, /*states=*/1});
}

absl::StatusOr<std::vector<Type>> LSTM::infer(const TypeContext& context,
                                              const Attributes& attributes) {
  return infer_recurrent(context, RNN::Attributes::of(attributes),
                         {/*gates=*/4, /*activations=*/3, /*states=*/2});
}

// Each step of each sequence meets every weight.
template <class T>
std::optional<Work> internal::RecurrentOp<T>::work() const {
  const Type& x = this->operand(kX)->type();
  if (!x.has_rank()) return std::nullopt;
  return Work{x.shape()[0] * x.shape()[1] *
              (this->operand(kWeight)->type().num_elements() +
               this->operand(kRecurrence)->type().num_elements())};
}

template struct internal::RecurrentOp<RNN>;
template struct internal::RecurrentOp<GRU>;
template struct internal::RecurrentOp<LSTM>;

}  // namespace coco
