#include "coco/ir/ops/quantization_notes.h"

#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/ops/internal/scales.h"

namespace coco {
namespace {

constexpr char kQuantizationKey[] = "coco.quantization";

std::optional<QuantizationParams> parse(absl::string_view note) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(note, absl::MaxSplits(',', 1));
  QuantizationParams noted;
  if (absl::SimpleAtof(parts.first, &noted.scale) &&
      absl::SimpleAtoi(parts.second, &noted.zero_point))
    return noted;
  return std::nullopt;
}

}  // namespace

std::optional<QuantizationParams> noted_quantization(const Value* value) {
  COCO_CHECK(value, "noted_quantization", "the value is null");
  const std::string* note = find_metadata(value->metadata(), kQuantizationKey);
  return note && kIntegerTypes.contains(value->type().dtype()) ? parse(*note) : std::nullopt;
}

void note_quantization(Value* value, const QuantizationParams& quantization) {
  COCO_CHECK(value, "note_quantization", "the value is null");
  Metadata metadata = value->metadata();
  erase_metadata(metadata, kQuantizationKey);
  metadata.emplace_back(kQuantizationKey,
                        absl::StrFormat("%.9g,%d", quantization.scale, quantization.zero_point));
  value->set_metadata(std::move(metadata));
}

absl::Status internal::verify_quantization_notes(const Graph& graph) {
  absl::Status status;
  const auto check = [&](const Value* value) {
    const std::string* note =
        value->has_notes() ? find_metadata(value->metadata(), kQuantizationKey) : nullptr;
    if (!status.ok() || !note || parse(*note)) return;
    status = error("the note ", kQuantizationKey, " of ", describe(value), " is ",
                   internal::quote(*note), ", expected a scale and a zero point, as in \"0.5,3\"");
    if (value->producer()) status = error_at(value->producer(), status);
  };
  for (const Value* input : graph.body()->arguments()) check(input);
  walk(graph.body(), [&](const Op* op) {
    for (const Value* result : op->results()) check(result);
  });
  return status;
}

void replace_keeping_quantization(Value* replaced, Value* heir) {
  COCO_CHECK(replaced && heir, "replace_keeping_quantization", "a value is null");
  internal::keep_output_quantization(replaced, heir);
  replaced->replace_all_uses_with(heir);
}

}  // namespace coco
