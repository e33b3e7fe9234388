#include "coco/ir/graph/block.h"

#include <deque>
#include <forward_list>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/op_manager.h"

namespace coco {

using internal::UseLink;

struct Block::LaterOutputs : std::deque<Output> {};

Block::~Block() { delete later_outputs_; }

void Block::check_attachable_slowly(const char* call, const Op* op) const {
  live_manager(call).check_owns(call, op);
  COCO_CHECK(!op->parent(), call,
             absl::StrCat(describe_with_location(op), " is already attached to ",
                          describe(op->parent()), "; move it, or detach it first"));
  if (op->num_blocks() == 0) return;
  for (const Block* block = this; block && block->parent_; block = block->parent_->parent()) {
    COCO_CHECK(block->parent_ != op, call, describe_with_location(op) + " would contain itself");
  }
}

void Block::refuse_position(const char* call, const Op* op) const {
  live_manager(call).check_owns(call, op);
  internal::die(call, absl::StrCat(describe_with_location(op), " is not in ", describe(this)));
}

void Block::check_index(const char* call, size_t index, size_t count) const {
  live_manager(call);
  COCO_CHECK(index < count, call,
             absl::StrCat("index ", index, " is out of range: ", describe(this), " has ", count));
}

void Block::take_for_move(const char* call, Op* op) const {
  live_manager(call).check_owns(call, op);
  if (Block* block = op->parent()) block->remove_op(op);
  check_attachable(call, op);
}

void Block::move_before(Op* position, Op* op) {
  check_holds("Block::move_before", position);
  if (op == position) return;
  take_for_move("Block::move_before", op);
  Link::link_before(op, position);
}

void Block::move_after(Op* position, Op* op) {
  check_holds("Block::move_after", position);
  if (op == position) return;
  take_for_move("Block::move_after", op);
  Link::link_after(op, position);
}

void Block::move_to_end(Op* op) {
  take_for_move("Block::move_to_end", op);
  Link::link_last(op, this);
}

void Block::move_cursors_off(const Op* op) const {
  for (Cursor* cursor = cursors_; cursor; cursor = cursor->outer_) {
    if (cursor->op_ == op) cursor->op_ = Link::prev(op);
  }
}

Value* Block::argument(size_t index) {
  check_index("Block::argument", index, arguments_.size());
  return arguments_[index];
}

Value* Block::add_argument(const Type& type) {
  OpManager& ops = live_manager("Block::add_argument");
  return arguments_.emplace_back(ops.make_value(nullptr, this, arguments_.size(), type));
}

Value* Block::add_argument(std::string name, const Type& type) {
  Value* value = add_argument(type);
  if (!name.empty()) value->set_name(std::move(name));
  return value;
}

void Block::remove_argument(size_t index) {
  check_index("Block::remove_argument", index, arguments_.size());
  const Value* value = arguments_[index];
  COCO_CHECK(!value->has_uses(), "Block::remove_argument",
             absl::StrCat(describe(value), " is still used by ", describe(*value->uses().begin())));
  manager_->release_value(arguments_[index]);
  arguments_.erase(arguments_.begin() + static_cast<ptrdiff_t>(index));
  for (; index < arguments_.size(); ++index) arguments_[index]->position = index;
}

Block::Output& Block::output_at(const char* call, size_t index) const {
  check_index(call, index, num_outputs());
  return index == 0 ? const_cast<Output&>(first_output_) : (*later_outputs_)[index - 1];
}

Value* Block::output(size_t index) { return output_at("Block::output", index).value(); }

const std::string& Block::output_name(size_t index) const {
  return output_at("Block::output_name", index).name;
}

void Block::add_output(std::string name, Value* value) {
  COCO_CHECK(value, "Block::add_output", "the value is null");
  const size_t index = num_outputs();
  live_manager("Block::add_output").check_linkable("Block::add_output", nullptr, index, value);
  if (index > 0 && !later_outputs_) later_outputs_ = new LaterOutputs;
  Output& output = index == 0 ? first_output_ : later_outputs_->emplace_back(nullptr, this, index);
  ++num_outputs_;
  output.name = std::move(name);
  UseLink::link_last(&output, value);
}

void Block::set_output(size_t index, Value* value) {
  Output& output = output_at("Block::set_output", index);
  COCO_CHECK(value, "Block::set_output", "the value is null");
  manager_->check_linkable("Block::set_output", nullptr, index, value);
  UseLink::unlink(&output);
  UseLink::link_last(&output, value);
}

void Block::set_output_name(size_t index, std::string name) {
  output_at("Block::set_output_name", index).name = std::move(name);
}

void Block::remove_output(size_t index) {
  check_index("Block::remove_output", index, num_outputs_);
  for (; index + 1 < num_outputs_; ++index) {
    Output& next = (*later_outputs_)[index];
    set_output(index, next.value());
    set_output_name(index, std::move(next.name));
  }
  UseLink::unlink(&output_at("Block::remove_output", index));
  if (--num_outputs_ > 0) later_outputs_->pop_back();
}

void Block::dispose() {
  while (num_outputs_ > 0) remove_output(num_outputs_ - 1);
  for (; cursors_; cursors_ = cursors_->outer_) {
    cursors_->block_ = nullptr;
    cursors_->op_ = nullptr;
  }
}

namespace {

// A cursor writes to its block when it starts and ends. Walks that only read may share a block
// among threads, so that happens under a lock.
class CursorStack {
 public:
  ~CursorStack() {
    while (!empty()) pop();
  }

  bool empty() const { return cursors_.empty(); }
  Block::Cursor& top() { return cursors_.front(); }
  Block::Cursor& push(Block* block) {
    const std::scoped_lock lock(mutex);
    return cursors_.emplace_front(block);
  }
  void pop() {
    const std::scoped_lock lock(mutex);
    cursors_.pop_front();
  }

 private:
  static inline std::mutex mutex;
  std::forward_list<Block::Cursor> cursors_;
};

}  // namespace

void walk(Block* block, absl::FunctionRef<void(Op*)> f) {
  COCO_CHECK(block, "walk", "the block is null");
  // Each cursor stands before the next op to visit.
  CursorStack cursors;
  cursors.push(block).op_ = nullptr;
  while (!cursors.empty()) {
    Block::Cursor& cursor = cursors.top();
    ++cursor;
    Op* op = *cursor;
    if (!op) {
      cursors.pop();
      continue;
    }
    f(op);
    if (*cursor != op) continue;  // It has left the block.
    for (size_t i = op->num_blocks(); i-- > 0;) cursors.push(op->block(i)).op_ = nullptr;
  }
}

void walk(const Block* block, absl::FunctionRef<void(const Op*)> f) {
  COCO_CHECK(block, "walk", "the block is null");
  std::vector<const Op*>
      waiting;  // Where to go on, in the blocks that have been entered or are next.
  const Op* op = block->front();
  while (op || !waiting.empty()) {
    if (!op) {
      op = waiting.back();
      waiting.pop_back();
      continue;
    }
    f(op);
    COCO_CHECK(op->parent(), "walk", "an op has left a block that was given as const");
    const Op* next = internal::ParentLink::next(op);
    for (size_t i = op->num_blocks(); i-- > 0;) {
      waiting.push_back(std::exchange(next, op->block(i)->front()));
    }
    op = next;
  }
}

}  // namespace coco
