#include "coco/ir/graph/internal/structure/manager_tables.h"

#include <utility>

namespace coco::internal {

const InternedType* Tables::intern(const Type& type, OpManager* owner) {
  const uint64_t hash = type.hash();
  const auto* found = types_.find(hash, [&](const auto& entry) { return entry->type == type; });
  if (found) return found->get();
  const auto index = static_cast<uint32_t>(type_indices());
  return types_.add(hash, std::make_unique<InternedType>(InternedType{{owner}, type, index})).get();
}

const AttributeRecord* Tables::find(uint64_t kind_identity, uint64_t hash,
                                    const void* attributes) const {
  const auto* found = attributes_.find(hash + kind_identity, [&](const auto& record) {
    return record->kind_identity == kind_identity && record->equals(attributes);
  });
  return found ? found->get() : nullptr;
}

const AttributeRecord* Tables::intern(const AttributeRecord* record) {
  const uint64_t hash = record->hash();
  if (const AttributeRecord* found = find(record->kind_identity, hash, record->address()))
    return found;
  return attributes_.add(hash + record->kind_identity, Ref<AttributeRecord>(record)).get();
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
