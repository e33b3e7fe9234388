// For the test of a pass or a rule: run a graph before and after.
//
//   EXPECT_THAT(coco::check_edit(graph, coco::cpu::backend(), my_pass), coco::matchers::IsOk());
#ifndef COCO_IR_TESTING_SAME_RESULTS_H_
#define COCO_IR_TESTING_SAME_RESULTS_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "coco/ir/exec/backend.h"
#include "coco/ir/graph/graph.h"

namespace coco {

// Runs both graphs on the inputs of checked mode, and holds `after` to Contract::kRounding. It
// fails if they differ, with the table of diff_graphs(). It also fails if nothing could be
// compared, so it never passes for want of a kernel.
absl::Status check_same_results(const Graph& before, const Graph& after, const Backend& backend);

// Applies `edit` to the graph, verifies it, and compares it so with what it was.
absl::Status check_edit(Graph& graph, const Backend& backend,
                        absl::FunctionRef<absl::Status(Graph&)> edit);

}  // namespace coco

#endif  // COCO_IR_TESTING_SAME_RESULTS_H_
