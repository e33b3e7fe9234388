// The stages of a tool that reads, optimises and writes a graph, for growth_workloads.h.
#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bench/coco/adapter.h"
#include "bench/growth_workloads.h"
#include "bench/pass_workloads.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/lower/lower.h"
#include "coco/ir/lower/partition.h"
#include "coco/ir/lower/precision.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/passes/passes.h"

namespace coco::bench {
namespace {

class Chain {
 public:
  explicit Chain(size_t cycles) : cycles_(cycles) { append_chain(chain_, cycles); }

 protected:
  const Coco& chain() const { return chain_; }
  void require_same(benchmark::State& state, const std::unique_ptr<Coco>& copy) const {
    require(state, copy != nullptr, "the graph could not be read back");
    if (copy) require_chain(state, *copy, cycles_);
  }

 private:
  size_t cycles_;
  Coco chain_;
};

class Parse : public Chain {
 public:
  using Chain::Chain;
  void run() { parsed_ = Coco::parse(text_); }
  void check(benchmark::State& state) const { require_same(state, parsed_); }

 private:
  std::string text_ = chain().print();
  std::unique_ptr<Coco> parsed_;
};

// The default pipeline, on twin chains whose ends are added.
class Optimize {
 public:
  explicit Optimize(size_t cycles) : cycles_(cycles / 2) {
    append_twin_chains(twins_, cycles_);
    Graph& graph = twins_.graph();
    Op* last = graph.body()->back();
    graph.body()->set_output(0,
                             Builder(graph).apply<Add>({last->prev()->result(), last->result()}));
  }
  void run() { succeeded_ = passes_.run(twins_.graph(), "default").ok(); }
  void check(benchmark::State& state) const {
    require(state, succeeded_ && twins_.graph().manager().size() == cycles_ * kOpsPerCycle + 1,
            "the twins were not merged");
  }

 private:
  size_t cycles_;
  Coco twins_;
  PassManager passes_ = builtin_passes();
  bool succeeded_ = false;
};

// To a chip that has its channels last, and no ReLU, Sub or padding.
class Lower {
 public:
  explicit Lower(size_t cycles) : cycles_(cycles) {
    Builder builder(graph_);
    Value* x = graph_.add_input("x", {DType::kF32, {1, 4, 8, 8}});
    Value* weight = builder.constant(*Tensor::zeros(DType::kF32, {4, 4, 3, 3}));
    Conv2D::Attributes padded;
    padded.padding = Padding2D::all(1);
    static_assert(kOpsPerCycle == 3);
    for (size_t i = 0; i < cycles; ++i) {
      Value* y = builder.apply<Conv2D>({x, weight}, padded);
      x = builder.apply<Sub>({builder.apply<ReLU>({y}), x});
    }
    graph_.add_output("y", x);
    chip_.accept<ChannelsLast<Conv2D>>({limit::max_padding(0)})
        .accept<Pad, Max, Add, Neg, Transpose>()
        .prefer_channels_last();
    options_.passes.backend = std::make_shared<Backend>(cpu::backend());
  }
  void run() { result_ = lower(graph_, {chip_}, options_); }
  void check(benchmark::State& state) const {
    require(state, result_.ok() && count<Pad>() == cycles_ && count<Transpose>() == 2,
            "the graph was not lowered");
  }

 protected:
  template <class T>
  size_t count() const {
    const auto ops = std::as_const(**result_).body()->ops();
    return std::count_if(ops.begin(), ops.end(), isa<T>);
  }

  size_t cycles_;
  Graph graph_;
  Target chip_{"chip"};
  LowerOptions options_;
  absl::StatusOr<std::unique_ptr<Graph>> result_;
};

class Narrow : public Lower {
 public:
  using Lower::Lower;
  void run() { result_ = narrow_floats(graph_); }
  void check(benchmark::State& state) const {
    require(state, result_.ok() && count<Cast>() == 2, "the graph was not narrowed");
  }
};

// Into two pieces for each cycle.
class Partition : public Lower {
 public:
  using Lower::Lower;
  void run() {
    pieces_ =
        partition(graph_, {Target("chip").accept<Conv2D, ReLU>(), Target("host").accept<Sub>()});
  }
  void check(benchmark::State& state) const {
    require(state, pieces_.ok() && pieces_->size() == 2 * cycles_, "the graph was not partitioned");
  }

 private:
  absl::StatusOr<std::vector<Outlined>> pieces_;
};

class Print : public Chain {
 public:
  using Chain::Chain;
  void run() { text_ = chain().print(); }
  void check(benchmark::State& state) const { require_same(state, Coco::parse(text_)); }

 private:
  std::string text_;
};

class Export : public Chain {
 public:
  using Chain::Chain;
  void run() { bytes_ = serialize_onnx(chain().graph()).value_or(""); }
  void check(benchmark::State& state) const { require_same(state, read_back()); }

 private:
  std::unique_ptr<Coco> read_back() const {
    const absl::StatusOr<Module> module = parse_onnx(bytes_);
    auto graph = module.ok() ? module->freeze("forward") : module.status();
    return graph.ok() ? std::make_unique<Coco>(*std::move(graph)) : nullptr;
  }

  std::string bytes_;
};

}  // namespace

void register_growth() {
  register_stage<Parse>("coco", "parse");
  register_stage<Optimize>("coco", "optimize");
  register_stage<Lower>("coco", "lower");
  register_stage<Narrow>("coco", "narrow");
  register_stage<Partition>("coco", "partition");
  register_stage<Print>("coco", "print");
  register_stage<Export>("coco", "export");
}

}  // namespace coco::bench
