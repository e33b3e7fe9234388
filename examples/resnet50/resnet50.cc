#include "resnet50.h"

#include <cmath>
#include <random>
#include <string>
#include <vector>

namespace resnet50 {
namespace {

using coco::Value;

// Adds layers to a graph. No method checks for errors: the builder keeps the first.
class Layers {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the weights are meant to repeat.
  explicit Layers(coco::Builder& builder) : builder_(builder) {}

  Value* network(Value* x) {
    x = relu("relu", norm("bn1", conv("conv1", x, 64, /*window=*/7, /*stride=*/2)));
    x = max_pool("maxpool", x);
    x = stage("layer1", x, /*blocks=*/3, /*width=*/64, /*stride=*/1);
    x = stage("layer2", x, /*blocks=*/4, /*width=*/128, /*stride=*/2);
    x = stage("layer3", x, /*blocks=*/6, /*width=*/256, /*stride=*/2);
    x = stage("layer4", x, /*blocks=*/3, /*width=*/512, /*stride=*/2);
    x = at("avgpool").apply<coco::GlobalAvgPool>({x});
    x = at("flatten").apply<coco::Flatten>({x});
    return linear("fc", x, 1000);
  }

 private:
  Value* stage(const std::string& name, Value* x, int blocks, int64_t width, int64_t stride) {
    for (int i = 0; i < blocks; ++i) {
      x = bottleneck(name + "." + std::to_string(i), x, width, i == 0 ? stride : 1);
    }
    return x;
  }

  // What makes it v1.5 is that the 3x3 convolution has the stride.
  Value* bottleneck(const std::string& name, Value* x, int64_t width, int64_t stride) {
    Value* y = relu(name + ".relu", norm(name + ".bn1", conv(name + ".conv1", x, width, 1, 1)));
    y = relu(name + ".relu", norm(name + ".bn2", conv(name + ".conv2", y, width, 3, stride)));
    // A small gain keeps sixteen residual sums from blowing up.
    y = norm(name + ".bn3", conv(name + ".conv3", y, 4 * width, 1, 1), /*gain=*/0.25F);
    if (x->type() != y->type()) {
      x = norm(name + ".downsample.1", conv(name + ".downsample.0", x, 4 * width, 1, stride));
    }
    return relu(name + ".relu", at(name).apply<coco::Add>({y, x}));
  }

  Value* conv(const std::string& name, Value* x, int64_t filters, int64_t window, int64_t stride) {
    coco::Conv2D::Attributes attributes;
    attributes.stride = {stride, stride};
    attributes.padding = coco::Padding2D::all(window / 2);
    const float he_bound = std::sqrt(6.0F / (channels(x) * window * window));
    Value* weight = random(name + ".weight", {filters, channels(x), window, window}, 0, he_bound);
    return at(name).apply<coco::Conv2D>({x, weight}, attributes);
  }

  Value* norm(const std::string& name, Value* x, float gain = 1) {
    Value* scale = random(name + ".weight", {channels(x)}, gain, gain / 10);
    Value* bias = random(name + ".bias", {channels(x)}, 0, 0.1F);
    Value* mean = random(name + ".running_mean", {channels(x)}, 0, 0.1F);
    Value* variance = random(name + ".running_var", {channels(x)}, 1, 0.1F);
    return at(name).apply<coco::BatchNorm>({x, scale, bias, mean, variance});
  }

  Value* relu(const std::string& name, Value* x) { return at(name).apply<coco::ReLU>({x}); }

  Value* max_pool(const std::string& name, Value* x) {
    coco::MaxPool2D::Attributes attributes;
    attributes.window = {3, 3};
    attributes.stride = {2, 2};
    attributes.padding = coco::Padding2D::all(1);
    return at(name).apply<coco::MaxPool2D>({x}, attributes);
  }

  Value* linear(const std::string& name, Value* x, int64_t features) {
    coco::Gemm::Attributes attributes;
    attributes.trans_b = true;
    const float bound = std::sqrt(1.0F / channels(x));
    Value* weight = random(name + ".weight", {features, channels(x)}, 0, bound);
    Value* bias = random(name + ".bias", {features}, 0, bound);
    return at(name).apply<coco::Gemm>({x, weight, bias}, attributes);
  }

  // A constant whose elements are uniform within `radius` of `center`.
  Value* random(const std::string& name, coco::Sizes shape, float center, float radius) {
    int64_t count = 1;
    for (const int64_t size : shape) count *= size;
    std::vector<float> values(count);
    for (float& value : values) {
      value = center + radius * (static_cast<float>(engine_()) * 0x1p-30F - 1);
    }
    Value* constant = at(name).constant(coco::Tensor::of<float>(shape, values));
    constant->set_name(name);
    return constant;
  }

  // After an error a value has no type, and the sizes of later layers no longer matter.
  static int64_t channels(const Value* x) {
    return x->type().has_rank() ? x->type().shape()[1].value() : 1;
  }

  // The builder, set to give new ops the layer's name as their location.
  coco::Builder& at(const std::string& name) {
    builder_.set_location(coco::Location(name));
    return builder_;
  }

  coco::Builder& builder_;
  std::minstd_rand engine_;  // Gives 31 bits, the same with every standard library.
};

// Each builds what computes the same as `op`, or returns null.
Value* substitute(coco::Builder& builder, coco::GlobalAvgPool* op) {
  const coco::Type& input = op->operand(0)->type();
  if (!input.has_rank() || input.rank() != 4) return nullptr;
  const coco::Dim& height = input.shape()[2];
  const coco::Dim& width = input.shape()[3];
  if (!height.is_static() || !width.is_static()) return nullptr;

  coco::AvgPool2D::Attributes attributes;
  attributes.window = {height.value(), width.value()};
  return builder.apply<coco::AvgPool2D>({op->operand(0)}, attributes);
}

Value* substitute(coco::Builder& builder, coco::Flatten* op) {
  const coco::Type& result = op->result()->type();
  if (!result.has_rank() || !result.shape()[1].is_static()) return nullptr;

  Value* shape = builder.constant(coco::Tensor::of<int64_t>({2}, {-1, result.shape()[1].value()}));
  return builder.apply<coco::Reshape>({op->operand(0), shape});
}

template <class T>
absl::Status replace_each(coco::Graph& graph) {
  coco::Builder builder(graph);
  for (coco::Op* op : graph.body()->ops()) {  // The walk survives inserting and erasing.
    T* old = coco::dyn_cast<T>(op);
    if (!old) continue;
    builder.move_before(old);
    builder.set_location(old->location());
    Value* replacement = substitute(builder, old);
    COCO_RETURN_IF_ERROR(builder.status());
    if (!replacement) continue;

    old->result()->replace_all_uses_with(replacement);
    graph.body()->detach(old);  // manager().erase(old) takes both of these steps.
    graph.manager().destroy(old);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<coco::Graph>> build() {
  auto graph = std::make_unique<coco::Graph>("resnet50");
  const coco::Type images(coco::DType::kF32, {coco::Dim::symbol("N"), 3, 224, 224});
  coco::Builder builder(*graph);
  graph->add_output("logits", Layers(builder).network(graph->add_input("images", images)));
  COCO_RETURN_IF_ERROR(builder.status());
  return graph;
}

absl::Status lower(coco::Graph& graph) {
  COCO_RETURN_IF_ERROR(replace_each<coco::GlobalAvgPool>(graph));
  return replace_each<coco::Flatten>(graph);
}

int64_t count_parameters(const coco::Op* op) {
  // A norm's running statistics are measured, not trained.
  const size_t trained =
      coco::isa<coco::BatchNorm>(op) ? size_t{coco::BatchNorm::kMean} : op->num_operands();
  int64_t count = 0;
  for (size_t i = 0; i < trained; ++i) {
    const coco::Tensor* tensor = coco::constant_of(op->operand(i));
    if (tensor && coco::kFloatTypes.contains(tensor->dtype())) count += tensor->num_elements();
  }
  return count;
}

int64_t count_parameters(const coco::Graph& graph) {
  int64_t count = 0;
  for (const coco::Op* op : graph.body()->ops()) count += count_parameters(op);
  return count;
}

}  // namespace resnet50
