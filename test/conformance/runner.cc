// Does coco's part for conformance.py, one case for each line of standard input.
//
//   in:   MODEL <tab> FOLDER <tab> DATUM...
//   out:  "type TYPE" and "datum DATUM" for each output, and then "ran", "unsupported WHY" or
//         "failed WHY"
//
// A DATUM is a .pb file, "none", or "sequence" and a ",FILE" for each element. It writes the model
// back as FOLDER/model.onnx.
#include <fstream>
#include <iostream>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/text/module_text.h"

namespace coco {
namespace {

absl::StatusOr<Datum> read_datum(const std::string& text, const Type& type) {
  if (text == "none") return Datum();
  const std::vector<std::string> parts = absl::StrSplit(text, ',');
  if (parts[0] != "sequence") return load_onnx_tensor(text);
  std::vector<Tensor> elements;
  for (size_t i = 1; i < parts.size(); ++i) {
    COCO_ASSIGN_OR_RETURN(elements.emplace_back(), load_onnx_tensor(parts[i]));
  }
  const Type* element = &type;
  while (!element->is_tensor()) element = &element->element();
  return Datum::sequence(element->dtype(), elements);
}

absl::StatusOr<std::string> write_datum(const Datum& datum, const std::string& stem) {
  if (!datum) return "none";
  if (datum.is_tensor()) {
    COCO_RETURN_IF_ERROR(save_onnx_tensor(datum.tensor(), stem + ".pb"));
    return stem + ".pb";
  }
  std::string text = "sequence";
  for (size_t i = 0; i < datum.elements().size(); ++i) {
    COCO_ASSIGN_OR_RETURN(const std::string file,
                          write_datum(datum.elements()[i], absl::StrCat(stem, "_", i)));
    absl::StrAppend(&text, ",", file);
  }
  return text;
}

absl::Status check_through_text(const Module& module, const std::string& bytes) {
  PrintOptions in_full;
  in_full.max_elements = std::numeric_limits<int64_t>::max();
  COCO_ASSIGN_OR_RETURN(const std::string text, print_module(module, in_full));
  COCO_ASSIGN_OR_RETURN(const Module reread, parse_module(text));
  COCO_ASSIGN_OR_RETURN(const std::string again, serialize_onnx(reread));
  return again == bytes ? absl::OkStatus() : error("it changes on the way through .coco text");
}

absl::Status run_case(const std::vector<std::string>& words, const Backend& backend) {
  COCO_ASSIGN_OR_RETURN(const Module module, load_onnx(words.at(0)));
  COCO_ASSIGN_OR_RETURN(const std::string bytes, serialize_onnx(module));
  std::ofstream(words.at(1) + "/model.onnx", std::ios::binary) << bytes;
  COCO_RETURN_IF_ERROR(check_through_text(module, bytes));

  COCO_ASSIGN_OR_RETURN(const std::unique_ptr<Graph> graph, module.freeze("forward"));
  for (const Value* output : graph->body()->outputs())
    std::cout << "type " << output->type().to_string() << '\n';
  absl::Status support;
  walk(graph->body(), [&](const Op* op) {
    if (isa<Opaque>(op))
      support.Update(absl::UnimplementedError(cast<Opaque>(op)->attributes().name + " is opaque"));
  });
  COCO_RETURN_IF_ERROR(support);
  COCO_ASSIGN_OR_RETURN(const auto code, Code::compile(*graph, backend));

  std::vector<Datum> inputs;
  for (size_t i = 2; i < words.size(); ++i) {
    COCO_ASSIGN_OR_RETURN(inputs.emplace_back(), read_datum(words[i], graph->input(i - 2)->type()));
  }
  COCO_ASSIGN_OR_RETURN(const std::vector<Datum> outputs, code->run(inputs));
  for (size_t i = 0; i < outputs.size(); ++i) {
    COCO_ASSIGN_OR_RETURN(const std::string text,
                          write_datum(outputs[i], absl::StrCat(words[1], "/output_", i)));
    std::cout << "datum " << text << '\n';
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace coco

int main() {
  const coco::Backend backend = coco::cpu::backend();
  for (std::string line; std::getline(std::cin, line);) {
    const absl::Status status = coco::run_case(absl::StrSplit(line, '\t'), backend);
    const char* outcome = status.ok()                     ? "ran"
                          : absl::IsUnimplemented(status) ? "unsupported"
                                                          : "failed";
    std::cout << outcome << ' ' << absl::StrReplaceAll(status.message(), {{"\n", " "}}) << '\n'
              << std::flush;
  }
}
