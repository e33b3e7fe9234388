// The half of OpManager that destroys ops which are not plain: check, dispose, then release.
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/structure/manager_tables.h"
#include "coco/ir/graph/op_manager.h"

namespace coco {
namespace {

const internal::AttributeRecord* tombstone() {
  static const internal::AttributeRecordOf<NoAttributes> record(kind_of<internal::NoOp>(), {});
  return &record;
}

// `root`, and then every op inside it.
absl::InlinedVector<Op*, 1> with_nested(const Op* root) {
  absl::InlinedVector<Op*, 1> ops = {const_cast<Op*>(root)};
  for (Block* block : ops[0]->blocks()) walk(block, [&](Op* op) { ops.push_back(op); });
  return ops;
}

// Names the first few uses that are in the way, and counts the rest.
class UseList {
 public:
  void add(const Use* use) {
    if (count_++ < kNamed) absl::StrAppend(&text_, text_.empty() ? "" : ", ", describe(use));
  }
  bool empty() const { return count_ == 0; }
  std::string to_string() const {
    return count_ > kNamed ? absl::StrCat(text_, " and ", count_ - kNamed, " more") : text_;
  }

 private:
  static constexpr size_t kNamed = 5;
  std::string text_;
  size_t count_ = 0;
};

// The uses, from outside `root`, of the values that are defined inside it.
void add_escaping_uses(const Op* root, UseList& list) {
  const auto ops = with_nested(root);
  const absl::flat_hash_set<const Op*> inside(ops.begin(), ops.end());
  const auto check = [&](const Value* value) {
    for (const Use* use : value->uses()) {
      if (!inside.contains(use->user() ? use->user() : use->output_of()->parent())) list.add(use);
    }
  };
  for (const Op* op : ops) {
    for (const Value* result : op->results()) {
      if (op != root) check(result);
    }
    for (const Block* block : op->blocks()) {
      for (const Value* argument : block->arguments()) check(argument);
    }
  }
}

}  // namespace

OpManager::~OpManager() {
  // A hook may create ops with hooks of their own, in slots that the walk has passed.
  for (bool ran_any = ops_with_extras_ > 0; ran_any;) {
    ran_any = false;
    for (Op* op : *this) ran_any |= run_hook(op);
  }
  if (ops_with_extras_ == 0) return;
  for (Op* op : *this) {
    if (op->is_compact()) continue;
    internal::OpExtras& extras = op->extras();
    op->kind().mechanics.destruct(op);
    extras.~OpExtras();
  }
}

absl::Status OpManager::find_obstacle(const Op* op, bool may_be_attached) const {
  const auto refusal = [&](const auto&... problem) {
    return absl::FailedPreconditionError(absl::StrCat(describe_with_location(op), problem...));
  };
  if (!op) return error("the op is null");
  if (!op->owner()) return error("the op has been destroyed");
  if (op->owner() != this) return refusal(" belongs to another manager");
  if (op->parent() && !may_be_attached) {
    return refusal(" is still attached to ", describe(op->parent()), "; detach it, or use erase");
  }
  UseList uses;
  for (const Value* result : op->results()) {
    for (const Use* use : result->uses()) uses.add(use);
  }
  if (op->num_blocks() > 0) add_escaping_uses(op, uses);
  return uses.empty() ? absl::OkStatus() : refusal(" is still used by ", uses.to_string());
}

absl::Status OpManager::try_destroy(Op* op) {
  COCO_RETURN_IF_ERROR(find_obstacle(op, /*may_be_attached=*/false));
  destroy(op);
  return absl::OkStatus();
}

void OpManager::destroy_slowly(const char* call, Op* op, bool detach) {
  if (owns(op) && op->is_compact() && !op->has_uses() && (detach || !op->parent())) {
    if (Block* block = op->parent()) block->remove_op(op);
    return release_op(op);  // It has only notes, and so no hook and no blocks.
  }
  const auto check = [&] {
    const absl::Status obstacle = find_obstacle(op, detach);
    COCO_CHECK(obstacle.ok(), call, obstacle.message());
  };
  check();
  if (op->num_blocks() > 0 || op->kind().mechanics.on_dispose) {
    const Handle<Op> self = handle(op);
    run_hooks(op);
    COCO_CHECK(get(self), call, "an on_dispose hook destroyed the op that was being destroyed");
    check();  // A hook may have done anything.
  }

  const auto ops = with_nested(op);
  for (Op* dying : ops) {
    if (Block* block = dying->parent()) block->remove_op(dying);
    for (size_t i = 0; i < dying->num_operands(); ++i) internal::UseLink::unlink(&dying->use(i));
    for (Block* block : dying->blocks()) block->dispose();
  }
  for (Op* dying : ops) release_op(dying);
}

void OpManager::run_hooks(Op* root) {
  // A hook may put ops with hooks of their own inside `root`.
  const Handle<Op> self = handle(root);
  for (bool ran_any = true; ran_any && get(self);) {
    absl::InlinedVector<Handle<Op>, 1> hooked;
    for (Op* op : with_nested(root)) {
      if (op->kind().mechanics.on_dispose) hooked.push_back(handle(op));
    }
    ran_any = false;
    for (const Handle<Op>& next : hooked) {
      if (Op* op = get(next)) ran_any |= run_hook(op);
    }
  }
}

bool OpManager::run_hook(Op* op) {
  const auto hook = op->kind().mechanics.on_dispose;
  if (!hook || std::exchange(op->extras().is_disposed, true)) return false;
  hook(op);
  return true;
}

void OpManager::release_op(Op* op) {
  if (op->is_compact()) {
    tables_->notes().drop(op->notes_);
    tables_->notes().drop(op->result_.notes_);
    return release_plain(op);
  }
  internal::OpExtras& extras = op->extras();
  const size_t bytes = op->extras_offset_ + sizeof extras;
  uint32_t tickets[] = {op->notes_, op->result_.notes_};
  op->kind().mechanics.destruct(op);
  for (uint32_t& ticket : tickets) tables_->notes().drop(ticket);
  for (internal::ExtraValue* result : extras.later_results) release_value(result);
  for (Block* block : extras.blocks) release_block(block);
  extras.~OpExtras();
  --ops_with_extras_;
  // A bare Op has no owner, which marks the slot as destroyed. It still has a kind, for isa().
  op = new (op) Op;
  op->attributes_ = tombstone();
  release_bytes(op, bytes);
}

void OpManager::release_block(Block* block) {
  for (internal::ExtraValue* argument : block->arguments_) release_value(argument);
  block->~Block();
  blocks_.release_bytes(new (block) Block(nullptr, nullptr), sizeof(Block));
}

void OpManager::release_value(internal::ExtraValue* value) {
  tables_->notes().drop(value->notes_);
  value->type_ = &internal::kNobody;
  values_.release_bytes(value, sizeof *value);
}

void OpManager::destroy_all(Op* op) {
  std::vector<Handle<Op>> producers;
  const auto destroy_noting_producers = [&](Op* dying, bool detach) {
    const auto note = [&](Value* value) {
      if (value && value->producer()) producers.push_back(handle(value->producer()));
    };
    for (Op* reader : with_nested(dying)) {
      for (Value* value : reader->operands()) note(value);
      for (Block* block : reader->blocks()) {
        for (Value* value : block->outputs()) note(value);
      }
    }
    destroy_slowly("OpManager::destroy_all", dying, detach);
  };

  check_owns("OpManager::destroy_all", op);
  destroy_noting_producers(op, /*detach=*/false);
  while (!producers.empty()) {
    Op* producer = get(producers.back());
    producers.pop_back();
    if (!producer || producer->has_uses()) continue;
    const bool may_go = !producer->parent() || is_free_of_effects(producer);
    if (may_go && find_obstacle(producer, /*may_be_attached=*/true).ok()) {
      destroy_noting_producers(producer, /*detach=*/true);
    }
  }
}

}  // namespace coco
