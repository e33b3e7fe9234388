// Doing now what is known now: constants, shapes, types and conditions.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/indexing.h"
#include "coco/ir/ops/logic.h"
#include "coco/ir/ops/quantization.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/passes/internal/builtin_rules.h"
#include "coco/ir/passes/internal/rules/building.h"
#include "coco/ir/passes/internal/rules/open_results.h"

namespace coco::builtin {
namespace {

// Nothing if they are not known. Nor if a tensor is empty, since a kernel may still loop over its
// other axes. An op that declares no work is taken to cost about as much as its elements.
std::optional<int64_t> steps_to_compute(const Op* op) {
  if (!Work::is_declared_by(op->kind())) return 0;
  const std::optional<Work> work = Work::of(op);
  const Dim steps = work ? work->multiply_adds + work->other_steps : Dim();
  const auto is_empty = [](const Value* value) {
    return value && value->type().num_elements() == 0;
  };
  if (!steps.is_static() || std::any_of(op->operands().begin(), op->operands().end(), is_empty) ||
      std::any_of(op->results().begin(), op->results().end(), is_empty)) {
    return std::nullopt;
  }
  return steps.value();
}

bool converts_narrow_elements(const Op* op) {
  return isa<Cast, CastLike, QuantizeLinear>(op) &&
         !(kComputableTypes.contains(op->operand(0)->type().dtype()) &&
           (kComputableTypes | DTypeSet{DType::kUnknown}).contains(op->result()->type().dtype()));
}

// fold-constants:
//        Add([1,2], [3,4])
//     => [4,6]
bool fold_constants(const Op* op, Rewriter& rewriter) {
  if (op->num_blocks() > 0) return rewriter.decline("it has blocks");
  if (isa<DequantizeLinear>(op)) return rewriter.decline("quantised weights stay quantised");
  for (const Value* operand : op->operands()) {
    if (operand && !rewriter.constant_of(operand)) return false;
  }
  if (converts_narrow_elements(op))
    return rewriter.decline(
        "weights of a narrow type stay so, and runtimes round to one differently");
  if (op->num_results() > 0 && op->result()->type().kind() == Type::Kind::kOptional)
    return rewriter.decline("a constant cannot hold its result");
  const PassOptions& options = rewriter.options();
  if (options.exact && !has_one_rounding(op))
    return rewriter.decline("another runtime may round it differently");
  if (!options.backend) {
    rewriter.warn(
        "constants are not folded, since PassOptions::backend is not set; cpu::backend() gives "
        "one");
    return rewriter.decline("there is no backend");
  }
  const Kernel* kernel = options.backend->find(op->kind());
  if (!kernel) return rewriter.decline("the backend has no kernel for it");

  FoldBudget& budget = rewriter.fold_budget();
  const std::optional<int64_t> steps = steps_to_compute(op);
  if (!steps || *steps > budget.steps_left())
    return rewriter.decline("it may take more steps than the budget has");
  budget.spend_steps(*steps);

  // An operand that nothing else uses goes away, so its bytes are no growth.
  std::vector<Datum> inputs;
  int64_t growth = 0;
  for (const Value* operand : op->operands()) {
    inputs.emplace_back(operand ? *constant_of(operand) : Tensor());
    if (operand && operand->has_one_use())
      growth -= static_cast<int64_t>(inputs.back().tensor().bytes().size());
  }
  const int64_t allowed = budget.bytes_left();
  const auto results =
      run_kernel(*kernel, op->any_attributes(), inputs, {/*max_tensor_bytes=*/allowed - growth});
  if (!results.ok()) return rewriter.decline(results.status().message());

  std::vector<const Value*> constants;
  for (const Datum& result : *results) {
    if (!result.is_tensor()) return rewriter.decline("a constant cannot hold its result");
    growth += static_cast<int64_t>(result.tensor().bytes().size());
    if (growth > allowed) return rewriter.decline("the constants would grow past the budget");
    if (const char* why = why_open(op, *kernel, result.tensor())) return rewriter.decline(why);
    constants.push_back(rewriter.constant(result.tensor()));
  }
  budget.spend_bytes(growth);
  return rewriter.replace_with(constants);
}

// fold-shape-arithmetic:
//        Gather(Shape(x: [N,3]), 1)
//     => 3
bool fold_shape_arithmetic(const Op* op, Rewriter& rewriter) {
  const std::optional<Integers> numbers = as_static(result_integers(op));
  if (!numbers) return rewriter.decline("its result is not known to be fixed integers");
  return replace_with_integers(rewriter, op->result()->type(), *numbers);
}

// fold-reshape-operand:
//        Reshape(x: [N,2,3], Concat(Shape(x, end=1), [6]))
//     => Reshape(x, [0,6])
bool fold_reshape_operand(const Reshape* op, Rewriter& rewriter) {
  const Type& type = op->result()->type();
  if (constant_of(op->operand(Reshape::kShape)) || !type.has_rank()) {
    return rewriter.decline("its shape is a constant already, or of unknown length");
  }
  const Value* reshaped = reshape_to(rewriter, op->operand(Reshape::kX), type.shape());
  return reshaped && rewriter.replace_with(reshaped);
}

// fold-cast-like:
//        CastLike(x, y: f16)
//     => Cast(x, to=f16)
bool fold_cast_like(const CastLike* op, Rewriter& rewriter) {
  Cast::Attributes attributes;
  attributes.to = op->operand(1)->type().dtype();
  attributes.saturate = op->attributes().saturate;
  attributes.round_mode = op->attributes().round_mode;
  if (attributes.to == DType::kUnknown) return rewriter.decline("the element type is not known");
  return rewriter.replace_with(rewriter.apply<Cast>({op->operand(0)}, attributes));
}

// decided-where:
//        Where(true, x, y)
//     => x
bool decided_where(const Where* op, Rewriter& rewriter) {
  const Value* condition = op->operand(0);
  const size_t chosen = is_splat_of(condition, 1) ? 1 : 2;
  if (chosen == 2 && !is_splat_of(condition, 0))
    return rewriter.decline("the condition is not one constant");
  const Type& type = op->operand(chosen)->type();
  if (!broadcasts_to(condition->type(), type) ||
      !broadcasts_to(op->operand(3 - chosen)->type(), type)) {
    return rewriter.decline("it may broadcast the operand that it chooses");
  }
  return rewriter.replace_with(op->operand(chosen));
}

// What `value` is with other elements in the constant that a Cast and a few steps of arithmetic
// make it from. Null unless it is made so, and `change` gives a tensor.
const Value* recast(Rewriter& rewriter, const Value* value, int steps_left,
                    absl::FunctionRef<Tensor(const Tensor&)> change) {
  if (const auto* cast = rewriter.producer<Cast>(value)) {
    const Tensor* x = rewriter.constant_of(cast->operand(0));
    const Tensor changed = x ? change(*x) : Tensor();
    return changed ? rewriter.apply<Cast>({rewriter.constant(changed)}, cast->attributes())
                   : nullptr;
  }
  const Op* step = steps_left > 0 ? rewriter.any_producer<Add, Sub, Mul, Min, Max>(value) : nullptr;
  if (!step || step->num_operands() != 2) return nullptr;
  std::vector<const Value*> operands(step->operands().begin(), step->operands().end());
  const Value*& inner = operands[constant_of(operands[0]) ? 1 : 0];
  inner = recast(rewriter, inner, steps_left - 1, change);
  return inner ? rewriter.create(step->any_attributes(), operands)->result() : nullptr;
}

// The cast of an infinity or a NaN is never folded, even though nothing may read it.
//
// unchosen-infinity:
//        Where([true,false], x, Cast([-inf,2.0], to=i64) + 8)
//     => Where([true,false], x, Cast([0.0,2.0], to=i64) + 8)
bool unchosen_infinity(const Where* op, Rewriter& rewriter) {
  constexpr int kMostSteps = 8;
  const Tensor* condition = rewriter.constant_of(op->operand(Where::kCondition));
  if (!condition || !certainly_same_shape(condition->type(), op->result()->type()))
    return rewriter.decline("the condition is not a constant of the result's shape");
  std::vector<const Value*> operands(op->operands().begin(), op->operands().end());
  for (const size_t side : {Where::kX, Where::kY}) {
    const auto without_unchosen = [&](const Tensor& x) {
      Tensor changed;
      if (!certainly_same_shape(x.type(), condition->type())) return changed;
      dispatch<kFloatTypes>(x.dtype(), [&](auto zero) {
        using T = decltype(zero);
        std::vector<T> numbers(x.values<T>().begin(), x.values<T>().end());
        for (size_t i = 0; i < numbers.size(); ++i) {
          const bool is_chosen = condition->values<bool>()[i] == (side == Where::kX);
          if (!is_chosen && !std::isfinite(static_cast<double>(numbers[i]))) numbers[i] = zero;
        }
        changed = Tensor::of<T>(x.shape(), numbers);
      });
      return changed == x ? Tensor() : changed;
    };
    if (const Value* changed = recast(rewriter, operands[side], kMostSteps, without_unchosen)) {
      operands[side] = changed;
      return replace_with_op(rewriter, op->any_attributes(), operands);
    }
  }
  return rewriter.decline("it leaves out no cast of an infinity or a NaN");
}

// fold-if:
//        If(true) { f(x) } { g(x) }
//     => f(x)
bool fold_if(const If* op, Rewriter& rewriter) {
  const std::optional<bool> condition = known_condition(op, 0);
  if (!condition) return rewriter.decline("the condition is not known");
  const Block* branch = op->block(*condition ? If::kThen : If::kElse);
  for (const Value* result : op->results()) {
    if (!agree(result->type(), branch->output(result->index())->type())) {
      return rewriter.decline("the branch's types are not those of the results");
    }
  }
  return rewriter.replace_with(rewriter.copy_block(branch));
}

// fold-if-of-bools:
//        If(c) { false } { true }
//     => Not(c)
bool fold_if_of_bools(const If* op, Rewriter& rewriter) {
  const auto gives = [&](size_t branch, bool answer) {
    const Block* block = op->block(branch);
    const auto is_constant = [](const Op* inner) { return isa<Constant>(inner); };
    return is_splat_of(block->output(0), answer ? 1 : 0) &&
           std::all_of(block->ops().begin(), block->ops().end(), is_constant);
  };
  const Value* condition = op->operand(0);
  if (op->num_results() != 1 || op->result()->type().dtype() != DType::kBool ||
      !certainly_same_shape(condition->type(), op->result()->type())) {
    return rewriter.decline("it does not give one value of its condition's type");
  }
  if (gives(If::kThen, true) && gives(If::kElse, false)) return rewriter.replace_with(condition);
  if (gives(If::kThen, false) && gives(If::kElse, true))
    return rewriter.replace_with(rewriter.apply<Not>({condition}));
  return rewriter.decline("the branches do not just give true and false");
}

bool is_computed_and_pure(const OpKind& kind) {
  return kind.has(kPure) && kind != kind_of<Constant>();
}

}  // namespace

std::vector<Rule> folding_rules() {
  constexpr Contract kExact = Contract::kExact;
  return {
      Rule::of_kinds("fold-constants", kExact, is_computed_and_pure, fold_constants),
      Rule::of_kinds("fold-shape-arithmetic", kExact, &OpKind::has_shape_arithmetic,
                     fold_shape_arithmetic),
      Rule::of("fold-reshape-operand", kExact, fold_reshape_operand),
      Rule::of("fold-cast-like", kExact, fold_cast_like),
      Rule::of("decided-where", kExact, decided_where),
      Rule::of("unchosen-infinity", kExact, unchosen_infinity),
      Rule::of("fold-if", kExact, fold_if),
      Rule::of("fold-if-of-bools", kExact, fold_if_of_bools),
      sequence_at_rule(),
  };
}

}  // namespace coco::builtin
