// Takes one network through every library: script, passes, ONNX, text, the kernels and the command.
#include <sstream>
#include <string>

#include "coco/ir/command/command.h"
#include "coco/ir/onnx/export.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/script/script.h"
#include "coco/ir/text/module_text.h"
#include "expect.h"

namespace {

constexpr char kScript[] = R"(
def forward(self):
    return ReLU(ReLU(self.row @ tensor([[1.0, 2.0], [3.0, -4.0]])))
)";

absl::Status test() {
  const coco::Module net("Net");
  COCO_RETURN_IF_ERROR(net.add_parameter("row", coco::Tensor::of<float>({1, 2}, {1, 2})));
  COCO_RETURN_IF_ERROR(coco::define(net, kScript));
  COCO_ASSIGN_OR_RETURN(const auto graph, net.freeze("forward"));
  COCO_RETURN_IF_ERROR(coco::builtin_passes().run(*graph, "no-ops,dce").status());
  COCO_RETURN_IF_ERROR(expect("the number of ops and constants", graph->manager().size(), 4U));

  COCO_ASSIGN_OR_RETURN(const std::string bytes, coco::serialize_onnx(*graph));
  // protozero throws on this, which must not reach a program that has no exceptions.
  if (coco::parse_onnx(bytes.substr(0, bytes.size() / 2)).ok()) {
    return coco::error("half of a model was accepted");
  }
  COCO_ASSIGN_OR_RETURN(const coco::Module imported, coco::parse_onnx(bytes));
  COCO_ASSIGN_OR_RETURN(const std::string text, coco::print_module(imported));

  std::istringstream in(text);
  std::ostringstream out;
  const int exit_status = coco::run_command({"run", "-"}, {in, out, out});
  COCO_RETURN_IF_ERROR(expect("the output", out.str(), "output_0 (ReLU_1): f32[1,2]{7.0, 0.0}\n"));
  return expect("the exit status", exit_status, 0);
}

}  // namespace

int main(int argc, char** argv) { return test_main(argc, argv, test); }
