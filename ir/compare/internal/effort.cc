#include "coco/ir/compare/internal/effort.h"

#include <limits>

#include "coco/ir/graph/interfaces.h"

namespace coco::internal {

double effort_of(const Graph& graph) {
  constexpr double kOtherStep = 16;  // Products run in vectors, and little else does.
  const auto number_of = [](const Dim& count) {
    const Dim small = count.substitute([](absl::string_view) { return 2; });
    if (small.is_overflow()) return std::numeric_limits<double>::infinity();
    return small.is_static() ? static_cast<double>(small.value()) : 0;
  };
  double effort = 0;
  walk(graph.body(), [&](const Op* op) {
    const Work work = Work::of(op).value_or(Work());
    effort += number_of(work.multiply_adds) + kOtherStep * number_of(work.other_steps);
  });
  return effort;
}

}  // namespace coco::internal
