#include "coco/ir/command/internal/subcommands/whole_check.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "coco/ir/compare/internal/effort.h"
#include "coco/ir/compare/tolerance.h"

namespace coco::internal {
namespace {

double coarsest_rounding(const Graph& graph) {
  double coarsest = rounding_tolerance(DType::kF64);
  walk(graph.body(), [&](const Op* op) {
    if (isa<Constant>(op)) return;
    for (const Value* result : op->results())
      coarsest = std::max(coarsest, rounding_tolerance(result->type().dtype()));
  });
  return coarsest;
}

}  // namespace

absl::StatusOr<std::string> check_whole_model(const absl::StatusOr<FlatModel>& before,
                                              const EntryPoint& entry,
                                              const CommandOptions& options,
                                              const PassReport& report) {
  const auto not_compared = [](absl::string_view reason) {
    return absl::StrCat("whole model: not compared: ", reason, "\n");
  };
  const auto failure = [](absl::string_view details) {
    return error("optimising changed the model's results, so nothing was written:\n", details);
  };
  if (!before.ok()) return not_compared(before.status().message());
  COCO_ASSIGN_OR_RETURN(const FlatModel after, FlatModel::of(entry, options));
  if (after.graph->num_inputs() != before->graph->num_inputs() ||
      after.graph->num_outputs() < before->graph->num_outputs())
    return not_compared("a pass changed its inputs or removed outputs");
  if (!is_small_enough_to_check(*before->graph) || !is_small_enough_to_check(*after.graph))
    return not_compared("it would take too long; diff has no such limit");

  DiffOptions how;
  how.run = {/*max_tensor_bytes=*/int64_t{1} << 30, /*max_steps=*/10'000'000};
  // What computes in a narrower type than it did is held to that type's rounding.
  if (const double narrowed = coarsest_rounding(*after.graph);
      narrowed > coarsest_rounding(*before->graph))
    how.tolerance = narrowed;
  const auto result = diff_models(*before, after, options.backend, RandomInputOptions(), how);
  if (!result.ok()) return not_compared(result.status().message());
  const Diff& diff = result->diff;
  if (!diff.agrees()) {
    if (report.lossy_changes > 0)
      return "whole model: the outputs differ, as --allow-lossy permits:\n" + diff.to_string();
    if (report.integer_step_changes > 0)
      return "whole model: the outputs differ, as integers are rounded otherwise:\n" +
             diff.to_string();
    if (!diff.divergence || !diff.divergence->only_magnifies)
      return failure(absl::StripTrailingAsciiWhitespace(diff.to_string()));
    return not_compared(diff.layers[diff.divergence->layer].layer.to_string() +
                        " magnifies a difference of rounding; try diff on real inputs");
  }
  double worst = 0;
  for (const ValueComparison& output : diff.outputs)
    worst = std::max(worst, output.difference->relative_error());
  return absl::StrFormat("whole model: the outputs agree, with a relative error of %.2g\n", worst);
}

}  // namespace coco::internal
