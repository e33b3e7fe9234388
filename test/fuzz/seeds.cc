#include "coco/test/fuzz/seeds.h"

#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/file.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/text/module_text.h"
#include "coco/ir/tflite/export.h"
#include "coco/test/support/case_file.h"

namespace coco::test {
namespace {

class Seeds {
 public:
  explicit Seeds(Format format) : format_(format) {}
  std::set<std::string> take() { return std::move(seeds_); }

  void add_file(absl::string_view name, const std::string& bytes) {
    for (const Format format : kFormats) {
      if (!absl::EndsWith(name, extension_of(format))) continue;
      if (format == format_) return add(bytes);
      const bool converts = format != Format::kNpy && format_ != Format::kNpy;
      if (!converts || format_ == Format::kScript) return;
      const absl::StatusOr<Module> module = read_model(format, bytes);
      if (module.ok()) add_module(*module);
    }
  }

  // See test/golden/golden_test.cc.
  void add_transcript(const std::string& text) {
    for (const absl::string_view section : absl::StrSplit(text, "--- ")) {
      const std::pair<absl::string_view, absl::string_view> parts =
          absl::StrSplit(section, absl::MaxSplits('\n', 1));
      absl::string_view name = parts.first;
      std::string bytes(parts.second.substr(0, parts.second.find("\n$ ")));
      if (absl::ConsumeSuffix(&name, " escaped")) {
        absl::CUnescape(absl::StrReplaceAll(bytes, {{"\n", ""}}), &bytes);
      }
      add_file(name, bytes);
    }
  }

  void add_kernel_cases(const std::string& text) {
    for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
      if (const absl::StatusOr<Case> c = parse_case(line); c.ok()) add_case(*c);
    }
  }

  void add_definitions(const std::string& script) {
    for (const absl::string_view rest : absl::StrSplit(script, "\ndef ")) {
      add_file(".py", absl::StrCat("def ", rest));
    }
  }

 private:
  void add(absl::StatusOr<std::string> seed) {
    if (seed.ok()) seeds_.insert(*std::move(seed));
  }

  void add_module(const Module& module) {
    if (format_ == Format::kText) return add(print_module(module, in_full()));
    if (format_ == Format::kOnnx) add(serialize_onnx(module));
    for (const auto& graph : flat_graphs(module))
      add(format_ == Format::kOnnx ? serialize_onnx(*graph) : serialize_tflite(*graph));
  }

  // The first operand is an input, so that one change gives it another shape. The rest are
  // constants, so that one change gives them other values. No result has a written type.
  void add_case(const Case& c) {
    std::string input;
    std::string constants;
    std::string arguments;
    for (size_t i = 0; i < c.inputs.size(); ++i) {
      const Tensor& tensor = c.inputs[i];
      if (tensor && format_ == Format::kNpy) add(npy_file(tensor));
      const bool is_script = format_ == Format::kScript;
      const std::string name = absl::StrCat(is_script ? "x" : "%x", i);
      absl::StrAppend(&arguments, tensor ? name : is_script ? "None" : "_", ", ");
      if (!tensor) continue;
      if (is_script || (i == 0 && tensor.dtype() != DType::kI64)) {
        absl::StrAppend(&input, name, ": ", tensor.type().to_string(), ", ");
      } else {
        absl::StrAppend(&constants, name, " = Constant(value=", to_string(tensor, in_full()),
                        ")\n");
      }
    }
    for (const auto& [name, value] : c.attributes.list_changed()) {
      absl::StrAppend(&arguments, name, "=", to_string(value, in_full()), ", ");
    }
    const std::string call = absl::StrCat(c.attributes.kind().short_name(), "(",
                                          absl::StripSuffix(arguments, ", "), ")\n");
    const absl::string_view inputs = absl::StripSuffix(input, ", ");
    if (format_ == Format::kScript) {
      return add(
          absl::StrReplaceAll(absl::StrCat("def f(", inputs, "):\n  return ", call),
                              {{"=true", "=True"}, {"=false", "=False"}, {"=none", "=None"}}));
    }
    std::string results = "%y0";
    for (size_t i = 1; i < c.results.size(); ++i) absl::StrAppend(&results, ", %y", i);
    add_file(".coco", absl::StrCat("graph(", inputs, ") {\n", constants, results, " = ", call,
                                   "return ", results, "\n}\n"));
  }

  Format format_;
  std::set<std::string> seeds_;
};

}  // namespace

absl::StatusOr<std::set<std::string>> make_seeds(Format format,
                                                 absl::Span<const std::string> more_files) {
  using internal::read_file;
  Seeds seeds(format);
  for (const auto& entry : std::filesystem::directory_iterator("test/golden/cases")) {
    COCO_ASSIGN_OR_RETURN(const std::string text, read_file(entry.path()));
    seeds.add_transcript(text);
  }
  for (const auto& entry : std::filesystem::directory_iterator("test/cpu/cases")) {
    COCO_ASSIGN_OR_RETURN(const std::string text, read_file(entry.path()));
    seeds.add_kernel_cases(text);
  }
  COCO_ASSIGN_OR_RETURN(const std::string script, read_file("test/passes/cases.py"));
  seeds.add_definitions(script);
  for (const std::string& path : more_files) {
    COCO_ASSIGN_OR_RETURN(const std::string bytes, read_file(path));
    seeds.add_file(path, bytes);
  }
  return seeds.take();
}

}  // namespace coco::test
