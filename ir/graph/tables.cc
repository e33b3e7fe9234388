#include "coco/ir/graph/tables.h"

#include <utility>

namespace coco::internal {

const InternedType* Tables::intern(const Type& type, OpManager* owner) {
  if (const auto found = types_.find(type); found != types_.end()) return found->get();
  const auto index = static_cast<uint32_t>(type_indices());
  return types_.insert(std::make_unique<InternedType>(InternedType{{owner}, type, index}))
      .first->get();
}

const AttributeRecord* Tables::find(const OpKind& kind, uint64_t hash,
                                    const void* attributes) const {
  const auto found = attributes_.find(AttributeKey{&kind, hash, attributes});
  return found == attributes_.end() ? nullptr : found->record.get();
}

const AttributeRecord* Tables::intern(const AttributeRecord* record) {
  const AttributeKey key{record->kind, record->hash(), record->address()};
  if (const AttributeRecord* found = find(*key.kind, key.hash, key.address)) return found;
  attributes_.insert(AttributeEntry{key, Ref<AttributeRecord>(record)});
  return record;
}

Notes& Tables::edit_notes(uint32_t& ticket) {
  if (ticket == 0 && !free_tickets_.empty()) {
    ticket = free_tickets_.back();
    free_tickets_.pop_back();
  } else if (ticket == 0) {
    notes_.push_back(std::make_unique<Notes>());
    ticket = static_cast<uint32_t>(notes_.size());
  }
  return *notes_[ticket - 1];
}

void Tables::drop_notes(uint32_t& ticket) {
  if (ticket == 0) return;
  *notes_[ticket - 1] = Notes();
  free_tickets_.push_back(std::exchange(ticket, 0));
}

}  // namespace coco::internal
