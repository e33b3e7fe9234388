// How the cost per op of a stage grows from 100k ops to 1M.
//
//   class Stage {
//    public:
//     explicit Stage(std::size_t cycles);  // Prepares its input.
//     void run();                          // Once.
//     void check(benchmark::State&);
//   };

#ifndef COCO_BENCH_GROWTH_WORKLOADS_H_
#define COCO_BENCH_GROWTH_WORKLOADS_H_

#include <cstddef>
#include <optional>
#include <string>

#include "bench/heap.h"
#include "bench/workloads.h"

namespace coco::bench {

// Times the stage on a warm heap. Reports as `bytes` the most memory that it adds to a cold one.
template <class Stage, std::size_t Cycles>
void run_stage(benchmark::State& state) {
  std::optional<Stage> stage(Cycles);
  make_heap_cold();
  const std::size_t peak = peak_resident_growth([&] { stage->run(); });
  state.counters["bytes"] = static_cast<double>(peak) / (Cycles * kOpsPerCycle);

  const auto renew = [&] {
    stage.reset();
    keep_heap_warm();
    stage.emplace(Cycles);
  };
  renew();
  stage->run();  // Maps the pages that it needs.
  for ([[maybe_unused]] auto _ : state) {
    state.PauseTiming();
    renew();
    state.ResumeTiming();
    stage->run();
  }
  stage->check(state);
  count_ops(state, Cycles * kOpsPerCycle);
}

template <class Stage>
void register_stage(const std::string& contestant, const std::string& stage) {
  add(contestant, ("grow_" + stage + "_100k").c_str(), run_stage<Stage, kCycles100k>)
      ->Iterations(5);
  add(contestant, ("grow_" + stage + "_1m").c_str(), run_stage<Stage, kCycles1m>)->Iterations(1);
}

}  // namespace coco::bench

#endif  // COCO_BENCH_GROWTH_WORKLOADS_H_
