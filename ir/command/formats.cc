#include "coco/ir/command/formats.h"

#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "coco/core/text.h"
#include "coco/ir/command/entry.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/script/script.h"
#include "coco/ir/text/module_text.h"

namespace coco::internal {
namespace {

// What messages call the file.
std::string display_name(const std::string& path) { return path == "-" ? "<stdin>" : path; }

UnitOptions unit_options(const CommandOptions& options) {
  UnitOptions unit;
  unit.backend = std::make_shared<Backend>(options.backend);
  unit.pre_optimize = options.pre_optimize;
  return unit;
}

absl::StatusOr<Module> read_coco(Invocation& invocation, const std::string& path) {
  LoadOptions options;
  options.text.ops = &invocation.options().ops;
  options.unit = unit_options(invocation.options());
  if (path != "-") return load_module(path, options);
  options.text.file_name = display_name(path);
  options.weights_folder = "";
  COCO_ASSIGN_OR_RETURN(const std::string text, invocation.read(path));
  return parse_module(text, options);
}

absl::Status write_coco(Invocation& /*invocation*/, const Module& module, const std::string& path,
                        const OnnxExportOptions& /*onnx*/) {
  return save_module(module, path);
}

absl::StatusOr<Module> read_onnx(Invocation& invocation, const std::string& path) {
  OnnxImportOptions options{&invocation.options().ops, unit_options(invocation.options())};
  options.trust_declared_shapes = invocation.only_shows();
  if (path != "-") return load_onnx(path, options);
  COCO_ASSIGN_OR_RETURN(std::string bytes, invocation.read(path));
  absl::StatusOr<Module> module = parse_onnx(std::move(bytes), options);
  return module.ok() ? module : within(display_name(path), module.status());
}

absl::Status write_onnx(Invocation& invocation, const Module& module, const std::string& path,
                        const OnnxExportOptions& onnx) {
  COCO_ASSIGN_OR_RETURN(const Entry entry, Entry::find(invocation, module));
  OnnxExportOptions options = onnx;
  options.method = entry.name();
  if (entry.is_method()) return save_onnx(module, path, options);
  COCO_ASSIGN_OR_RETURN(const auto graph, entry.flat_graph());
  return save_onnx(*graph, path, options);
}

absl::StatusOr<Module> read_script(Invocation& invocation, const std::string& path) {
  COCO_ASSIGN_OR_RETURN(const std::string source, invocation.read(path));
  ScriptOptions options;
  options.file_name = display_name(path);
  options.ops = &invocation.options().ops;
  Module module("Script", unit_options(invocation.options()));
  COCO_RETURN_IF_ERROR(define(module, source, {}, options));
  return module;
}

struct Format {
  absl::string_view name;                                                // Also its extension.
  absl::StatusOr<Module> (*read)(Invocation&, const std::string& path);  // The path may be "-".
  // Null if it cannot.
  absl::Status (*write)(Invocation&, const Module&, const std::string& path,
                        const OnnxExportOptions&);
};

// The first is that of standard input.
constexpr Format kFormats[] = {
    {"coco", read_coco, write_coco},
    {"onnx", read_onnx, write_onnx},
    {"py", read_script, nullptr},
};

std::string extension_of(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  return absl::AsciiStrToLower(absl::StripPrefix(extension, "."));
}

// Null if there is none, and then `known` lists those that would do.
const Format* find_format(absl::string_view name, bool to_write, std::string& known) {
  std::vector<absl::string_view> names;
  for (const Format& format : kFormats) {
    if (to_write && !format.write) continue;
    if (format.name == name) return &format;
    names.push_back(format.name);
  }
  known = absl::StrJoin(names, ", ");
  return nullptr;
}

}  // namespace

absl::StatusOr<Module> read_model(Invocation& invocation) {
  const std::string& path = invocation.operands()[0];
  const std::string name =
      invocation.value("format", path == "-" ? std::string(kFormats[0].name) : extension_of(path));
  std::string known;
  if (const Format* format = find_format(name, /*to_write=*/false, known)) {
    return format->read(invocation, path);
  }
  if (invocation.has("format")) {
    return invocation.misuse("there is no format ", quote(name), ", expected one of: ", known);
  }
  return invocation.misuse("cannot tell the format of ", quote(path),
                           ", expected an extension or a --format that is one of: ", known);
}

absl::Status write_model(Invocation& invocation, const Module& module, const std::string& path,
                         const OnnxExportOptions& onnx) {
  std::string known;
  if (const Format* format = find_format(extension_of(path), /*to_write=*/true, known)) {
    return format->write(invocation, module, path, onnx);
  }
  return invocation.misuse("cannot write a model to ", quote(path),
                           ", expected an extension that is one of: ", known);
}

}  // namespace coco::internal
