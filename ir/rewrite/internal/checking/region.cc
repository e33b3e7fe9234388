#include "coco/ir/rewrite/internal/checking/region.h"

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "coco/ir/compare/internal/pairing.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/internal/inference/tracked_integers.h"
#include "coco/ir/graph/internal/structure/copier.h"

namespace coco::internal {
namespace {

class Extractor {
 public:
  explicit Extractor(const Proposal& proposal)
      : graph_(std::make_unique<Graph>("reproducer")),
        copier_(graph_->manager(), [this](const Value* value) { return stand_in(value); }),
        members_(proposal.seen.begin(), proposal.seen.end()),
        sizes_(proposal.sizes) {}

  void add_output(std::string name, const Value* value) {
    graph_->add_output(std::move(name), copier_.mapped(value));
  }
  // Ahead of the outputs and in order, so that a long run of new ops does not recurse.
  void add_op(const Op* op) { graph_->body()->append(copier_.copy(op)); }
  std::unique_ptr<Graph> finish() && {
    return sizes_ && shape_ops_ > kMostShapeOps ? nullptr : std::move(graph_);
  }

 private:
  // Bounds the region, and the recursion.
  static constexpr int kMostShapeOps = 256;

  const Type& type_of(const Value* value) const {
    return sizes_ ? sizes_->type(value) : value->type();
  }

  bool belongs(const Value* value) {
    const Op* op = value->producer();
    if (!op) return false;
    if (members_.contains(op) || isa<Constant>(op)) return true;
    const Type& type = type_of(value);
    const bool is_list =
        type.is_static() && type.rank() <= 1 && !kFloatTypes.contains(type.dtype());
    const bool is_shape = op->kind().has_shape_arithmetic() && (is_list || is_tracked(type));
    return is_shape && shape_ops_++ < kMostShapeOps;
  }

  Value* stand_in(const Value* value) {
    if (!belongs(value))
      return graph_->add_input(absl::StrCat("x", graph_->num_inputs()), type_of(value));
    Op* copy = copier_.copy(value->producer());
    graph_->body()->append(copy);
    return copy->result(value->index());
  }

  std::unique_ptr<Graph> graph_;
  Copier copier_;
  absl::flat_hash_set<const Op*> members_;
  const SizeAnalysis* sizes_;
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

std::unique_ptr<Graph> side_by_side(const Graph& before, const Graph& after) {
  if (before.num_inputs() != after.num_inputs()) return nullptr;
  auto region = std::make_unique<Graph>("reproducer");
  for (size_t i = 0; i < before.num_inputs(); ++i) {
    const Value* input = before.input(i);
    if (input->type() != after.input(i)->type() ||
        before.input_default(i) != after.input_default(i))
      return nullptr;
    region->add_input(input->name(), input->type());
    region->set_input_default(i, before.input_default(i));
  }
  const std::vector<std::optional<size_t>> kept = match_outputs(before, after);
  for (const Graph* side : {&before, &after}) {
    Copier copier(region->manager(),
                  [&](const Value* input) { return region->input(input->index()); });
    for (const Op* op : side->body()->ops()) region->body()->append(copier.copy(op));
    for (size_t i = 0; i < kept.size(); ++i) {
      // With fewer outputs left, only a name tells which are which.
      const bool is_sure = kept[i] && (after.num_outputs() >= kept.size() ||
                                       (!before.output_name(i).empty() &&
                                        before.output_name(i) == after.output_name(*kept[i])));
      if (!is_sure) continue;
      region->add_output(absl::StrCat(side == &before ? "before" : "after", i),
                         copier.mapped(side->output(side == &before ? i : *kept[i])));
    }
  }
  return region;
}

}  // namespace coco::internal
