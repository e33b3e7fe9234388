#ifndef COCO_TEST_PASSES_SAME_RESULTS_H_
#define COCO_TEST_PASSES_SAME_RESULTS_H_

#include <memory>
#include <string>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/rewrite/checker.h"
#include "coco/ir/rewrite/samples.h"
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
    const auto inputs = internal::sample_inputs(before, size, internal::Flavour::kPlain, {});
    const auto expected =
        inputs && old_code.ok() && new_code.ok() ? (*old_code)->run(*inputs) : error("");
    if (!expected.ok()) continue;
    ++runs;
    const auto found = (*new_code)->run(*inputs);
    EXPECT_OK(found) << to_string(before) << to_string(after);
    for (size_t i = 0; found.ok() && i < expected->size(); ++i) {
      EXPECT_EQ(internal::find_difference((*expected)[i].tensor(), (*found)[i].tensor(),
                                          Contract::kRounding),
                "")
          << to_string(before) << to_string(after);
    }
  }
  return runs;
}

}  // namespace coco::test

#endif  // COCO_TEST_PASSES_SAME_RESULTS_H_
