#include "coco/ir/command/internal/files/builtin_formats.h"

#include <functional>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "coco/core/located_status.h"
#include "coco/ir/command/entry_point.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/script/script.h"
#include "coco/ir/text/module_text.h"
#include "coco/ir/tflite/export.h"
#include "coco/ir/tflite/import.h"

namespace coco {
namespace {

// What messages call the file.
std::string display_name(const std::string& path) { return path == "-" ? "<stdin>" : path; }

std::function<void(const std::string&)> warning_printer(Invocation& invocation, std::string file) {
  return [&invocation, file = std::move(file),
          count = std::make_shared<int>()](const std::string& warning) {
    constexpr int kMostWarnings = 10;
    if (++*count > kMostWarnings + 1) return;
    invocation.warn(absl::StrCat(
        file, ": ", *count > kMostWarnings ? "further warnings are left out" : warning));
  };
}

absl::StatusOr<Module> read_coco(Invocation& invocation, const std::string& path) {
  LoadOptions options;
  options.text.ops = &invocation.options().ops;
  options.unit = invocation.unit_options();
  if (path != "-") return load_module(path, options);
  options.text.file_name = display_name(path);
  options.weights_folder = "";
  COCO_ASSIGN_OR_RETURN(const std::string text, invocation.read(path));
  return parse_module(text, options);
}

absl::Status write_coco(Invocation& invocation, const Module& module, const std::string& path) {
  if (path != "-") return save_module(module, path);
  PrintOptions whole;
  whole.notes = true;
  whole.max_elements = std::numeric_limits<int64_t>::max();
  COCO_ASSIGN_OR_RETURN(const std::string text, print_module(module, whole));
  return invocation.write(path, text);
}

absl::StatusOr<Module> read_onnx(Invocation& invocation, const std::string& path) {
  OnnxImportOptions options{&invocation.options().ops, invocation.unit_options()};
  options.trust_declared_shapes = internal::purpose_of(invocation) == internal::Purpose::kShow;
  options.strict = internal::purpose_of(invocation) == internal::Purpose::kVerify;
  options.warn = warning_printer(invocation, display_name(path));
  if (path != "-") return load_onnx(path, options);
  COCO_ASSIGN_OR_RETURN(std::string bytes, invocation.read(path));
  absl::StatusOr<Module> module = parse_onnx(std::move(bytes), options);
  return module.ok() ? module : with_context(module.status(), display_name(path));
}

absl::Status write_onnx(Invocation& invocation, const Module& module, const std::string& path) {
  COCO_ASSIGN_OR_RETURN(const EntryPoint entry, EntryPoint::find(invocation, module));
  OnnxExportOptions options;
  options.keep_constant_nodes = internal::purpose_of(invocation) != internal::Purpose::kOptimize;
  options.declare_inner_types = !options.keep_constant_nodes;
  options.keep_custom_composites = invocation.has("keep-composites");
  options.method = entry.name();
  options.warn = warning_printer(invocation, path == "-" ? "<stdout>" : path);
  const auto write = [&](const auto& model) -> absl::Status {
    if (path != "-") return save_onnx(model, path, options);
    COCO_ASSIGN_OR_RETURN(const std::string bytes, serialize_onnx(model, options));
    return invocation.write(path, bytes);
  };
  if (entry.is_method()) return write(module);
  COCO_ASSIGN_OR_RETURN(const auto graph, entry.flat_graph());
  return write(*graph);
}

absl::StatusOr<Module> read_tflite(Invocation& invocation, const std::string& path) {
  const TfliteImportOptions options{
      invocation.unit_options(), invocation.has("plain"),
      /*strict=*/internal::purpose_of(invocation) == internal::Purpose::kVerify,
      invocation.options().tflite_custom_operators,
      warning_printer(invocation, display_name(path))};
  if (path != "-") return load_tflite(path, options);
  COCO_ASSIGN_OR_RETURN(std::string bytes, invocation.read(path));
  absl::StatusOr<Module> module = parse_tflite(std::move(bytes), options);
  return module.ok() ? module : with_context(module.status(), display_name(path));
}

TfliteExportOptions tflite_options(Invocation& invocation, const EntryPoint& entry,
                                   const std::string& path) {
  TfliteExportOptions options{entry.name(),
                              {},
                              invocation.options().tflite_custom_operators,
                              warning_printer(invocation, path)};
  PassOptions& passes = options.lowering.passes;
  passes.backend = invocation.unit_options().backend;
  passes.allow_lossy = invocation.has("allow-lossy");
  passes.check = invocation.has("check");
  passes.exact = invocation.has("exact");
  passes.boundary_keys = invocation.values("boundary");
  for (const std::string& name : invocation.split_values("skip")) {
    if (builtin_passes().can_skip(name)) passes.skipped.push_back(name);
  }
  return options;
}

absl::Status write_tflite(Invocation& invocation, const Module& module, const std::string& path) {
  COCO_ASSIGN_OR_RETURN(const EntryPoint entry, EntryPoint::find(invocation, module));
  if (path == "-") {
    COCO_ASSIGN_OR_RETURN(const std::string bytes,
                          internal::tflite_bytes(invocation, entry, "<stdout>"));
    return invocation.write(path, bytes);
  }
  const TfliteExportOptions options = tflite_options(invocation, entry, path);
  if (entry.is_method()) return save_tflite(module, path, options);
  COCO_ASSIGN_OR_RETURN(const auto graph, entry.flat_graph());
  return save_tflite(*graph, path, options);
}

absl::StatusOr<Module> read_script(Invocation& invocation, const std::string& path) {
  COCO_ASSIGN_OR_RETURN(const std::string source, invocation.read(path));
  ScriptOptions options;
  options.file_name = display_name(path);
  options.ops = &invocation.options().ops;
  Module module("Script", invocation.unit_options());
  COCO_RETURN_IF_ERROR(define(module, source, {}, options));
  return module;
}

}  // namespace

absl::StatusOr<std::string> internal::tflite_bytes(Invocation& invocation, const EntryPoint& entry,
                                                   const std::string& name,
                                                   const std::optional<TflitePlanOptions>& plan,
                                                   TfliteExportReport* report) {
  TfliteExportOptions options = tflite_options(invocation, entry, name);
  options.plan = plan;
  if (entry.is_method()) return serialize_tflite(entry.module(), options, report);
  COCO_ASSIGN_OR_RETURN(const auto graph, entry.flat_graph());
  return serialize_tflite(*graph, options, report);
}

std::vector<FileFormat> builtin_formats() {
  return {{"coco", read_coco, write_coco},
          {"onnx", read_onnx, write_onnx},
          {"py", read_script},
          {"tflite", read_tflite, write_tflite}};
}

}  // namespace coco
