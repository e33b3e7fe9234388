#include "coco/ir/lower/internal/precision/measuring.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "coco/core/located_status.h"
#include "coco/ir/compare/diff.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/exec/watch.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/ops/inliner.h"

namespace coco::lowering {
namespace {

// A result is named by a zero byte, the number of its choice, a dot and its index.
std::string name_for(size_t choice) { return absl::StrCat(absl::string_view("\0", 1), choice); }

std::optional<size_t> choice_named(absl::string_view name) {
  size_t choice = 0;
  if (name.empty() || name[0] != '\0' ||
      !absl::SimpleAtoi(name.substr(1, name.find('.') - 1), &choice))
    return std::nullopt;
  return choice;
}

absl::Status on_sample(const Dataset& data, size_t index, const absl::Status& status) {
  if (status.ok()) return status;
  return with_context(status, absl::StrCat("sample ", index,
                                           data.describe ? ", from " + data.describe(index) : ""));
}

// Runs every sample, and shows `watcher` each op, and `see_inputs` the inputs.
absl::Status run_samples(const Graph& graph, const NarrowOptions& options, const Watcher* watcher,
                         absl::FunctionRef<void(const std::vector<Datum>&)> see_inputs) {
  const std::unique_ptr<Graph> flat = graph.clone();
  if (options.symbols)
    COCO_RETURN_IF_ERROR(
        inline_calls(*flat, *options.symbols,
                     {nullptr, options.symbols->max_inlined_ops(), /*inline_partitions=*/true}));
  COCO_ASSIGN_OR_RETURN(const std::shared_ptr<const Code> code,
                        Code::compile(*flat, *options.backend));
  RunOptions watched;
  watched.watcher = watcher;
  for (size_t index = 0; index < options.data.size; ++index) {
    COCO_ASSIGN_OR_RETURN(std::vector<Datum> inputs, options.data.sample(index));
    see_inputs(inputs);
    COCO_RETURN_IF_ERROR(
        on_sample(options.data, index, code->run(std::move(inputs), watched).status()));
  }
  return absl::OkStatus();
}

}  // namespace

Gauge::Gauge(const Graph& graph, const std::vector<Choice>& choices, const NarrowOptions& options)
    : original_(graph), options_(options) {
  IrMapping mapping;
  graph_ = graph.clone(mapping);
  for (const Choice& choice : choices) {
    Op* op = mapping[choice.op];
    op->set_name("");
    for (Value* result : op->results())
      result->set_name(absl::StrCat(name_for(ops_.size()), ".", result->index()));
    ops_.push_back(op);
  }
}

absl::Status Gauge::keep_by_ranges(std::vector<Choice>& choices) const {
  absl::flat_hash_map<std::string, double> magnitudes;  // By the names of values.
  const auto note = [&](absl::string_view name, const Datum& datum) {
    if (!datum.is_tensor() || datum.type().dtype() != DType::kF32) return;
    double& magnitude = magnitudes[name];
    magnitude = std::max(magnitude, magnitude_of(datum.tensor()));
  };
  const Watcher watcher = [&](const WatchedOp& op) {
    for (const WatchedValue& result : op.results) {
      if (choice_named(result.name)) note(result.name, result.datum);
    }
    return absl::OkStatus();
  };
  const auto note_inputs = [&](const std::vector<Datum>& inputs) {
    for (size_t i = 0; i < inputs.size(); ++i) note(absl::StrCat(i), inputs[i]);
  };
  if (absl::Status status = run_samples(*graph_, options_, &watcher, note_inputs); !status.ok()) {
    // The original fails with the names that the user knows.
    COCO_RETURN_IF_ERROR(run_samples(original_, options_, nullptr, note_inputs));
    return status;
  }

  // Other inputs may go somewhat further than the samples do.
  constexpr double kHeadroom = 2;
  const NormalRange range(options_.dtype);
  for (size_t i = 0; i < choices.size(); ++i) {
    const auto check = [&](const Value* value) {
      if (!is_f32(value)) return;
      const auto found = magnitudes.find(
          value->argument_of() == graph_->body() ? absl::StrCat(value->index()) : value->name());
      if (found == magnitudes.end() || found->second == 0) return;
      if (found->second * kHeadroom > range.most)
        choices[i].keep(absl::StrCat("the data comes near to overflowing ",
                                     to_string(options_.dtype), ", or beyond"));
      if (found->second < range.least)
        choices[i].keep(absl::StrCat("the data would vanish in ", to_string(options_.dtype)));
    };
    for (const size_t index : choices[i].operands) check(ops_[i]->operand(index));
    for (const Value* result : ops_[i]->results()) check(result);
  }
  return absl::OkStatus();
}

absl::StatusOr<Gauge::Errors> Gauge::measure(const std::vector<Choice>& choices) const {
  std::vector<Choice> own = choices;
  for (size_t i = 0; i < own.size(); ++i) own[i].op = ops_[i];
  COCO_ASSIGN_OR_RETURN(const Narrowed narrowed, apply_precisions(*graph_, own, options_.dtype));
  DiffOptions how;
  how.symbols_of_a = how.symbols_of_b = options_.symbols;

  constexpr double kLargest = std::numeric_limits<float>::max();
  const auto error_of = [&](const ValueComparison& comparison) {
    return comparison.difference.ok() ? std::min(comparison.difference->relative_error(), kLargest)
                                      : kLargest;
  };
  Errors errors;
  std::vector<double> after(choices.size(), -1);  // Where it has been measured.
  for (size_t index = 0; index < options_.data.size; ++index) {
    COCO_ASSIGN_OR_RETURN(const std::vector<Datum> inputs, options_.data.sample(index));
    const absl::StatusOr<Diff> diff =
        diff_graphs(*graph_, *narrowed.graph, *options_.backend, inputs, how);
    COCO_RETURN_IF_ERROR(on_sample(options_.data, index, diff.status()));
    for (const ValueComparison& layer : diff->layers) {
      if (const auto choice = choice_named(layer.layer.name))
        after[*choice] = std::max(after[*choice], error_of(layer));
    }
    for (const ValueComparison& output : diff->outputs) {
      if (output.tolerance == 0 && output.difference.ok()) {
        errors.changed_elements += output.difference->num_different;
      } else {
        errors.of_outputs = std::max(errors.of_outputs, error_of(output));
      }
    }
  }
  errors.blame = blame_for(choices, after);
  return errors;
}

std::vector<double> Gauge::blame_for(const std::vector<Choice>& choices,
                                     const std::vector<double>& errors) const {
  OpMap<size_t> places(*graph_);
  for (size_t i = 0; i < ops_.size(); ++i) places[ops_[i]] = i;
  const auto for_each_producer = [&](size_t choice, const auto& use) {
    for (const Value* value : values_read_by(ops_[choice])) {
      if (const size_t* place = value->producer() ? places.find(value->producer()) : nullptr)
        use(*place);
    }
  };
  std::vector<double> after = errors;
  std::vector<double> blame(choices.size());
  for (size_t i = 0; i < choices.size(); ++i) {
    double before = 0;
    for_each_producer(i, [&](size_t producer) { before = std::max(before, after[producer]); });
    if (after[i] < 0) after[i] = before;
    blame[i] = after[i] - before;
    // Only the body's values are compared, so an op answers for all that is inside it.
    const Op* holder = ops_[i]->parent()->parent();
    if (holder && places.contains(holder)) blame[i] = blame[places.at(holder)];
  }
  // An f32 op adds no error, and only magnifies what it is given, as a difference of near values
  // does.
  for (size_t i = choices.size(); i-- > 0;) {
    if (!choices[i].is_narrow)
      for_each_producer(
          i, [&](size_t producer) { blame[producer] = std::max(blame[producer], blame[i]); });
  }
  return blame;
}

}  // namespace coco::lowering
