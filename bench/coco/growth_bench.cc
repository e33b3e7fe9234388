// The stages of a tool that reads, optimises and writes a graph, for growth_workloads.h.
#include <cstddef>
#include <memory>
#include <string>

#include "bench/coco/adapter.h"
#include "bench/growth_workloads.h"
#include "bench/pass_workloads.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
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
  register_stage<Print>("coco", "print");
  register_stage<Export>("coco", "export");
}

}  // namespace coco::bench
