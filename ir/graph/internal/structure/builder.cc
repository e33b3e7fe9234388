#include "coco/ir/graph/builder.h"

#include "absl/cleanup/cleanup.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"

namespace coco {
namespace {

OpManager* manager_of(Block* block, const char* call) {
  COCO_CHECK(block, call, "the block is null");
  return &block->manager();
}

}  // namespace

Builder::Builder(Block* block) : ops_(manager_of(block, "Builder")) { move_to_end(block); }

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

void Builder::attach(Op* op) {
  if (ABSL_PREDICT_TRUE(place_.body)) {
    place_.body->append(op);
  } else if (Op* next = ops_->get(place_.before); next && next->parent()) {
    next->parent()->insert_before(next, op);
  } else {
    block()->append(op);
  }
  if (location_.is_known() && !op->location().is_known()) op->set_location(location_);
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
