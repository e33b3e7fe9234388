#include "coco/ir/graph/builder.h"

#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"

namespace coco {
namespace {

OpManager* manager_of(Block* block, const char* call) {
  COCO_CHECK(block, call, "the block is null");
  return &block->manager();
}

}  // namespace

Builder::Builder(Block* block) : ops_(manager_of(block, "Builder")), block_(block) {}

Op* Builder::create(const AnyAttributes& attributes, Operands operands,
                    absl::Span<const BlockBody> bodies) {
  const OpKind& kind = attributes.kind();
  const bool operands_fit = kind.mechanics.arity.has_room_for(operands.size());
  Op* op = ops_->create(attributes, operands_fit ? operands : Operands());
  attach(op);
  while (kind.num_blocks == kVariadic && op->num_blocks() < bodies.size()) op->add_block();

  if (!operands_fit) {
    fail(internal::error_at(op, error("found ", internal::count_of(operands.size(), "operand"),
                                      ", expected (", kind.operands, ")")));
  } else if (bodies.size() != op->num_blocks()) {
    fail(internal::error_at(op, error("found ", internal::count_of(bodies.size(), "block"),
                                      ", expected ", op->num_blocks())));
  } else {
    for (size_t i = 0; i < bodies.size(); ++i) {
      Block* outer_block = std::exchange(block_, op->block(i));
      const Handle<Op> outer_position = std::exchange(before_, {});
      bodies[i](*this);
      block_ = outer_block;
      before_ = outer_position;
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
  if (before_ == Handle<Op>()) {
    block_->append(op);
  } else {
    Op* next = position();
    next->parent()->insert_before(next, op);
  }
  if (location_.is_known() && !op->location().is_known()) op->set_location(location_);
}

void Builder::infer(Op* op) {
  const absl::Status status = internal::assign_types(op, cache_);
  if (ABSL_PREDICT_TRUE(status.ok())) return;
  fail(internal::error_at(op, status));
  if (op->num_results() == 0 && op->kind().num_results == kVariadic) op->add_result({});
}

Value* Builder::first_result(Op* op) {
  if (op->num_results() > 0) return op->result();
  if (op->kind().mechanics.infer) fail(internal::error_at(op, error("it has no result")));
  return op->add_result({});
}

void Builder::move_to_end(Block* block) {
  COCO_CHECK(manager_of(block, "Builder::move_to_end") == ops_, "Builder::move_to_end",
             "the block belongs to another graph");
  block_ = block;
  before_ = {};
}

void Builder::move_before(Op* op) {
  before_ = ops_->handle(op);
  position();
}

Op* Builder::position() const {
  Op* op = ops_->get(before_);
  COCO_CHECK(op, "Builder", "the op to insert before has been destroyed");
  COCO_CHECK(
      op->parent(), "Builder",
      "cannot insert before " + internal::describe_with_location(op) + ", which is detached");
  return op;
}

}  // namespace coco
