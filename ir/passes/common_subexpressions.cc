#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/passes/parts.h"

namespace coco::internal {
namespace {

struct Equivalence {
  size_t operator()(const Op* op) const {
    if (!op->kind().mechanics.interns_attributes)
      return absl::Hash<uint64_t>()(equivalence_hash(op));
    auto hash = reinterpret_cast<uintptr_t>(Access::record(op));
    for (const Value* operand : op->operands())
      hash = hash_in(hash, reinterpret_cast<uintptr_t>(operand));
    return absl::Hash<uint64_t>()(hash);
  }
  bool operator()(const Op* a, const Op* b) const { return equivalent(a, b); }
};

// Of a tensor's type and its two ends. Most weights differ in that, and so are never read in full.
uint64_t glance_at(const Tensor& tensor) {
  constexpr size_t kBytes = 64;
  const absl::string_view bytes = tensor.bytes();
  const absl::string_view tail = bytes.substr(bytes.size() - std::min(bytes.size(), kBytes));
  return hash_in(tensor.type().hash(), absl::HashOf(bytes.substr(0, kBytes), tail));
}

class Merger {
 public:
  Merger(Graph& graph, PassContext& context)
      : ops_(graph.ops()),
        equal_ops_(context.tally("equal-ops")),
        equal_constants_(context.tally("equal-constants")) {
    visible_.reserve(ops_.size());
    walk(graph.body(), [&](const Op* op) {
      if (const auto* constant = dyn_cast<Constant>(op))
        ++glances_[glance_at(constant->attributes().value)];
    });
  }

  void sweep(Block* block) {
    std::vector<Op*> added;
    for (Op* op : block->ops()) {
      for (Block* inner : op->blocks()) sweep(inner);
      if (!op->kind().has(kPure) || op->num_blocks() > 0) continue;
      // Before opset 14, ONNX has no way for a block to give an outer sequence as its output.
      if (block->parent() && op->num_results() > 0 && !op->result()->type().is_tensor()) continue;
      const auto* constant = dyn_cast<Constant>(op);
      if (constant && glances_[glance_at(constant->attributes().value)] == 1) continue;
      const auto [first, is_new] = visible_.insert(op);
      if (!is_new) {
        merge(op, *first);
        ++(constant ? equal_constants_ : equal_ops_).changes;
      } else if (block->parent()) {
        added.push_back(op);
      }
    }
    for (Op* op : added) visible_.erase(op);
  }

 private:
  void merge(Op* op, Op* first) {
    if (Access::has_notes(op) && !isa<Constant>(op))
      first->set_location(Location::fuse({first->location(), op->location()}));
    for (size_t i = 0; i < op->num_results(); ++i)
      op->result(i)->replace_all_uses_with(first->result(i));
    ops_.erase(op);
  }

  OpManager& ops_;
  Tally& equal_ops_;
  Tally& equal_constants_;
  absl::flat_hash_set<Op*, Equivalence, Equivalence> visible_;
  absl::flat_hash_map<uint64_t, size_t> glances_;
};

}  // namespace

absl::Status merge_common_subexpressions(Graph& graph, PassContext& context) {
  Merger(graph, context).sweep(graph.body());
  return absl::OkStatus();
}

}  // namespace coco::internal
