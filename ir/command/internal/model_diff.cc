#include "coco/ir/command/internal/model_diff.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/compare/internal/pairing.h"
#include "coco/ir/graph/default_sizes.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/graph/layout_notes.h"
#include "coco/ir/module/internal/calling/stack_conversion.h"

namespace coco::internal {
namespace {

// The arguments of `a`, with the ranks and the sizes that only `b` fixes.
FunctionSchema schema_for_both(const FlatModel& a, const FlatModel& b, RandomInputOptions& random) {
  FunctionSchema schema = a.schema;
  const std::vector<std::optional<size_t>> matches = match_inputs(*a.graph, *b.graph);
  for (size_t i = 0; i < matches.size(); ++i) {
    const Type& ours = a.graph->input(i)->type();
    if (!matches[i] || ours.is_static()) continue;
    Type theirs = b.graph->input(*matches[i])->type();
    const TensorEncoding layout =
        between(noted_input_layout(*a.graph, i), noted_input_layout(*b.graph, *matches[i]));
    if (!layout.permutation.empty())
      theirs = Type(theirs.dtype(), Permutation::of(layout.permutation)->apply(theirs.shape()));
    const Type both = refine(ours, theirs);
    if (both != ours) schema.arguments[i].type = both;
    if (!both.has_rank() || !theirs.has_rank() || both.rank() != theirs.rank()) continue;
    for (size_t axis = 0; axis < both.rank(); ++axis) {
      const auto symbol = both.shape()[axis].symbol_name();
      if (symbol && theirs.shape()[axis].is_static())
        random.sizes.emplace(*symbol, theirs.shape()[axis].value());
    }
  }
  return schema;
}

}  // namespace

absl::StatusOr<FlatModel> FlatModel::of(const EntryPoint& entry, const CommandOptions& options) {
  FlatModel model;
  COCO_ASSIGN_OR_RETURN(model.schema, entry.schema());
  COCO_ASSIGN_OR_RETURN(model.graph, entry.flat_graph());
  if (options.pre_optimize)
    COCO_RETURN_IF_ERROR(options.pre_optimize(*model.graph, entry.module().unit()));
  if (model.graph->num_inputs() != model.schema.arguments.size())
    return error("pre_optimize changed the number of inputs");
  for (size_t i = 0; i < model.graph->num_inputs(); ++i) {
    const std::optional<StackValue>& value = model.schema.arguments[i].default_value;
    if (!value) continue;
    COCO_ASSIGN_OR_RETURN(const Datum datum, to_datum(*value, model.graph->input(i)->type()));
    model.graph->set_input_default(i, datum.tensor());
  }
  return model;
}

absl::StatusOr<ModelDiff> diff_models(const FlatModel& a, const FlatModel& b,
                                      const Backend& backend, const GivenInputs& inputs,
                                      const DiffOptions& options) {
  ModelDiff result;
  std::vector<Datum> data(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i]) continue;
    const std::string& name = a.schema.arguments[i].name;
    const std::string label = name.empty() ? absl::StrCat(i) : quote_if_needed(name);
    absl::StatusOr<Datum> datum = to_datum(*inputs[i], a.graph->input(i)->type());
    if (!datum.ok()) return error("input ", label, " ", datum.status().message());
    data[i] = *std::move(datum);
    absl::StrAppend(&result.inputs, result.inputs.empty() ? "" : ", ", label, ": ",
                    data[i].type().to_string());
  }
  COCO_ASSIGN_OR_RETURN(result.diff, diff_graphs(*a.graph, *b.graph, backend, data, options));
  return result;
}

absl::StatusOr<ModelDiff> diff_models(const FlatModel& a, const FlatModel& b,
                                      const Backend& backend, RandomInputOptions random,
                                      const DiffOptions& options) {
  const FunctionSchema schema = schema_for_both(a, b, random);
  random.sizes.merge(default_sizes(*a.graph));
  bool has_free_sizes = false;
  ptrdiff_t most_free_axes = 0;
  for (const Argument& argument : schema.arguments) {
    const auto size_of = [&](absl::string_view symbol) {
      return random.sizes.count(std::string(symbol)) > 0 ? Dim(1) : Dim();
    };
    const Type type = argument.type.graph_type().substitute(size_of);
    if (argument.default_value || type.is_static()) continue;
    has_free_sizes = true;
    if (type.has_rank())
      most_free_axes =
          std::max(most_free_axes, std::count(type.shape().begin(), type.shape().end(), Dim()));
  }
  absl::Status first_failure;
  for (const int64_t size : {3, 1, 64}) {
    random.other_size = size;
    if (size > 3 && most_free_axes > 3) break;  // The inputs would be vast.
    COCO_ASSIGN_OR_RETURN(const GivenInputs inputs, make_up_inputs(schema, random));
    absl::StatusOr<ModelDiff> result = diff_models(a, b, backend, inputs, options);
    if (result.ok() || !has_free_sizes || absl::IsUnimplemented(result.status())) return result;
    // Another size would only hide it if the second model alone cannot take this one.
    if (diff_models(a, a, backend, inputs, options).ok()) return result;
    first_failure.Update(result.status());
  }
  return first_failure;
}

}  // namespace coco::internal
