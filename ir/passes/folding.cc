// Doing now what is known now: constants, shapes, types and conditions.
#include <algorithm>

#include "coco/ir/graph/constant.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/quantization.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/ops/sequence.h"
#include "coco/ir/ops/slicing.h"
#include "coco/ir/passes/facts.h"
#include "coco/ir/passes/parts.h"

namespace coco::internal {
namespace {

bool fold_constants(const Op* op, Rewriter& rewriter) {
  if (isa<Constant>(op) || !op->kind().has(kPure) || op->num_blocks() > 0) {
    return rewriter.decline("it is a constant, is impure or has blocks");
  }
  if (isa<DequantizeLinear>(op)) return rewriter.decline("quantised weights stay quantised");
  for (const Value* operand : op->operands()) {
    if (operand && !rewriter.constant_of(operand)) return false;
  }
  const Backend* backend = rewriter.options().backend.get();
  const Kernel* kernel = backend ? backend->find(op->kind()) : nullptr;
  if (!kernel) return rewriter.decline("the backend has no kernel for it");

  // An operand that nothing else uses goes away, so its bytes are no growth.
  std::vector<Datum> inputs;
  int64_t allowed = std::min<int64_t>(rewriter.options().max_fold_growth, int64_t{1} << 60);
  for (const Value* operand : op->operands()) {
    inputs.emplace_back(operand ? *constant_of(operand) : Tensor());
    if (operand && operand->has_one_use())
      allowed += static_cast<int64_t>(inputs.back().tensor().bytes().size());
  }
  const auto results =
      run_kernel(*kernel, op->any_attributes(), inputs, {/*max_tensor_bytes=*/allowed});
  if (!results.ok()) return rewriter.decline(results.status().message());

  std::vector<const Value*> constants;
  for (const Datum& result : *results) {
    if (!result.is_tensor()) return rewriter.decline("a constant cannot hold its result");
    allowed -= static_cast<int64_t>(result.tensor().bytes().size());
    if (allowed < 0) return rewriter.decline("the constants would grow past the budget");
    constants.push_back(rewriter.constant(result.tensor()));
  }
  return rewriter.replace_with(constants);
}

bool fold_shape_arithmetic(const Op* op, Rewriter& rewriter) {
  const std::optional<Integers> numbers = as_numbers(result_integers(op));
  if (!numbers) return rewriter.decline("its result is not known to be fixed integers");
  const Type& type = op->result()->type();
  Tensor tensor;
  dispatch<kComputableTypes>(type.dtype(), [&](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_integral_v<T>) {
      const absl::InlinedVector<T, 8> values(numbers->begin(), numbers->end());
      if (std::equal(values.begin(), values.end(), numbers->begin(),
                     [](int64_t a, int64_t b) { return a == b; })) {
        tensor = Tensor::of<T>(*as_numbers(type.shape()), values);
      }
    }
  });
  return tensor ? rewriter.replace_with(rewriter.constant(tensor))
                : rewriter.decline("its result overflows");
}

bool fold_reshape_operand(const Reshape* op, Rewriter& rewriter) {
  const Type& type = op->result()->type();
  if (constant_of(op->operand(Reshape::kShape)) || !type.has_rank()) {
    return rewriter.decline("its shape is a constant already, or of unknown length");
  }
  const Value* reshaped = reshape_to(rewriter, op->operand(Reshape::kX), type.shape());
  return reshaped && rewriter.replace_with(reshaped);
}

bool fold_cast_like(const CastLike* op, Rewriter& rewriter) {
  Cast::Attributes attributes;
  attributes.to = op->operand(1)->type().dtype();
  attributes.saturate = op->attributes().saturate;
  attributes.round_mode = op->attributes().round_mode;
  if (attributes.to == DType::kUnknown) return rewriter.decline("the element type is not known");
  return rewriter.replace_with(rewriter.apply<Cast>({op->operand(0)}, attributes));
}

bool fold_if(const If* op, Rewriter& rewriter) {
  const std::optional<Integers> condition = as_numbers(operand_integers(op, 0));
  const bool is_true = is_all(op->operand(0), 1) || (condition && condition->at(0) != 0);
  if (!is_true && !condition && !is_all(op->operand(0), 0))
    return rewriter.decline("the condition is not known");
  const Block* branch = op->block(is_true ? If::kThen : If::kElse);
  for (const Value* result : op->results()) {
    if (!agree(result->type(), branch->output(result->index())->type())) {
      return rewriter.decline("the branch's types are not those of the results");
    }
  }
  return rewriter.replace_with(rewriter.copy_block(branch));
}

// The sizes of the pieces, if they are fixed and few.
std::optional<Integers> piece_sizes(const SplitToSequence* split) {
  constexpr int64_t kMostPieces = 1024;
  const Value* sizes = split->operand(SplitToSequence::kSplit);
  std::optional<Integers> listed =
      sizes ? as_numbers(operand_integers(split, SplitToSequence::kSplit)) : Integers{1};
  if (!listed || listed->size() > kMostPieces) return std::nullopt;
  if (sizes && sizes->type().rank() == 1) return listed;

  // ONNX Runtime, unlike the specification, drops the axis for a scalar size too.
  if (sizes && !split->attributes().keepdims) return std::nullopt;
  const Type& type = split->operand(0)->type();
  if (!type.has_rank() || listed->at(0) <= 0) return std::nullopt;
  const Dim& length = type.shape()[*resolve_axis(split->attributes().axis, type.rank())];
  if (!length.is_static() || length.value() / listed->at(0) > kMostPieces) return std::nullopt;
  Integers pieces(length.value() / listed->at(0), listed->at(0));
  if (const int64_t rest = length.value() % listed->at(0)) pieces.push_back(rest);
  return pieces;
}

// Each SequenceAt makes a Split of its own, and those are then merged as equal ops.
bool fold_sequence_at(const SequenceAt* op, Rewriter& rewriter) {
  const auto* split = rewriter.shared_producer<SplitToSequence>(op->operand(0));
  if (!split) return false;
  const std::optional<Integers> position = as_numbers(operand_integers(op, 1));
  const std::optional<Integers> sizes = piece_sizes(split);
  if (!position || position->size() != 1 || !sizes)
    return rewriter.decline("the position or the sizes are not fixed");
  const absl::StatusOr<size_t> index = resolve_axis(position->front(), sizes->size());
  if (!index.ok()) return rewriter.decline("the position is out of range");

  Split::Attributes attributes;
  attributes.axis = split->attributes().axis;
  const Value* piece =
      rewriter.create<Split>({split->operand(0), integers_constant(rewriter, *sizes)}, attributes)
          ->result(*index);
  if (!split->operand(SplitToSequence::kSplit) && !split->attributes().keepdims) {
    piece = rewriter.apply<Squeeze>({piece, integers_constant(rewriter, {attributes.axis})});
  }
  return rewriter.replace_with(piece);
}

}  // namespace

std::vector<Rule> folding_rules() {
  constexpr Contract kExact = Contract::kExact;
  return {
      Rule::of("fold-constants", kExact, fold_constants),
      Rule::of("fold-shape-arithmetic", kExact, fold_shape_arithmetic),
      Rule::of("fold-reshape-operand", kExact, fold_reshape_operand),
      Rule::of("fold-cast-like", kExact, fold_cast_like),
      Rule::of("fold-if", kExact, fold_if),
      Rule::of("fold-sequence-at", kExact, fold_sequence_at),
  };
}

}  // namespace coco::internal
