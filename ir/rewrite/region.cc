#include "coco/ir/rewrite/region.h"

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/rewrite/copier.h"

namespace coco::internal {
namespace {

class Extractor {
 public:
  explicit Extractor(const Proposal& proposal)
      : graph_(std::make_unique<Graph>("reproducer")),
        copier_(graph_->manager(), [this](const Value* value) { return stand_in(value); }),
        members_(proposal.seen.begin(), proposal.seen.end()) {}

  void add_output(std::string name, const Value* value) {
    graph_->add_output(std::move(name), copier_.mapped(value));
  }
  // Ahead of the outputs and in order, so that a long run of new ops does not recurse.
  void add_op(const Op* op) { graph_->body()->append(copier_.copy(op)); }
  std::unique_ptr<Graph> finish() && { return std::move(graph_); }

 private:
  // Bounds the region, and the recursion.
  static constexpr int kMostShapeOps = 256;

  bool belongs(const Value* value) {
    const Op* op = value->producer();
    if (!op) return false;
    if (members_.contains(op) || isa<Constant>(op)) return true;
    const Type& type = value->type();
    const bool is_shape = op->kind().mechanics.integers && type.is_static() && type.rank() <= 1 &&
                          !kFloatTypes.contains(type.dtype());
    return is_shape && shape_ops_++ < kMostShapeOps;
  }

  Value* stand_in(const Value* value) {
    if (!belongs(value))
      return graph_->add_input(absl::StrCat("x", graph_->num_inputs()), value->type());
    Op* copy = copier_.copy(value->producer());
    graph_->body()->append(copy);
    return copy->result(value->index());
  }

  std::unique_ptr<Graph> graph_;
  Copier copier_;
  absl::flat_hash_set<const Op*> members_;
  int shape_ops_ = 0;
};

}  // namespace

std::unique_ptr<Graph> extract_region(const Proposal& proposal) {
  Extractor extractor(proposal);
  extractor.add_op(proposal.root);
  for (const Op* op : proposal.created) extractor.add_op(op);
  for (const bool after : {false, true}) {
    for (size_t i = 0; i < proposal.replacements.size(); ++i) {
      if (!proposal.replacements[i]) continue;
      extractor.add_output(absl::StrCat(after ? "after" : "before", i),
                           after ? proposal.replacements[i] : proposal.root->result(i));
    }
  }
  return std::move(extractor).finish();
}

}  // namespace coco::internal
