// A small CNN as nested modules, run in four ways and checked against PyTorch.
#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "coco/ir/cpu/cpu.h"
#include "coco/ir/module/module.h"
#include "expected.h"

namespace {

using coco::FunctionBuilder;
using coco::Module;
using coco::Value;

// Stands in for trained weights.
coco::Tensor wave(int phase, coco::Sizes shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  std::vector<float> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = static_cast<float>(std::sin(phase + i * i) / 2);
  return coco::Tensor::of<float>(shape, values);
}

// Its input has no type, so it suits any image: the types follow where it is inlined.
absl::Status block_forward(FunctionBuilder& b) {
  coco::Conv2D::Attributes conv;
  conv.padding = coco::Padding2D::all(1);
  coco::MaxPool2D::Attributes pool;
  pool.window = {2, 2};
  pool.stride = {2, 2};

  Value* x = b.add_input("x", {});
  x = b.apply<coco::Conv2D>({x, b.get_or_add_parameter("weight"), b.get_or_add_parameter("bias")},
                            conv);
  b.add_output(b.apply<coco::MaxPool2D>({b.apply<coco::ReLU>({x})}, pool));
  return absl::OkStatus();
}

absl::StatusOr<Module> make_block(int64_t inputs, int64_t outputs, int phase) {
  Module block("Block");
  COCO_RETURN_IF_ERROR(block.add_parameter("weight", wave(phase, {outputs, inputs, 3, 3})));
  COCO_RETURN_IF_ERROR(block.add_parameter("bias", wave(phase + 1, {outputs})));
  COCO_RETURN_IF_ERROR(block.create_method("forward", block_forward).status());
  return block;
}

absl::Status forward(FunctionBuilder& b) {
  COCO_ASSIGN_OR_RETURN(const auto features, b.emit_call_to("features", {b.input(0)}));
  COCO_ASSIGN_OR_RETURN(const auto logits, b.emit_call_to("classify", features));
  b.add_output(b.apply<coco::Softmax>({b.apply<coco::Div>({logits[0], b.input(1)})}));
  return absl::OkStatus();
}

absl::Status features(FunctionBuilder& b) {
  COCO_ASSIGN_OR_RETURN(auto x, b.emit_call_to("block1.forward", {b.add_input("image", {})}));
  COCO_ASSIGN_OR_RETURN(x, b.emit_call_to("block2.forward", x));
  b.add_output(b.apply<coco::Flatten>(x));
  return absl::OkStatus();
}

absl::Status classify(FunctionBuilder& b) {
  coco::Gemm::Attributes linear;
  linear.trans_b = true;
  Value* x = b.add_input("features", {});
  b.add_output(b.apply<coco::Gemm>(
      {x, b.get_or_add_parameter("weight"), b.get_or_add_parameter("bias")}, linear));
  return absl::OkStatus();
}

absl::StatusOr<Module> make_net() {
  coco::UnitOptions options;
  options.backend = std::make_shared<coco::Backend>(coco::cpu::backend());
  Module net("Net", options);
  COCO_ASSIGN_OR_RETURN(const Module block1, make_block(1, 4, 1));
  COCO_ASSIGN_OR_RETURN(const Module block2, make_block(4, 6, 3));
  COCO_RETURN_IF_ERROR(net.add_module("block1", block1));
  COCO_RETURN_IF_ERROR(net.add_module("block2", block2));
  COCO_RETURN_IF_ERROR(net.add_parameter("weight", wave(5, {3, 24})));
  COCO_RETURN_IF_ERROR(net.add_parameter("bias", wave(6, {3})));

  coco::Declaration entry{"forward", forward};
  entry.schema = {{{"image", coco::Type(coco::DType::kF32, {coco::Dim::symbol("N"), 1, 8, 8})},
                   {"temperature", coco::StackValue::Kind::kFloat, 1.0}}};
  // `forward` comes before the methods that it calls.
  COCO_RETURN_IF_ERROR(net.define({entry, {"features", features}, {"classify", classify}}));
  return net;
}

// An interpreter of our own, for straight-line code, which prints each op as it runs it.
absl::Status trace(const coco::Code& code, coco::Stack& stack) {
  const coco::Routine& body = code.body();
  std::vector<coco::Datum> registers(code.num_registers());
  for (size_t i = body.arguments.size(); i-- > 0; stack.pop_back()) {
    registers[body.arguments[i]] = stack.back().to_tensor();
  }
  for (const coco::Instruction& op : body.instructions) {
    std::vector<coco::Datum> operands;
    operands.reserve(op.operands.size());
    for (const coco::Register operand : op.operands) operands.push_back(registers[operand]);
    COCO_ASSIGN_OR_RETURN(const auto results, coco::run_kernel(op.kernel, op.attributes, operands));
    registers[op.results[0]] = results[0];
    std::cout << "  " << op.kind().short_name() << ": " << results[0].type().to_string() << '\n';
  }
  stack.emplace_back(registers[body.outputs[0]].tensor());
  return absl::OkStatus();
}

absl::Status check(const char* how, const absl::StatusOr<coco::StackValue>& result,
                   absl::Span<const float> expected) {
  COCO_RETURN_IF_ERROR(result.status());
  const auto found = result->to_tensor().values<float>();
  const auto is_close = [](float a, float b) { return std::abs(a - b) < 1e-5F; };
  if (!std::equal(found.begin(), found.end(), expected.begin(), expected.end(), is_close)) {
    return coco::error(how, ": differs from PyTorch");
  }
  std::cout << how << ": matches PyTorch\n";
  return absl::OkStatus();
}

absl::Status run() {
  COCO_ASSIGN_OR_RETURN(const Module net, make_net());
  COCO_ASSIGN_OR_RETURN(const coco::Method method, net.method("forward"));
  std::cout << "forward" << method.schema()->to_string() << '\n';
  const coco::Tensor image = wave(0, {2, 1, 8, 8});

  COCO_RETURN_IF_ERROR(check("directly", method({image}), kAtTemperature1));
  COCO_RETURN_IF_ERROR(
      check("with keywords", method({}, {{"temperature", 4}, {"image", image}}), kAtTemperature4));

  std::thread worker;
  const coco::Future future = method.run_async(
      {image, 4.0}, [&](std::function<void()> task) { worker = std::thread(std::move(task)); });
  const coco::Future::Result result = future.wait();
  if (worker.joinable()) worker.join();
  COCO_RETURN_IF_ERROR(check("asynchronously", result, kAtTemperature4));

  coco::Stack stack = {image, coco::Tensor::scalar(1.0F)};
  COCO_RETURN_IF_ERROR(method.call(stack, trace).status());
  return check("through call", stack.back(), kAtTemperature1);
}

}  // namespace

int main() {
  const absl::Status status = run();
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
