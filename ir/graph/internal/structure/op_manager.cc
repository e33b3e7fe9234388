// Creating ops. Destroying them is in op_destruction.cc.
#include "coco/ir/graph/op_manager.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/structure/manager_tables.h"

namespace coco {

OpManager::OpManager() : tables_(std::make_unique<internal::Tables>()) {}

Op* OpManager::create(const AnyAttributes& attributes, Operands operands, const Type& type) {
  const internal::OpMechanics& mechanics = attributes.kind().mechanics;
  check_operands("OpManager::create", attributes.kind(), operands);
  const internal::AttributeRecord* record = attributes.record_.get();
  if (mechanics.interns_attributes) record = intern(record);
  if (!mechanics.is_compact) return make_with_extras(record, operands, intern(type));
  return make_compact(record, intern(type), mechanics.arity.fixed,
                      [&](size_t i) { return i < operands.size() ? operands[i] : nullptr; });
}

Op* OpManager::make_with_extras(const internal::AttributeRecord* attributes, Operands operands,
                                const internal::Ownership* type) {
  const OpKind& kind = *attributes->kind;
  const size_t bytes = kind.mechanics.object_size + sizeof(internal::OpExtras);
  COCO_CHECK(
      bytes <= max_bytes(), "OpManager::create",
      absl::StrCat("the members of ", kind.name, " take too much room: hold them by pointer"));
  void* memory = take_bytes(bytes);
  Op* op = kind.mechanics.construct(memory);
  COCO_CHECK(op == memory, "OpManager::create",
             absl::StrCat("coco::OpOf must be the first base of ", kind.name));
  op->attributes_ = attributes;
  op->result_.type_ = type;
  op->extras_offset_ = kind.mechanics.object_size;
  op->is_plain_ = false;
  auto* extras = new (&op->extras()) internal::OpExtras;
  ++ops_with_extras_;

  if (!kind.mechanics.interns_attributes) {
    extras->own_attributes = internal::Ref<internal::AttributeRecord>(attributes);
  }
  op->set_operands(operands);
  extras->has_results = kind.num_results > 0 || (kind.num_results < 0 && type != &unknown_type_);
  for (int i = 1; i < kind.num_results; ++i) {
    extras->later_results.push_back(make_value(op, nullptr, i, Type()));
  }
  for (int i = 0; i < kind.num_blocks; ++i) extras->blocks.push_back(make_block(op));
  return op;
}

internal::ExtraValue* OpManager::make_value(Op* op, Block* block, size_t index, const Type& type) {
  internal::ExtraValue* value = values_.take(op, block, index);
  value->type_ = intern(type);
  return value;
}

const internal::InternedType* OpManager::intern_known(const Type& type) {
  return tables_->intern(type, this);
}

const internal::AttributeRecord* OpManager::intern(const internal::AttributeRecord* record) {
  return tables_->intern(record);
}

const internal::AttributeRecord* OpManager::find_interned(uint64_t kind_identity, uint64_t hash,
                                                          const void* attributes) const {
  return tables_->find(kind_identity, hash, attributes);
}

void OpManager::refuse_op(const char* call, const Op* op) {
  COCO_CHECK(op, call, "the op is null");
  op->live_owner(call);
  internal::die(call, describe_with_location(op) + " belongs to another manager");
}

void OpManager::refuse_count(const char* call, const OpKind& kind, size_t count) {
  internal::die(call, absl::StrCat("found ", internal::count_of(count, "operand"), ", but ",
                                   kind.short_name(), " takes (", kind.operands, ")"));
}

void OpManager::refuse_link(const char* call, const OpKind* user, size_t index,
                            const Value* value) {
  const std::string use = user ? absl::StrCat("operand ", index, " of ", user->short_name())
                               : absl::StrCat("output ", index);
  COCO_CHECK(value->owner(), call, use + " has been destroyed");
  const std::string what =
      value->producer() ? describe_with_location(value->producer()) : describe(value);
  internal::die(call, absl::StrCat(use, " is ", what, ", which belongs to another graph"));
}

bool is_free_of_effects(const Op* op) {
  COCO_CHECK(op, "is_free_of_effects", "the op is null");
  bool is_pure = op->kind().has(kPure);
  for (const Block* block : op->blocks()) {
    walk(block, [&](const Op* inner) { is_pure = is_pure && inner->kind().has(kPure); });
  }
  return is_pure;
}

}  // namespace coco
