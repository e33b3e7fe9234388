// What `opt`, `convert` and `lower` share: running passes as the flags say, and reporting on them.
#ifndef COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_REWRITING_H_
#define COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_REWRITING_H_

#include <chrono>
#include <memory>
#include <ostream>
#include <set>
#include <string>
#include <utility>

#include "coco/ir/command/entry_point.h"
#include "coco/ir/command/internal/model_diff.h"
#include "coco/ir/command/internal/subcommands/op_counts.h"
#include "coco/ir/lower/target.h"

namespace coco::internal {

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

class Rewriting {
 public:
  // `output` is where the model will be written, or "" for nowhere.
  Rewriting(Invocation& invocation, std::string output)
      : invocation_(invocation), output_(std::move(output)), progress_(invocation.console()) {}

  // Where reports go.
  std::ostream& out() const {
    return output_ == "-" ? invocation_.console().err : invocation_.console().out;
  }
  void warn(const std::string& warning) { report_.warnings.push_back(warning); }

  // Checks the flags, and then reads the model.
  absl::StatusOr<EntryPoint> read();
  // Binds sizes, lays out ports and runs --passes, within the model. Beside what its own opset
  // holds, passes may make the kinds of op that `targets` have.
  absl::Status simplify(EntryPoint& entry, absl::Span<const Target> targets);
  // As EntryPoint::flat_graph, with a warning of what is left behind.
  absl::StatusOr<std::unique_ptr<Graph>> flatten(const EntryPoint& entry);
  absl::StatusOr<std::unique_ptr<Graph>> lower(const Graph& graph,
                                               absl::Span<const Target> targets);

  // With --check it compares the result with what was read. Then it writes the result, and prints
  // what has changed, and `more`. `flat` is its graph, if that has changed since simplify().
  absl::Status finish(const EntryPoint& result, const Graph* flat, absl::string_view more = "");

 private:
  PassOptions pass_options();
  absl::StatusOr<PassReport> run_passes(Graph& graph, const SymbolTable& symbols,
                                        absl::Span<const Target> targets, bool folds);
  void add(const PassReport& report);
  void print_warnings() const;

  Invocation& invocation_;
  const std::string output_;
  Progress progress_;
  absl::StatusOr<FlatModel> original_;  // With --check.
  OpCounts counts_;
  bool has_counts_ = false;
  PassReport report_;
  size_t checks_ = 0;
  std::set<std::string> metadata_keys_;  // Of ops, with those that passes inline.
};

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_SUBCOMMANDS_REWRITING_H_
