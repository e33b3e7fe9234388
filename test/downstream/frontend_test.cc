// What a frontend does, with the libraries that need Abseil alone.
#include <memory>

#include "coco/ir/ir.h"
#include "coco/ir/module/module.h"
#include "expect.h"

std::unique_ptr<coco::Graph> readme_graph();

namespace {

absl::Status build_a_graph() {
  const std::unique_ptr<coco::Graph> graph = readme_graph();
  COCO_RETURN_IF_ERROR(coco::verify(*graph));
  return expect("the output", graph->output(0)->type().to_string(), "f32[N,64,109,109]");
}

absl::Status create_and_destroy_an_op() {
  coco::OpManager ops;
  auto* conv = ops.create<coco::Conv2D>();
  COCO_RETURN_IF_ERROR(expect("the size after create", ops.size(), 1U));
  ops.destroy(conv);
  return expect("the size after destroy", ops.size(), 0U);
}

absl::Status define_a_method() {
  const coco::Module net("Net");
  COCO_RETURN_IF_ERROR(net.add_parameter("gain", coco::Tensor::of<float>({2, 1}, {1, 2})));
  const auto forward = [](coco::FunctionBuilder& b) {
    coco::Value* x = b.add_input("x", {coco::DType::kF32, {3}});
    b.add_output(b.apply<coco::Mul>({x, b.get_or_add_parameter("gain")}));
    return absl::OkStatus();
  };
  COCO_RETURN_IF_ERROR(net.create_method("forward", forward).status());
  COCO_ASSIGN_OR_RETURN(const auto graph, net.freeze("forward"));
  return expect("the result", graph->output(0)->type().to_string(), "f32[2,3]");
}

absl::Status test() {
  COCO_RETURN_IF_ERROR(build_a_graph());
  COCO_RETURN_IF_ERROR(create_and_destroy_an_op());
  return define_a_method();
}

}  // namespace

int main(int argc, char** argv) { return test_main(argc, argv, test); }
