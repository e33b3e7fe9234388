// The workloads for contestants that have passes. They take a second adapter (see workloads.h):
//
//   class Passes {
//    public:
//     using Contestant = ...;
//
//     // Each says whether it succeeded. None has to verify the graph.
//     bool rewrite(Contestant&);  // Makes each ReLU a Sigmoid, by a pattern, to a fixed point.
//     bool cse(Contestant&);
//     bool dce(Contestant&);
//     bool is_sigmoid(Contestant::Op);
//   };

#ifndef COCO_BENCH_PASS_WORKLOADS_H_
#define COCO_BENCH_PASS_WORKLOADS_H_

#include <cstddef>
#include <string>

#include "bench/workloads.h"

namespace coco::bench {

// Appends two equal chains, op by op in turn, and outputs the second.
template <class C>
void append_twin_chains(C& graph, std::size_t cycles) {
  typename C::Value x = graph.input();
  typename C::Value y = x;
  for (std::size_t i = 0; i < cycles; ++i) {
    x = graph.result(graph.template append<Kind::kConv>(x));
    y = graph.result(graph.template append<Kind::kConv>(y));
    x = graph.result(graph.template append<Kind::kPool>(x));
    y = graph.result(graph.template append<Kind::kPool>(y));
    x = graph.result(graph.template append<Kind::kRelu>(x));
    y = graph.result(graph.template append<Kind::kRelu>(y));
  }
  graph.set_output(y);
}

// Times run(graph) on new graphs, between fill(graph) and check(graph).
template <class C, class Fill, class Run, class Check>
void time_pass(benchmark::State& state, Fill fill, Run run, Check check) {
  warm_heap_for<C>(3, kCycles100k);
  for ([[maybe_unused]] auto _ : state) {
    state.PauseTiming();
    {
      keep_heap_warm();
      C graph;
      fill(graph);
      state.ResumeTiming();
      const bool succeeded = run(graph);
      state.PauseTiming();
      require(state, succeeded, "the pass failed");
      check(graph);
    }
    if (state.error_occurred()) break;
    state.ResumeTiming();
  }
}

// Replaces every ReLU of a chain of 100k through the pattern driver. Items are the ReLUs.
template <class Passes, class C = typename Passes::Contestant>
void rewrite(benchmark::State& state) {
  Passes passes;
  const auto check = [&](const C& graph) {
    std::size_t ops = 0;
    std::size_t sigmoids = 0;
    graph.for_each_op([&](typename C::Op op) {
      sigmoids += ++ops % kOpsPerCycle == 0 && passes.is_sigmoid(op) ? 1 : 0;
    });
    require(state, ops == kOpsPerCycle * kCycles100k && sigmoids == kCycles100k && graph.verify(),
            "the ReLUs were not all replaced");
  };
  time_pass<C>(
      state, [](C& graph) { append_chain(graph, kCycles100k); },
      [&](C& graph) { return passes.rewrite(graph); }, check);
  count_ops(state, kCycles100k);
}

// Of twin chains of 100k ops together, `cse` merges the second into the first, and `dce` erases the
// first. Items are the ops before.
template <class Passes, bool Merges, class C = typename Passes::Contestant>
void halve(benchmark::State& state) {
  constexpr std::size_t kCycles = kCycles100k / 2;
  Passes passes;
  time_pass<C>(
      state, [](C& graph) { append_twin_chains(graph, kCycles); },
      [&](C& graph) { return Merges ? passes.cse(graph) : passes.dce(graph); },
      [&](const C& graph) { require_chain(state, graph, kCycles); });
  count_ops(state, kCycles100k * kOpsPerCycle);
}

template <class Passes>
void register_pass_workloads(const std::string& name) {
  add(name, "rewrite", rewrite<Passes>)->Iterations(5);
  add(name, "cse", halve<Passes, true>)->Iterations(5);
  add(name, "dce", halve<Passes, false>)->Iterations(10);
}

}  // namespace coco::bench

#endif  // COCO_BENCH_PASS_WORKLOADS_H_
