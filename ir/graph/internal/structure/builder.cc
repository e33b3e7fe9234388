#include "coco/ir/graph/builder.h"

#include "absl/cleanup/cleanup.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/structure/manager_tables.h"

namespace coco {
namespace {

OpManager* manager_of(Block* block, const char* call) {
  COCO_CHECK(block, call, "the block is null");
  return &block->manager();
}

}  // namespace

Builder::Builder(Block* block) : ops_(manager_of(block, "Builder")) { move_to_end(block); }

ABSL_ATTRIBUTE_ALWAYS_INLINE inline void Builder::attach(Op* op) {
  if (ABSL_PREDICT_TRUE(place_.body)) {
    place_.body->append(op);
  } else {
    attach_inside(op);
  }
  if (location_.is_known())
    internal::notes_of(*ops_).suggest_location(internal::Access::edit_ticket(op), location_);
}

void Builder::attach_inside(Op* op) {
  if (Op* next = ops_->get(place_.before); next && next->parent())
    return next->parent()->insert_before(next, op);
  block()->append(op);
}

Op* Builder::create(const AnyAttributes& attributes, Operands operands,
                    absl::Span<const BlockBody> bodies) {
  const OpKind& kind = attributes.kind();
  const bool operands_fit = kind.mechanics.arity.has_room_for(operands.size());
  Op* op = ops_->create(attributes, operands_fit ? operands : Operands());
  attach(op);
  while (kind.num_blocks == kVariadic && op->num_blocks() < bodies.size()) op->add_block();

  if (!operands_fit) {
    fail(error_at(op, error("found ", internal::count_of(operands.size(), "operand"),
                            ", expected (", kind.operands, ")")));
  } else if (bodies.size() != op->num_blocks()) {
    fail(error_at(op, error("found ", internal::count_of(bodies.size(), "block"), ", expected ",
                            op->num_blocks())));
  } else {
    for (size_t i = 0; i < bodies.size(); ++i) {
      const Handle<Op> holder = ops_->handle(op);
      const absl::Cleanup go_back = [this, outer = place_] { place_ = outer; };
      move_to_end(op->block(i));
      bodies[i](*this);
      COCO_CHECK(ops_->get(holder), "Builder::create",
                 "a body destroyed the op that it was to fill");
    }
    infer(op);
  }
  // So that the caller can go on with result().
  if (!status_.ok() && op->num_results() == 0 && kind.num_results == kVariadic) op->add_result({});
  return op;
}

Value* Builder::constant(Tensor value) { return apply<Constant>({}, {std::move(value)}); }

void Builder::insert(Op* op) {
  attach(op);
  infer(op);
}

Op* Builder::repeat(uint64_t kind_identity, const void* attributes, Operands operands) {
  using internal::Access;
  const auto operand = [&](size_t i) { return i < operands.size() ? operands[i] : nullptr; };
  // A foreign or destroyed value has no type of this manager's, and so matches nothing.
  const auto type = [&](size_t i) { return operand(i) ? Access::ownership(operand(i)) : nullptr; };
  const auto* entry = cache_.find_if([&, a = type(0), b = type(1), c = type(2)](const auto& seen) {
    return seen.attributes->kind_identity == kind_identity && seen.operands[0] == a &&
           seen.operands[1] == b && seen.operands[2] == c && seen.attributes->equals(attributes);
  });
  if (!entry) return nullptr;
  const size_t count = entry->signature.attributes->kind->mechanics.arity.fixed;
  if (operands.size() > count) return nullptr;
  Op* op = Access::make_compact(*ops_, entry->signature.attributes, entry->result, count, operand);
  attach(op);
  return op;
}

Op* internal::Access::repeat(Builder& builder, const OpKind& kind, const void* attributes,
                             Operands operands) {
  return builder.repeat(kind.identity(), attributes, operands);
}

void Builder::infer(Op* op) {
  const absl::Status status = internal::assign_types(op, cache_);
  if (ABSL_PREDICT_TRUE(status.ok())) return;
  fail(error_at(op, status));
  if (op->num_results() == 0 && op->kind().num_results == kVariadic) op->add_result({});
}

Value* Builder::first_result(Op* op) {
  if (op->num_results() > 0) return op->result();
  if (op->kind().mechanics.infer) fail(error_at(op, error("it has no result")));
  return op->add_result({});
}

void Builder::move_to_end(Block* block) {
  COCO_CHECK(manager_of(block, "Builder::move_to_end") == ops_, "Builder::move_to_end",
             "the block belongs to another graph");
  place_ = block->parent() ? Place{nullptr, {}, ops_->handle(block)} : Place{block};
}

void Builder::move_before(Op* op) {
  place_ = {nullptr, ops_->handle(op)};
  if (!op->parent()) position();  // Which stops the program.
}

Block* Builder::block() const {
  if (place_.body) return place_.body;
  if (place_.nested == Handle<Block>()) return position()->parent();
  Block* nested = ops_->get(place_.nested);
  COCO_CHECK(nested, "Builder", "the block to insert into has been destroyed");
  return nested;
}

Op* Builder::position() const {
  Op* op = ops_->get(place_.before);
  COCO_CHECK(op, "Builder", "the op to insert before has been destroyed");
  COCO_CHECK(op->parent(), "Builder",
             "cannot insert before " + describe_with_location(op) + ", which is detached");
  return op;
}

}  // namespace coco
