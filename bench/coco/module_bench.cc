// coco's side of the workloads in peers/torchscript.cc. An item is one module or one call.
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bench/coco/adapter.h"
#include "bench/heap.h"
#include "bench/workloads.h"
#include "benchmark/benchmark.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/module/module.h"
#include "coco/ir/script/script.h"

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
void time_module(benchmark::State& state, const Define& define) {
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
      Op* relu = graph->manager().create<ReLU>({graph->add_input("", tensor)}, {}, tensor);
      graph->body()->append(relu);
      graph->add_output("", relu->result());
      COCO_RETURN_IF_ERROR(module.create_method({name, nullptr, std::move(graph)}).status());
    }
    return absl::OkStatus();
  });
}

void module_from_source(benchmark::State& state) {
  std::string source;
  for (const std::string& name : method_names()) {
    source += "def " + name + "(self, x):\n  return ReLU(x)\n";
  }
  const OpSet ops = builtin_ops();
  const ScriptOptions options{"<script>", &ops};
  time_module(state, [&](const Module& module) { return define(module, source, {}, options); });
}

// Function i calls function 2i + 1, which comes later in the source, or else ReLU.
void define_1000(benchmark::State& state) {
  constexpr size_t kFunctions = 1000;
  keep_heap_warm();
  std::string source;
  for (size_t i = 0; i < kFunctions; ++i) {
    const size_t next = 2 * i + 1;
    const std::string callee = next < kFunctions ? "f" + std::to_string(next) : "ReLU";
    source += "def f" + std::to_string(i) + "(x):\n  return " + callee + "(x)\n";
  }
  const UnitOptions options{std::make_shared<Backend>(cpu::backend())};
  std::unique_ptr<CompilationUnit> unit;
  bool ok = true;
  for ([[maybe_unused]] auto _ : state) {
    state.PauseTiming();
    unit.reset();
    keep_heap_warm();
    state.ResumeTiming();
    unit = std::make_unique<CompilationUnit>(options);
    ok &= define(*unit, source).ok();
  }
  require(state, ok && unit->functions().size() == kFunctions, "functions are missing");
  if (state.error_occurred()) return;
  require(state, is_relu_of_sample((*unit->find_function("f0"))({sample()})),
          "f0 gave a wrong result");
  state.SetItemsProcessed(state.iterations());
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
  add("coco", "module_from_source", module_from_source);
  add("coco", "define_1000", define_1000);
  add("coco", "call", call);
}

}  // namespace coco::bench
