#include "coco/ir/ops/quantization_notes.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/ops/integer.h"

namespace coco {
namespace {

constexpr char kQuantizationKey[] = "coco.quantization";

// Only a note says what the integers of an output stand for, since no op reads them.
std::optional<QuantizationParams> noted_output_quantization(const Value* value) {
  const auto noted = value->has_notes() ? noted_quantization(value) : std::nullopt;
  const auto is_output = [&](const Use* use) { return use->output_of() == value->block(); };
  return noted && std::any_of(value->uses().begin(), value->uses().end(), is_output) ? noted
                                                                                     : std::nullopt;
}

// By a note or an integer op, at most a few moves of its elements back.
std::optional<QuantizationParams> known_quantization(const Value* value) {
  constexpr int kMostMoves = 8;
  for (int moves = 0; value && moves <= kMostMoves; ++moves) {
    if (const auto noted = noted_quantization(value)) return noted;
    const Op* op = value->producer();
    if (!op || value->index() > 0) break;
    if (const auto form = IntegerForm::of(op->any_attributes())) return form->scaling.output;
    const bool has_one_source =
        op->kind().has(kKeepsValues) && !op->kind().mechanics.arity.is_variadic;
    value = has_one_source && op->num_operands() > 0 ? op->operand(0) : nullptr;
  }
  return std::nullopt;
}

}  // namespace

std::optional<QuantizationParams> noted_quantization(const Value* value) {
  COCO_CHECK(value, "noted_quantization", "the value is null");
  const std::string* note = find_metadata(value->metadata(), kQuantizationKey);
  if (!note || !kIntegerTypes.contains(value->type().dtype())) return std::nullopt;
  const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(*note, ',');
  QuantizationParams noted;
  if (absl::SimpleAtof(parts.first, &noted.scale) &&
      absl::SimpleAtoi(parts.second, &noted.zero_point))
    return noted;
  return std::nullopt;
}

void note_quantization(Value* value, const QuantizationParams& quantization) {
  COCO_CHECK(value, "note_quantization", "the value is null");
  Metadata metadata = value->metadata();
  erase_metadata(metadata, kQuantizationKey);
  metadata.emplace_back(kQuantizationKey,
                        absl::StrFormat("%.9g,%d", quantization.scale, quantization.zero_point));
  value->set_metadata(std::move(metadata));
}

bool internal::changes_output_quantization(const Value* replaced, const Value* heir) {
  const std::optional<QuantizationParams> noted = noted_output_quantization(replaced);
  return noted && known_quantization(heir) != noted;
}

void keep_output_quantization(Value* replaced, Value* heir) {
  COCO_CHECK(replaced && heir, "keep_output_quantization", "a value is null");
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

}  // namespace coco
