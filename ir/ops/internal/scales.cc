#include "coco/ir/ops/internal/scales.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/ops/quantization.h"
#include "coco/ir/ops/quantization_notes.h"

namespace coco::internal {
namespace {

// Only a note says what the integers of an output stand for, since no op reads them.
std::optional<QuantizationParams> noted_output_quantization(const Value* value) {
  const auto noted = value->has_notes() ? noted_quantization(value) : std::nullopt;
  const auto is_output = [&](const Use* use) { return use->output_of() == value->block(); };
  return noted && std::any_of(value->uses().begin(), value->uses().end(), is_output) ? noted
                                                                                     : std::nullopt;
}

}  // namespace

std::optional<QuantizationParams> linear_quantization(const Op* op) {
  const Tensor* scale = constant_of(op->operand(QuantizeLinear::kScale));
  if (!scale || scale->dtype() != DType::kF32 || scale->num_elements() != 1) return std::nullopt;
  QuantizationParams found{scale->values<float>()[0]};
  if (!op->operand(QuantizeLinear::kZeroPoint)) return found;
  const Tensor* zero_point = constant_of(op->operand(QuantizeLinear::kZeroPoint));
  if (!zero_point || zero_point->num_elements() != 1) return std::nullopt;
  dispatch<kQuantizedTypes>(zero_point->dtype(), [&](auto zero) {
    found.zero_point = int64_t{zero_point->values<decltype(zero)>()[0]};
  });
  return found;
}

std::optional<QuantizationParams> known_quantization(const Value* value) {
  constexpr int kMostMoves = 8;
  for (int moves = 0; value && moves <= kMostMoves; ++moves) {
    if (const auto noted = noted_quantization(value)) return noted;
    const Op* op = value->producer();
    if (!op || value->index() > 0) break;
    if (kQuantizedTypes.contains(value->type().dtype())) {
      if (isa<QuantizeLinear>(op)) return linear_quantization(op);
      if (const auto form = IntegerForm::of(op->any_attributes())) return form->scaling.output;
    }
    const bool has_one_source =
        op->kind().has(kKeepsValues) && !op->kind().mechanics.arity.is_variadic;
    value = has_one_source && op->num_operands() > 0 ? op->operand(0) : nullptr;
  }
  return std::nullopt;
}

void note_known_quantization(Value* port, const Value* value) {
  if (const auto known = known_quantization(value)) note_quantization(port, *known);
}

absl::Status check_same_quantization(const std::optional<QuantizationParams>& expected,
                                     const std::optional<QuantizationParams>& found) {
  if (!expected || !found || *expected == *found) return absl::OkStatus();
  return error(absl::StrFormat("has the scale %.9g and the zero point %d, expected %.9g and %d",
                               found->scale, found->zero_point, expected->scale,
                               expected->zero_point));
}

bool changes_output_quantization(const Value* replaced, const Value* heir) {
  const std::optional<QuantizationParams> noted = noted_output_quantization(replaced);
  return noted && known_quantization(heir) != noted;
}

void keep_output_quantization(Value* replaced, Value* heir) {
  const std::optional<QuantizationParams> noted = noted_output_quantization(replaced);
  if (!noted) return;
  if (known_quantization(heir) == noted) return note_quantization(heir, *noted);
  Block* block = replaced->block();
  Value* copy = Builder(block).apply<Identity>({heir});
  inherit_notes(copy, replaced);
  if (const Op* producer = replaced->producer()) {
    copy->producer()->set_location(producer->location());
    if (producer->num_blocks() == 0) inherit_metadata(copy->producer(), producer->metadata());
  }
  for (size_t i = 0; i < block->num_outputs(); ++i) {
    if (block->output(i) == replaced) block->set_output(i, copy);
  }
}

}  // namespace coco::internal
