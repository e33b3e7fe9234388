#include "coco/ir/ops/recurrent.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/matrix_product.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/widening.h"
#include "coco/ir/cpu/internal/loops/workspace.h"

namespace coco::internal {
namespace {

struct GateFunction {
  template <class T>
  T operator()(T x) const {
    if (kind == GateActivation::kSigmoid) return sigmoid(x);
    return kind == GateActivation::kTanh ? hyperbolic_tangent(x) : unusual(x);
  }

  template <class T>
  [[gnu::noinline]] T unusual(T x) const {
    switch (kind) {
      case GateActivation::kReLU:
        return std::max(x, T{0});
      case GateActivation::kSoftsign:
        return x / (1 + std::abs(x));
      case GateActivation::kSoftplus:
        return softplus(x);
      case GateActivation::kLeakyReLU:
        return x < 0 ? alpha * x : x;
      case GateActivation::kThresholdedReLU:
        return x > alpha ? x : 0;
      case GateActivation::kElu:
        return elu(x, alpha);
      case GateActivation::kHardSigmoid:
        return clamp_to_unit<T>(alpha * x + beta);
      case GateActivation::kAffine:
        return alpha * x + beta;
      default:
        return alpha * hyperbolic_tangent(beta * x);
    }
  }

  GateActivation kind;
  float alpha;
  float beta;
};

// Those of each direction in turn. A parameter that is not given is that of the op of that name.
std::vector<GateFunction> gate_functions(const RecurrentAttributes& attributes,
                                         const std::vector<GateActivation>& usual) {
  const auto take = [](const std::vector<float>& list, size_t& taken, float otherwise) {
    return taken < list.size() ? list[taken++] : otherwise;
  };
  std::vector<GateFunction> functions;
  size_t alphas = 0;
  size_t betas = 0;
  for (size_t i = 0; i < usual.size() * attributes.num_directions(); ++i) {
    const GateActivation kind =
        attributes.activations.empty() ? usual[i % usual.size()] : attributes.activations[i];
    GateFunction f = {kind, 1, 0};
    if (kind == GateActivation::kLeakyReLU) f.alpha = 0.01F;
    if (kind == GateActivation::kHardSigmoid) f = {kind, 0.2F, 0.5F};
    if (kind == GateActivation::kScaledTanh) f.beta = 1;
    if (kind >= GateActivation::kLeakyReLU)
      f.alpha = take(attributes.activation_alpha, alphas, f.alpha);
    if (kind >= GateActivation::kHardSigmoid)
      f.beta = take(attributes.activation_beta, betas, f.beta);
    functions.push_back(f);
  }
  return functions;
}

// One direction of a layer, at one step of one sequence.
template <class T>
struct Cell {
  // Adds to `count` gates of `to`, from `first` on, their part of state * recurrence + its bias.
  void recur(const T* state, int64_t first, int64_t count, T* to) const {
    multiply_add_transposed<T>(1, size, count * size, {state, size},
                               {recurrence + first * size * size, size}, {to, width});
    for (int64_t i = 0; bias && i < count * size; ++i) to[i] += bias[first * size + i];
  }
  T activate(size_t function, T x) const { return functions[function](std::clamp(x, -clip, clip)); }

  int64_t size;   // H.
  int64_t width;  // G * H.
  T clip;
  const GateFunction* functions;
  const T* recurrence;
  const T* bias;
  const T* peepholes;
  T* spare;  // Room for H elements.
  T* gates;  // They start as x * weight + its bias.
  T* hidden;
  T* memory;
};

template <class T>
void advance(const RNN::Attributes& /*attributes*/, const Cell<T>& cell) {
  cell.recur(cell.hidden, 0, 1, cell.gates);
  for (int64_t i = 0; i < cell.size; ++i) cell.hidden[i] = cell.activate(0, cell.gates[i]);
}

template <class T>
void advance(const GRU::Attributes& attributes, const Cell<T>& cell) {
  const T* update = cell.gates;
  const T* reset = update + cell.size;
  T* fresh = cell.gates + 2 * cell.size;
  cell.recur(cell.hidden, 0, 2, cell.gates);
  for (int64_t i = 0; i < 2 * cell.size; ++i) cell.gates[i] = cell.activate(0, cell.gates[i]);
  if (attributes.linear_before_reset) {
    std::fill_n(cell.spare, cell.size, 0);
    cell.recur(cell.hidden, 2, 1, cell.spare);
    for (int64_t i = 0; i < cell.size; ++i) fresh[i] += reset[i] * cell.spare[i];
  } else {
    for (int64_t i = 0; i < cell.size; ++i) cell.spare[i] = reset[i] * cell.hidden[i];
    cell.recur(cell.spare, 2, 1, fresh);
  }
  for (int64_t i = 0; i < cell.size; ++i)
    cell.hidden[i] = (1 - update[i]) * cell.activate(1, fresh[i]) + update[i] * cell.hidden[i];
}

template <class T>
void advance(const LSTM::Attributes& attributes, const Cell<T>& cell) {
  enum Gate { kInput, kOutput, kForget, kFresh };
  cell.recur(cell.hidden, 0, 4, cell.gates);
  for (int64_t i = 0; i < cell.size; ++i) {
    T& memory = cell.memory[i];
    const auto gate = [&](Gate which) {
      const int64_t at = which * cell.size + i;
      return cell.activate(0, cell.gates[at] + (cell.peepholes ? cell.peepholes[at] * memory : 0));
    };
    const T input = gate(kInput);
    const T forget = attributes.input_forget ? 1 - input : gate(kForget);
    memory = forget * memory + input * cell.activate(1, cell.gates[kFresh * cell.size + i]);
    cell.hidden[i] = gate(kOutput) * cell.functions[2](memory);
  }
}

// Runs one layer, whose every step `advance` takes.
template <class T>
class Recurrence {
 public:
  Recurrence(KernelContext& context, const RecurrentAttributes& attributes)
      : context_(context),
        attributes_(attributes),
        arrays_(context),
        time_(context.input(LSTM::kX).shape()[attributes.batch_first ? 1 : 0]),
        batch_(context.input(LSTM::kX).shape()[attributes.batch_first ? 0 : 1]),
        directions_(attributes.num_directions()),
        size_(attributes.hidden_size),
        width_(context.input(LSTM::kWeight).shape()[1]) {}

  absl::Status run(const std::vector<GateActivation>& usual,
                   absl::FunctionRef<void(const Cell<T>&)> advance) {
    COCO_RETURN_IF_ERROR(prepare());
    COCO_ASSIGN_OR_RETURN(const T* bias, arrays_.template input<T>(LSTM::kBias));
    COCO_ASSIGN_OR_RETURN(const T* peepholes, arrays_.template input<T>(LSTM::kPeepholes));
    COCO_ASSIGN_OR_RETURN(const T* recurrence, arrays_.template input<T>(LSTM::kRecurrence));
    const std::vector<GateFunction> functions = gate_functions(attributes_, usual);
    for (int64_t d = 0; d < directions_; ++d) {
      Cell<T> cell{};
      cell.size = size_;
      cell.width = width_;
      cell.clip = attributes_.clip.value_or(std::numeric_limits<float>::infinity());
      cell.functions = &functions[d * usual.size()];
      cell.bias = bias ? bias + (2 * d + 1) * width_ : nullptr;
      cell.peepholes = peepholes ? peepholes + 3 * d * size_ : nullptr;
      cell.recurrence = recurrence + d * width_ * size_;
      COCO_ASSIGN_OR_RETURN(cell.spare, arrays_.template zeros<T>({size_}));
      COCO_ASSIGN_OR_RETURN(T* const gates, project(d, bias ? bias + 2 * d * width_ : nullptr));
      for (int64_t n = 0; n < batch_; ++n) run_sequence(d, n, gates, cell, advance);
    }
    return arrays_.finish();
  }

 private:
  // Makes the results, with the initial states in the place of the last.
  absl::Status prepare() {
    COCO_ASSIGN_OR_RETURN(x_, arrays_.template input<T>(LSTM::kX));
    COCO_ASSIGN_OR_RETURN(lengths_, arrays_.template input<int64_t>(LSTM::kLengths));
    for (int64_t n = 0; lengths_ && n < batch_; ++n) {
      if (lengths_[n] < 0 || lengths_[n] > time_)
        return error("a length is ", lengths_[n], ", expected 0 to ", time_);
    }
    COCO_ASSIGN_OR_RETURN(history_, arrays_.template result<T>(0));
    for (size_t i = 0; i + 1 < context_.num_results(); ++i) {
      COCO_ASSIGN_OR_RETURN(states_[i], arrays_.template result<T>(i + 1));
      COCO_ASSIGN_OR_RETURN(const T* first, arrays_.template input<T>(LSTM::kInitialHidden + i));
      if (first) std::copy_n(first, directions_ * batch_ * size_, states_[i]);
    }
    return absl::OkStatus();
  }

  // x * weight + bias, for every step at once.
  absl::StatusOr<T*> project(int64_t direction, const T* bias) {
    const int64_t inner = context_.input(LSTM::kX).shape()[2];
    COCO_ASSIGN_OR_RETURN(const T* weight, arrays_.template input<T>(LSTM::kWeight));
    COCO_ASSIGN_OR_RETURN(T* const gates, arrays_.template zeros<T>({time_, batch_, width_}));
    for (int64_t i = 0; bias && i < time_ * batch_; ++i)
      std::copy_n(bias, width_, gates + i * width_);
    multiply_add_transposed<T>(time_ * batch_, inner, width_, {x_, inner},
                               {weight + direction * width_ * inner, inner}, {gates, width_});
    return gates;
  }

  void run_sequence(int64_t d, int64_t n, T* gates, Cell<T> cell,
                    absl::FunctionRef<void(const Cell<T>&)> advance) {
    const bool is_batch_first = attributes_.batch_first;
    const int64_t state = (is_batch_first ? n * directions_ + d : d * batch_ + n) * size_;
    cell.hidden = states_[0] + state;
    cell.memory = states_[1] ? states_[1] + state : nullptr;
    const int64_t length = lengths_ ? lengths_[n] : time_;
    const bool is_reversed = d == 1 || attributes_.direction == RecurrentDirection::kReverse;
    for (int64_t step = 0; step < length; ++step) {
      const int64_t t = is_reversed ? length - 1 - step : step;
      cell.gates = gates + (is_batch_first ? n * time_ + t : t * batch_ + n) * width_;
      advance(cell);
      const int64_t row =
          is_batch_first ? (n * time_ + t) * directions_ + d : (t * directions_ + d) * batch_ + n;
      std::copy_n(cell.hidden, size_, history_ + row * size_);
    }
    for (T* last : {cell.hidden, cell.memory}) {
      if (last && length == 0) std::fill_n(last, size_, 0);
    }
  }

  KernelContext& context_;
  const RecurrentAttributes& attributes_;
  Workspace arrays_;
  const int64_t time_, batch_, directions_, size_, width_;
  const T* x_ = nullptr;
  const int64_t* lengths_ = nullptr;
  T* history_ = nullptr;
  T* states_[2] = {};
};

template <class Layer>
absl::Status recurrent(KernelContext& context, const std::vector<GateActivation>& usual) {
  const auto& attributes = context.attributes<Layer>();
  return dispatch_widened<kFloatTypes>(context.input(0).dtype(), [&](auto zero) {
    using T = decltype(zero);
    return Recurrence<T>(context, RecurrentAttributes::of(attributes))
        .run(usual, [&](const Cell<T>& cell) { advance(attributes, cell); });
  });
}

}  // namespace

template <>
absl::Status cpu_kernel<RNN>(KernelContext& context) {
  return recurrent<RNN>(context, {GateActivation::kTanh});
}

template <>
absl::Status cpu_kernel<GRU>(KernelContext& context) {
  return recurrent<GRU>(context, {GateActivation::kSigmoid, GateActivation::kTanh});
}

template <>
absl::Status cpu_kernel<LSTM>(KernelContext& context) {
  return recurrent<LSTM>(context,
                         {GateActivation::kSigmoid, GateActivation::kTanh, GateActivation::kTanh});
}

}  // namespace coco::internal
