// The workloads of workloads.h again, on ops that have their layer's name, as a frontend's do.
//
// The contestant needs two more methods:
//
//   // Through its builder, with the name as the op's location.
//   template <Kind K> Op append_named(Value x, std::string_view name);
//   std::string_view name_of(Op op) const;

#ifndef COCO_BENCH_NAMED_WORKLOADS_H_
#define COCO_BENCH_NAMED_WORKLOADS_H_

#include <array>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>

#include "bench/heap.h"
#include "bench/workloads.h"

namespace coco::bench {

// Spells names such as "/encoder/layer.3/attention/op_7", each of which lasts until the next.
class LayerName {
 public:
  std::string_view of(std::size_t op) {
    constexpr std::size_t kOpsPerLayer = 8;
    char* end = put(text_.data(), "/encoder/layer.");
    end = put(put(put(end, op / kOpsPerLayer), "/attention/op_"), op % kOpsPerLayer);
    return {text_.data(), static_cast<std::size_t>(end - text_.data())};
  }

 private:
  static constexpr std::size_t kMaxDigits = 20;

  static char* put(char* to, std::string_view text) { return to + text.copy(to, text.size()); }
  static char* put(char* to, std::size_t number) {
    return std::to_chars(to, to + kMaxDigits, number).ptr;
  }

  std::array<char, 4 * kMaxDigits> text_{};
};

// A contestant whose append() gives each op the next name. Spelling it is part of the time.
template <class C>
class Named : public C {
 public:
  template <Kind K>
  typename C::Op append(typename C::Value x) {
    return C::template append_named<K>(x, name_.of(appended_++));
  }

  // Whether its ops are the last `count` that were appended, by their names.
  bool has_last_names(std::size_t count) const {
    LayerName expected;
    std::size_t next = appended_ - count;
    bool all_match = true;
    C::for_each_op([&](typename C::Op op) { all_match &= C::name_of(op) == expected.of(next++); });
    return all_match;
  }

 private:
  LayerName name_;
  std::size_t appended_ = 0;
};

template <class C>
void require_chain(benchmark::State& state, const Named<C>& graph, std::size_t cycles) {
  require_chain(state, static_cast<const C&>(graph), cycles);
  require(state, graph.has_last_names(cycles * kOpsPerCycle), "an op has the wrong name");
}

// Reports as `bytes` what the heap gains, per op, in 100k ops of steady churn.
template <class C>
void churn_growth(benchmark::State& state) {
  C graph;
  const auto churn_100k = [&] {
    for (std::size_t i = 0; i < kCycles100k; ++i) churn_cycle(graph, graph.input());
  };
  churn_100k();
  const auto when_steady = static_cast<double>(heap_bytes());
  for ([[maybe_unused]] auto _ : state) churn_100k();
  const double gain = static_cast<double>(heap_bytes()) - when_steady;
  append_chain(graph, 1);
  require_chain(state, graph, 1);
  state.counters["bytes"] = gain / (kCycles100k * kOpsPerCycle);
}

template <class C>
void register_named(const std::string& name) {
  add(name, "build_named", build<Named<C>, kCycles100k>);
  add(name, "clone_named", clone<Named<C>>);
  add(name, "teardown_named", teardown<Named<C>>)->Iterations(10);
  add(name, "churn_named", churn<Named<C>>);
  add(name, "bytes_per_named_op", bytes_per_op<Named<C>>)->Iterations(1);
  add(name, "churn_named_growth", churn_growth<Named<C>>)->Iterations(1);
}

}  // namespace coco::bench

#endif  // COCO_BENCH_NAMED_WORKLOADS_H_
