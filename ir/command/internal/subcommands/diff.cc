#include <cmath>
#include <limits>
#include <optional>
#include <ostream>

#include "absl/strings/numbers.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/command/internal/model_diff.h"
#include "coco/ir/command/internal/subcommands/subcommands.h"

namespace coco::internal {
namespace {

absl::StatusOr<FlatModel> read_flat_model(Invocation& invocation, size_t operand) {
  COCO_ASSIGN_OR_RETURN(const EntryPoint entry, EntryPoint::read(invocation, operand));
  return FlatModel::of(entry, invocation.options());
}

absl::StatusOr<ModelDiff> diff_operands(Invocation& invocation, const DiffOptions& options) {
  COCO_ASSIGN_OR_RETURN(FlatModel a, read_flat_model(invocation, 0));
  COCO_ASSIGN_OR_RETURN(const FlatModel b, read_flat_model(invocation, 1));
  const Backend& backend = invocation.options().backend;
  if (const auto files = absl::MakeSpan(invocation.operands()).subspan(2); !files.empty()) {
    if (invocation.has("seed"))
      return invocation.misuse("--seed is for random inputs, but files are given");
    COCO_ASSIGN_OR_RETURN(const GivenInputs inputs, read_inputs(invocation, a.schema, files));
    return diff_models(a, b, backend, inputs, options);
  }
  COCO_ASSIGN_OR_RETURN(const RandomInputOptions random, random_options(invocation, a.schema));
  return diff_models(a, b, backend, random, options);
}

}  // namespace

absl::StatusOr<std::optional<double>> given_tolerance(Invocation& invocation) {
  if (!invocation.has("tolerance")) return std::nullopt;
  const std::string text = invocation.value("tolerance");
  double tolerance = 0;
  if (!absl::SimpleAtod(text, &tolerance) || !std::isfinite(tolerance) || tolerance < 0)
    return invocation.misuse("--tolerance is ", quote(text), ", expected a number such as 1e-3");
  return tolerance;
}

absl::Status diff_command(Invocation& invocation) {
  DiffOptions options;
  COCO_ASSIGN_OR_RETURN(options.tolerance, given_tolerance(invocation));
  COCO_ASSIGN_OR_RETURN(const ModelDiff result, diff_operands(invocation, options));
  std::ostream& out = invocation.console().out;
  if (!result.inputs.empty()) out << "Inputs: " << result.inputs << "\n\n";
  out << (invocation.has("full") ? result.diff.to_string(std::numeric_limits<size_t>::max())
                                 : result.diff.to_string());
  return result.diff.agrees() ? absl::OkStatus() : error("the outputs differ");
}

}  // namespace coco::internal
