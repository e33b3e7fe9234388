#ifndef COCO_IR_GRAPH_BLOCK_H_
#define COCO_IR_GRAPH_BLOCK_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/base/optimization.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "coco/ir/graph/op.h"

namespace coco {

// Blocks may be nested this deep in a graph's body. The verifier reports more.
inline constexpr int kMaxBlockDepth = 64;

// An ordered list of ops, with arguments and outputs: a graph's body, or a part of an op such as
// If. Attaching, moving and detaching are O(1), and none of them creates or destroys an op.
class Block : private internal::ParentLink::Target {
  using Link = internal::ParentLink;

  // Ops that were made in order lie in order, so this asks early for those that are about to come.
  static Op* after(const Op* op, const Block* block) {
    constexpr uintptr_t kBytesAhead = 1024;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be past the slab, which does no harm.
    __builtin_prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(op) + kBytesAhead));
    return Link::next(op, block);
  }
  struct Position {
    const Op* get() const { return op; }
    void advance() { op = after(op, block); }
    bool operator==(const Position& other) const { return op == other.op; }

    const Op* op;
    const Block* block;
  };

 public:
  class Cursor;
  class Walk;

  ~Block();

  OpManager& manager() { return live_manager("Block::manager"); }
  const OpManager& manager() const { return live_manager("Block::manager"); }
  // The op that holds it, or null for a graph's body.
  Op* parent() { return parent_; }
  const Op* parent() const { return parent_; }

  bool empty() const { return !Link::has_sources(this); }
  // Null if it is empty.
  Op* front() { return Link::first(live("Block::front")); }
  const Op* front() const { return Link::first(live("Block::front")); }
  Op* back() { return Link::last(live("Block::back")); }
  const Op* back() const { return Link::last(live("Block::back")); }

  // The ops in order, for a range-for. The walk survives inserting, moving and erasing any op: it
  // goes on from the current op or, once that is gone, from the one that stood before it. So an op
  // that arrives after that point is visited, and one that arrives before it is not.
  Walk ops();
  // Writes nothing, so many threads may do it at once. The block must not change meanwhile.
  auto ops() const {
    return internal::Range<Position>{{Link::first(live("Block::ops")), this}, {}};
  }

  // Each attaches `op`, which is detached and of the same graph. `position` is in this block.
  void append(Op* op) {
    check_attachable("Block::append", op);
    Link::link_last(op, this);
  }
  void prepend(Op* op) {
    check_attachable("Block::prepend", op);
    Link::link_first(op, this);
  }
  void insert_before(Op* position, Op* op) {
    check_holds("Block::insert_before", position);
    check_attachable("Block::insert_before", op);
    Link::link_before(op, position);
  }
  void insert_after(Op* position, Op* op) {
    check_holds("Block::insert_after", position);
    check_attachable("Block::insert_after", op);
    Link::link_after(op, position);
  }

  // Each takes `op` from whichever block of the graph has it. `position` is in this block.
  void move_before(Op* position, Op* op);
  void move_after(Op* position, Op* op);
  void move_to_end(Op* op);

  // The op keeps its operands and uses, and stays with its manager.
  void detach(Op* op) {
    check_holds("Block::detach", op);
    remove_op(op);
  }

  size_t num_arguments() const { return arguments_.size(); }
  Value* argument(size_t index);
  const Value* argument(size_t index) const { return const_cast<Block*>(this)->argument(index); }
  auto arguments() {
    return internal::indexed<Block, Value, &Block::argument>(this, num_arguments());
  }
  auto arguments() const {
    return internal::indexed<Block, Value, &Block::argument>(this, num_arguments());
  }
  Value* add_argument(const Type& type);
  Value* add_argument(std::string name, const Type& type);
  // The argument must have no uses. Later ones move down.
  void remove_argument(size_t index);

  // An output is a use. Its name belongs to the position, so it survives replacing the value.
  size_t num_outputs() const { return num_outputs_; }
  Value* output(size_t index);
  const Value* output(size_t index) const { return const_cast<Block*>(this)->output(index); }
  auto outputs() { return internal::indexed<Block, Value, &Block::output>(this, num_outputs()); }
  auto outputs() const {
    return internal::indexed<Block, Value, &Block::output>(this, num_outputs());
  }
  const std::string& output_name(size_t index) const;
  void add_output(Value* value) { add_output("", value); }
  void add_output(std::string name, Value* value);
  void set_output(size_t index, Value* value);
  void set_output_name(size_t index, std::string name);
  // Later ones move down.
  void remove_output(size_t index);

 private:
  friend Link;
  friend class OpManager;
  template <class>
  friend class PtrManager;
  friend struct internal::Access;

  struct Output : internal::WideUse {
    using WideUse::WideUse;
    std::string name;
  };

  struct LaterOutputs;

  Block(OpManager* manager, Op* parent) : manager_(manager), parent_(parent) {}

  // Null once destroyed. The checks must be able to read this from a poisoned slot.
  COCO_INTERNAL_READS_POISON OpManager* owner() const { return manager_; }
  OpManager& live_manager(const char* call) const {
    COCO_CHECK(owner(), call, "the block has been destroyed");
    return *manager_;
  }
  const Block* live(const char* call) const {
    live_manager(call);
    return this;
  }
  // Each term has its own hint: with one on the whole, GCC jumps between the terms.
  void check_attachable(const char* call, const Op* op) const {
    if (ABSL_PREDICT_TRUE(op) && ABSL_PREDICT_TRUE(op->owner() == owner()) &&
        ABSL_PREDICT_TRUE(owner()) && ABSL_PREDICT_TRUE(!op->parent()) &&
        ABSL_PREDICT_TRUE(op->is_compact())) {
      return;
    }
    check_attachable_slowly(call, op);
  }
  [[gnu::cold]] void check_attachable_slowly(const char* call, const Op* op) const;
  void check_holds(const char* call, const Op* op) const {
    if (ABSL_PREDICT_FALSE(!op || !op->owner() || op->parent() != this)) refuse_position(call, op);
  }
  [[noreturn, gnu::cold]] void refuse_position(const char* call, const Op* op) const;
  void check_index(const char* call, size_t index, size_t count) const;
  Output& output_at(const char* call, size_t index) const;
  void take_for_move(const char* call, Op* op) const;

  void remove_op(Op* op) {
    if (ABSL_PREDICT_FALSE(cursors_ != nullptr)) move_cursors_off(op);
    Link::unlink(op);
  }
  void move_cursors_off(const Op* op) const;
  // Unlinks the outputs and ends the walks, before the block is released.
  void dispose();

  OpManager* manager_;  // Null once destroyed.
  Op* parent_;
  Cursor* cursors_ = nullptr;
  absl::InlinedVector<internal::ExtraValue*, 2> arguments_;
  // Each stays where it is when another is added, since a walk over uses may hold it.
  Output first_output_{nullptr, this, 0};
  LaterOutputs* later_outputs_ = nullptr;  // Owned. A unique_ptr would slow every client's build.
  size_t num_outputs_ = 0;
};

// A walk in progress. The block knows its cursors, and steps them back from an op that leaves.
class Block::Cursor {
 public:
  struct End {};

  explicit Cursor(Block* block) : block_(block), op_(block->front()), outer_(block->cursors_) {
#pragma GCC diagnostic push
#if __GNUC__ >= 12  // It cannot see that the destructor, or the block's, takes the pointer back.
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
    block->cursors_ = this;
#pragma GCC diagnostic pop
  }
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor() {
    if (!block_) return;
    Cursor** link = &block_->cursors_;
    while (*link != this) link = &(*link)->outer_;
    *link = outer_;
  }

  Op* operator*() const { return op_; }
  void operator++() { op_ = op_ ? after(op_, block_) : block_ ? block_->front() : nullptr; }
  bool operator!=(End /*unused*/) const { return op_ != nullptr; }

 private:
  friend Block;
  friend void walk(Block* block, absl::FunctionRef<void(Op*)> f);

  Block* block_;  // Null once the block is destroyed.
  Op* op_;        // Null before the first op, and after the last.
  Cursor* outer_;
};

class Block::Walk {
 public:
  explicit Walk(Block* block) : block_(block) {}
  Cursor begin() const { return Cursor(block_); }
  static Cursor::End end() { return {}; }

 private:
  Block* block_;
};

inline Block::Walk Block::ops() { return Walk(this); }

// Calls `f` on every op in `block` and its nested blocks, an op before those inside it. It does not
// recurse. `f` may insert, move and erase ops, as in Block::ops().
void walk(Block* block, absl::FunctionRef<void(Op*)> f);
// The same for a block that does not change meanwhile. It writes nothing.
void walk(const Block* block, absl::FunctionRef<void(const Op*)> f);

}  // namespace coco

#endif  // COCO_IR_GRAPH_BLOCK_H_
