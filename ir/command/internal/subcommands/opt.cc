#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <ostream>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/command/entry_point.h"
#include "coco/ir/command/internal/model_diff.h"
#include "coco/ir/command/internal/subcommands/subcommands.h"
#include "coco/ir/compare/internal/effort.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/onnx/opset.h"
#include "coco/ir/rewrite/ostream.h"
#include "coco/ir/text/module_text.h"

namespace coco::internal {
namespace {

// The ops of each kind before and after, without constants.
class OpTable {
 public:
  enum Column { kBefore, kAfter };

  void count(const Graph& graph, Column column) {
    walk(graph.body(), [&](const Op* op) {
      if (!isa<Constant>(op)) ++rows_[printed_kind(op)][column];
    });
  }

  std::string to_string() const {
    std::string text = "  before    after\n";
    Row total{};
    for (const auto& [kind, row] : rows_) {
      absl::StrAppendFormat(&text, "%8d %8d  %s\n", row[kBefore], row[kAfter], kind);
      for (const Column column : {kBefore, kAfter}) total[column] += row[column];
    }
    return text + absl::StrFormat("%8d %8d  in all, not counting constants\n", total[kBefore],
                                  total[kAfter]);
  }

 private:
  using Row = std::array<size_t, 2>;
  std::map<std::string, Row> rows_;
};

// One line on a terminal, which appears only once the work has taken a while.
class Progress {
 public:
  explicit Progress(const Console& console) : console_(console) {}
  ~Progress() {
    if (is_shown_) console_.err << kClearLine << std::flush;
  }

  void show(absl::string_view what) {
    const auto now = Clock::now();
    if (!console_.shows_progress || now < next_) return;
    next_ = now + std::chrono::milliseconds(100);
    is_shown_ = true;
    console_.err << kClearLine << what << std::flush;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr char kClearLine[] = "\r\x1b[K";

  const Console& console_;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
  bool is_shown_ = false;
};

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

// Says how far the outputs have moved, or why that is not known. Fails if they differ, unless lossy
// steps were taken.
absl::StatusOr<std::string> check_whole_model(const absl::StatusOr<FlatModel>& before,
                                              const EntryPoint& entry,
                                              const CommandOptions& options, bool is_lossy) {
  const auto not_compared = [](absl::string_view reason) {
    return absl::StrCat("whole model: not compared: ", reason, "\n");
  };
  const auto failure = [](absl::string_view report) {
    return error("optimising changed the model's results, so nothing was written:\n", report);
  };
  if (!before.ok()) return not_compared(before.status().message());
  COCO_ASSIGN_OR_RETURN(const FlatModel after, FlatModel::of(entry, options));
  if (after.graph->num_inputs() != before->graph->num_inputs() ||
      after.graph->num_outputs() < before->graph->num_outputs())
    return not_compared("a pass changed its inputs or removed outputs");
  if (!is_small_enough_to_check(*before->graph) || !is_small_enough_to_check(*after.graph))
    return not_compared("it would take too long; diff has no such limit");

  DiffOptions how;
  how.limits = {/*max_tensor_bytes=*/int64_t{1} << 30, /*max_steps=*/10'000'000};
  const auto result = diff_models(*before, after, options.backend, RandomInputOptions(), how);
  if (!result.ok()) return not_compared(result.status().message());
  const Diff& diff = result->diff;
  if (!diff.agrees()) {
    if (is_lossy)
      return "whole model: the outputs differ, as --allow-lossy permits:\n" + diff.to_string();
    if (!diff.parting || !diff.parting->only_magnifies)
      return failure(absl::StripTrailingAsciiWhitespace(diff.to_string()));
    return not_compared(diff.layers[diff.parting->layer].layer.to_string() +
                        " magnifies a difference of rounding; try diff on real inputs");
  }
  double worst = 0;
  for (const Comparison& output : diff.outputs)
    worst = std::max(worst, output.difference->relative_error());
  return absl::StrFormat("whole model: the outputs agree, with a relative error of %.2g\n", worst);
}

// Saves each reproducer beside the output, and fails if there are any.
absl::Status report_mismatches(const PassReport& report, const std::string& output) {
  std::string message;
  for (size_t i = 0; i < report.mismatches.size(); ++i) {
    const std::string path =
        absl::StrCat(output == "-" ? "stdout" : output, ".mismatch", i, ".coco");
    COCO_ASSIGN_OR_RETURN(const Module reproducer, module_of(report.mismatches[i].reproducer));
    COCO_RETURN_IF_ERROR(save_module(reproducer, path));
    absl::StrAppend(&message, i == 0 ? "" : "\n", report.mismatches[i].diagnostic.to_string(),
                    "\n  it was left out of ", output, "; to see it, run ", path);
  }
  return message.empty() ? absl::OkStatus() : error(message);
}

void add_metadata_keys(const Graph& graph, std::set<std::string>& keys) {
  walk(graph.body(), [&](const Op* op) {
    for (const auto& entry : op->metadata()) keys.insert(entry.first);
  });
}

absl::StatusOr<PassReport> optimize(Invocation& invocation, Graph& graph,
                                    const SymbolTable& symbols, std::ostream& out, bool folds) {
  const Console& console = invocation.console();
  PassOptions options{std::make_shared<Backend>(invocation.options().backend)};
  options.symbols = &symbols;
  options.check = invocation.has("check");
  options.allow_lossy = invocation.has("allow-lossy");
  options.boundary_keys = invocation.values("boundary");
  options.exact = invocation.has("exact");
  options.skipped = invocation.listed("skip");
  for (const Pass& pass : invocation.options().passes.passes()) {
    if (!folds && (pass.name == "fold" || pass.name == "shapes"))
      options.skipped.push_back(pass.name);
  }
  options.time_rules = invocation.has("stats");
  if (const std::optional<int64_t> opset = onnx_opset(graph)) {
    options.accepts = [opset](const Op* op) { return fits_onnx_opset(op, *opset); };
  }

  std::set<std::string> keys;  // Of ops' metadata, with those that passes inline.
  if (!options.boundary_keys.empty()) add_metadata_keys(graph, keys);
  Progress progress(console);
  const auto print_if_asked = [&](const char* when, absl::string_view pass, const Graph& current) {
    const std::vector<std::string> asked = invocation.values(absl::StrCat("print-", when));
    if (std::count(asked.begin(), asked.end(), pass) +
            std::count(asked.begin(), asked.end(), "all") ==
        0)
      return;
    PrintOptions printing;
    printing.notes = invocation.has("notes");
    out << "# " << when << ' ' << pass << '\n' << to_string(current, printing);
  };
  options.before_pass = [&](absl::string_view pass, const Graph& current) {
    progress.show(absl::StrCat(pass, ": ", count_of(current.manager().size(), "op")));
    print_if_asked("before", pass, current);
  };
  options.after_pass = [&](absl::string_view pass, const Graph& current) {
    if (!options.boundary_keys.empty()) add_metadata_keys(current, keys);
    print_if_asked("after", pass, current);
  };
  size_t checks = 0;
  options.after_check = [&](absl::string_view rule) {
    progress.show(absl::StrCat("check ", ++checks, ": ", rule));
  };
  COCO_ASSIGN_OR_RETURN(
      PassReport report,
      invocation.options().passes.run(graph, invocation.value("passes", "default"), options));
  // A misspelt key would let every op be fused with every other.
  for (const std::string& key : options.boundary_keys) {
    if (keys.count(key) > 0) continue;
    report.warnings.push_back(
        absl::StrCat("no op has the metadata ", quote(key), " that --boundary names",
                     did_you_mean(key, std::vector(keys.begin(), keys.end()))));
  }
  return report;
}

}  // namespace

absl::Status opt_command(Invocation& invocation) {
  COCO_ASSIGN_OR_RETURN(const std::string output, model_to_write(invocation));
  if (invocation.has("exact") && invocation.has("allow-lossy"))
    return invocation.misuse("--exact and --allow-lossy contradict each other");
  // Before a large model is read.
  const absl::Status names = invocation.options().passes.check_names(
      invocation.value("passes", "default"), invocation.listed("skip"));
  if (absl::IsNotFound(names)) return invocation.misuse(names.message());

  invocation.set_purpose(Invocation::Purpose::kOptimize);
  COCO_ASSIGN_OR_RETURN(EntryPoint entry, EntryPoint::read(invocation));
  const bool checks = invocation.has("check");
  const absl::StatusOr<FlatModel> original =
      checks ? FlatModel::of(entry, invocation.options()) : FlatModel();
  const Console& console = invocation.console();
  std::ostream& out = output == "-" ? console.err : console.out;
  OpTable table;
  PassReport report;
  bool has_branches = false;
  const auto attempt = [&](bool folds) {
    return entry.edit([&](Graph& graph, const SymbolTable& symbols) -> absl::Status {
      COCO_RETURN_IF_ERROR(bind_dims(invocation, graph));
      walk(graph.body(), [&](const Op* op) { has_branches |= isa<If>(op); });
      table = OpTable();
      table.count(graph, OpTable::kBefore);
      COCO_ASSIGN_OR_RETURN(report, optimize(invocation, graph, symbols, out, folds));
      table.count(graph, OpTable::kAfter);
      return absl::OkStatus();
    });
  };
  // Folding may reveal sizes that a branch does not suit, though no input takes that branch.
  if (const absl::Status status = attempt(/*folds=*/true); !status.ok()) {
    if (!has_branches || !attempt(/*folds=*/false).ok()) return status;
    report.warnings.push_back(absl::StrCat(
        "the passes fold and shapes are left out, since with them: ", status.message()));
  }
  COCO_ASSIGN_OR_RETURN(
      const std::string whole,
      checks ? check_whole_model(original, entry, invocation.options(), report.lossy_steps > 0)
             : "");
  COCO_RETURN_IF_ERROR(invocation.write_model(entry.module(), output));

  out << table.to_string();
  if (invocation.has("stats")) out << '\n' << report;
  if (checks) out << check_summary(report) << whole;
  for (const std::string& warning : report.warnings)
    console.err << invocation.options().name << ": warning: " << warning << '\n';
  return report_mismatches(report, output);
}

}  // namespace coco::internal
