#include <algorithm>
#include <cstdint>
#include <utility>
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
      : graph_(graph),
        equal_ops_(context.tally("equal-ops")),
        equal_constants_(context.tally("equal-constants")),
        is_visible_(Access::op_ids(graph.manager())) {}

  void sweep(Block* block) {
    for (Op* op : block->ops()) {
      for (Block* inner : op->blocks()) sweep(inner);
      if (!may_merge(op)) continue;
      if (Op* first = find_or_add(op)) {
        ++(isa<Constant>(op) ? equal_constants_ : equal_ops_).changes;
        merge(op, first);
      }
    }
    if (!block->parent()) return;
    for (Op* op : block->ops()) {
      if (std::exchange(is_visible_[Access::id(op)], 0)) hashed_.erase(op);
    }
  }

 private:
  static constexpr size_t kScannedUses = 8;

  bool may_merge(const Op* op) {
    if (!op->kind().has(kPure) || op->num_blocks() > 0) return false;
    // Before opset 14, ONNX has no way for a block to give an outer sequence as its output.
    if (op->parent()->parent() && op->num_results() > 0 && !op->result()->type().is_tensor())
      return false;
    const auto* constant = dyn_cast<Constant>(op);
    return !constant || count_alike(constant->attributes().value) > 1;
  }

  size_t count_alike(const Tensor& tensor) {
    if (glances_.empty()) {
      walk(graph_.body(), [&](const Op* op) {
        if (const auto* constant = dyn_cast<Constant>(op))
          ++glances_[glance_at(constant->attributes().value)];
      });
    }
    return glances_[glance_at(tensor)];
  }

  // The visible op that is equivalent to `op`. If there is none, `op` becomes visible.
  //
  // Equivalent ops share their first operand, and most values have few uses, so looking through the
  // first of those finds most twins. New uses go last, so an op that is among them stays so. Only
  // the other ops are hashed.
  Op* find_or_add(Op* op) {
    Value* operand = op->num_operands() > 0 ? op->operand(0) : nullptr;
    size_t uses = 0;
    bool is_scanned = false;
    if (operand) {
      for (Use* use : operand->uses()) {
        if (++uses > kScannedUses) break;
        Op* user = use->user();
        is_scanned |= user == op;
        if (user && is_visible_[Access::id(user)] && equivalent(op, user)) return user;
      }
    }
    if (!is_scanned) {
      if (const auto [twin, is_new] = hashed_.insert(op); !is_new) return *twin;
    } else if (uses > kScannedUses) {
      if (const auto twin = hashed_.find(op); twin != hashed_.end()) return *twin;
    }
    is_visible_[Access::id(op)] = 1;
    return nullptr;
  }

  void merge(Op* op, Op* first) {
    if (Access::has_notes(op) && !isa<Constant>(op))
      first->set_location(Location::fuse({first->location(), op->location()}));
    for (size_t i = 0; i < op->num_results(); ++i)
      op->result(i)->replace_all_uses_with(first->result(i));
    graph_.manager().erase(op);
  }

  Graph& graph_;
  Tally& equal_ops_;
  Tally& equal_constants_;
  std::vector<uint8_t> is_visible_;  // By op id.
  absl::flat_hash_set<Op*, Equivalence, Equivalence> hashed_;
  absl::flat_hash_map<uint64_t, size_t> glances_;
};

}  // namespace

absl::Status merge_common_subexpressions(Graph& graph, PassContext& context) {
  Merger(graph, context).sweep(graph.body());
  return absl::OkStatus();
}

}  // namespace coco::internal
