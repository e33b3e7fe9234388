// Exporters compute `batch` afresh from whichever tensor is at hand. Symbolic inference shows those
// computations to be equal although their ops differ, so the first serves for all.
#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/passes/facts.h"
#include "coco/ir/passes/parts.h"
#include "coco/ir/rewrite/driver.h"

namespace coco::internal {
namespace {

class ShapeMerger {
 public:
  ShapeMerger(Graph& graph, PassContext& context) : graph_(graph), context_(context) {}

  absl::Status sweep(Block* block) {
    std::vector<std::string> added;
    for (Op* op : block->ops()) {
      for (Block* inner : op->blocks()) COCO_RETURN_IF_ERROR(sweep(inner));
      const std::optional<Shape> dims = result_integers(op);
      if (!dims || op->result()->type().dtype() != DType::kI64 ||
          !std::all_of(dims->begin(), dims->end(), std::mem_fn(&Dim::is_known))) {
        continue;
      }
      std::string key = op->result()->type().to_string() + to_string(*dims);
      Handle<Op>& first = visible_[key];
      if (const Op* twin = graph_.manager().get(first)) {
        const Rule rule{
            "equal-shapes", Contract::kExact, {}, [&](const Op* /*root*/, Rewriter& rewriter) {
              return rewriter.replace_with(twin->result());
            }};
        COCO_RETURN_IF_ERROR(apply_rule(graph_, rule, op, context_).status());
      } else {
        first = graph_.manager().handle(op);
        added.push_back(std::move(key));
      }
    }
    for (const std::string& key : added) visible_.erase(key);
    return absl::OkStatus();
  }

 private:
  Graph& graph_;
  PassContext& context_;
  absl::flat_hash_map<std::string, Handle<Op>> visible_;
};

}  // namespace

absl::Status merge_equal_shapes(Graph& graph, PassContext& context) {
  return ShapeMerger(graph, context).sweep(graph.body());
}

}  // namespace coco::internal
