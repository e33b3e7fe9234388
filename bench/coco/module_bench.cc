// coco's side of the workloads in peers/torchscript.cc. An item is one module or one call.
#include "bench/coco/module_bench.h"

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bench/heap.h"
#include "bench/workloads.h"
#include "benchmark/benchmark.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/module/module.h"

namespace coco::bench {
namespace {

constexpr size_t kMethods = 10;

std::vector<std::string> method_names() {
  std::vector<std::string> names(kMethods);
  for (size_t i = 0; i < kMethods; ++i) names[i] = "m" + std::to_string(i);
  return names;
}

Tensor sample() { return Tensor::of<float>({2}, {-1, 2}); }

bool is_relu_of_sample(const absl::StatusOr<StackValue>& result) {
  return result.ok() && result->to_tensor() == Tensor::of<float>({2}, {0, 2});
}

// Times creating and destroying a module, whose methods each return relu(x).
template <class Define>
void time_module(benchmark::State& state, Define define) {
  keep_heap_warm();
  const QualifiedName name("Net");
  const UnitOptions options{std::make_shared<Backend>(cpu::backend())};
  const Module checked(name, options);
  require(state, define(checked).ok() && checked.methods().size() == kMethods,
          "methods are missing");
  for (const Method& method : checked.methods()) {
    require(state, is_relu_of_sample(method({sample()})), "a method gave a wrong result");
  }
  if (state.error_occurred()) return;
  for ([[maybe_unused]] auto _ : state) define(Module(name, options)).IgnoreError();
  state.SetItemsProcessed(state.iterations());
}

// As in TorchScript, each method is handed a finished graph, which is examined on first use.
void module_from_graphs(benchmark::State& state) {
  time_module(state, [names = method_names()](const Module& module) {
    for (const std::string& name : names) {
      auto graph = std::make_shared<Graph>();
      const Type tensor = Type::unranked(DType::kUnknown);
      Op* relu = graph->ops().create<ReLU>({graph->add_input("", tensor)}, {}, tensor);
      graph->body()->append(relu);
      graph->add_output("", relu->result());
      COCO_RETURN_IF_ERROR(module.create_method({name, nullptr, std::move(graph)}).status());
    }
    return absl::OkStatus();
  });
}

// Runs a graph that returns its argument, on a stack that is reused.
void call(benchmark::State& state) {
  keep_heap_warm();
  auto graph = std::make_shared<Graph>();
  graph->add_output("", graph->add_input("", Type::unranked(DType::kUnknown)));
  CompilationUnit unit;
  const std::shared_ptr<Function> function =
      *unit.create_function({"identity", nullptr, std::move(graph)});
  const Tensor x = sample();
  Stack stack = {x};
  bool ok = function->run(stack).ok();  // The first run compiles.
  for ([[maybe_unused]] auto _ : state) ok &= function->run(stack).ok();
  require(state, ok && stack.size() == 1 && stack[0].to_tensor().is(x), "the result is wrong");
  state.SetItemsProcessed(state.iterations());
}

}  // namespace

void register_modules() {
  add("coco", "module_from_graphs", module_from_graphs);
  add("coco", "call", call);
}

}  // namespace coco::bench
