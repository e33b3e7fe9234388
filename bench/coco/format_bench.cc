// ONNX and TFLite as formats for text_workloads.h, and the whole life of a real model.
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>

#include "bench/coco/adapter.h"
#include "bench/named_workloads.h"
#include "bench/text_workloads.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/tflite/export.h"
#include "coco/ir/tflite/import.h"

namespace coco::bench {
namespace {

// Gives each op and its result a name, as files have.
class Namer {
 public:
  Op* name(Op* op) {
    op->set_name(std::string(name_.of(count_++)));
    op->result()->set_name(absl::StrCat("value_", count_));
    return op;
  }

 private:
  LayerName name_;
  size_t count_ = 0;
};

template <class Format>
std::unique_ptr<Format> frozen(const absl::StatusOr<Module>& module) {
  auto graph = module.ok() ? module->freeze("forward") : module.status();
  return graph.ok() ? std::make_unique<Format>(*std::move(graph)) : nullptr;
}

class Onnx : public Coco {
 public:
  using Coco::Coco;

  template <Kind K>
  Op append(Value x) {
    return namer_.name(Coco::append<K>(x));
  }
  std::string print() const { return serialize_onnx(graph()).value_or(""); }
  static std::unique_ptr<Onnx> parse(const std::string& bytes) {
    return frozen<Onnx>(parse_onnx(bytes));
  }

 private:
  Namer namer_;
};

// The same chain with its channels last, as TFLite has it.
class Tflite : public Coco {
 public:
  Tflite() : Coco(graph_with_inputs({1, 16, 16, 8}, {8, 3, 3, 8})) {}
  using Coco::Coco;

  template <Kind K>
  Op append(Value x) {
    if (K == Kind::kRelu) return namer_.name(builder_.create<ReLU>({x}));
    if (K == Kind::kPool)
      return namer_.name(builder_.create<ChannelsLast<AvgPool2D>>({x}, {pool_attributes()}));
    return namer_.name(builder_.create<ChannelsLast<Conv2D>>({x, weight(), graph().input(2)},
                                                             {conv_attributes()}));
  }
  template <Kind K>
  static bool is(Op op) {
    return K == Kind::kConv   ? isa<ChannelsLast<Conv2D>>(op)
           : K == Kind::kPool ? isa<ChannelsLast<AvgPool2D>>(op)
                              : isa<ReLU>(op);
  }
  std::string print() const { return serialize_tflite(graph()).value_or(""); }
  static std::unique_ptr<Tflite> parse(const std::string& bytes) {
    return frozen<Tflite>(parse_tflite(bytes));
  }

 private:
  Builder builder_{graph()};
  Namer namer_;
};

// Imports the file, clones its graph, optimises the clone, and drops them all.
absl::Status live_once(const std::string& path, const PassManager& passes,
                       const PassOptions& options) {
  COCO_ASSIGN_OR_RETURN(const Module module, load_onnx(path));
  COCO_ASSIGN_OR_RETURN(const std::unique_ptr<Graph> graph, module.freeze("forward"));
  const std::unique_ptr<Graph> copy = graph->clone();
  COCO_RETURN_IF_ERROR(passes.run(*copy, "default", options).status());
  return copy->manager().size() < graph->manager().size() ? absl::OkStatus()
                                                          : error("nothing was simplified");
}

void real_model(benchmark::State& state) {
  const char* path = std::getenv("COCO_BENCH_MODEL");  // NOLINT(concurrency-mt-unsafe)
  if (!path) return state.SkipWithError("COCO_BENCH_MODEL names no ONNX file");
  keep_heap_warm();
  const PassManager passes = builtin_passes();
  PassOptions options;
  options.backend = std::make_shared<Backend>(cpu::backend());
  absl::Status status = live_once(path, passes, options);
  for ([[maybe_unused]] auto _ : state) status.Update(live_once(path, passes, options));
  require(state, status.ok(), status.ToString().c_str());
  state.SetItemsProcessed(state.iterations());
}

}  // namespace

void register_formats() {
  add("coco", "export_onnx", print<Onnx>);
  add("coco", "import_onnx", parse<Onnx>);
  add("coco", "export_tflite", print<Tflite>);
  add("coco", "import_tflite", parse<Tflite>);
  add("coco", "real_model", real_model);
}

}  // namespace coco::bench
