#include "coco/ir/compare/internal/effort.h"

#include <limits>

#include "coco/ir/graph/interfaces.h"

namespace coco::internal {

namespace {

double number_of(const Dim& count) {
  const Dim small = count.substitute([](absl::string_view) { return 2; });
  if (small.is_overflow()) return std::numeric_limits<double>::infinity();
  return small.is_static() ? static_cast<double>(small.value()) : 0;
}

}  // namespace

double effort_of(const Graph& graph) {
  constexpr double kOtherStep = 16;  // Products run in vectors, and little else does.
  double effort = 0;
  walk(graph.body(), [&](const Op* op) {
    const Work work = Work::of(op).value_or(Work());
    effort += number_of(work.multiply_adds) + kOtherStep * number_of(work.other_steps);
  });
  return effort;
}

double random_elements_of(const Graph& graph) {
  double random_elements = 0;
  for (const Value* input : graph.body()->arguments()) {
    if (!graph.input_default(input->index()))
      random_elements += number_of(input->type().num_elements());
  }
  return random_elements;
}

bool is_small_enough_to_check(const Graph& graph, int versions) {
  constexpr double kMostEffort = 0x1p37;
  constexpr double kMostRandomElements = 0x1p25;
  return random_elements_of(graph) <= kMostRandomElements &&
         effort_of(graph) <= versions * kMostEffort;
}

}  // namespace coco::internal
