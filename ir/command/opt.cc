#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <ostream>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "coco/ir/command/dims.h"
#include "coco/ir/command/entry.h"
#include "coco/ir/command/formats.h"
#include "coco/ir/command/subcommands.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/onnx/opset.h"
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

std::string statistics_of(const PassReport& report) {
  std::string text;
  for (const auto& [heading, tallies] :
       {std::pair("pass", &report.passes), {"rule", &report.rules}}) {
    absl::StrAppend(&text, "\n changes  checked       ms  ", heading, "\n");
    for (const Tally& tally : *tallies) {
      if (tally.changes == 0 && tallies == &report.rules) continue;
      absl::StrAppendFormat(&text, "%8d %8d %8.2f  %s\n", tally.changes, tally.checked,
                            1000 * tally.seconds, tally.name);
    }
  }
  return text;
}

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
    const std::string path = absl::StrCat(output, ".mismatch", i, ".coco");
    COCO_ASSIGN_OR_RETURN(const Module reproducer, module_of(report.mismatches[i].reproducer));
    COCO_RETURN_IF_ERROR(save_module(reproducer, path));
    absl::StrAppend(&message, i == 0 ? "" : "\n", report.mismatches[i].diagnostic.to_string(),
                    "\n  it was left out of ", output, "; to see it, run ", path);
  }
  return message.empty() ? absl::OkStatus() : error(message);
}

absl::StatusOr<PassReport> optimize(Invocation& invocation, Graph& graph,
                                    const SymbolTable& symbols) {
  const Console& console = invocation.console();
  PassOptions options{std::make_shared<Backend>(invocation.options().backend)};
  options.symbols = &symbols;
  options.check = invocation.has("check");
  options.time_rules = invocation.has("stats");
  if (const std::optional<int64_t> opset = onnx_opset(graph)) {
    options.accepts = [opset](const Op* op) { return fits_onnx_opset(op, *opset); };
  }

  Progress progress(console);
  const auto print_if_asked = [&](const char* when, absl::string_view pass, const Graph& current) {
    const std::vector<std::string> asked = invocation.values(absl::StrCat("print-", when));
    if (std::count(asked.begin(), asked.end(), pass) +
            std::count(asked.begin(), asked.end(), "all") ==
        0)
      return;
    console.out << "# " << when << ' ' << pass << '\n' << to_string(current);
  };
  options.before_pass = [&](absl::string_view pass, const Graph& current) {
    progress.show(absl::StrCat(pass, ": ", count_of(current.manager().size(), "op")));
    print_if_asked("before", pass, current);
  };
  options.after_pass = [&](absl::string_view pass, const Graph& current) {
    print_if_asked("after", pass, current);
  };
  size_t checks = 0;
  options.after_check = [&](absl::string_view rule) {
    progress.show(absl::StrCat("check ", ++checks, ": ", rule));
  };
  return invocation.options().passes.run(graph, invocation.value("passes", "default"), options);
}

}  // namespace

absl::Status opt_command(Invocation& invocation) {
  const std::string output = invocation.value("output");
  if (output.empty()) return invocation.misuse("found no -o, expected a file to write");
  // On an empty graph, to find a wrong name before a large model is read.
  Graph nothing;
  const absl::Status names =
      invocation.options().passes.run(nothing, invocation.value("passes", "default")).status();
  if (absl::IsNotFound(names)) return invocation.misuse(names.message());

  COCO_ASSIGN_OR_RETURN(Entry entry, Entry::read(invocation));
  OpTable table;
  PassReport report;
  COCO_RETURN_IF_ERROR(entry.edit([&](Graph& graph, const SymbolTable& symbols) -> absl::Status {
    COCO_RETURN_IF_ERROR(bind_dims(invocation, graph));
    table.count(graph, OpTable::kBefore);
    COCO_ASSIGN_OR_RETURN(report, optimize(invocation, graph, symbols));
    table.count(graph, OpTable::kAfter);
    return absl::OkStatus();
  }));
  OnnxExportOptions onnx;
  onnx.keep_constant_nodes = false;
  COCO_RETURN_IF_ERROR(write_model(invocation, entry.module(), output, onnx));

  std::ostream& out = invocation.console().out;
  out << table.to_string();
  if (invocation.has("stats")) out << statistics_of(report);
  if (invocation.has("check")) out << check_summary(report);
  return report_mismatches(report, output);
}

}  // namespace coco::internal
