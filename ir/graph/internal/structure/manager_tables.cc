#include "coco/ir/graph/internal/structure/manager_tables.h"

namespace coco::internal {

const InternedType* Tables::intern(const Type& type, OpManager* owner) {
  if (!first_type_.manager) {
    first_type_.type = type;
    first_type_.manager = owner;
    return &first_type_;
  }
  if (first_type_.type == type) return &first_type_;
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

}  // namespace coco::internal
