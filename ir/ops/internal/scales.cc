#include "coco/ir/ops/internal/scales.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/ops/qlinear.h"
#include "coco/ir/ops/quantization.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/ops/slicing.h"

namespace coco::internal {
namespace {

// Only a note says what the integers of an output stand for, since no op reads them.
std::optional<QuantizationParams> noted_output_quantization(const Value* value) {
  const auto noted = value->has_notes() ? noted_quantization(value) : std::nullopt;
  const auto is_output = [&](const Use* use) { return use->output_of() == value->block(); };
  return noted && std::any_of(value->uses().begin(), value->uses().end(), is_output) ? noted
                                                                                     : std::nullopt;
}

// From the operand at `index` and the one after it, if they are one constant scale and zero point.
std::optional<QuantizationParams> stated_at(const Op* op, size_t index) {
  const Tensor* scale = constant_of(op->operand(index));
  if (!scale || scale->dtype() != DType::kF32 || scale->num_elements() != 1) return std::nullopt;
  QuantizationParams found{scale->values<float>()[0]};
  if (!op->operand(index + 1)) return found;
  const Tensor* zero_point = constant_of(op->operand(index + 1));
  if (!zero_point || zero_point->num_elements() != 1) return std::nullopt;
  dispatch<kQuantizedTypes>(zero_point->dtype(), [&](auto zero) {
    found.zero_point = int64_t{zero_point->values<decltype(zero)>()[0]};
  });
  return found;
}

bool is_qlinear(const Op* op) {
  return isa<QLinearMatMul, QLinearConv<1>, QLinearConv<2>, QLinearConv<3>>(op);
}

// Nothing unless each op that reads the value as quantised states the same single scale.
std::optional<QuantizationParams> stated_by_readers(const Value* value) {
  std::optional<QuantizationParams> agreed;
  for (const Use* use : value->uses()) {
    const Op* op = use->user();
    const size_t index = use->index();
    const auto form = op ? IntegerForm::of(op->any_attributes()) : std::nullopt;
    std::optional<QuantizationParams> stated;
    if ((isa<DequantizeLinear>(op) && index == DequantizeLinear::kX) ||
        (is_qlinear(op) && (index == QLinearMatMul::kA || index == QLinearMatMul::kB))) {
      stated = stated_at(op, index + 1);
    } else if (!form || index > 1 || !form->scales_operand(index)) {
      continue;
    } else if (index == 0 || !form->scaling.channel_scales) {
      stated = index == 0 ? form->scaling.input : form->scaling.other;
    }
    if (!stated || (agreed && agreed != stated)) return std::nullopt;
    agreed = stated;
  }
  return agreed;
}

// The value from which an op has only moved the elements of this one, or null.
const Value* source_of(const Value* value) {
  const Op* op = value->producer();
  const bool has_one_source = op && op->kind().has(kKeepsValues) && op->num_operands() > 0 &&
                              !op->kind().mechanics.arity.is_variadic;
  return has_one_source && (value->index() == 0 || isa<Split>(op)) ? op->operand(0) : nullptr;
}

}  // namespace

std::optional<QuantizationParams> known_quantization(const Value* value) {
  constexpr int kMostMoves = 8;
  if (!kQuantizedTypes.contains(value->type().dtype())) return noted_quantization(value);
  const Value* source = value;
  for (int moves = 0; source && moves <= kMostMoves; ++moves, source = source_of(source)) {
    if (const auto noted = noted_quantization(source)) return noted;
    const Op* op = source->producer();
    if (!op) break;
    if (isa<QuantizeLinear>(op)) return stated_at(op, QuantizeLinear::kScale);
    if (is_qlinear(op)) return stated_at(op, QLinearMatMul::kScale);
    if (const auto form = IntegerForm::of(op->any_attributes())) return form->scaling.output;
  }
  return stated_by_readers(value);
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
