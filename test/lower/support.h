// What the tests of :lower share.
#ifndef COCO_TEST_LOWER_SUPPORT_H_
#define COCO_TEST_LOWER_SUPPORT_H_

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/ir.h"
#include "coco/ir/lower/lower.h"
#include "coco/ir/script/script.h"
#include "coco/ir/testing/matchers.h"
#include "coco/test/support/parsed.h"
#include "coco/test/support/status.h"
#include "gmock/gmock.h"

namespace coco::test {

using matchers::HasOps;
using matchers::HasSameResultsAs;
using matchers::IsValid;

inline const std::shared_ptr<const Backend>& reference_backend() {
  static const auto* const backend =
      new std::shared_ptr<const Backend>(std::make_shared<Backend>(cpu::backend()));
  return *backend;
}

inline LowerOptions lower_options(bool checks = false) {
  LowerOptions options;
  options.passes.backend = reference_backend();
  options.passes.check = checks;
  return options;
}

// The function `f` of a script, of which `source` lacks the "def f".
inline std::unique_ptr<Graph> scripted(absl::string_view source, const OpSet* ops = nullptr) {
  CompilationUnit unit;
  ScriptOptions options;
  options.ops = ops;
  const absl::Status status = define(unit, absl::StrCat("def f", source), {}, options);
  COCO_CHECK(status.ok(), "scripted", status.message());
  return (*unit.graph_of("f"))->clone();
}

template <class... Types>
size_t count_ops(const Graph& graph) {
  size_t count = 0;
  walk(graph.body(), [&](const Op* op) { count += isa<Types...>(op) ? 1 : 0; });
  return count;
}

inline bool accepts_all(absl::Span<const Target> targets, const Graph& graph) {
  bool accepts = true;
  walk(graph.body(), [&](const Op* op) {
    accepts &= std::any_of(targets.begin(), targets.end(),
                           [&](const Target& target) { return target.accepts(op); });
  });
  return accepts;
}

inline Tally tally_of(const PassReport& report, absl::string_view rule) {
  for (const Tally& tally : report.rules) {
    if (tally.name == rule) return tally;
  }
  return {};
}

}  // namespace coco::test

#endif  // COCO_TEST_LOWER_SUPPORT_H_
