// The workloads, written once so that every contestant does the same work.
//
// A contestant is an adapter class, whose calls inline into these templates.
// An instance owns one graph with three inputs, all f32: an image of 1x8x16x16,
// a weight of 8x8x3x3 and a bias of 8 (NCHW and OIHW). Conv2D(x, weight, bias)
// and AvgPool2D(x) have a 3x3 window, stride 1 and padding 1, so that they, and
// ReLU(x), all give the type of the image.
//
//   class Contestant {
//    public:
//     using Op = ...;     // Both are cheap to copy and default-constructible,
//     using Value = ...;  // and values compare with ==.
//
//     Contestant();   // No ops yet. May prepare attributes and types.
//     ~Contestant();  // Frees the graph; `teardown` times this.
//
//     // Create an op that reads x, with the prepared attributes and type.
//     template <Kind K> Op append(Value x);
//     template <Kind K> Op insert_before(Op position, Value x);
//     void replace_uses(Op from, Op to);
//     void erase(Op op);         // Detaches and destroys an unused op.
//     void set_output(Value x);  // Called once at most. Counts as a use.
//
//     Value input() const;  // The image.
//     Value weight() const;
//     Value output() const;
//     Value result(Op op) const;
//     Value first_operand(Op op) const;
//     template <Kind K> bool is(Op op) const;
//     template <class F> void for_each_op(F f) const;  // f(Op), in order.
//     template <class F> void for_each_operand(Op op, F f) const;  // f(Value)
//
//     // Only for register_clone(): a deep copy of the graph.
//     Contestant(const Contestant& other);
//
//     // Only for register_typed(). append_plain() is append() with nothing
//     // prepared: plain attributes, and the type derived on each call.
//     template <Kind K> Op append_plain(Value x);
//     bool verify() const;  // Prints nothing.
//   };
//
// Each binary links heap.cc and has a main() of its own:
//
//   int main(int argc, char** argv) {
//     coco::bench::register_basic<Contestant>("name");
//     coco::bench::register_clone<Contestant>("name");
//     coco::bench::register_typed<Contestant>("name");
//     return coco::bench::run(argc, argv);
//   }
//
// Items are ops and time is CPU time. Set-up, checking and clean-up are not
// timed, and the heap is warm everywhere but in `build_cold`.

#ifndef COCO_BENCH_WORKLOADS_H_
#define COCO_BENCH_WORKLOADS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/heap.h"
#include "benchmark/benchmark.h"

namespace coco::bench {

enum class Kind : std::uint8_t { kConv, kPool, kRelu };

// Graphs are measured in cycles of Conv2D, AvgPool2D and ReLU.
inline constexpr std::size_t kOpsPerCycle = 3;
inline constexpr std::size_t kCycles1k = 334;
inline constexpr std::size_t kCycles100k = 33'334;
inline constexpr std::size_t kCycles1m = 333'334;

inline void require(benchmark::State& state, bool holds, const char* error) {
  if (!holds) state.SkipWithError(error);
}

inline void count_ops(benchmark::State& state, std::size_t per_iteration) {
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(per_iteration));
}

// Appends cycles in which each op reads the one before, and outputs the last.
template <class C>
void append_chain(C& graph, std::size_t cycles) {
  typename C::Value x = graph.input();
  for (std::size_t i = 0; i < cycles; ++i) {
    x = graph.result(graph.template append<Kind::kConv>(x));
    x = graph.result(graph.template append<Kind::kPool>(x));
    x = graph.result(graph.template append<Kind::kRelu>(x));
  }
  graph.set_output(x);
}

// Fails the workload unless `graph` is just what append_chain() makes.
template <class C>
void require_chain(benchmark::State& state, const C& graph, std::size_t cycles) {
  typename C::Value x = graph.input();
  std::size_t ops = 0;
  bool intact = true;
  graph.for_each_op([&](typename C::Op op) {
    const std::array<bool, kOpsPerCycle> is_kind = {graph.template is<Kind::kConv>(op),
                                                    graph.template is<Kind::kPool>(op),
                                                    graph.template is<Kind::kRelu>(op)};
    intact = intact && is_kind[ops % kOpsPerCycle] && graph.first_operand(op) == x;
    x = graph.result(op);
    ++ops;
  });
  require(state, intact && ops == cycles * kOpsPerCycle && graph.output() == x,
          "the graph is not the expected chain");
}

// Maps the pages that `count` chains need, and leaves them free.
template <class C>
void warm_heap_for(std::size_t count, std::size_t cycles) {
  keep_heap_warm();
  for (C& graph : std::vector<C>(count)) append_chain(graph, cycles);
  keep_heap_warm();
}

// A chain of 100k ops, and an index of them for replacing any one.
template <class C>
class LiveChain {
 public:
  LiveChain() {
    keep_heap_warm();
    for (auto& ops : ops_) ops.reserve(kCycles100k);
    append_chain(graph_, kCycles100k);
    std::size_t position = 0;
    graph_.for_each_op([&](typename C::Op op) { ops_[position++ % kOpsPerCycle].push_back(op); });
  }

  const C& graph() const { return graph_; }

  // Creates a twin of the cycle's K, redirects the uses and erases the old op.
  template <Kind K>
  void replace(std::size_t cycle) {
    typename C::Op& old = ops_[static_cast<std::size_t>(K)][cycle];
    const auto twin = graph_.template insert_before<K>(old, graph_.first_operand(old));
    graph_.replace_uses(old, twin);
    graph_.erase(old);
    old = twin;
  }

  // Replaces one op of each kind. Every contestant gets the same sequence.
  void replace_random() {
    replace<Kind::kConv>(random_cycle());
    replace<Kind::kPool>(random_cycle());
    replace<Kind::kRelu>(random_cycle());
  }

  // Scatters the ops over memory, by replacing each three times on average.
  void age() {
    for (std::size_t i = 0; i < 3 * kCycles100k; ++i) replace_random();
  }

 private:
  // Knuth's 64-bit LCG: <random> would cost a fair part of a replacement.
  std::size_t random_cycle() {
    seed_ = seed_ * 6364136223846793005U + 1442695040888963407U;
    return ((seed_ >> 32U) * kCycles100k) >> 32U;
  }

  C graph_;
  std::array<std::vector<typename C::Op>, kOpsPerCycle> ops_;
  std::uint64_t seed_ = 1;
};

// Makes the compiler finish building `op` in memory before it is erased.
template <class C>
void observe_and_erase(C& graph, typename C::Op op) {
  benchmark::DoNotOptimize(op);
  benchmark::ClobberMemory();
  graph.erase(op);
}

template <class C>
void churn_cycle(C& graph, typename C::Value x) {
  observe_and_erase(graph, graph.template append<Kind::kConv>(x));
  observe_and_erase(graph, graph.template append<Kind::kPool>(x));
  observe_and_erase(graph, graph.template append<Kind::kRelu>(x));
}

// Creates an op with its operands and type, appends it and erases it.
template <class C>
void churn(benchmark::State& state) {
  keep_heap_warm();
  C graph;
  const auto x = graph.input();
  for ([[maybe_unused]] auto _ : state) churn_cycle(graph, x);
  append_chain(graph, 1);  // Shows that churn left nothing behind.
  require_chain(state, graph, 1);
  count_ops(state, kOpsPerCycle);
}

// The same with nothing prepared.
template <class C>
void churn_builder(benchmark::State& state) {
  keep_heap_warm();
  C graph;
  typename C::Value x = graph.input();
  for ([[maybe_unused]] auto _ : state) {
    observe_and_erase(graph, graph.template append_plain<Kind::kConv>(x));
    observe_and_erase(graph, graph.template append_plain<Kind::kPool>(x));
    observe_and_erase(graph, graph.template append_plain<Kind::kRelu>(x));
  }
  x = graph.result(graph.template append_plain<Kind::kConv>(x));
  x = graph.result(graph.template append_plain<Kind::kPool>(x));
  x = graph.result(graph.template append_plain<Kind::kRelu>(x));
  graph.set_output(x);
  require_chain(state, graph, 1);
  require(state, graph.verify(), "the builder made an invalid op");
  count_ops(state, kOpsPerCycle);
}

// Replaces random ops of a chain of 100k, which is already aged.
template <class C>
void churn_live(benchmark::State& state) {
  LiveChain<C> chain;
  chain.age();
  for ([[maybe_unused]] auto _ : state) chain.replace_random();
  require_chain(state, chain.graph(), kCycles100k);
  count_ops(state, kOpsPerCycle);
}

// Replaces every ReLU of a new chain of 100k, in order. Items are the ReLUs, listed beforehand.
template <class C>
void replace(benchmark::State& state) {
  warm_heap_for<C>(2, kCycles100k);
  for ([[maybe_unused]] auto _ : state) {
    state.PauseTiming();
    {
      LiveChain<C> chain;
      state.ResumeTiming();
      for (std::size_t i = 0; i < kCycles100k; ++i) chain.template replace<Kind::kRelu>(i);
      state.PauseTiming();
      require_chain(state, chain.graph(), kCycles100k);
    }
    if (state.error_occurred()) break;
    state.ResumeTiming();
  }
  count_ops(state, kCycles100k);
}

// Appends a chain to each of `Graphs` new graphs. Short chains need several, or
// reading the CPU clock would be a fair part of the time.
template <class C, std::size_t Cycles, std::size_t Graphs = 1>
void build(benchmark::State& state) {
  warm_heap_for<C>(Graphs, Cycles);
  std::optional<std::array<C, Graphs>> graphs(std::in_place);
  for ([[maybe_unused]] auto _ : state) {
    for (C& graph : *graphs) append_chain(graph, Cycles);
    state.PauseTiming();
    for (const C& graph : *graphs) require_chain(state, graph, Cycles);
    if (state.error_occurred()) break;
    graphs.reset();
    keep_heap_warm();
    graphs.emplace();
    state.ResumeTiming();
  }
  count_ops(state, Graphs * Cycles * kOpsPerCycle);
}

// Appends a chain of 1M, once, on pages that the kernel has yet to supply.
template <class C>
void build_cold(benchmark::State& state) {
  make_heap_cold();
  C graph;
  for ([[maybe_unused]] auto _ : state) append_chain(graph, kCycles1m);
  require_chain(state, graph, kCycles1m);
  count_ops(state, kCycles1m * kOpsPerCycle);
}

// Destroys a graph of 100k.
template <class C>
void teardown(benchmark::State& state) {
  warm_heap_for<C>(1, kCycles100k);  // Whatever all graphs share is there from now on.
  for ([[maybe_unused]] auto _ : state) {
    state.PauseTiming();
    keep_heap_warm();
    const std::size_t empty = heap_bytes();
    std::optional<C> graph(std::in_place);
    append_chain(*graph, kCycles100k);
    const std::size_t full = heap_bytes();
    state.ResumeTiming();
    graph.reset();
    state.PauseTiming();
    // Not quite all of it: malloc counts its thread cache as in use.
    require(state, heap_bytes() <= empty + (full - empty) / 10, "the graph's memory was not freed");
    if (state.error_occurred()) break;
    state.ResumeTiming();
  }
  count_ops(state, kCycles100k * kOpsPerCycle);
}

// Reads the kind and every operand of each op in a chain of 100k.
template <class C, bool Aged>
void walk(benchmark::State& state) {
  LiveChain<C> chain;
  if (Aged) chain.age();
  const C& graph = chain.graph();
  const auto weight = graph.weight();
  bool counts_match = true;
  for ([[maybe_unused]] auto _ : state) {
    std::size_t convs = 0;
    std::size_t weight_uses = 0;
    graph.for_each_op([&](typename C::Op op) {
      convs += graph.template is<Kind::kConv>(op) ? 1 : 0;
      graph.for_each_operand(op, [&](typename C::Value x) { weight_uses += x == weight ? 1 : 0; });
    });
    counts_match &= convs == kCycles100k && weight_uses == kCycles100k;
    benchmark::ClobberMemory();
  }
  require(state, counts_match, "the walk miscounted");
  count_ops(state, kCycles100k * kOpsPerCycle);
}

// Copies a graph of 100k.
template <class C>
void clone(benchmark::State& state) {
  warm_heap_for<C>(3, kCycles100k);  // Source, copy and the map between them.
  C source;
  append_chain(source, kCycles100k);
  for ([[maybe_unused]] auto _ : state) {
    std::optional<C> copy(std::in_place, source);
    state.PauseTiming();
    require_chain(state, *copy, kCycles100k);
    require(state, !(copy->output() == source.output()), "the copy is shallow");
    if (state.error_occurred()) break;
    copy.reset();
    keep_heap_warm();
    state.ResumeTiming();
  }
  count_ops(state, kCycles100k * kOpsPerCycle);
}

// Verifies a valid graph of 100k.
template <class C>
void verify(benchmark::State& state) {
  keep_heap_warm();
  C graph;
  append_chain(graph, kCycles100k);
  bool valid = true;
  for ([[maybe_unused]] auto _ : state) valid &= graph.verify();
  require(state, valid, "the verifier refused a valid graph");

  typename C::Op last{};
  graph.for_each_op([&](typename C::Op op) { last = op; });
  graph.template insert_before<Kind::kRelu>(last, graph.weight());
  require(state, !graph.verify(), "the verifier missed a wrong result type");
  count_ops(state, kCycles100k * kOpsPerCycle);
}

// Reports as `bytes` all that a graph of 1M holds on the heap, per op.
template <class C>
void bytes_per_op(benchmark::State& state) {
  keep_heap_warm();
  {
    const C first;
  }  // Whatever all graphs share is not the cost of an op.
  const std::size_t before = heap_bytes();
  C graph;
  for ([[maybe_unused]] auto _ : state) append_chain(graph, kCycles1m);
  const std::size_t bytes = heap_bytes() - before;
  require_chain(state, graph, kCycles1m);
  require(state, bytes > 0, "malloc's statistics are not available");
  state.counters["bytes"] = static_cast<double>(bytes) / (kCycles1m * kOpsPerCycle);
}

// Reports as `allocations` the calls to malloc in 100k ops of steady churn.
template <class C>
void churn_allocations(benchmark::State& state) {
  const std::size_t at_start = heap_allocations();
  C graph;
  churn_cycle(graph, graph.input());
  const std::size_t when_steady = heap_allocations();
  for ([[maybe_unused]] auto _ : state) {
    for (std::size_t i = 0; i < kCycles100k; ++i) {
      churn_cycle(graph, graph.input());
    }
  }
  const std::size_t allocations = heap_allocations() - when_steady;
  require(state, when_steady > at_start, "allocations are not being counted");
  append_chain(graph, 1);
  require_chain(state, graph, 1);
  state.counters["allocations"] = static_cast<double>(allocations);
}

// Registers `function` as "contestant/workload".
inline auto* add(const std::string& contestant, const char* workload,
                 void (*function)(benchmark::State&)) {
  const std::string name = contestant + "/" + workload;
  return benchmark::RegisterBenchmark(name.c_str(), function);
}

// The workloads that every contestant can run. Iterations are fixed where only
// the first is meaningful, or where set-up dwarfs what is timed.
template <class C>
void register_basic(const std::string& name) {
  add(name, "build_cold", build_cold<C>)->Iterations(1);
  add(name, "churn", churn<C>);
  add(name, "churn_live", churn_live<C>)->Iterations(4 * kCycles100k);
  add(name, "build_1k", build<C, kCycles1k, 8>);
  add(name, "build", build<C, kCycles100k>);
  add(name, "build_1m", build<C, kCycles1m>)->Iterations(2);
  add(name, "teardown", teardown<C>)->Iterations(10);
  add(name, "walk", walk<C, false>);
  add(name, "walk_aged", walk<C, true>)->Iterations(20);
  add(name, "replace", replace<C>)->Iterations(10);
  add(name, "bytes_per_op", bytes_per_op<C>)->Iterations(1);
  add(name, "churn_allocations", churn_allocations<C>)->Iterations(1);
}

template <class C>
void register_clone(const std::string& name) {
  add(name, "clone", clone<C>);
}

// The workloads for contestants that know the type rules of their ops.
template <class C>
void register_typed(const std::string& name) {
  add(name, "churn_builder", churn_builder<C>);
  add(name, "verify", verify<C>);
}

// Runs the workloads that the command line selects. Returns main()'s result.
inline int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}

}  // namespace coco::bench

#endif  // COCO_BENCH_WORKLOADS_H_
