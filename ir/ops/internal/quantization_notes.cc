#include "coco/ir/ops/quantization_notes.h"

#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "coco/ir/graph/notes.h"

namespace coco {
namespace {

constexpr char kQuantizationKey[] = "coco.quantization";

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

}  // namespace coco
