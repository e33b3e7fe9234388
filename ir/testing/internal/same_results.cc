#include "coco/ir/testing/same_results.h"

#include <memory>
#include <vector>

#include "coco/ir/compare/diff.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/rewrite/internal/checking/checker.h"
#include "coco/ir/rewrite/internal/checking/region.h"

namespace coco {

absl::Status check_same_results(const Graph& before, const Graph& after, const Backend& backend) {
  for (const Graph* graph : {&before, &after})
    COCO_RETURN_IF_ERROR(Code::compile(*graph, backend).status());
  if (before.num_outputs() != after.num_outputs())
    return error("found ", internal::count_of(after.num_outputs(), "output"), ", expected ",
                 before.num_outputs());
  const std::shared_ptr<Graph> region = internal::side_by_side(before, after);
  if (!region) return error("the graphs' inputs differ in number, type or default");

  const internal::Verdict verdict =
      internal::check(region, Contract::kRounding, {std::make_shared<Backend>(backend)});
  if (verdict.kind == internal::Verdict::kAgrees) return absl::OkStatus();
  if (verdict.kind == internal::Verdict::kUnchecked)
    return absl::FailedPreconditionError(
        "nothing was compared: no inputs could be made up on which the first graph gives any "
        "elements");
  const absl::StatusOr<Diff> diff =
      diff_graphs(before, after, backend, internal::inputs_of(verdict));
  return error("the results differ: ", verdict.difference,
               diff.ok() ? "\n" + diff->to_string() : "");
}

absl::Status check_edit(Graph& graph, const Backend& backend,
                        absl::FunctionRef<absl::Status(Graph&)> edit) {
  const std::unique_ptr<Graph> before = graph.clone();
  COCO_RETURN_IF_ERROR(edit(graph));
  return check_same_results(*before, graph, backend);
}

}  // namespace coco
