#ifndef COCO_TEST_PASSES_SAME_RESULTS_H_
#define COCO_TEST_PASSES_SAME_RESULTS_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/rewrite/internal/checking/samples.h"
#include "coco/ir/testing/matchers.h"
#include "coco/test/support/status.h"

namespace coco::test {

inline PassOptions checked() {
  PassOptions options{std::make_shared<Backend>(cpu::backend())};
  options.check = true;
  return options;
}

// Runs both whole graphs, and returns how many inputs the first accepted.
inline int expect_same_results(const Graph& before, const Graph& after, const Backend& backend) {
  const auto old_code = Code::compile(before, backend);
  const auto new_code = Code::compile(after, backend);
  EXPECT_OK(old_code);
  EXPECT_OK(new_code);
  int runs = 0;
  for (const int64_t size : {1, 2, 3}) {
    const auto inputs = internal::sample_inputs(
        before, {internal::Flavour::kPlain, internal::Unknowns::kAlike, 0, {}, size}, {});
    const auto expected =
        inputs && old_code.ok() && new_code.ok() ? (*old_code)->run(*inputs) : error("");
    if (!expected.ok()) continue;
    ++runs;
    const auto found = (*new_code)->run(*inputs);
    EXPECT_OK(found) << to_string(before) << to_string(after);
    for (size_t i = 0; found.ok() && i < expected->size(); ++i) {
      EXPECT_THAT((*found)[i], matchers::IsNear((*expected)[i].tensor()))
          << to_string(before) << to_string(after);
    }
  }
  return runs;
}

// The passes that are not made of rules, by the names that their changes are counted under.
inline const std::map<std::string, std::string> kPassesByHand = {{"equal-ops", "cse"},
                                                                 {"equal-constants", "cse"},
                                                                 {"dead-code", "dce"},
                                                                 {"expand-composite", "expand"},
                                                                 {"inline-function", "inline"}};

// The built-in passes, and one more for each rule alone, under the name that its changes are
// counted by.
inline PassManager one_pass_for_each_rule() {
  PassManager manager = builtin_passes();
  const std::vector<Pass> passes = manager.passes();
  for (const Pass& pass : passes) {
    for (const Rule& rule : pass.rules) manager.add(Pass::of_rules(rule.name, {rule}));
  }
  for (const auto& [name, pass] : kPassesByHand) manager.add_pipeline(name, {pass});
  return manager;
}

}  // namespace coco::test

#endif  // COCO_TEST_PASSES_SAME_RESULTS_H_
