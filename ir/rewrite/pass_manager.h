#ifndef COCO_IR_REWRITE_PASS_MANAGER_H_
#define COCO_IR_REWRITE_PASS_MANAGER_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "coco/ir/rewrite/driver.h"

namespace coco {

struct Pass {
  // One that applies these rules until none applies.
  static Pass of_rules(std::string name, std::vector<Rule> rules);

  std::string name;
  std::function<absl::Status(Graph&, PassContext&)> run;
  // Those that it applies, if it was made of rules.
  std::vector<Rule> rules{};
  // What it promises of the graph's outputs, if it was not. PassOptions::check undoes a pass that
  // breaks its promise. If one that makes none does more than round, it only warns.
  std::optional<Contract> contract{};
};

// Passes and pipelines by name. Start from builtin_passes(), and add your own.
class PassManager {
 public:
  // A repeating pipeline that changes the graph this many rounds without shrinking it is an error.
  static constexpr int kMaxRounds = 64;

  // Each replaces whatever had that name.
  PassManager& add(Pass pass);
  // `steps` name passes and pipelines. With `repeats`, it goes round until nothing changes.
  PassManager& add_pipeline(std::string name, std::vector<std::string> steps, bool repeats = false);

  // In the order that they were added.
  const std::vector<Pass>& passes() const { return passes_; }

  // Runs a list such as "inline,fold,cse". The graph is verified first, and after each pass that
  // changed it. An unknown name fails before anything runs, and a later failure names the pass.
  absl::StatusOr<PassReport> run(Graph& graph, absl::string_view steps,
                                 const PassOptions& options = {}) const;

  // Fails as `run` would for a name that is not known, and runs nothing.
  absl::Status check_names(absl::string_view steps,
                           absl::Span<const std::string> skipped = {}) const;
  // Whether PassOptions::skipped may list it: a pass, a pipeline, or one of a pass's `rules`.
  bool can_skip(absl::string_view name) const;

  // `run`, for UnitOptions::pre_optimize. With no one to read the report, a mismatch is an error,
  // and warnings go to standard error.
  std::function<absl::Status(Graph&, const SymbolTable&)> hook(std::string steps,
                                                               PassOptions options) const;

 private:
  struct Pipeline {
    std::string name;
    std::vector<std::string> steps;
    bool repeats;
  };

  static absl::Status run_pass(const Pass& pass, Graph& graph, PassContext& context);
  void forget(const std::string& name);
  std::vector<std::string> skippable_names() const;
  // With no graph, it only checks the names.
  absl::Status run_step(const std::string& name, Graph* graph, PassContext& context,
                        size_t depth) const;

  std::vector<Pass> passes_;
  std::vector<Pipeline> pipelines_;
};

}  // namespace coco

#endif  // COCO_IR_REWRITE_PASS_MANAGER_H_
