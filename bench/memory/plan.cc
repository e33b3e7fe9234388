// Orders and plans graphs of several shapes, each of about that many ops: plan [OPS]
#include "coco/ir/memory/plan.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <random>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "coco/ir/ir.h"
#include "coco/ir/memory/order.h"

namespace {

// It reads anything, and gives a list of that many floats.
struct Layer : coco::OpOf<Layer> {
  static constexpr char kName[] = "bench.Layer";
  static constexpr char kOperands[] = "a, b?";
  static constexpr coco::Traits kTraits = coco::kPure;
  struct Attributes {
    int64_t length = 1;
    COCO_ATTRIBUTES(length);
  };
  static absl::StatusOr<coco::Type> infer(const coco::TypeContext& /*context*/,
                                          const Attributes& attributes) {
    return coco::Type(coco::DType::kF32, {attributes.length});
  }
};

// Each layer has a random size. In a chain, every third op is an activation, and a layer also reads
// one of the last `reach` values.
void add_layers(coco::Graph& graph, size_t count, size_t reach, bool is_wide) {
  std::mt19937 engine(1);  // NOLINT(*-random-generator-seed)
  coco::Builder builder(graph);
  std::vector<coco::Value*> values = {graph.add_input("x", {coco::DType::kF32, {1024}})};
  const auto layer = [&](coco::Value* a, coco::Value* b) {
    return builder.apply<Layer>({a, b}, {64 * static_cast<int64_t>(1 + engine() % 64)});
  };
  while (values.size() < (is_wide ? count / 2 : count)) {
    coco::Value* skipped = values[values.size() - 1 - engine() % std::min(reach, values.size())];
    values.push_back(is_wide                  ? layer(values[0], nullptr)
                     : values.size() % 3 == 0 ? builder.apply<coco::ReLU>({values.back()})
                                              : layer(values.back(), skipped));
  }
  coco::Value* last = values.back();
  for (size_t i = 1; is_wide && i < values.size(); ++i) last = layer(last, values[i]);
  graph.add_output("y", last);
}

absl::Status measure(const char* shape, size_t count, size_t reach, bool is_wide) {
  using Clock = std::chrono::steady_clock;
  coco::Graph graph;
  add_layers(graph, count, reach, is_wide);
  const Clock::time_point start = Clock::now();
  COCO_RETURN_IF_ERROR(coco::order_for_memory(graph).status());
  const Clock::time_point ordered = Clock::now();
  coco::MemoryReport report;
  COCO_ASSIGN_OR_RETURN(const coco::MemoryPlan plan, coco::plan_memory(graph, {}, &report));
  const std::chrono::duration<double> planning = Clock::now() - ordered;
  absl::PrintF("%8.3f %8.3f %13.3f  %s\n", std::chrono::duration<double>(ordered - start).count(),
               planning.count(),
               static_cast<double>(plan.arena_bytes) / static_cast<double>(plan.lower_bound),
               shape);
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  size_t count = 100'000;
  if (argc > 2 || (argc == 2 && (!absl::SimpleAtoi(argv[1], &count) || count < 2))) {
    absl::FPrintF(stderr, "usage: plan [OPS]\n");
    return 2;
  }
  absl::PrintF("ordering planning arena / bound  (times in seconds)\n");
  absl::Status status = measure("a chain", count, 1, false);
  status.Update(measure("shortcuts of up to 8 ops", count, 8, false));
  status.Update(measure("shortcuts of up to 64 ops", count, 64, false));
  status.Update(measure("shortcuts of any length", count, count, false));
  status.Update(measure("branches that are all open at once", count, 1, true));
  if (!status.ok()) absl::FPrintF(stderr, "%s\n", status.message());
  return status.ok() ? 0 : 1;
}
