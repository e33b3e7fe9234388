// TorchScript's modules and functions. An item is one module, one batch of functions or one call.

#include <ATen/ATen.h>
#include <torch/csrc/jit/api/compilation_unit.h>
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/frontend/resolver.h>
#include <torch/csrc/jit/ir/ir.h>

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bench/heap.h"
#include "bench/workloads.h"
#include "benchmark/benchmark.h"

namespace coco::bench {
namespace {

namespace jit = torch::jit;

constexpr std::size_t kMethods = 10;
constexpr std::size_t kFunctions = 1000;

std::vector<std::string> method_names() {
  std::vector<std::string> names(kMethods);
  for (std::size_t i = 0; i < kMethods; ++i) names[i] = "m" + std::to_string(i);
  return names;
}

at::Tensor sample() { return at::tensor({-1.0F, 2.0F}); }

bool is_relu_of_sample(const c10::IValue& result) {
  return result.toTensor().equal(at::tensor({0.0F, 2.0F}));
}

// Times creating and destroying a module, whose methods each return relu(x).
template <class Define>
void time_module(benchmark::State& state, const Define& define) {
  keep_heap_warm();
  const c10::QualifiedName name("Net");
  jit::Module checked(name);
  define(checked);
  require(state, checked.get_methods().size() == kMethods, "methods are missing");
  for (const jit::Method& method : checked.get_methods()) {
    require(state, is_relu_of_sample(method({sample()})), "a method gave a wrong result");
  }
  if (state.error_occurred()) return;
  for ([[maybe_unused]] auto _ : state) {
    jit::Module module(name);
    define(module);
  }
  state.SetItemsProcessed(state.iterations());
}

void module_from_graphs(benchmark::State& state) {
  time_module(state, [names = method_names()](jit::Module& module) {
    const c10::ClassTypePtr type = module.type();
    const auto unit = module._ivalue()->compilation_unit();
    for (const std::string& name : names) {
      auto graph = std::make_shared<jit::Graph>();
      graph->addInput()->setType(type);
      // Not Graph::insert, which would search the overloads of the operator.
      jit::Node* relu = graph->create(c10::aten::relu, {graph->addInput()});
      graph->registerOutput(graph->appendNode(relu)->output());
      type->addMethod(
          unit->create_function(c10::QualifiedName(*type->name(), name), std::move(graph)));
    }
  });
}

void module_from_source(benchmark::State& state) {
  std::string source;
  for (const std::string& name : method_names()) {
    source += "def " + name + "(self, x):\n  return torch.relu(x)\n";
  }
  time_module(state, [&](jit::Module& module) { module.define(source); });
}

// Function i calls function 2i + 1, which comes later in the source, or else relu.
void define_1000(benchmark::State& state) {
  keep_heap_warm();
  std::string source;
  for (std::size_t i = 0; i < kFunctions; ++i) {
    const std::size_t next = 2 * i + 1;
    const std::string callee = next < kFunctions ? "f" + std::to_string(next) : "torch.relu";
    source += "def f" + std::to_string(i) + "(x):\n  return " + callee + "(x)\n";
  }
  const auto define = [&] {
    auto unit = std::make_unique<jit::CompilationUnit>();
    unit->define(c10::nullopt, source, jit::nativeResolver(), nullptr);
    return unit;
  };
  auto unit = define();
  for ([[maybe_unused]] auto _ : state) {
    state.PauseTiming();
    unit.reset();
    keep_heap_warm();
    state.ResumeTiming();
    unit = define();
  }
  require(state, unit->get_functions().size() == kFunctions, "functions are missing");
  require(state, is_relu_of_sample(unit->get_function("f0")({sample()})), "f0 gave a wrong result");
  state.SetItemsProcessed(state.iterations());
}

// Runs a graph that returns its argument, on a stack that is reused.
void call(benchmark::State& state) {
  keep_heap_warm();
  auto graph = std::make_shared<jit::Graph>();
  graph->registerOutput(graph->addInput());
  jit::CompilationUnit unit;
  jit::Function* function = unit.create_function("identity", std::move(graph));
  const at::Tensor x = sample();
  jit::Stack stack = {x};
  for (int i = 0; i < 10; ++i) function->run(stack);  // The first runs profile and optimise.
  for ([[maybe_unused]] auto _ : state) function->run(stack);
  require(state, stack.size() == 1 && stack[0].toTensor().is_same(x), "the result is wrong");
  state.SetItemsProcessed(state.iterations());
}

}  // namespace
}  // namespace coco::bench

int main(int argc, char** argv) {
  coco::bench::add("torchscript", "module_from_graphs", coco::bench::module_from_graphs);
  coco::bench::add("torchscript", "module_from_source", coco::bench::module_from_source);
  coco::bench::add("torchscript", "define_1000", coco::bench::define_1000);
  coco::bench::add("torchscript", "call", coco::bench::call);
  return coco::bench::run(argc, argv);
}
