// What coco's own algorithms may reach inside the graph's classes, in one place.
#ifndef COCO_IR_GRAPH_INTERNAL_STRUCTURE_ACCESS_H_
#define COCO_IR_GRAPH_INTERNAL_STRUCTURE_ACCESS_H_

#include <cstddef>
#include <vector>

#include "coco/ir/graph/op_manager.h"

namespace coco::internal {

struct Access {
  // Null once destroyed.
  static OpManager* owner(const Op* op) { return op->owner(); }
  static OpManager* owner(const Value* value) { return value->owner(); }

  static bool is_compact(const Op* op) { return op->is_compact(); }
  static const Value* inline_operand(const Op* op, size_t index) {
    return op->inline_uses()[index].value();
  }
  // Compact, with no names, location or metadata.
  static bool is_plain(const Op* op) { return op->is_plain_; }
  static const AttributeRecord* record(const Op* op) { return op->attributes_; }
  static const AttributeRecord* record(const AnyAttributes& any) { return any.record_.get(); }

  static const InternedType* type(const Value* value) { return value->interned_type(); }
  // The same, unchecked.
  COCO_INTERNAL_READS_POISON static const Ownership* ownership(const Value* value) {
    return value->type_;
  }
  static void set_type(Value* value, const InternedType* type) { value->type_ = type; }
  static const InternedType* intern(OpManager& ops, const Type& type) { return ops.intern(type); }
  // AnyAttributes::of, which allocates nothing if `ops` has them already.
  template <class T>
  static AnyAttributes intern(OpManager& ops, const typename T::Attributes& attributes) {
    if constexpr (kind_of<T>().mechanics.interns_attributes)
      return AnyAttributes(ops.intern<T>(attributes));
    return AnyAttributes::of<T>(attributes);
  }
  static Tables& tables(OpManager& ops) { return *ops.tables_; }
  static const Tables& tables(const OpManager& ops) { return *ops.tables_; }

  // For the manager's NoteStore.
  static uint32_t ticket(const Op* op) { return op->notes_; }
  static uint32_t ticket(const Value* value) { return value->notes_; }
  static uint32_t& edit_ticket(Op* op) {
    op->is_plain_ = false;
    return op->notes_;
  }
  static uint32_t& edit_ticket(Value* value) {
    if (value->is_inline_) value->producer()->is_plain_ = false;
    return value->notes_;
  }
  // The notes, without unpacking them. A view lasts until the holder's notes change.
  static Location location(const Op* op);
  static absl::string_view name(const Op* op);
  static absl::string_view name(const Value* value);
  static const Metadata& metadata(const Op* op);
  static const Metadata& metadata(const Value* value);

  // Dense numbers, for tables that need no hashing. They are reused after a destroy.
  static size_t id(const Op* op) { return Slot::of(op).id; }
  static size_t op_ids(const OpManager& ops) { return ops.slots(); }
  static size_t id(const Value* value, size_t op_ids) {
    return value->is_inline_ ? id(value->producer()) : op_ids + Slot::of(value).id;
  }
  static size_t value_ids(const OpManager& ops) { return ops.slots() + ops.values_.slots(); }

  // For side tables. A value's index is odd unless its slot is its op's.
  struct Key {
    size_t index;
    uint32_t generation;
  };
  static Key key(const Op* op) { return {id(op), Slot::of(op).generation}; }
  static Key key(const Value* value) {
    const Slot& slot = value->is_inline_ ? Slot::of(value->producer()) : Slot::of(value);
    return {2 * size_t{slot.id} + (value->is_inline_ ? 0 : 1), slot.generation};
  }
  static uint64_t nonce(const OpManager& ops) { return ops.nonce(); }

  // Takes back add_result. The dropped results have no uses.
  static void drop_results_from(Op* op, size_t count);

  static Block* make_body(OpManager& ops) { return ops.make_block(nullptr); }
  // Unchecked: the attributes and the type are interned in `ops`, and the operands are its values.
  template <class OperandAt>
  static Op* make_compact(OpManager& ops, const AttributeRecord* attributes,
                          const InternedType* type, size_t count, OperandAt operand_at) {
    return ops.make_compact(attributes, type, count, operand_at);
  }

  static Op* repeat(Builder& builder, const OpKind& kind, const void* attributes,
                    Operands operands);

  static constexpr bool has_expected_layout();
};

// A T for each value that a manager had when the array was made. Unlike a ValueMap it checks
// nothing, so it is for walks during which the graph cannot change.
template <class T>
class ValueArray {
 public:
  explicit ValueArray(const OpManager& ops, const T& initial = T())
      : op_ids_(Access::op_ids(ops)), entries_(Access::value_ids(ops), initial) {}

  T& operator[](const Value* value) { return entries_[Access::id(value, op_ids_)]; }
  const T& operator[](const Value* value) const { return entries_[Access::id(value, op_ids_)]; }

 private:
  size_t op_ids_;
  std::vector<T> entries_;
};

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_STRUCTURE_ACCESS_H_
