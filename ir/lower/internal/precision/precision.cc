#include "coco/ir/lower/precision.h"

#include <algorithm>
#include <utility>

#include "coco/ir/compare/tolerance.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/lower/internal/precision/measuring.h"
#include "coco/ir/lower/internal/shared/retyping.h"
#include "coco/ir/ops/conversion.h"

namespace coco {
namespace lowering {
namespace {

void choose_for_cast(const Cast* op, DType dtype, Choice& choice) {
  const DType from = op->operand(0)->type().dtype();
  if (from == DType::kF32) choice.operands = {0};
  if (from != DType::kF32 && !holds_all_of(dtype, from))
    choice.keep(absl::StrCat(to_string(dtype), " does not hold every ", to_string(from)));
  if (op->attributes().to != DType::kF32 && op->attributes().to != dtype)
    choice.keep("it converts from f32");
}

std::vector<Choice> choices_in(const Graph& graph, const NarrowOptions& options) {
  std::vector<Choice> choices;
  walk(graph.body(), [&](const Op* op) {
    if (isa<Constant>(op) || (std::none_of(op->operands().begin(), op->operands().end(), is_f32) &&
                              std::none_of(op->results().begin(), op->results().end(), is_f32)))
      return;
    Choice& choice = choices.emplace_back(Choice{op});
    if (const std::string* why = find_metadata(op->metadata(), kPinnedKey))
      choice.keep("it is pinned: " + *why);
    if (isa<Cast>(op)) return choose_for_cast(cast<Cast>(op), options.dtype, choice);
    if (auto operands = operands_to_retype(op, DType::kF32, options.dtype, options.accepts)) {
      choice.operands = *std::move(operands);
    } else if (options.accepts && operands_to_retype(op, DType::kF32, options.dtype, nullptr)) {
      choice.keep(absl::StrCat("the target does not accept it in ", to_string(options.dtype)));
    } else {
      choice.keep("the op needs f32");
    }
  });
  return choices;
}

// The narrow ops, with those that are most to blame first.
std::vector<size_t> suspects_among(const std::vector<Choice>& choices,
                                   const std::vector<double>& blame) {
  std::vector<size_t> narrow;
  for (size_t i = 0; i < choices.size(); ++i) {
    if (choices[i].is_narrow) narrow.push_back(i);
  }
  std::sort(narrow.begin(), narrow.end(),
            [&](size_t a, size_t b) { return blame[a] != blame[b] ? blame[a] > blame[b] : a < b; });
  return narrow;
}

// Each round keeps twice as many more ops as the last, until the error is small enough. A few
// rounds of bisection then give back some of the last round's.
absl::Status decide_by_data(const Graph& graph, const NarrowOptions& options,
                            std::vector<Choice>& choices, NarrowReport& report) {
  constexpr int kBisections = 3;
  const double tolerance = options.tolerance.value_or(rounding_tolerance(options.dtype) / 2);
  const Gauge gauge(graph, choices, options);
  COCO_RETURN_IF_ERROR(gauge.keep_by_ranges(choices));

  std::vector<Choice> failing = choices;
  std::vector<size_t> suspects;
  std::vector<double> blame;
  // Keeps that many suspects as well. If that is enough, it is the result so far.
  const auto suffices = [&](size_t count, std::vector<Choice>& trial) -> absl::StatusOr<bool> {
    for (size_t i = 0; i < count; ++i) trial[suspects[i]].keep("the data shows too much error");
    decide_precisions(graph, trial);
    COCO_ASSIGN_OR_RETURN(Gauge::Errors errors, gauge.measure(trial));
    blame = std::move(errors.blame);
    const auto is_narrow = [](const Choice& choice) { return choice.is_narrow; };
    if (!(errors.of_outputs <= tolerance) && std::any_of(trial.begin(), trial.end(), is_narrow))
      return false;
    choices = trial;
    report.error = errors.of_outputs;
    report.changed_elements = errors.changed_elements;
    return true;
  };

  size_t enough = 0;
  for (;; enough = std::clamp<size_t>(enough * 2, 1, suspects.size())) {
    std::vector<Choice> trial = failing;
    COCO_ASSIGN_OR_RETURN(const bool is_done, suffices(enough, trial));
    if (is_done) break;
    failing = std::move(trial);
    suspects = suspects_among(failing, blame);
  }
  size_t too_few = 0;
  for (int round = 0; round < kBisections && enough - too_few > 1; ++round) {
    const size_t middle = (too_few + enough) / 2;
    std::vector<Choice> trial = failing;
    COCO_ASSIGN_OR_RETURN(const bool is_done, suffices(middle, trial));
    (is_done ? enough : too_few) = middle;
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace lowering

absl::StatusOr<std::unique_ptr<Graph>> narrow_floats(const Graph& graph,
                                                     const NarrowOptions& options,
                                                     NarrowReport* report) {
  const bool has_data = options.data.size > 0;
  COCO_CHECK(options.dtype == DType::kF16 || options.dtype == DType::kBF16, "narrow_floats",
             "the type is not f16 or bf16");
  COCO_CHECK(!has_data || options.data.sample, "narrow_floats", "the data has no function");
  COCO_CHECK(options.tolerance.value_or(0) >= 0, "narrow_floats",
             "the tolerance is below 0, or is NaN");
  if (has_data && !options.backend)
    return error("there is no backend to compute with; set NarrowOptions::backend");
  COCO_RETURN_IF_ERROR(verify(graph));
  NarrowReport own;
  if (!report) report = &own;
  *report = {};

  std::vector<lowering::Choice> choices = lowering::choices_in(graph, options);
  lowering::keep_by_constants(graph, options.dtype, has_data, choices);
  if (has_data) {
    COCO_RETURN_IF_ERROR(lowering::decide_by_data(graph, options, choices, *report));
  } else {
    lowering::decide_precisions(graph, choices);
  }
  COCO_ASSIGN_OR_RETURN(lowering::Narrowed narrowed,
                        lowering::apply_precisions(graph, choices, options.dtype));
  report->casts = narrowed.casts;
  for (const lowering::Choice& choice : choices) {
    if (choice.is_narrow) {
      ++report->narrowed;
    } else {
      report->kept.push_back({OpSummary::of(choice.op), choice.reason.empty()
                                                            ? "narrowing it would only add Casts"
                                                            : choice.reason});
    }
  }
  COCO_RETURN_IF_ERROR(verify(*narrowed.graph));
  return std::move(narrowed.graph);
}

}  // namespace coco
