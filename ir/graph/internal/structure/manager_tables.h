// What an OpManager keeps out of line: interned types and attributes, and notes.
#ifndef COCO_IR_GRAPH_INTERNAL_STRUCTURE_MANAGER_TABLES_H_
#define COCO_IR_GRAPH_INTERNAL_STRUCTURE_MANAGER_TABLES_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "coco/core/internal/memory/intern_table.h"
#include "coco/core/location.h"
#include "coco/ir/graph/any_attributes.h"
#include "coco/ir/graph/value.h"

namespace coco::internal {

// The rarely read parts of an op or a value.
struct Notes {
  Location location;
  std::string name;
  Metadata metadata;
  Tensor default_value;  // Of a graph's input.
};

class Tables {
 public:
  Tables() {}  // NOLINT(modernize-use-equals-default): the default would zero the inline storage.
  const InternedType* intern(const Type& type, OpManager* owner);
  // Each InternedType::index is below this. 0 is the unknown type's.
  size_t type_indices() const { return types_.size() + 1; }

  const AttributeRecord* find(uint64_t kind_identity, uint64_t hash, const void* attributes) const;
  // The record that equals `record`, which becomes that one if it is the first.
  const AttributeRecord* intern(const AttributeRecord* record);
  // Takes up all of `other`'s records if this table has none yet, and says whether it did.
  bool share_attributes_of(const Tables& other) {
    if (attributes_.size() > 0) return false;
    attributes_ = other.attributes_;
    return true;
  }

  // A holder of notes keeps a ticket, which is 0 until it has any. References stay valid until
  // then.
  const Notes& notes(uint32_t ticket) const {
    return ticket == 0 ? no_notes_ : *notes_[ticket - 1];
  }
  Notes& edit_notes(uint32_t& ticket);
  void drop_notes(uint32_t& ticket);

 private:
  InternTable<std::unique_ptr<InternedType>> types_;
  InternTable<Ref<AttributeRecord>> attributes_;
  absl::InlinedVector<std::unique_ptr<Notes>, 4> notes_;
  std::vector<uint32_t> free_tickets_;
  Notes no_notes_;
};

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_STRUCTURE_MANAGER_TABLES_H_
