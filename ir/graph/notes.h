// Reading and merging the metadata of ops and values.
#ifndef COCO_IR_GRAPH_NOTES_H_
#define COCO_IR_GRAPH_NOTES_H_

#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "coco/ir/graph/op.h"

namespace coco {

// No rule replaces or fuses an op that has this key. Its value says why.
inline constexpr char kPinnedKey[] = "coco.pinned";

// On an op that has been inlined from a partition: the name of that partition's target.
inline constexpr char kTargetKey[] = "coco.target";

// The first value with that key, or null.
const std::string* find_metadata(const Metadata& metadata, absl::string_view key);

// Removes every entry with that key.
void erase_metadata(Metadata& metadata, absl::string_view key);
void erase_metadata(Op* op, absl::string_view key);

// Whether each of `keys` has the same value in both, or is in neither.
bool metadata_agrees(const Metadata& a, const Metadata& b, absl::Span<const std::string> keys);

// Each adds those of `entries` whose keys `heir` lacks.
void inherit_metadata(Op* heir, const Metadata& entries);
void inherit_metadata(Value* heir, const Metadata& entries);

// Gives `heir`, which takes the place of `replaced`, its metadata, and its name if it has none.
void inherit_notes(Value* heir, const Value* replaced);

}  // namespace coco

#endif  // COCO_IR_GRAPH_NOTES_H_
