#include "coco/test/fuzz/targets.h"

#include <limits>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/strings/match.h"
#include "coco/core/internal/file.h"
#include "coco/core/located_status.h"
#include "coco/ir/command/internal/files/npy.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/internal/inference/symbol_bindings.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/lower/loop_nest.h"
#include "coco/ir/memory/order.h"
#include "coco/ir/memory/plan.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/onnx/opset.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/script/script.h"
#include "coco/ir/text/graphviz.h"
#include "coco/ir/text/module_text.h"
#include "coco/ir/tflite/export.h"
#include "coco/ir/tflite/import.h"
#include "coco/test/support/folder.h"

namespace coco::test {
namespace {

using Data = std::vector<Datum>;

// Small limits keep each input quick. test/limits tries the real ones.
constexpr int64_t kMostBytes = 16 << 10;
constexpr int64_t kMostOps = 300;
constexpr size_t kMostFunctions = 3;
constexpr PackOptions kShortSearch{0, 100'000};

// What is too slow to make for each input.
struct Tools {
  Tools() {
    load.text.ops = &ops;
    load.unit.max_inlined_ops = kMostOps;
    load.weights_folder = folder / ".";
    COCO_CHECK(internal::write_file(folder / "w", std::string(64, '\1')).ok(), "Tools",
               "cannot write the weights");
    script.ops = &ops;
    script.max_constant_bytes = kMostBytes;
    onnx.ops = &ops;
    onnx.max_function_nodes = kMostOps;
    optimize.backend = std::make_shared<Backend>(cpu::backend());
    optimize.max_fold_growth = kMostBytes;
    run.max_tensor_bytes = kMostBytes;
    run.max_steps = kMostOps;
  }

  Folder folder;  // With 64 bytes in "w", for use as weights or external data.
  OpSet ops = builtin_ops();
  LoadOptions load;
  ScriptOptions script;
  OnnxImportOptions onnx;
  PassManager passes = builtin_passes();
  PassOptions optimize;
  RunOptions run;
};

const Tools& tools() {
  static const Tools made;
  return made;
}

absl::Status check_text(const Module& module) {
  const absl::StatusOr<std::string> text = print_module(module, in_full());
  if (!text.ok()) return with_context(text.status(), "it cannot be printed");
  const absl::StatusOr<Module> copy = parse_module(*text, tools().load);
  if (!copy.ok()) return with_context(copy.status(), "its text does not read back");
  COCO_ASSIGN_OR_RETURN(const std::string again, print_module(*copy, in_full()));
  return again == *text ? absl::OkStatus() : error("its text changes:\n", *text, again);
}

absl::Status check_onnx(const Graph& graph) {
  absl::StatusOr<std::string> bytes = serialize_onnx(graph);
  if (!bytes.ok()) return absl::OkStatus();  // ONNX cannot say everything.
  const absl::Status status = parse_onnx(*std::move(bytes), tools().onnx).status();
  return status.ok() ? status : with_context(status, "its export does not read back");
}

// A file that `coco verify` accepts must copy. As plain ops it is lowered anew, which may be
// refused.
absl::Status check_tflite(const Module& module, absl::string_view original) {
  const auto reads_back = [](const absl::StatusOr<std::string>& bytes) {
    const absl::Status status = bytes.ok() ? parse_tflite(*bytes).status() : absl::OkStatus();
    return status.ok() ? status : with_context(status, "its copy does not read back");
  };
  TfliteExportOptions options;
  options.lowering.passes = tools().optimize;
  options.lowering.max_unrolled_ops = kMostOps;
  const absl::StatusOr<std::string> copy = serialize_tflite(module, options);
  TfliteImportOptions strict;
  strict.strict = true;
  if (!copy.ok() && parse_tflite(std::string(original), strict).ok())
    return with_context(copy.status(), "it cannot be copied");
  COCO_RETURN_IF_ERROR(reads_back(copy));
  TfliteExportOptions planning = options;
  planning.plan.emplace().packing = kShortSearch;
  COCO_RETURN_IF_ERROR(reads_back(serialize_tflite(module, planning)));
  TfliteImportOptions plain;
  plain.plain = true;
  const absl::StatusOr<Module> floats = parse_tflite(std::string(original), plain);
  if (!floats.ok()) return absl::OkStatus();  // Folding may show that it could never run.
  return reads_back(serialize_tflite(*floats, options));
}

// Empty if the type is too large, or is not that of a tensor of numbers.
Datum make_input(const Type& declared) {
  const Type type = declared.substitute([](absl::string_view /*name*/) { return Dim(2); });
  const DType dtype = type.dtype() == DType::kUnknown ? DType::kF32 : type.dtype();
  std::vector<int64_t> shape;
  for (const Dim& dim : type.has_rank() ? type.shape() : Shape{2, 3}) {
    shape.push_back(dim.is_static() ? dim.value() : 3);
  }
  if (!internal::check_tensor_size(dtype, shape, tools().run).ok()) return {};
  void* data = nullptr;
  const absl::StatusOr<Tensor> tensor = Tensor::allocate(dtype, shape, &data);
  const auto fill = [&](auto zero) {
    using T = decltype(zero);
    for (int64_t i = 0; i < tensor->num_elements(); ++i) {
      const auto number = static_cast<double>((i + 1) % 3);
      static_cast<T*>(data)[i] = static_cast<T>(std::is_integral_v<T> ? number : 1.5 - number);
    }
  };
  return tensor.ok() && dispatch<kComputableTypes>(dtype, fill) ? *tensor : Tensor();
}

absl::StatusOr<Data> run(const Graph& graph) {
  Data inputs(graph.num_inputs());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!graph.input_default(i)) inputs[i] = make_input(graph.input(i)->type());
  }
  COCO_ASSIGN_OR_RETURN(const auto code, Code::compile(graph, *tools().optimize.backend));
  return code->run(std::move(inputs), tools().run);
}

absl::Status check_results(const Graph& graph, const Data& results) {
  internal::Bindings bindings;
  for (size_t i = 0; i < results.size(); ++i) {
    if (!results[i]) continue;
    const absl::Status status = bindings.bind(graph.output(i)->type(), results[i].type());
    if (!status.ok()) return error("against its inferred type, a result ", status.message());
  }
  return absl::OkStatus();
}

std::string types_of(const Data& data) {
  std::string text;
  for (const Datum& datum : data)
    absl::StrAppend(&text, datum ? datum.type().to_string() : "_", " ");
  return text;
}

absl::Status optimize(Graph& graph) {
  return tools().passes.run(graph, "default", tools().optimize).status();
}

// What can be ordered can be planned, so a failure after that is the checker's.
absl::Status check_memory(const Graph& graph) {
  const std::unique_ptr<Graph> ordered = graph.clone();
  if (!order_for_memory(*ordered).ok()) return absl::OkStatus();
  COCO_RETURN_IF_ERROR(with_context(verify(*ordered), "once it is ordered"));
  MemoryReport report;
  COCO_RETURN_IF_ERROR(plan_memory(*ordered, {{}, kShortSearch}, &report).status());
  report.to_svg();
  return absl::OkStatus();
}

// Says whether the graph ran.
absl::StatusOr<bool> check_graph(Graph& written, Format format) {
  COCO_RETURN_IF_ERROR(verify(written));
  to_dot(written);
  COCO_RETURN_IF_ERROR(check_memory(written));
  const std::string text = to_string(written);
  const absl::Status exported = check_onnx(written);
  if (format == Format::kOnnx && onnx_opset(written)) COCO_RETURN_IF_ERROR(exported);

  // Written types are trusted, so the promises below are for inferred ones only.
  const std::unique_ptr<Graph> inferred = written.clone();
  Graph& graph = *inferred;
  const bool is_sound = infer_types(graph).ok() && verify(graph).ok();
  const bool is_as_written = to_string(graph) == text;
  if (!is_as_written) optimize(written).IgnoreError();
  if (!is_sound) return false;
  for (const Op* op : graph.body()->ops()) {
    elementwise_loops(op).IgnoreError();
    copy_loops(op).IgnoreError();
    reduction_loops(op).IgnoreError();
  }
  const absl::StatusOr<Data> before = run(graph);
  if (absl::IsInternal(before.status())) return before.status();
  if (before.ok()) COCO_RETURN_IF_ERROR(check_results(graph, *before));

  // In a graph that cannot run, the passes may come upon the fault.
  const absl::Status optimized = optimize(graph);
  if (!before.ok()) return false;
  // Metadata for ONNX is written as it is, even if it was made up.
  if (is_as_written && !absl::StrContains(text, "\"onnx.")) COCO_RETURN_IF_ERROR(exported);
  if (!optimized.ok()) return with_context(optimized, "it runs, but cannot be optimised");
  const absl::StatusOr<Data> after = run(graph);
  if (absl::IsResourceExhausted(after.status())) return true;
  if (!after.ok()) return with_context(after.status(), "it stops running once optimised");
  if (types_of(*before) == types_of(*after)) return true;
  return error("optimising changes its results from ", types_of(*before), "to ", types_of(*after));
}

absl::StatusOr<Reach> try_array(absl::string_view bytes) {
  const absl::StatusOr<Tensor> array =
      internal::parse_npy(std::string(bytes), bytes.size() % 2 == 0 ? DType::kBF16 : DType::kF32);
  if (!array.ok()) return Reach::kRefused;
  to_string(*array, in_full());
  COCO_ASSIGN_OR_RETURN(std::string written, npy_file(*array));
  COCO_ASSIGN_OR_RETURN(const Tensor copy, internal::parse_npy(std::move(written), array->dtype()));
  if (copy != *array) return error("the array changes when it is written and read back");
  return Reach::kUsed;
}

}  // namespace

absl::StatusOr<std::string> npy_file(const Tensor& tensor) {
  std::string file;
  COCO_RETURN_IF_ERROR(internal::write_npy(tensor, [&](absl::string_view piece) {
    absl::StrAppend(&file, piece);
    return absl::OkStatus();
  }));
  return file;
}

PrintOptions in_full() {
  PrintOptions options;
  options.max_elements = std::numeric_limits<int64_t>::max();
  return options;
}

absl::StatusOr<Module> read_model(Format format, absl::string_view bytes) {
  if (format == Format::kText) return parse_module(bytes, tools().load);
  if (format == Format::kScript) {
    Module module("Script", tools().load.unit);
    COCO_RETURN_IF_ERROR(module.add_parameter("weight", Tensor::of<float>({3}, {1, 2, 3})));
    COCO_RETURN_IF_ERROR(define(module, bytes, {}, tools().script));
    return module;
  }
  if (format == Format::kTflite) return parse_tflite(std::string(bytes));
  // Only external data needs a file, in which AddressSanitizer cannot see an overrun.
  if (!absl::StrContains(bytes, "location")) return parse_onnx(std::string(bytes), tools().onnx);
  COCO_RETURN_IF_ERROR(internal::write_file(tools().folder / "model.onnx", bytes));
  return load_onnx(tools().folder / "model.onnx", tools().onnx);
}

std::vector<std::unique_ptr<Graph>> flat_graphs(const Module& module) {
  std::vector<std::unique_ptr<Graph>> graphs;
  const std::vector<std::shared_ptr<Function>> functions = module.unit().functions();
  for (const auto& function : absl::MakeSpan(functions).subspan(0, kMostFunctions)) {
    if (function->is_method()) {
      auto graph = module.freeze(function->name());
      if (graph.ok()) graphs.push_back(*std::move(graph));
    } else if (const auto kept = module.unit().graph_of(function->qualname().str());
               kept.ok() && *kept) {
      std::unique_ptr<Graph> graph = (*kept)->clone();
      InlineOptions options;
      options.max_ops = kMostOps;
      if (inline_calls(*graph, module.unit(), options).ok()) graphs.push_back(std::move(graph));
    }
  }
  return graphs;
}

absl::StatusOr<Reach> try_input(Format format, absl::string_view bytes) {
  if (format == Format::kNpy) return try_array(bytes);
  const absl::StatusOr<Module> module = read_model(format, bytes);
  if (!module.ok()) return Reach::kRefused;
  COCO_RETURN_IF_ERROR(check_text(*module));
  if (format == Format::kTflite) COCO_RETURN_IF_ERROR(check_tflite(*module, bytes));
  Reach reach = Reach::kRead;
  for (const std::unique_ptr<Graph>& graph : flat_graphs(*module)) {
    COCO_ASSIGN_OR_RETURN(const bool has_run, check_graph(*graph, format));
    if (has_run) reach = Reach::kUsed;
  }
  return reach;
}

}  // namespace coco::test
