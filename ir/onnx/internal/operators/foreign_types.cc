#include "coco/ir/onnx/internal/operators/foreign_types.h"

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "absl/strings/strip.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/onnx/internal/operators/node_to_op.h"

namespace coco::internal::onnx {
namespace {

using AttributeNames = std::initializer_list<absl::string_view>;

class ForeignNode {
 public:
  ForeignNode(const Opaque* op, const OpSet& ops)
      : node_{"", {}, op->attributes().values}, ops_(ops) {
    for (const Value* operand : op->operands()) node_.inputs.push_back({operand});
  }

  // Those of the first results. An unknown type says nothing.
  std::vector<Type> result_types(absl::string_view name) const {
    const auto is = [&](AttributeNames names) {
      return std::count(names.begin(), names.end(), name) > 0;
    };
    const Type& x = type(0);
    if (is({"Gelu", "FastGelu", "BiasGelu", "QuickGelu", "RotaryEmbedding", "QLinearSigmoid",
            "QLinearLeakyRelu", "QLinearSoftmax"}))
      return {x};
    if (is({"SkipLayerNormalization", "SkipSimplifiedLayerNormalization"})) return {x, {}, {}, x};
    if (is({"SimplifiedLayerNormalization", "DequantizeLinear"})) return {x.with_dtype(dtype(1))};
    if (is({"QuantizeLinear"})) return {x.with_dtype(dtype(2))};
    if (is({"QLinearAdd", "QLinearMul"})) return {like("Add", {0, 3}, dtype(0))};
    if (is({"QLinearConcat"})) return {concatenation()};
    if (is({"FusedConv", "QLinearAveragePool", "QLinearGlobalAveragePool"}))
      return {windowed(name)};

    if (is({"FusedGemm"})) return {like("Gemm", {0, 1}, dtype(0), {"transA", "transB"})};
    if (is({"QGemm"}))
      return {
          like("Gemm", {0, 3}, node_.has_input(8) ? dtype(8) : DType::kF32, {"transA", "transB"})};
    if (is({"DynamicQuantizeMatMul", "MatMulIntegerToFloat"}))
      return {like("MatMul", {0, 1}, dtype(2))};
    if (is({"FusedMatMul"})) return {transposed_product()};
    if (is({"MatMulNBits"})) return {with_last(x, integer("N"))};

    if (is({"Attention", "QAttention"})) return {projected_attention(name == "Attention" ? 0 : 2)};
    if (is({"MultiHeadAttention"}) && has_rank(0, 3) && has_rank(2, 3))
      return {with_last(x, size(2, 2))};
    if (is({"GroupQueryAttention"})) return {node_.has_input(1) ? x : with_last(x, Dim())};
    if (is({"EmbedLayerNormalization"})) {
      const Type embedded(dtype(2), {size(0, 0), size(0, 1), size(2, 1)});
      return {embedded, Type(DType::kI32, {size(0, 0)}), embedded};
    }
    return {};
  }

 private:
  const Type& type(size_t index) const { return node_.input_type(index); }
  DType dtype(size_t index) const { return type(index).dtype(); }
  bool has_rank(size_t index, size_t rank) const {
    return type(index).has_rank() && type(index).rank() == rank;
  }
  Dim size(size_t index, size_t axis) const {
    return type(index).has_rank() && axis < type(index).rank() ? type(index).shape()[axis] : Dim();
  }
  Dim integer(absl::string_view name, const Dim& otherwise = Dim()) const {
    const Attribute* value = node_.find(name);
    return !value ? otherwise : value->get<int64_t>() ? *value->get<int64_t>() : Dim();
  }

  static Type with_last(const Type& type, const Dim& size) {
    if (!type.has_rank() || type.rank() == 0) return Type::unranked(type.dtype());
    Shape shape = type.shape();
    shape.back() = size;
    return Type(type.dtype(), std::move(shape));
  }

  // With the shape that a standard operator gives for some of the inputs and attributes.
  Type like(absl::string_view op_type, const std::vector<size_t>& inputs, DType dtype,
            AttributeNames attributes = {}) const {
    Node node{op_type, {}, {}};
    std::vector<Type> types;
    for (const size_t index : inputs) {
      if (!node_.has_input(index)) return {};
      node.inputs.push_back(node_.inputs[index]);
      types.push_back(type(index));
    }
    for (const absl::string_view name : attributes) {
      if (const Attribute* value = node_.find(name)) node.attributes.emplace_back(name, *value);
    }
    return inferred(std::move(node), std::move(types)).with_dtype(dtype);
  }

  Type inferred(Node node, std::vector<Type> types) const {
    const absl::StatusOr<Translation> standard =
        node_to_op(std::move(node), /*has_read_extras=*/false, kNewestOpset, ops_);
    if (!standard.ok()) return {};
    std::vector<const Type*> floats;
    floats.reserve(types.size());
    for (Type& type : types) floats.push_back(&(type = type.with_dtype(DType::kF32)));
    const std::vector<const Tensor*> constants(types.size());
    ResultTypes results;
    const absl::Status status = infer(*Access::record(standard->op),
                                      TypeContext(standard->op.kind(), floats, constants), results);
    return status.ok() ? results[0] : Type();
  }

  Type concatenation() const {
    std::vector<size_t> parts;  // Each is followed by its scale and its zero point.
    for (size_t i = 2; i < node_.inputs.size(); i += 3) parts.push_back(i);
    return like("Concat", parts, dtype(1), {"axis"});
  }

  Type windowed(absl::string_view name) const {
    if (name == "FusedConv") {
      return like("Conv", {0, 1}, dtype(0),
                  {"auto_pad", "kernel_shape", "strides", "pads", "dilations", "group"});
    }
    if (integer("channels_last", 0) != 0) return Type::unranked(dtype(0));
    return like(absl::StripPrefix(name, "QLinear"), {0}, dtype(0),
                {"auto_pad", "kernel_shape", "strides", "pads", "ceil_mode"});
  }

  Type transposed_product() const {
    std::vector<Type> factors;
    for (const char* side : {"A", "B"}) {
      const Type& factor = type(factors.size());
      if (!factor.has_rank() || factor.rank() < 2 ||
          integer(absl::StrCat("transBatch", side), 0) != 0)
        return Type::unranked(dtype(0));
      Shape shape = factor.shape();
      if (integer(absl::StrCat("trans", side), 0) != 0)
        std::swap(shape.back(), shape[shape.size() - 2]);
      factors.emplace_back(factor.dtype(), std::move(shape));
    }
    return inferred({"MatMul", {}, {}}, std::move(factors)).with_dtype(dtype(0));
  }

  // Its weight gives the queries, the keys and the values, side by side.
  Type projected_attention(size_t typed_input) const {
    Dim width = floor_div(size(1, 1), 3);
    if (const Attribute* listed = node_.find("qkv_hidden_sizes")) {
      std::vector<int64_t> widths;
      width = from_attribute(*listed, widths).ok() && widths.size() == 3 ? widths[2] : Dim();
    }
    return Type(dtype(typed_input), {size(0, 0), size(0, 1), width});
  }

  Node node_;
  const OpSet& ops_;
};

}  // namespace

void set_foreign_types(Opaque* op, const OpSet& ops) {
  absl::string_view name = op->attributes().name;
  // ONNX Runtime keeps this one in the default domain.
  const bool is_stray = name == "ai.onnx.SimplifiedLayerNormalization";
  if (!absl::ConsumePrefix(&name, is_stray ? "ai.onnx." : "com.microsoft.")) return;
  const std::vector<Type> types = ForeignNode(op, ops).result_types(name);
  for (size_t i = 0; i < std::min(types.size(), op->num_results()); ++i) {
    if (types[i].validate().ok()) op->result(i)->set_type(types[i]);
  }
}

}  // namespace coco::internal::onnx
