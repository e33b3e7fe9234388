// timer MODEL.onnx [NAME=TENSOR.pb...] runs the model once for each line that it reads, and prints
// the CPU seconds of that run.
#include <ctime>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/onnx/import.h"

namespace {

absl::Status time_runs(const std::vector<std::string>& arguments) {
  if (arguments.empty()) return coco::error("found no model");
  COCO_ASSIGN_OR_RETURN(const coco::Module module, coco::load_onnx(arguments[0]));
  COCO_ASSIGN_OR_RETURN(const auto graph, module.freeze("forward"));
  COCO_ASSIGN_OR_RETURN(const auto code, coco::Code::compile(*graph, coco::cpu::backend()));
  std::vector<coco::Datum> inputs(graph->num_inputs());
  for (size_t i = 1; i < arguments.size(); ++i) {
    const size_t equals = arguments[i].rfind('=');
    const coco::Value* input = graph->find_input(arguments[i].substr(0, equals));
    if (!input) return coco::error(arguments[i], " names no input");
    COCO_ASSIGN_OR_RETURN(inputs[input->index()],
                          coco::load_onnx_tensor(arguments[i].substr(equals + 1)));
  }
  for (std::string line; std::getline(std::cin, line);) {
    const std::clock_t start = std::clock();
    COCO_RETURN_IF_ERROR(code->run(inputs).status());
    std::cout << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC << '\n' << std::flush;
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status = time_runs({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
