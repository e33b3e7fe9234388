#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_set.h"
#include "coco/ir/edit/copy.h"
#include "coco/ir/edit/internal/retyping.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/structure/copier.h"
#include "coco/ir/graph/internal/structure/visibility.h"
#include "coco/ir/graph/reads.h"

namespace coco {
namespace {

int depth_around(const Block* block) {
  int depth = 0;
  for (; block && block->parent(); block = block->parent()->parent()) ++depth;
  return depth;
}

absl::Status check_copyable(absl::Span<const Op* const> ops, const IrMapping& mapping,
                            const Block* block, const Op* position) {
  const absl::flat_hash_set<const Op*> members(ops.begin(), ops.end());
  absl::flat_hash_set<const Op*> earlier;
  internal::Visibility visibility;
  const int depth = depth_around(block);
  for (const Op* op : ops) {
    COCO_CHECK(op, "copy_ops", "an op is null");
    for (const Value* value : values_read_by(op)) {
      if (members.contains(value->producer())) {
        if (earlier.contains(value->producer())) continue;
        return error_at(op,
                        error("it reads ", describe(value), ", whose op comes later in the list"));
      }
      const Value* read = mapping[value] ? mapping[value] : value;
      const bool is_foreign = &read->manager() != &block->manager();
      if (is_foreign ? read == value && constant_of(value)
                     : visibility.allows(read, block, position))
        continue;
      return error_at(op, is_foreign ? error("it reads ", describe(value),
                                             ", which is not mapped to a value of the other graph")
                                     : error("its copy would read ", describe(read),
                                             ", which is not defined there"));
    }
    if (!earlier.insert(op).second) return error_at(op, error("it is in the list twice"));
    int deepest = 0;
    for (const Block* inner : op->blocks()) {
      deepest = std::max(deepest, depth_around(inner));
      walk(inner, [&](const Op* nested) {
        if (nested->num_blocks() > 0) deepest = std::max(deepest, depth_around(nested->block(0)));
      });
    }
    if (deepest > 0 && depth + deepest - depth_around(op->parent()) > kMaxBlockDepth)
      return error_at(op, error("blocks would be nested more than ", kMaxBlockDepth, " deep"));
  }
  return absl::OkStatus();
}

void add_copies(const Op* op, const IrMapping& copies, IrMapping& mapping) {
  const auto add = [&](const Op* original) {
    mapping.add(original, copies[original]);
    for (const Value* result : original->results()) mapping.add(result, copies[result]);
    for (const Block* block : original->blocks()) {
      for (const Value* argument : block->arguments()) mapping.add(argument, copies[argument]);
    }
  };
  add(op);
  for (const Block* block : op->blocks()) walk(block, add);
}

}  // namespace

absl::Status copy_ops(absl::Span<const Op* const> ops, IrMapping& mapping, Block* block,
                      Op* position) {
  COCO_CHECK(block && (!position || position->parent() == block), "copy_ops",
             "the block is null, or does not hold the position");
  COCO_RETURN_IF_ERROR(check_copyable(ops, mapping, block, position));
  OpManager& target = block->manager();
  std::vector<Op*> made;
  absl::Cleanup undo = [&] {
    for (; !made.empty(); made.pop_back()) target.erase(made.back());
  };

  internal::Retyper retyper(target);
  std::vector<const Op*> originals(ops.begin(), ops.end());
  internal::Copier copier(target, [&](const Value* value) {
    if (Value* mapped = mapping[value]) {
      retyper.mark(mapped);
      return mapped;
    }
    if (&value->manager() == &target) return const_cast<Value*>(value);
    originals.push_back(value->producer());
    return made.emplace_back(copier.copy(value->producer()))->result();
  });
  // They stay detached meanwhile, since the block may be inside one of the ops.
  for (const Op* op : ops) {
    Op* copy = copier.copy(op);
    made.push_back(copy);
    COCO_RETURN_IF_ERROR(retyper.update(copy));
  }
  std::move(undo).Cancel();
  for (const Op* original : originals) add_copies(original, copier.mapping(), mapping);
  for (Op* copy : made) position ? block->insert_before(position, copy) : block->append(copy);
  return retyper.keep_if(absl::OkStatus());
}

}  // namespace coco
