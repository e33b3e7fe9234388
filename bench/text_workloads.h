// The workloads for contestants that have a format, of text or not. Their adapters (see
// workloads.h) add:
//
//   std::string print() const;
//   static std::unique_ptr<Contestant> parse(const std::string& text);  // Null on an error.
//
// Neither has to verify the graph.

#ifndef COCO_BENCH_TEXT_WORKLOADS_H_
#define COCO_BENCH_TEXT_WORKLOADS_H_

#include <memory>
#include <string>

#include "bench/heap.h"
#include "bench/workloads.h"
#include "benchmark/benchmark.h"

namespace coco::bench {

template <class C>
void require_parsed_chain(benchmark::State& state, const std::unique_ptr<C>& graph) {
  require(state, graph != nullptr, "the text does not parse");
  if (graph != nullptr) require_chain(state, *graph, kCycles100k);
}

// Prints a graph of 100k to a string.
template <class C>
void print(benchmark::State& state) {
  keep_heap_warm();
  C graph;
  append_chain(graph, kCycles100k);
  std::string text = graph.print();
  for ([[maybe_unused]] auto _ : state) text = graph.print();
  require_parsed_chain(state, C::parse(text));
  count_ops(state, kCycles100k * kOpsPerCycle);
}

// Parses the contestant's own text of a graph of 100k.
template <class C>
void parse(benchmark::State& state) {
  keep_heap_warm();
  C source;
  append_chain(source, kCycles100k);
  const std::string text = source.print();
  C::parse(text).reset();  // Maps the pages that parsing needs.
  keep_heap_warm();
  for ([[maybe_unused]] auto _ : state) {
    std::unique_ptr<C> graph = C::parse(text);
    state.PauseTiming();
    require_parsed_chain(state, graph);
    if (state.error_occurred()) break;
    graph.reset();
    keep_heap_warm();
    state.ResumeTiming();
  }
  count_ops(state, kCycles100k * kOpsPerCycle);
}

template <class C>
void register_text(const std::string& name) {
  add(name, "print", print<C>);
  add(name, "parse", parse<C>);
}

}  // namespace coco::bench

#endif  // COCO_BENCH_TEXT_WORKLOADS_H_
