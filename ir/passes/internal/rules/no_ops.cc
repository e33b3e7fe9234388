// Ops that give back an operand.
#include <algorithm>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/creation.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/indexing.h"
#include "coco/ir/ops/logic.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/recurrent.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/ops/slicing.h"
#include "coco/ir/passes/internal/builtin_rules.h"
#include "coco/ir/passes/internal/rules/building.h"

namespace coco::builtin {
namespace {

bool pass_through_if(bool holds, const Op* op, Rewriter& rewriter, const char* otherwise) {
  return holds ? rewriter.replace_with(op->operand(0)) : rewriter.decline(otherwise);
}

bool keeps_shape(const Op* op) {
  return certainly_same_shape(op->operand(0)->type(), op->result()->type());
}

bool is_idle_if_shape_stays(const OpKind& kind) {
  return is_pure_view(kind) || kind == kind_of<Tile>() || kind == kind_of<Split>();
}

// identity:
//        Concat(x)
//     => x
bool single_operand(const Op* op, Rewriter& rewriter) {
  return pass_through_if(op->num_operands() == 1, op, rewriter, "it has several operands");
}

// idle-reshape:
//        Reshape(x: [N,3], [0,3])
//     => x
bool same_shape_as_before(const Op* op, Rewriter& rewriter) {
  return pass_through_if(op->num_results() == 1 && (isa<Split>(op) || keeps_shape(op)), op,
                         rewriter, "the shape may change");
}

// idle-dropout:
//        Dropout(x, ratio, false)
//     => x
bool idle_dropout(const Dropout* op, Rewriter& rewriter) {
  const Value* training = op->operand(Dropout::kTrainingMode);
  if (training && !is_splat_of(training, 0)) return rewriter.decline("it may be training");
  if (op->result(1)->has_uses()) return rewriter.decline("its mask is used");
  return rewriter.replace_with({op->operand(0), nullptr});
}

// idle-cast:
//        Cast(x: f32, to=f32)
//     => x
bool idle_cast(const Cast* op, Rewriter& rewriter) {
  return pass_through_if(op->operand(0)->type().dtype() == op->attributes().to, op, rewriter,
                         "the type may change");
}

// idle-transpose:
//        Transpose(x, perm=[0,1])
//     => x
bool idle_transpose(const Transpose* op, Rewriter& rewriter) {
  const std::optional<Permutation> order = op->permutation();
  return pass_through_if(order && order->is_identity(), op, rewriter, "it moves an axis");
}

// idle-expand:
//        Expand(x: [N,3], [1,3])
//     => x
bool idle_expand(const Expand* op, Rewriter& rewriter) {
  const std::optional<Shape> shape = operand_integers(op, Expand::kShape);
  return pass_through_if(
      shape && broadcasts_to(Type(DType::kUnknown, *shape), op->operand(0)->type()), op, rewriter,
      "the shape may change");
}

// idle-pad:
//        Pad(x, [0,0,0,0])
//     => x
bool idle_pad(const Pad* op, Rewriter& rewriter) {
  return pass_through_if(is_splat_of(op->operand(Pad::kPads), 0), op, rewriter,
                         "the amounts are not all 0");
}

// idle-slice:
//        Slice(x: [4], [0], [9])
//     => x
bool idle_slice(const Slice* op, Rewriter& rewriter) {
  const bool goes_forward =
      !op->operand(Slice::kSteps) || is_splat_of(op->operand(Slice::kSteps), 1);
  return pass_through_if(goes_forward && keeps_shape(op), op, rewriter,
                         "it may drop or reverse elements");
}

// repeated-relu:
//        ReLU(ReLU(x))
//     => ReLU(x)
bool repeated_relu(const ReLU* op, Rewriter& rewriter) {
  return rewriter.shared_producer<ReLU>(op->operand(0)) && rewriter.replace_with(op->operand(0));
}

// repeated-not:
//        Not(Not(x))
//     => x
bool repeated_not(const Not* op, Rewriter& rewriter) {
  const auto* first = rewriter.shared_producer<Not>(op->operand(0));
  return first && rewriter.replace_with(first->operand(0));
}

// empty-in-concat:
//        Concat(a, b: [N,0], c, axis=1)
//     => Concat(a, c, axis=1)
bool empty_in_concat(const Concat* op, Rewriter& rewriter) {
  std::vector<const Value*> kept;
  for (const Value* operand : op->operands()) {
    const Type& type = operand->type();
    if (!type.has_rank() || type.shape()[*resolve_axis(op->attributes().axis, type.rank())] != 0)
      kept.push_back(operand);
  }
  if (kept.empty() || kept.size() == op->num_operands())
    return rewriter.decline("no operand is empty along the axis, or each is");
  const Value* joined = rewriter.apply<Concat>(kept, op->attributes());
  // Some runtimes do not hold an empty operand to the sizes of the others.
  return joined->type() == op->result()->type()
             ? rewriter.replace_with(joined)
             : rewriter.decline("only an empty operand gives one of the sizes");
}

// Whether `value` holds nothing but zeros, however its shape is computed.
bool holds_only_zeros(Rewriter& rewriter, const Value* value) {
  constexpr int kMostMoves = 8;
  const auto only_moves = [](const OpKind& kind) {
    return is_pure_view(kind) || kind == kind_of<Expand>() || kind == kind_of<Tile>() ||
           kind == kind_of<Slice>() || kind == kind_of<Split>() || kind == kind_of<Transpose>() ||
           kind == kind_of<Gather>();
  };
  for (int i = 0; i < kMostMoves; ++i) {
    if (const auto* filled = rewriter.shared_producer<ConstantOfShape>(value)) {
      const Tensor& filler = filled->attributes().value;
      return !filler || filler.bytes().find_first_not_of('\0') == absl::string_view::npos;
    }
    const Op* move = rewriter.shared_producer_if(value, only_moves);
    if (!move) break;
    value = move->operand(0);
  }
  return is_splat_of(value, 0);
}

// zero-state:
//        LSTM(x, w, r, b, _, zeros, zeros)
//     => LSTM(x, w, r, b)
bool zero_state(const Op* op, Rewriter& rewriter) {
  std::vector<const Value*> operands(op->operands().begin(), op->operands().end());
  bool has_dropped = false;
  for (size_t i = LSTM::kInitialHidden; i <= LSTM::kInitialCell && i < operands.size(); ++i) {
    if (!operands[i] ||
        !rewriter.try_match([&] { return holds_only_zeros(rewriter, operands[i]); }))
      continue;
    operands[i] = nullptr;
    has_dropped = true;
  }
  return has_dropped ? replace_with_op(rewriter, op->any_attributes(), operands)
                     : rewriter.decline("no initial state is known to be all zeros");
}

// `x op neutral`, or the other way round if the op commutes.
bool drop_neutral(const Op* op, Rewriter& rewriter, double neutral) {
  for (size_t side = 0; side < (op->kind().has(kCommutative) ? 2U : 1U); ++side) {
    const Value* x = op->operand(side);
    const Value* other = op->operand(1 - side);
    if (broadcasts_to(other->type(), x->type()) && is_splat_of(other, neutral))
      return rewriter.replace_with(x);
  }
  return rewriter.decline("no operand is all ", neutral, " without broadcasting the other");
}

// plus-zero:
//        x + 0
//     => x
bool adds_zero(const Op* op, Rewriter& rewriter) { return drop_neutral(op, rewriter, 0); }

// times-one:
//        x * 1
//     => x
bool times_one(const Op* op, Rewriter& rewriter) { return drop_neutral(op, rewriter, 1); }

}  // namespace

std::vector<Rule> no_op_rules() {
  constexpr Contract kExact = Contract::kExact;
  return {
      Rule::of_any<Identity, Concat, Min, Max, Sum>("identity", kExact, single_operand),
      Rule::of_kinds("idle-reshape", kExact, is_idle_if_shape_stays, same_shape_as_before),
      Rule::of("idle-dropout", kExact, idle_dropout),
      Rule::of("idle-cast", kExact, idle_cast),
      Rule::of("idle-transpose", kExact, idle_transpose),
      Rule::of("idle-expand", kExact, idle_expand),
      Rule::of("idle-pad", kExact, idle_pad),
      Rule::of("idle-slice", kExact, idle_slice),
      Rule::of("repeated-relu", kExact, repeated_relu),
      Rule::of("repeated-not", kExact, repeated_not),
      Rule::of("empty-in-concat", kExact, empty_in_concat),
      Rule::of_any<Mul, Div, And>("times-one", kExact, times_one),
      // Neither is exact, since a zero may be -0.0, and -0.0 + 0.0 is 0.0.
      Rule::of_any<RNN, GRU, LSTM>("zero-state", Contract::kRounding, zero_state),
      Rule::of_any<Add, Sub, Or>("plus-zero", Contract::kRounding, adds_zero),
  };
}

}  // namespace coco::builtin
