// Loops and recurrent layers, a step at a time.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/recurrent.h"

namespace coco::lowering {
namespace {

// Whether the condition that the body gives is true if the one that it is given is.
bool never_stops_early(const Loop* op) {
  if (!op->operand(Loop::kCondition)) return true;
  const Value* next = op->block(0)->output(0);
  while (isa<Identity>(next->producer())) next = next->producer()->operand(0);
  return known_condition(op, Loop::kCondition) == true &&
         (next == op->block(0)->argument(Loop::kCondition) || is_splat_of(next, 1));
}

// unroll-loop:
//        Loop(2, _, x) { a => f(a) }
//     => f(f(x))
bool unroll_loop(const Loop* op, Rewriter& rewriter, UnrollBudget& budget) {
  const std::optional<Integers> count = as_static(operand_integers(op, Loop::kTripCount));
  if (!count || count->size() != 1) return rewriter.decline("its count is not fixed");
  if (!never_stops_early(op)) return rewriter.decline("it may stop early");
  const Block* body = op->block(0);
  const size_t carried = body->num_arguments() - Loop::kFirstCarried;
  const int64_t steps = std::max<int64_t>(count->front(), 0);
  if (steps == 0 && op->num_results() > carried) return rewriter.decline("it stacks no values");
  auto size = static_cast<int64_t>(op->num_results()) + 1;
  walk(body, [&](const Op* /*inner*/) { ++size; });
  if (!budget.spend(Dim(steps) * size, rewriter)) return false;

  std::vector<const Value*> arguments = operands_of(op);
  const auto in_shape_of = [&](const Tensor& one, size_t argument) {
    const Type& type = body->argument(argument)->type();
    return rewriter.constant(*one.reshape(Integers(type.has_rank() ? type.rank() : 0, 1)));
  };
  arguments[Loop::kCondition] = in_shape_of(Tensor::scalar(true), Loop::kCondition);
  const Value* new_axis = integers_constant(rewriter, {0});
  std::vector<std::vector<const Value*>> stacks(op->num_results() - carried);
  for (int64_t step = 0; step < steps; ++step) {
    arguments[Loop::kTripCount] = in_shape_of(Tensor::scalar(step), Loop::kTripCount);
    const std::vector<const Value*> outputs = rewriter.copy_block(body, arguments);
    std::copy_n(outputs.begin() + 1, carried, arguments.begin() + Loop::kFirstCarried);
    // The loop does not heed it, but the next step may read it.
    if (!op->operand(Loop::kCondition)) arguments[Loop::kCondition] = outputs[0];
    for (size_t i = 0; i < stacks.size(); ++i)
      stacks[i].push_back(rewriter.apply<Unsqueeze>({outputs[1 + carried + i], new_axis}));
  }
  std::vector<const Value*> results(arguments.begin() + Loop::kFirstCarried, arguments.end());
  for (const std::vector<const Value*>& stack : stacks)
    results.push_back(joined(rewriter, stack, 0));
  return rewriter.replace_with(results);
}

// time-first, also for RNN and GRU:
//        LSTM(x, w, r, batch_first=true)
//     => LSTM(Transpose(x, perm=[1,0,2]), w, r), with its results transposed back
template <class Layer>
bool time_first(const Layer* op, Rewriter& rewriter) {
  typename Layer::Attributes attributes = op->attributes();
  if (!std::exchange(attributes.batch_first, false)) return false;
  const auto swapped = [&](const Value* x) { return rewriter.apply<Transpose>({x}, {{1, 0, 2}}); };
  std::vector<const Value*> operands = operands_of(op);
  for (const size_t index :
       {size_t{LSTM::kX}, size_t{LSTM::kInitialHidden}, size_t{LSTM::kInitialCell}}) {
    if (index < operands.size() && operands[index]) operands[index] = swapped(operands[index]);
  }
  const Op* layer = rewriter.create<Layer>(operands, attributes);
  std::vector<const Value*> results = {
      rewriter.apply<Transpose>({layer->result(0)}, {{2, 0, 1, 3}})};
  for (size_t i = 1; i < layer->num_results(); ++i) results.push_back(swapped(layer->result(i)));
  return rewriter.replace_with(results);
}

// One direction of a recurrent layer. Its states are [1, N, H], as are its gates.
struct Cell {
  // What some of the gates take from the state: state * weight + bias.
  struct Recurrence {
    const Value* weight;
    const Value* bias;
  };

  const Value* recur(const Value* state, const Recurrence& part) const {
    const Value* y = rewriter.apply<MatMul>({state, part.weight});
    return part.bias ? add(y, part.bias) : y;
  }
  const Value* add(const Value* a, const Value* b) const { return rewriter.apply<Add>({a, b}); }
  const Value* mul(const Value* a, const Value* b) const { return rewriter.apply<Mul>({a, b}); }
  const Value* one_less(const Value* x) const {
    return rewriter.apply<Sub>({scalar_constant(rewriter, 1, x), x});
  }
  const Value* activate(size_t function, const Value* x) const {
    return rewriter.create(AnyAttributes(*functions[function]), {x})->result();
  }

  Rewriter& rewriter;
  std::vector<const OpKind*> functions{};
  std::vector<Recurrence>
      recurrences{};  // One, or for a GRU, its first two gates' and its last one's.
  std::vector<const Value*> peepholes{};
  const Value* hidden = nullptr;
  const Value* memory = nullptr;
};

// Each takes a step, where `gates` is x * weight + its bias.
void advance(const RNN::Attributes& /*attributes*/, const Value* gates, Cell& cell) {
  cell.hidden = cell.activate(0, cell.add(gates, cell.recur(cell.hidden, cell.recurrences[0])));
}

void advance(const GRU::Attributes& attributes, const Value* gates, Cell& cell) {
  const int64_t size = attributes.hidden_size;
  const Value* recurred = cell.recur(cell.hidden, cell.recurrences[0]);
  const Value* first_two = cell.add(sliced(cell.rewriter, gates, 2, 0, 2 * size), recurred);
  const std::vector<const Value*> opened = split(cell.rewriter, cell.activate(0, first_two), 2, 2);
  const Value* update = opened[0];
  const Value* reset = opened[1];
  const Value* remembered = attributes.linear_before_reset
                                ? cell.mul(reset, cell.recur(cell.hidden, cell.recurrences[1]))
                                : cell.recur(cell.mul(reset, cell.hidden), cell.recurrences[1]);
  const Value* fresh =
      cell.activate(1, cell.add(sliced(cell.rewriter, gates, 2, 2 * size, 3 * size), remembered));
  const Value* taken = cell.mul(cell.one_less(update), fresh);
  cell.hidden = cell.add(taken, cell.mul(update, cell.hidden));
}

void advance(const LSTM::Attributes& attributes, const Value* gates, Cell& cell) {
  enum Gate { kInput, kOutput, kForget, kFresh };
  const std::vector<const Value*> sums =
      split(cell.rewriter, cell.add(gates, cell.recur(cell.hidden, cell.recurrences[0])), 2, 4);
  const auto gate = [&](Gate which) {
    if (cell.peepholes.empty()) return cell.activate(0, sums[which]);
    return cell.activate(0, cell.add(sums[which], cell.mul(cell.memory, cell.peepholes[which])));
  };
  const Value* input = gate(kInput);
  const Value* kept =
      cell.mul(attributes.input_forget ? cell.one_less(input) : gate(kForget), cell.memory);
  cell.memory = cell.add(kept, cell.mul(input, cell.activate(1, sums[kFresh])));
  const Value* output = gate(kOutput);
  cell.hidden = cell.mul(output, cell.activate(2, cell.memory));
}

// Null for one that takes parameters.
const OpKind* kind_of_gate(GateActivation activation) {
  switch (activation) {
    case GateActivation::kReLU:
      return &kind_of<ReLU>();
    case GateActivation::kTanh:
      return &kind_of<Tanh>();
    case GateActivation::kSigmoid:
      return &kind_of<Sigmoid>();
    case GateActivation::kSoftsign:
      return &kind_of<Softsign>();
    case GateActivation::kSoftplus:
      return &kind_of<Softplus>();
    default:
      return nullptr;
  }
}

std::vector<const OpKind*> gate_functions(const Op* op, const std::vector<GateActivation>& given,
                                          int64_t direction) {
  std::vector<const OpKind*> functions = {&kind_of<Tanh>()};
  if (!isa<RNN>(op)) functions.insert(functions.begin(), &kind_of<Sigmoid>());
  if (isa<LSTM>(op)) functions.push_back(&kind_of<Tanh>());
  for (size_t i = 0; !given.empty() && i < functions.size(); ++i)
    functions[i] = kind_of_gate(given[direction * functions.size() + i]);
  return functions;
}

// Sets up the cell of one direction, and returns x * weight + bias for all steps.
const Value* start_cell(const Op* op, int64_t direction, int64_t size, Cell& cell) {
  Rewriter& rewriter = cell.rewriter;
  const auto own = [&](size_t index) -> const Value* {
    const Value* all = index < op->num_operands() ? op->operand(index) : nullptr;
    if (!all || all->type().shape()[0] == 1) return all;
    return sliced(rewriter, all, 0, direction, direction + 1);
  };
  const auto matrix = [&](size_t index) {
    const Value* rows = rewriter.apply<Squeeze>({own(index), integers_constant(rewriter, {0})});
    return rewriter.apply<Transpose>({rows}, {{1, 0}});
  };
  const Value* x = op->operand(LSTM::kX);
  const Dim& batch = x->type().shape()[1];
  // A state of zeros broadcasts to a batch that is not fixed.
  const auto state = [&](size_t index) {
    const Value* given = own(index);
    return given ? given
                 : rewriter.constant(*Tensor::zeros(
                       x->type().dtype(), {1, batch.is_static() ? batch.value() : 1, size}));
  };
  cell.hidden = state(LSTM::kInitialHidden);
  if (isa<LSTM>(op)) cell.memory = state(LSTM::kInitialCell);
  if (const Value* peepholes = own(LSTM::kPeepholes))
    cell.peepholes = split(rewriter, peepholes, 1, 3);

  const Value* gates = rewriter.apply<MatMul>({x, matrix(LSTM::kWeight)});
  const Value* bias = own(LSTM::kBias);
  const std::vector<const Value*> biases =
      bias ? split(rewriter, bias, 1, 2) : std::vector<const Value*>(2);
  const Value* recurrence = matrix(LSTM::kRecurrence);
  if (!isa<GRU>(op)) {
    cell.recurrences = {{recurrence, nullptr}};
    return bias ? cell.add(gates, cell.add(biases[0], biases[1])) : gates;
  }
  for (const auto& [start, end] : {std::pair(int64_t{0}, 2 * size), std::pair(2 * size, 3 * size)})
    cell.recurrences.push_back({sliced(rewriter, recurrence, 1, start, end),
                                bias ? sliced(rewriter, biases[1], 1, start, end) : nullptr});
  return bias ? cell.add(gates, biases[0]) : gates;
}

bool may_unroll(const Op* op, Rewriter& rewriter) {
  if (!has_ranks(op, rewriter) || !has_floats(op, rewriter)) return false;
  const Shape& shape = op->operand(LSTM::kX)->type().shape();
  if (!shape[0].is_static() || shape[0] == 0 || shape[0].value() > Split::kMaxOutputs)
    return rewriter.decline("its number of steps is not fixed, or is too large");
  const Value* lengths = op->operand(LSTM::kLengths);
  if (lengths && !is_splat_of(lengths, static_cast<double>(shape[0].value())))
    return rewriter.decline("its sequences may be shorter than its input");
  const Shape& state = op->result(1)->type().shape();
  return always_at_most((state[1].is_static() ? state[1] : 1) * state[2], int64_t{1} << 24) ||
         rewriter.decline("its state is too large");
}

// unroll-recurrence, also for GRU and LSTM:
//        RNN(x: [2,N,I], w, r)
//     => Concat(h1, h2), where h1 = Tanh(x0 * w + h0 * r) and h2 = Tanh(x1 * w + h1 * r)
template <class Layer>
bool unroll_recurrence(const Layer* op, Rewriter& rewriter, UnrollBudget& budget) {
  constexpr int64_t kOpsOfAStep = 24;
  const auto& attributes = op->attributes();
  const auto has_parameters = [](GateActivation activation) { return !kind_of_gate(activation); };
  if (attributes.batch_first) return rewriter.decline("its batch comes first");
  if (attributes.clip ||
      std::any_of(attributes.activations.begin(), attributes.activations.end(), has_parameters))
    return rewriter.decline("it clips, or its activations take parameters");
  if (!may_unroll(op, rewriter)) return false;
  const int64_t steps = op->operand(LSTM::kX)->type().shape()[0].value();
  const int64_t directions = attributes.direction == RecurrentDirection::kBidirectional ? 2 : 1;
  if (!budget.spend(steps * directions * kOpsOfAStep, rewriter)) return false;

  std::vector<const Value*> parts[3];  // Of each result.
  for (int64_t direction = 0; direction < directions; ++direction) {
    Cell cell{rewriter, gate_functions(op, attributes.activations, direction)};
    std::vector<const Value*> history =
        split(rewriter, start_cell(op, direction, attributes.hidden_size, cell), 0, steps);
    const bool is_reversed = direction == 1 || attributes.direction == RecurrentDirection::kReverse;
    for (int64_t step = 0; step < steps; ++step) {
      const Value*& slot = history[is_reversed ? steps - 1 - step : step];
      advance(attributes, slot, cell);
      slot = cell.hidden;
    }
    const Value* stacked = joined(rewriter, history, 0);
    parts[0].push_back(rewriter.apply<Unsqueeze>({stacked, integers_constant(rewriter, {1})}));
    parts[1].push_back(cell.hidden);
    parts[2].push_back(cell.memory);
  }
  std::vector<const Value*> results(op->num_results());
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = joined(rewriter, parts[i], i == 0 ? 1 : 0);
  return rewriter.replace_with(results);
}

}  // namespace

std::vector<Rule> unrolling_rules(UnrollBudget& budget) {
  constexpr Contract kRounding = Contract::kRounding;
  return {
      budgeted_rule("unroll-loop", Contract::kExact, budget, unroll_loop),
      Rule::of("time-first", kRounding, time_first<RNN>),
      Rule::of("time-first", kRounding, time_first<GRU>),
      Rule::of("time-first", kRounding, time_first<LSTM>),
      budgeted_rule("unroll-recurrence", kRounding, budget, unroll_recurrence<RNN>),
      budgeted_rule("unroll-recurrence", kRounding, budget, unroll_recurrence<GRU>),
      budgeted_rule("unroll-recurrence", kRounding, budget, unroll_recurrence<LSTM>),
  };
}

}  // namespace coco::lowering
