#include "coco/ir/rewrite/pass_manager.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/rewrite/internal/checking/pass_check.h"

namespace coco {
namespace {

template <class Items>
auto find_named(Items& items, const std::string& name) {
  return std::find_if(items.begin(), items.end(),
                      [&](const auto& item) { return item.name == name; });
}

Tally total_of(const PassReport& report) {
  Tally total;
  for (const Tally& rule : report.rules) {
    total.changes += rule.changes;
    total.checked += rule.checked;
  }
  return total;
}

bool may_run(const Pass& pass, PassContext& context) {
  if (!pass.rules.empty()) return true;
  if (context.options().exact && pass.contract != Contract::kExact) {
    context.warn("the pass " + pass.name +
                 " is left out, since it does not promise to keep every bit");
    return false;
  }
  if (pass.contract == Contract::kLossy && !context.options().allow_lossy) {
    context.warn("the pass " + pass.name +
                 " is left out, since it is lossy; --allow-lossy or allow_lossy lets it run");
    return false;
  }
  const std::vector<Mismatch>& mismatches = context.report().mismatches;
  return std::none_of(mismatches.begin(), mismatches.end(),
                      [&](const Mismatch& mismatch) { return mismatch.rule == pass.name; });
}

// The changes since `before` were all checked, or all undone.
void recount(const std::deque<Tally>& before, internal::Verdict::Kind verdict,
             std::deque<Tally>& rules) {
  for (size_t i = 0; i < rules.size() && verdict != internal::Verdict::kUnchecked; ++i) {
    const Tally old = i < before.size() ? before[i] : Tally();
    if (verdict == internal::Verdict::kDiffers) rules[i].changes = old.changes;
    rules[i].checked = old.checked + rules[i].changes - old.changes;
  }
}

std::vector<std::string> split_steps(absl::string_view steps) {
  std::vector<std::string> names = absl::StrSplit(steps, ',', absl::SkipWhitespace());
  for (std::string& name : names) absl::StripAsciiWhitespace(&name);
  return names;
}

// Names the rules whose counts differ between the two reports.
absl::Status still_changing(const std::string& pipeline, const PassReport& before,
                            const PassReport& after) {
  std::vector<absl::string_view> names;
  for (size_t i = 0; i < after.rules.size(); ++i) {
    if (after.rules[i].changes != (i < before.rules.size() ? before.rules[i].changes : 0))
      names.emplace_back(after.rules[i].name);
  }
  return error(
      "the pipeline ", pipeline, " still changes the graph after ", PassManager::kMaxRounds,
      " rounds, through rules that undo or repeat each other: ", absl::StrJoin(names, ", "));
}

}  // namespace

Pass Pass::of_rules(std::string name, std::vector<Rule> rules) {
  const auto run = [rules](Graph& graph, PassContext& context) {
    return apply_rules(graph, rules, context);
  };
  return {std::move(name), run, std::move(rules)};
}

absl::Status PassManager::run_pass(const Pass& pass, Graph& graph, PassContext& context) {
  if (!may_run(pass, context)) return absl::OkStatus();
  const PassOptions& options = context.options();
  PassReport& report = context.report();
  if (options.before_pass) options.before_pass(pass.name, graph);
  const bool checks_whole = options.check && options.backend && pass.rules.empty();
  const std::unique_ptr<Graph> original = checks_whole ? graph.clone() : nullptr;
  const auto old_tallies = checks_whole ? std::optional(report.rules) : std::nullopt;
  const size_t lossy_changes = report.lossy_changes;
  const Tally before = total_of(report);
  const auto start = std::chrono::steady_clock::now();

  absl::Status status = pass.run(graph, context);
  Tally& tally = internal::find_or_add(report.passes, pass.name);
  tally.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (!status.ok()) {
    status = with_message(status, absl::StrCat(status.message(), "\n  in the pass ", pass.name));
  } else if (pass.rules.empty() || total_of(report).changes != before.changes) {
    // Rules cannot change the graph uncounted, but a pass that is written by hand can.
    if (const absl::Status valid = verify(graph); !valid.ok()) {
      status = with_location(absl::InternalError(absl::StrCat(
                                 "the pass ", pass.name, " broke the graph:\n", valid.message())),
                             location_of(valid));
    }
  }
  if (status.ok() && checks_whole && report.lossy_changes == lossy_changes)
    recount(*old_tallies, internal::check_pass(pass, *original, graph, context), report.rules);
  if (pass.rules.empty() && pass.contract == Contract::kLossy) ++report.lossy_changes;

  const Tally after = total_of(report);
  tally.changes += after.changes - before.changes;
  tally.checked += after.checked - before.checked;
  if (options.after_pass) options.after_pass(pass.name, graph);
  return status;
}

void PassManager::forget(const std::string& name) {
  if (const auto pass = find_named(passes_, name); pass != passes_.end()) passes_.erase(pass);
  if (const auto pipeline = find_named(pipelines_, name); pipeline != pipelines_.end())
    pipelines_.erase(pipeline);
}

PassManager& PassManager::add(Pass pass) {
  COCO_CHECK(pass.run, "PassManager::add", pass.name + " has no function");
  forget(pass.name);
  passes_.push_back(std::move(pass));
  return *this;
}

PassManager& PassManager::add_pipeline(std::string name, std::vector<std::string> steps,
                                       bool repeats) {
  forget(name);
  pipelines_.push_back({std::move(name), std::move(steps), repeats});
  return *this;
}

absl::Status PassManager::run_step(const std::string& name, Graph* graph, PassContext& context,
                                   size_t depth) const {
  if (context.leaves_out(name, Contract::kExact)) return absl::OkStatus();
  if (const auto pass = find_named(passes_, name); pass != passes_.end()) {
    return graph ? run_pass(*pass, *graph, context) : absl::OkStatus();
  }
  const auto pipeline = find_named(pipelines_, name);
  if (pipeline == pipelines_.end()) {
    std::vector<std::string> names;
    names.reserve(passes_.size() + pipelines_.size());
    for (const Pass& pass : passes_) names.push_back(pass.name);
    for (const Pipeline& other : pipelines_) names.push_back(other.name);
    const std::string hint = internal::did_you_mean(name, names);
    return absl::NotFoundError(
        absl::StrCat("there is no pass ", internal::quote(name),
                     hint.empty() ? "; there are " + absl::StrJoin(names, ", ") : hint));
  }
  if (depth == pipelines_.size()) return error("the pipeline ", name, " contains itself");

  size_t smallest = graph ? graph->manager().size() : 0;
  for (int round = 1;; ++round) {
    const PassReport before = round == kMaxRounds ? context.report() : PassReport();
    const size_t changes = total_of(context.report()).changes;
    for (const std::string& step : pipeline->steps)
      COCO_RETURN_IF_ERROR(run_step(step, graph, context, depth + 1));
    if (!pipeline->repeats || total_of(context.report()).changes == changes)
      return absl::OkStatus();
    if (graph->manager().size() < smallest) {
      smallest = graph->manager().size();
      round = 0;
    }
    if (round == kMaxRounds) return still_changing(name, before, context.report());
  }
}

std::vector<std::string> PassManager::skippable_names() const {
  std::vector<std::string> names;
  names.reserve(pipelines_.size());
  for (const Pipeline& pipeline : pipelines_) names.push_back(pipeline.name);
  for (const Pass& pass : passes_) {
    names.push_back(pass.name);
    for (const Rule& rule : pass.rules) names.push_back(rule.name);
  }
  return names;
}

bool PassManager::can_skip(absl::string_view name) const {
  const std::vector<std::string> names = skippable_names();
  return std::find(names.begin(), names.end(), name) != names.end();
}

absl::Status PassManager::check_names(absl::string_view steps,
                                      absl::Span<const std::string> skipped) const {
  for (const std::string& name : skipped) {
    if (can_skip(name)) continue;
    return absl::NotFoundError(absl::StrCat("there is no pass or rule ", internal::quote(name),
                                            " to skip",
                                            internal::did_you_mean(name, skippable_names())));
  }
  PassContext unused;
  for (const std::string& name : split_steps(steps))
    COCO_RETURN_IF_ERROR(run_step(name, nullptr, unused, 0));
  return absl::OkStatus();
}

absl::StatusOr<PassReport> PassManager::run(Graph& graph, absl::string_view steps,
                                            const PassOptions& options) const {
  COCO_RETURN_IF_ERROR(check_names(steps, options.skipped));
  COCO_RETURN_IF_ERROR(verify(graph));
  PassContext context(options);
  if (options.check && !options.backend)
    context.warn("nothing is checked, since PassOptions::backend is not set");
  for (const std::string& name : split_steps(steps))
    COCO_RETURN_IF_ERROR(run_step(name, &graph, context, 0));
  return std::move(context.report());
}

std::function<absl::Status(Graph&, const SymbolTable&)> PassManager::hook(
    std::string steps, PassOptions options) const {
  return [manager = *this, steps = std::move(steps), shared = std::move(options)](
             Graph& graph, const SymbolTable& symbols) -> absl::Status {
    PassOptions options = shared;
    options.symbols = &symbols;
    COCO_ASSIGN_OR_RETURN(const PassReport report, manager.run(graph, steps, options));
    for (const std::string& warning : report.warnings)
      std::fprintf(stderr, "coco: warning: %s\n", warning.c_str());
    return report.mismatches.empty() ? absl::OkStatus()
                                     : internal::to_status({report.mismatches[0].diagnostic});
  };
}

}  // namespace coco
