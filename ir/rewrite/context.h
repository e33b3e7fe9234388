// What passes are given, and what they report.
#ifndef COCO_IR_REWRITE_CONTEXT_H_
#define COCO_IR_REWRITE_CONTEXT_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "coco/core/diagnostic.h"
#include "coco/ir/exec/backend.h"
#include "coco/ir/graph/symbol_table.h"
#include "coco/ir/rewrite/rule.h"

namespace coco {

class PassManager;

struct PassOptions {
  // With no kernel for an op, it is not folded, and a rewrite of it is not checked.
  std::shared_ptr<const Backend> backend{};
  // Which ops the target accepts; by default, all. A rewrite that would make another is not done.
  std::function<bool(const Op*)> accepts{};
  // For inlining.
  const SymbolTable* symbols = nullptr;
  // Runs each rewritten region before and after, and holds the rule to its contract. For a pass
  // that is not made of rules, it runs the whole graph.
  bool check = false;
  // Lets rules run whose contract is kLossy.
  bool allow_lossy = false;
  // What folding one op may cost: bytes of constants added to the graph, and multiplications or
  // comparisons of a product, convolution, pool or the like. One run may spend 64 times as much.
  int64_t max_fold_growth = 1 << 20;
  int64_t max_fold_steps = 1 << 24;
  // Times each rule, which costs more than most rules do.
  bool time_rules = false;
  // Each is called with the name of a pass: to print the graph, or to show progress.
  std::function<void(absl::string_view pass, const Graph&)> before_pass{};
  std::function<void(absl::string_view pass, const Graph&)> after_pass{};
  // Called after each checked rewrite, since those take time.
  std::function<void(absl::string_view rule)> after_check{};
  // Keys of metadata, such as "device". Ops that differ in one, or of which only one has it, are
  // neither merged nor fused.
  std::vector<std::string> boundary_keys{};
  // The bytes of constants that fusing may add in one run, as by copying a weight that is shared.
  int64_t max_weight_growth = 1 << 20;
  // Runs only what promises Contract::kExact, folds only what any runtime computes to the same
  // bits, and assumes nothing about sizes.
  bool exact = false;
  // The names of pipelines, passes and rules to leave out.
  std::vector<std::string> skipped{};
};

// A rewrite that broke its rule's contract, or a pass that broke its own. It was undone, and the
// rule or the pass was not tried again.
struct Mismatch {
  std::string rule;
  // The source layers, and then the op and how its results differed.
  Diagnostic diagnostic;
  // The region before and after, side by side. Its inputs default to values that show the fault.
  std::shared_ptr<const Graph> reproducer;
};

// Of a pass, or of one rule or kind of change in it.
struct Tally {
  std::string name;
  size_t changes = 0;
  // How many of those were run before and after, and agreed. The rest were not checked.
  size_t checked = 0;
  double seconds = 0;
};

struct PassReport {
  // Each in order of first use. References stay valid.
  std::deque<Tally> passes;
  std::deque<Tally> rules;
  std::vector<Mismatch> mismatches;
  // What was left undone for want of an option, such as a backend. Each is here once.
  std::vector<std::string> warnings{};
  // How often a lossy rule has rewritten an op, or a lossy pass has run.
  size_t lossy_changes = 0;
  // What has been spent of PassOptions::max_weight_growth. It is negative if weights have shrunk.
  int64_t weight_growth = 0;
  // How often an op has been rewritten under Contract::kIntegerSteps. Later layers may magnify
  // those steps.
  size_t integer_step_changes = 0;
};

// What computing constants may still cost in one run: see PassOptions::max_fold_growth.
class FoldBudget {
 public:
  explicit FoldBudget(const PassOptions& options)
      : max_bytes_(options.max_fold_growth), max_steps_(options.max_fold_steps) {}

  // What the next op may take.
  int64_t bytes_left() const { return left_of(max_bytes_, bytes_); }
  int64_t steps_left() const { return left_of(max_steps_, steps_); }
  // The bytes are negative if the constants shrink.
  void spend_bytes(int64_t bytes) { bytes_ += static_cast<double>(bytes); }
  void spend_steps(int64_t steps) { steps_ += static_cast<double>(steps); }

 private:
  static int64_t left_of(int64_t limit, double spent);

  int64_t max_bytes_;
  int64_t max_steps_;
  double bytes_ = 0;
  double steps_ = 0;
};

namespace internal {

inline Tally& find_or_add(std::deque<Tally>& tallies, absl::string_view name) {
  for (Tally& tally : tallies) {
    if (tally.name == name) return tally;
  }
  return tallies.emplace_back(Tally{std::string(name)});
}

}  // namespace internal

// What one run of some passes shares.
class PassContext {
 public:
  explicit PassContext(PassOptions options = {})
      : options_(std::move(options)), fold_budget_(options_) {}

  const PassOptions& options() const { return options_; }
  const PassReport& report() const { return report_; }
  PassReport& report() { return report_; }

  // The row of report().rules with that name. A pass that changes the graph by hand counts there,
  // which is how a pipeline knows to go round again.
  Tally& tally(absl::string_view rule) { return internal::find_or_add(report_.rules, rule); }
  void warn(absl::string_view warning);
  // Whether PassOptions::exact or PassOptions::skipped leaves out that pass or rule.
  bool leaves_out(absl::string_view name, Contract contract) const;
  FoldBudget& fold_budget() { return fold_budget_; }

 private:
  friend class PassManager;

  PassOptions options_;
  PassReport report_;
  FoldBudget fold_budget_;
};

}  // namespace coco

#endif  // COCO_IR_REWRITE_CONTEXT_H_
