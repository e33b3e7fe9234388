#include "coco/ir/graph/internal/structure/cloner.h"

#include "coco/ir/graph/internal/structure/manager_tables.h"

namespace coco::internal {

Cloner::Cloner(const OpManager& source, OpManager& target)
    : source_(source),
      target_(target),
      shares_attributes_(Access::tables(target).share_attributes_of(Access::tables(source))),
      values_(source),
      types_(Access::tables(source).type_indices()) {}

template <class T>
inline void Cloner::copy_notes(const T* from, T* to) {
  if (from->has_notes())
    Access::edit_ticket(to) = notes_of(target_).copy(notes_of(source_), Access::ticket(from));
}

inline const InternedType* Cloner::copy_type(const Value* value) {
  const InternedType*& copy = types_[Access::type(value)->index];
  if (ABSL_PREDICT_FALSE(!copy)) copy = Access::intern(target_, value->type());
  return copy;
}

inline Value* Cloner::operand_for(const Value* value, bool& is_complete) const {
  if (!value) return nullptr;
  Value* copy = values_[value];
  is_complete &= copy != nullptr;
  return copy;
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline Op* Cloner::copy_compact(const Op* op) {
  const AttributeRecord* attributes = Access::record(op);
  if (!shares_attributes_) attributes = Access::tables(target_).intern(attributes);
  bool is_complete = true;
  const auto operand = [&](size_t i) {
    return operand_for(Access::inline_operand(op, i), is_complete);
  };
  Op* copy = Access::make_compact(target_, attributes, copy_type(op->result()), op->num_operands(),
                                  operand);
  values_[op->result()] = copy->result();
  if (ABSL_PREDICT_FALSE(!is_complete)) incomplete_ops_.emplace_back(op, copy);
  if (!Access::is_plain(op)) {
    copy_notes(op, copy);
    copy_notes(op->result(), copy->result());
  }
  return copy;
}

// Leaves the op's blocks waiting.
Op* Cloner::copy_with_extras(const Op* op) {
  bool is_complete = true;
  absl::InlinedVector<Value*, 8> operands;
  for (const Value* value : op->operands()) operands.push_back(operand_for(value, is_complete));
  Op* copy = target_.create(op->any_attributes(), operands);
  if (!is_complete) incomplete_ops_.emplace_back(op, copy);
  copy_notes(op, copy);
  for (const Value* from : op->results()) {
    Value* to =
        from->index() < copy->num_results() ? copy->result(from->index()) : copy->add_result({});
    Access::set_type(to, copy_type(from));
    copy_notes(from, to);
    values_[from] = to;
  }
  for (size_t i = 0; i < op->num_blocks(); ++i) {
    blocks_.emplace_back(op->block(i), i < copy->num_blocks() ? copy->block(i) : copy->add_block());
  }
  return copy;
}

void Cloner::copy_waiting_blocks() {
  while (blocks_filled_ < blocks_.size()) {
    const auto [from, to] = blocks_[blocks_filled_++];
    for (const Value* argument : from->arguments()) {
      values_[argument] = to->add_argument(argument->type());
      copy_notes(argument, values_[argument]);
    }
    for (const Op* op : from->ops()) {
      ParentLink::link_last(Access::is_compact(op) ? copy_compact(op) : copy_with_extras(op), to);
    }
  }
}

Op* Cloner::copy_op(const Op* op) {
  Op* copy = Access::is_compact(op) ? copy_compact(op) : copy_with_extras(op);
  copy_waiting_blocks();
  return copy;
}

void Cloner::copy_block(const Block* from, Block* to) {
  blocks_.emplace_back(from, to);
  copy_waiting_blocks();
}

void Cloner::finish() {
  const auto copy_of = [&](const Value* value) {
    COCO_CHECK(values_[value], "Cloner::finish", "a copied op reads a value that was not copied");
    return values_[value];
  };
  for (const auto& [from, to] : incomplete_ops_) {
    for (size_t i = 0; i < from->num_operands(); ++i) {
      if (from->operand(i) && !to->operand(i)) to->set_operand(i, copy_of(from->operand(i)));
    }
  }
  for (const auto& [from, to] : blocks_) {
    for (size_t i = 0; i < from->num_outputs(); ++i) {
      to->add_output(from->output_name(i), copy_of(from->output(i)));
    }
  }
  incomplete_ops_.clear();
  blocks_.clear();
  blocks_filled_ = 0;
}

}  // namespace coco::internal
