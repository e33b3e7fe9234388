#include "coco/ir/graph/notes.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "coco/ir/graph/internal/structure/access.h"

namespace coco {
namespace {

template <class Heir>
void add_missing_entries(Heir* heir, const Metadata& entries) {
  COCO_CHECK(heir, "inherit_metadata", "the heir is null");
  if (entries.empty()) return;
  Metadata merged = internal::Access::metadata(heir);
  absl::flat_hash_set<absl::string_view> keys;
  for (const auto& entry : internal::Access::metadata(heir)) keys.insert(entry.first);
  for (const auto& entry : entries) {
    if (!keys.contains(entry.first)) merged.push_back(entry);
  }
  heir->set_metadata(std::move(merged));
}

}  // namespace

const std::string* find_metadata(const Metadata& metadata, absl::string_view key) {
  for (const auto& entry : metadata) {
    if (entry.first == key) return &entry.second;
  }
  return nullptr;
}

void erase_metadata(Metadata& metadata, absl::string_view key) {
  const auto has_key = [&](const auto& entry) { return entry.first == key; };
  metadata.erase(std::remove_if(metadata.begin(), metadata.end(), has_key), metadata.end());
}

void erase_metadata(Op* op, absl::string_view key) {
  COCO_CHECK(op, "erase_metadata", "the op is null");
  if (!find_metadata(internal::Access::metadata(op), key)) return;
  Metadata metadata = internal::Access::metadata(op);
  erase_metadata(metadata, key);
  op->set_metadata(std::move(metadata));
}

bool metadata_agrees(const Metadata& a, const Metadata& b, absl::Span<const std::string> keys) {
  return std::all_of(keys.begin(), keys.end(), [&](const std::string& key) {
    const std::string* ours = find_metadata(a, key);
    const std::string* theirs = find_metadata(b, key);
    return ours && theirs ? *ours == *theirs : ours == theirs;
  });
}

void inherit_metadata(Op* heir, const Metadata& entries) { add_missing_entries(heir, entries); }
void inherit_metadata(Value* heir, const Metadata& entries) { add_missing_entries(heir, entries); }

void inherit_notes(Value* heir, const Value* replaced) {
  COCO_CHECK(heir && replaced, "inherit_notes", "a value is null");
  if (!replaced->has_notes()) return;
  if (internal::Access::name(heir).empty())
    heir->set_name(std::string(internal::Access::name(replaced)));
  inherit_metadata(heir, internal::Access::metadata(replaced));
}

}  // namespace coco
