#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/passes/internal/builtin_rules.h"

namespace coco::builtin {
namespace {

bool commutes(const Op* op) { return op->kind().has(kCommutative) && op->num_operands() == 2; }

// The operand that equivalent ops have in common, whichever way round they have their two.
inline const Value* key_operand(const Op* op) {
  if (op->num_operands() == 0) return nullptr;
  return commutes(op) ? std::min(op->operand(0), op->operand(1), std::less<>()) : op->operand(0);
}

// Hashes and compares ops that may be merged.
struct Equivalence {
  size_t operator()(const Op* op) const {
    uint64_t hash =
        commutes(op)
            ? absl::HashOf(op->kind().identity(), op->any_attributes().hash(), key_operand(op),
                           std::max(op->operand(0), op->operand(1), std::less<>()))
            : equivalence_hash(op);
    for (const std::string& key : boundary_keys) {
      if (const std::string* side = find_metadata(op->metadata(), key))
        hash = absl::HashOf(hash, *side);
    }
    if (op->num_results() > 0 && op->result()->has_notes()) {
      if (const std::optional<QuantizationParams> noted = noted_quantization(op->result()))
        hash = absl::HashOf(hash, noted->scale, noted->zero_point);
    }
    return absl::HashOf(hash);
  }
  bool operator()(const Op* a, const Op* b) const {
    return (ABSL_PREDICT_TRUE(equivalent(a, b)) || is_swapped(a, b)) && have_same_scales(a, b) &&
           (boundary_keys.empty() || metadata_agrees(a->metadata(), b->metadata(), boundary_keys));
  }

  // The same integers may stand for other numbers, as after a RESHAPE of TFLite's.
  static bool have_same_scales(const Op* a, const Op* b) {
    const bool has_none =
        a->num_results() == 1 && !a->result()->has_notes() && !b->result()->has_notes();
    return ABSL_PREDICT_TRUE(has_none) || compare_scales(a, b);
  }
  [[gnu::noinline]] static bool compare_scales(const Op* a, const Op* b) {
    return std::equal(a->results().begin(), a->results().end(), b->results().begin(),
                      [](const Value* x, const Value* y) {
                        return noted_quantization(x) == noted_quantization(y);
                      });
  }

  [[gnu::noinline]] static bool is_swapped(const Op* a, const Op* b) {
    return commutes(a) && commutes(b) && a->operand(0) == b->operand(1) &&
           a->operand(1) == b->operand(0) && a->num_results() == b->num_results() &&
           a->any_attributes() == b->any_attributes();
  }

  absl::Span<const std::string> boundary_keys;
};

// Of a tensor's type and its two ends. Most weights differ in that, and so are never read in full.
uint64_t glance_at(const Tensor& tensor) {
  constexpr size_t kBytes = 64;
  const absl::string_view bytes = tensor.bytes();
  const absl::string_view tail = bytes.substr(bytes.size() - std::min(bytes.size(), kBytes));
  return absl::HashOf(tensor.type().hash(), bytes.substr(0, kBytes), tail);
}

[[gnu::noinline]] void pass_on_notes(const Op* merged, Op* kept) {
  kept->set_location(Location::fuse({kept->location(), merged->location()}));
  if (kept->name().empty()) kept->set_name(merged->name());
  inherit_metadata(kept, merged->metadata());
}

class Merger {
 public:
  Merger(Graph& graph, PassContext& context)
      : graph_(graph),
        equal_ops_(context.tally("equal-ops")),
        equal_constants_(context.tally("equal-constants")),
        is_same_{context.options().boundary_keys},
        visible_(graph),
        hashed_(0, is_same_, is_same_) {}

  void sweep(Block* block) {
    const bool is_nested = block->parent() != nullptr;
    for (Op* op : block->ops()) {
      if (op->num_blocks() > 0) {
        for (Block* inner : op->blocks()) sweep(inner);
        continue;
      }
      if (may_merge(op, is_nested)) visit(op, is_nested);
    }
    if (!is_nested) return;
    for (Op* op : block->ops()) {
      if (visible_.erase(op)) hashed_.erase(op);
    }
  }

 private:
  static constexpr size_t kScannedUses = 8;
  struct Visible {};

  // Before opset 14, ONNX has no way for a block to give an outer sequence as its output.
  static bool must_stay(const Op* op, bool is_nested) {
    return is_nested && op->num_results() > 0 && !op->result()->type().is_tensor();
  }

  bool may_merge(const Op* op, bool is_nested) {
    if (!op->kind().has(kPure) || must_stay(op, is_nested)) return false;
    return !isa<Constant>(op) || count_alike(cast<Constant>(op)->attributes().value) > 1;
  }

  [[gnu::noinline]] size_t count_alike(const Tensor& tensor) {
    if (glances_.empty()) {
      walk(graph_.body(), [&](const Op* op) {
        if (const auto* constant = dyn_cast<Constant>(op))
          ++glances_[glance_at(constant->attributes().value)];
      });
    }
    return glances_[glance_at(tensor)];
  }

  void visit(Op* op, bool is_nested) {
    // Without a second use of its first operand, an op can have no twin.
    while (op->num_operands() == 0 || !op->operand(0) || !op->operand(0)->has_one_use()) {
      Op* twin = find_twin(op, key_operand(op), is_nested);
      if (!twin) break;
      // A twin that comes later goes now, and needs no visit of its own.
      Op* first = visible_.contains(twin) ? twin : op;
      merge(first == op ? twin : op, first);
      if (first != op) return;
    }
    visible_[op] = {};
  }

  // An equivalent op that is visible, or comes later in the same block.
  //
  // Equivalent ops share their key operand, and most values have few uses, so looking through the
  // first of those finds most twins. New uses go last, so an op that is among them stays so. Only
  // the other ops are hashed.
  Op* find_twin(Op* op, const Value* operand, bool is_nested) {
    size_t uses = 0;
    bool is_scanned = false;
    if (operand) {
      for (const Use* use : operand->uses()) {
        if (++uses > kScannedUses) break;
        const Op* user = use->user();
        if (user == op) {
          is_scanned = true;
        } else if (user && is_same_(op, user) &&
                   (user->parent() == op->parent() ? !must_stay(user, is_nested)
                                                   : visible_.contains(user))) {
          return const_cast<Op*>(user);
        }
      }
    }
    if (!is_scanned) {
      if (const auto [twin, is_new] = hashed_.insert(op); !is_new) return *twin;
    } else if (uses > kScannedUses) {
      if (const auto twin = hashed_.find(op); twin != hashed_.end()) return *twin;
    }
    return nullptr;
  }

  // What follows an opaque op has a type only where one is stated, as on an output.
  [[gnu::noinline]] static void pass_on_type(const Value* merged, Value* kept) {
    if (kept->type().dtype() == DType::kUnknown && merged->type().is_known() &&
        kept->producer()->parent() == merged->producer()->parent())
      kept->set_type(merged->type());
  }

  void merge(Op* op, Op* first) {
    ++(isa<Constant>(op) ? equal_constants_ : equal_ops_).changes;
    if (op->has_notes() && !isa<Constant>(op)) pass_on_notes(op, first);
    const auto redirect = [](Value* merged, Value* kept) {
      if (!kept->type().has_rank()) pass_on_type(merged, kept);
      merged->replace_all_uses_with(kept);
    };
    if (ABSL_PREDICT_TRUE(op->num_results() == 1)) {
      redirect(op->result(), first->result());
    } else {
      for (size_t i = 0; i < op->num_results(); ++i) redirect(op->result(i), first->result(i));
    }
    graph_.manager().erase(op);
  }

  Graph& graph_;
  Tally& equal_ops_;
  Tally& equal_constants_;
  const Equivalence is_same_;
  OpMap<Visible> visible_;  // Each op that later ones may be merged into.
  absl::flat_hash_set<Op*, Equivalence, Equivalence> hashed_;
  absl::flat_hash_map<uint64_t, size_t> glances_;
};

}  // namespace

// equal-ops and equal-constants:
//        f(a + b), g(b + a)
//     => sum = a + b; f(sum), g(sum)
absl::Status merge_common_subexpressions(Graph& graph, PassContext& context) {
  Merger(graph, context).sweep(graph.body());
  return absl::OkStatus();
}

}  // namespace coco::builtin
