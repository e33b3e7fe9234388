// Recurrent layers. With D directions, G gates and a hidden size of H:
//
//   x [T, N, I], weight [D, G*H, I], recurrence [D, G*H, H], bias [D, 2*G*H], lengths i32[N],
//   initial states [D, N, H] -> every hidden state [T, D, N, H], the last states [D, N, H]
//
// `bias` is the weight's and then the recurrence's. Past its length a sequence gives zeros.
#ifndef COCO_IR_OPS_RECURRENT_H_
#define COCO_IR_OPS_RECURRENT_H_

#include <optional>
#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

enum class RecurrentDirection : uint8_t { kForward, kReverse, kBidirectional };
constexpr const char* enum_names(RecurrentDirection /*unused*/) {
  return "forward, reverse, bidirectional";
}

enum class GateActivation : uint8_t {
  kReLU,
  kTanh,
  kSigmoid,
  kSoftsign,
  kSoftplus,
  kLeakyReLU,  // It takes an alpha, as do all after it.
  kThresholdedReLU,
  kElu,
  kHardSigmoid,  // It takes a beta too, as do all after it.
  kAffine,       // alpha * x + beta
  kScaledTanh,   // alpha * tanh(beta * x)
};
constexpr const char* enum_names(GateActivation /*unused*/) {
  return "Relu, Tanh, Sigmoid, Softsign, Softplus, LeakyRelu, ThresholdedRelu, Elu, HardSigmoid, "
         "Affine, ScaledTanh";
}

namespace internal {

struct RecurrentAttributes {
  int64_t hidden_size = 0;
  RecurrentDirection direction = RecurrentDirection::kForward;
  bool batch_first = false;                 // N is the first axis of x, the states and the results.
  std::vector<GateActivation> activations;  // For each direction in turn. Empty for the usual ones.
  std::vector<float> activation_alpha;      // One for each activation that takes one, in order.
  std::vector<float> activation_beta;
  std::optional<float> clip;  // Bounds what each gate's activation is given, either side of 0.
  COCO_ATTRIBUTES(hidden_size, direction, batch_first, activations, activation_alpha,
                  activation_beta, clip);

  // The part of any layer's attributes that all have.
  template <class Attributes>
  static RecurrentAttributes of(const Attributes& layer) {
    return {layer.hidden_size,      layer.direction,       layer.batch_first, layer.activations,
            layer.activation_alpha, layer.activation_beta, layer.clip};
  }
  int64_t num_directions() const { return direction == RecurrentDirection::kBidirectional ? 2 : 1; }
};

template <class T>
struct RecurrentOp : PureOp<T> {
  static constexpr char kOperands[] = "x, weight, recurrence, bias?, lengths?, initial_hidden?";
  enum Operand { kX, kWeight, kRecurrence, kBias, kLengths, kInitialHidden };
  static constexpr int kResults = 2;

  using Interfaces = Implements<Work>;
  std::optional<Work> work() const;
};

}  // namespace internal

// One gate, with Tanh.
struct RNN : internal::RecurrentOp<RNN> {
  static constexpr char kName[] = "coco.RNN";
  using Attributes = internal::RecurrentAttributes;
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context,
                                                 const Attributes& attributes);
};

// The gates are update, reset and hidden. The activations are Sigmoid, for the first two, and Tanh.
struct GRU : internal::RecurrentOp<GRU> {
  static constexpr char kName[] = "coco.GRU";
  struct Attributes {  // As RNN's, and one more.
    int64_t hidden_size = 0;
    RecurrentDirection direction = RecurrentDirection::kForward;
    bool batch_first = false;
    std::vector<GateActivation> activations;
    std::vector<float> activation_alpha;
    std::vector<float> activation_beta;
    std::optional<float> clip;
    bool linear_before_reset = false;  // As in PyTorch: the reset gate scales the product.
    COCO_ATTRIBUTES(hidden_size, direction, batch_first, activations, activation_alpha,
                    activation_beta, clip, linear_before_reset);
  };
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context,
                                                 const Attributes& attributes);
};

// The gates are input, output, forget and cell, and the first three have `peepholes` [D, 3*H]. The
// activations are Sigmoid for those three, Tanh for the cell gate, and Tanh for the cell's output.
struct LSTM : internal::RecurrentOp<LSTM> {
  static constexpr char kName[] = "coco.LSTM";
  static constexpr char kOperands[] =
      "x, weight, recurrence, bias?, lengths?, initial_hidden?, initial_cell?, peepholes?";
  enum CellOperand { kInitialCell = kInitialHidden + 1, kPeepholes };
  static constexpr int kResults = 3;
  struct Attributes {  // As RNN's, and one more.
    int64_t hidden_size = 0;
    RecurrentDirection direction = RecurrentDirection::kForward;
    bool batch_first = false;
    std::vector<GateActivation> activations;
    std::vector<float> activation_alpha;
    std::vector<float> activation_beta;
    std::optional<float> clip;
    bool input_forget = false;  // The forget gate is 1 less the input gate.
    COCO_ATTRIBUTES(hidden_size, direction, batch_first, activations, activation_alpha,
                    activation_beta, clip, input_forget);
  };
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context,
                                                 const Attributes& attributes);
};

namespace internal {
using RecurrentOps = OpList<RNN, GRU, LSTM>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_RECURRENT_H_
