// What an OpManager keeps out of line: interned types and attributes, and notes.
#ifndef COCO_IR_GRAPH_INTERNAL_STRUCTURE_MANAGER_TABLES_H_
#define COCO_IR_GRAPH_INTERNAL_STRUCTURE_MANAGER_TABLES_H_

#include <cstdint>
#include <memory>

#include "coco/core/internal/memory/intern_table.h"
#include "coco/ir/graph/any_attributes.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/internal/structure/note_store.h"
#include "coco/ir/graph/value.h"

namespace coco::internal {

class Tables {
 public:
  Tables() {}  // NOLINT(modernize-use-equals-default): the default would zero the inline storage.
  const InternedType* intern(const Type& type, OpManager* owner);
  // Each InternedType::index is below this. 0 is the unknown type's.
  size_t type_indices() const { return types_.size() + 2; }

  const AttributeRecord* find(uint64_t kind_identity, uint64_t hash, const void* attributes) const;
  // The record that equals `record`, which becomes that one if it is the first.
  const AttributeRecord* intern(const AttributeRecord* record);
  // Takes up all of `other`'s records if this table has none yet, and says whether it did.
  bool share_attributes_of(const Tables& other) {
    if (attributes_.size() > 0) return false;
    attributes_ = other.attributes_;
    return true;
  }

  NoteStore& notes() { return notes_; }
  const NoteStore& notes() const { return notes_; }

 private:
  InternedType first_type_{{nullptr}, {}, 1};  // Spares a small graph an allocation.
  InternTable<std::unique_ptr<InternedType>> types_;
  InternTable<Ref<AttributeRecord>> attributes_;
  NoteStore notes_;
};

inline NoteStore& notes_of(OpManager& ops) { return Access::tables(ops).notes(); }
inline const NoteStore& notes_of(const OpManager& ops) { return Access::tables(ops).notes(); }

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_STRUCTURE_MANAGER_TABLES_H_
