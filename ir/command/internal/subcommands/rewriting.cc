#include "coco/ir/command/internal/subcommands/rewriting.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/command/internal/subcommands/whole_check.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/lower/lower.h"
#include "coco/ir/onnx/opset.h"
#include "coco/ir/rewrite/ostream.h"
#include "coco/ir/text/module_text.h"

namespace coco::internal {
namespace {

std::string check_summary(const PassReport& report) {
  size_t changes = 0;
  size_t checked = 0;
  for (const Tally& pass : report.passes) {
    changes += pass.changes;
    checked += pass.checked;
  }
  return absl::StrCat(count_of(changes, "change"), ": ", checked, " checked, ", changes - checked,
                      " not checked; ", report.mismatches.size(), " more undone\n");
}

// Saves each reproducer beside the output, and fails if there are any.
absl::Status report_mismatches(const PassReport& report, const std::string& output) {
  std::string message;
  for (size_t i = 0; i < report.mismatches.size(); ++i) {
    absl::StrAppend(&message, i == 0 ? "" : "\n", report.mismatches[i].diagnostic.to_string());
    if (output.empty()) continue;
    const std::string path =
        absl::StrCat(output == "-" ? "stdout" : output, ".mismatch", i, ".coco");
    COCO_ASSIGN_OR_RETURN(const Module reproducer, module_of(report.mismatches[i].reproducer));
    COCO_RETURN_IF_ERROR(save_module(reproducer, path));
    absl::StrAppend(&message, "\n  it was left out of ", output, "; to see it, run ", path);
  }
  return message.empty() ? absl::OkStatus() : error(message);
}

void add_metadata_keys(const Graph& graph, std::set<std::string>& keys) {
  walk(graph.body(), [&](const Op* op) {
    for (const auto& entry : op->metadata()) keys.insert(entry.first);
  });
}

void add_tallies(const std::deque<Tally>& more, std::deque<Tally>& tallies) {
  for (const Tally& tally : more) {
    Tally& sum = find_or_add(tallies, tally.name);
    sum.changes += tally.changes;
    sum.checked += tally.checked;
    sum.seconds += tally.seconds;
  }
}

}  // namespace

absl::StatusOr<EntryPoint> Rewriting::read() {
  if (invocation_.has("exact") && invocation_.has("allow-lossy"))
    return invocation_.misuse("--exact and --allow-lossy contradict each other");
  // Before a large model is read. Lowering has rules of its own to skip.
  const bool lowers = invocation_.has("target") || invocation_.has("opset");
  const absl::Status names = invocation_.options().passes.check_names(
      invocation_.value("passes", "default"),
      lowers ? std::vector<std::string>() : invocation_.split_values("skip"));
  if (absl::IsNotFound(names)) return invocation_.misuse(names.message());
  COCO_ASSIGN_OR_RETURN(EntryPoint entry, EntryPoint::read(invocation_));
  if (invocation_.has("check")) original_ = FlatModel::of(entry, invocation_.options());
  return entry;
}

PassOptions Rewriting::pass_options() {
  PassOptions options{std::make_shared<Backend>(invocation_.options().backend)};
  options.check = invocation_.has("check");
  options.allow_lossy = invocation_.has("allow-lossy");
  options.boundary_keys = invocation_.values("boundary");
  options.exact = invocation_.has("exact");
  options.time_rules = invocation_.has("stats");
  const auto print_if_asked = [this](const char* when, absl::string_view pass,
                                     const Graph& current) {
    const std::vector<std::string> asked = invocation_.values(absl::StrCat("print-", when));
    if (std::count(asked.begin(), asked.end(), pass) +
            std::count(asked.begin(), asked.end(), "all") ==
        0)
      return;
    PrintOptions printing;
    printing.notes = invocation_.has("notes");
    out() << "# " << when << ' ' << pass << '\n' << to_string(current, printing);
  };
  options.before_pass = [this, print_if_asked](absl::string_view pass, const Graph& current) {
    progress_.show(absl::StrCat(pass, ": ", count_of(current.manager().size(), "op")));
    print_if_asked("before", pass, current);
  };
  options.after_pass = [this, print_if_asked](absl::string_view pass, const Graph& current) {
    if (invocation_.has("boundary")) add_metadata_keys(current, metadata_keys_);
    print_if_asked("after", pass, current);
  };
  options.after_check = [this](absl::string_view rule) {
    progress_.show(absl::StrCat("check ", ++checks_, ": ", rule));
  };
  return options;
}

absl::StatusOr<PassReport> Rewriting::run_passes(Graph& graph, const SymbolTable& symbols,
                                                 absl::Span<const Target> targets, bool folds) {
  const PassManager& passes = invocation_.options().passes;
  PassOptions options = pass_options();
  options.symbols = &symbols;
  for (const std::string& name : invocation_.split_values("skip")) {
    if (passes.can_skip(name)) options.skipped.push_back(name);
  }
  for (const Pass& pass : passes.passes()) {
    if (!folds && (pass.name == "fold" || pass.name == "shapes"))
      options.skipped.push_back(pass.name);
  }
  std::set<absl::string_view> refused;  // The user's own kinds.
  if (const std::optional<int64_t> opset = onnx_opset(graph)) {
    options.accepts = [&, opset](const Op* op) {
      const auto accepts = [&](const Target& target) { return target.accepts(op); };
      if (fits_onnx_opset(op, *opset) || std::any_of(targets.begin(), targets.end(), accepts))
        return true;
      if (op->kind().is_builtin() || op->num_blocks() > 0) return false;
      if (invocation_.has("keep-composites")) return true;
      refused.insert(op->kind().short_name());
      return false;
    };
  }
  if (!options.boundary_keys.empty()) add_metadata_keys(graph, metadata_keys_);
  COCO_ASSIGN_OR_RETURN(PassReport report,
                        passes.run(graph, invocation_.value("passes", "default"), options));
  for (const absl::string_view kind : refused) {
    report.warnings.push_back(absl::StrCat("rules may not make ", kind,
                                           " in a model from ONNX, which would be written as its "
                                           "definition; --keep-composites lets them"));
  }
  // A misspelt key would let every op be fused with every other.
  for (const std::string& key : options.boundary_keys) {
    if (metadata_keys_.count(key) > 0) continue;
    report.warnings.push_back(
        absl::StrCat("no op has the metadata ", quote(key), " that --boundary names",
                     did_you_mean(key, std::vector(metadata_keys_.begin(), metadata_keys_.end()))));
  }
  return report;
}

absl::Status Rewriting::simplify(EntryPoint& entry, absl::Span<const Target> targets) {
  has_counts_ = true;
  bool has_branches = false;
  const auto attempt = [&](bool folds) {
    return entry.edit([&](Graph& graph, const SymbolTable& symbols) -> absl::Status {
      COCO_RETURN_IF_ERROR(apply_shape_flags(invocation_, graph));
      walk(graph.body(), [&](const Op* op) { has_branches |= isa<If>(op); });
      counts_ = OpCounts();
      counts_.count(graph, OpCounts::kBefore);
      COCO_RETURN_IF_ERROR(apply_layout_flags(invocation_, graph));
      COCO_ASSIGN_OR_RETURN(report_, run_passes(graph, symbols, targets, folds));
      counts_.count(graph, OpCounts::kAfter);
      return absl::OkStatus();
    });
  };
  // Folding may reveal sizes that a branch does not suit, though no input takes that branch.
  absl::Status status = attempt(/*folds=*/true);
  if (status.ok() || !has_branches || !attempt(/*folds=*/false).ok()) return status;
  warn(
      absl::StrCat("the passes fold and shapes are left out, since with them: ", status.message()));
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Graph>> Rewriting::flatten(const EntryPoint& entry) {
  COCO_ASSIGN_OR_RETURN(std::unique_ptr<Graph> graph, entry.flat_graph());
  bool has_partitions = false;
  walk(graph->body(), [&](const Op* op) {
    has_partitions |= find_metadata(op->metadata(), kTargetKey) != nullptr;
  });
  if (output_.empty()) return graph;
  if (has_partitions) warn("the model's partitions are merged");
  if (entry.module().methods().size() > 1) warn("the model's other methods are left out");
  return graph;
}

absl::StatusOr<std::unique_ptr<Graph>> Rewriting::lower(const Graph& graph,
                                                        absl::Span<const Target> targets) {
  LowerOptions options{pass_options()};
  for (const std::string& name : invocation_.split_values("skip")) {
    // A pass that only the command has is no concern of lowering's.
    const bool is_own =
        invocation_.options().passes.can_skip(name) && !builtin_passes().can_skip(name);
    if (!is_own) options.passes.skipped.push_back(name);
  }
  LowerReport report;
  absl::StatusOr<std::unique_ptr<Graph>> lowered = coco::lower(graph, targets, options, &report);
  if (absl::IsNotFound(lowered.status())) return invocation_.misuse(lowered.status().message());
  add(report.passes);
  if (!lowered.ok()) print_warnings();
  return lowered;
}

void Rewriting::add(const PassReport& report) {
  add_tallies(report.passes, report_.passes);
  add_tallies(report.rules, report_.rules);
  report_.mismatches.insert(report_.mismatches.end(), report.mismatches.begin(),
                            report.mismatches.end());
  report_.warnings.insert(report_.warnings.end(), report.warnings.begin(), report.warnings.end());
  report_.lossy_changes += report.lossy_changes;
  report_.integer_step_changes += report.integer_step_changes;
}

void Rewriting::print_warnings() const {
  for (const std::string& warning : report_.warnings) invocation_.warn(warning);
}

absl::Status Rewriting::finish(const EntryPoint& result, const Graph* flat,
                               absl::string_view more) {
  const bool checks = invocation_.has("check");
  COCO_ASSIGN_OR_RETURN(
      const std::string whole,
      checks ? check_whole_model(original_, result, invocation_.options(), report_) : "");
  if (!output_.empty()) COCO_RETURN_IF_ERROR(invocation_.write_model(result.module(), output_));
  if (flat) counts_.recount(*flat);
  if (has_counts_) out() << counts_.to_string();
  out() << more;
  if (invocation_.has("stats")) out() << '\n' << report_;
  if (checks) out() << check_summary(report_) << whole;
  print_warnings();
  return report_mismatches(report_, output_);
}

}  // namespace coco::internal
