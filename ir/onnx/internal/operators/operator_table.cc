#include "coco/ir/onnx/internal/operators/operator_table.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "coco/core/status.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/opaque.h"

namespace coco::internal::onnx {
namespace {

using O = Operator;
using C = Change;
using S = Spelling;

// clang-format off
constexpr Operator kOperators[] = {
    {"Add"}, {"Sub"}, {"Mul"}, {"Div"}, {"Mod", 10}, {"Pow"}, {"Neg"}, {"Abs"}, {"Sign", 9},
    {"Min"}, {"Max"}, {"Sum"}, {"Mean"}, {"Clip"},

    {"Sqrt"}, {"Erf", 9}, {"Tanh"}, {"Exp"}, {"Log"}, {"Sin"}, {"Cos"}, {"Tan"}, {"Asin"}, {"Acos"},
    {"Atan"}, {"Sinh", 9}, {"Cosh", 9}, {"Asinh", 9}, {"Acosh", 9}, {"Atanh", 9}, {"Ceil"},
    {"Floor"}, {"Round", 11}, {"Reciprocal"},

    {"Equal"}, {"Less"}, {"LessOrEqual", 12}, {"Greater"}, {"GreaterOrEqual", 12}, {"Not"}, {"And"},
    {"Or"}, {"Xor"}, {"IsNaN", 9}, {"IsInf", 10}, {"Where", 9},

    {"BitwiseNot", 18}, {"BitwiseAnd", 18}, {"BitwiseOr", 18}, {"BitwiseXor", 18},
    {"BitShift", 11, "", O::kPlain, "direction"},

    {"Relu", 7, "ReLU"}, {"LeakyRelu", 7, "LeakyReLU"}, {"PRelu", 7, "PReLU"},
    {"ThresholdedRelu", 10, "ThresholdedReLU"}, {"Elu"}, {"Selu"}, {"Celu", 12}, {"Shrink", 9},
    {"Sigmoid"}, {"Softplus"}, {"Softsign"}, {"Swish", 24}, {"Mish", 18}, {"HardSigmoid"},
    {"HardSwish", 14}, {"Gelu", 20},

    {"Cast", 7, "", O::kPlain, "to"}, {"CastLike", 15},
    {"QuantizeLinear", 10}, {"DequantizeLinear", 10}, {"DynamicQuantizeLinear", 11},

    {"ReduceSum"}, {"ReduceProd"}, {"ReduceMean"}, {"ReduceMin"}, {"ReduceMax"}, {"ReduceL1"},
    {"ReduceL2"}, {"ReduceSumSquare"}, {"ReduceLogSum"}, {"ReduceLogSumExp"}, {"CumSum", 11},
    {"CumProd", 26}, {"ArgMax"}, {"ArgMin"}, {"TopK"},

    {"Gemm"}, {"MatMul"}, {"MatMulInteger", 10}, {"Einsum", 12, "", O::kPlain, "equation"},

    {"Conv", 7, "", O::kConv}, {"ConvTranspose", 7, "", O::kConv},
    {"AveragePool", 7, "AvgPool", O::kPool, "kernel_shape"},
    {"MaxPool", 7, "", O::kPool, "kernel_shape", "MaxPoolIndices"},
    {"LpPool", 7, "", O::kPool, "kernel_shape"},
    {"GlobalAveragePool", 7, "GlobalAvgPool"}, {"GlobalMaxPool"}, {"GlobalLpPool"},

    {"BatchNormalization", 7, "BatchNorm", O::kBatchNorm},
    {"LayerNormalization", 17, "LayerNorm", O::kPlain, "", "LayerNormStatistics"},
    {"RMSNormalization", 23, "RMSNorm"}, {"InstanceNormalization", 7, "InstanceNorm"},
    // In opsets 18 to 20 it had a scale and a bias for each group, not for each channel.
    {"GroupNormalization", 21, "GroupNorm", O::kPlain, "num_groups"},
    {"MeanVarianceNormalization", 9, "MeanVarianceNorm"}, {"LpNormalization", 7, "LpNorm"},
    {"LRN", 7, "", O::kPlain, "size"},
    {"Softmax", 7, "", O::kSoftmax}, {"LogSoftmax", 7, "", O::kSoftmax},
    {"Hardmax", 7, "", O::kSoftmax},

    {"Reshape"}, {"Flatten"}, {"Squeeze"}, {"Unsqueeze"}, {"Identity"},
    {"Dropout", 7, "", O::kDropout},

    {"Shape"}, {"Size"}, {"ConstantOfShape", 9}, {"Range", 11}, {"OneHot", 9}, {"EyeLike", 9},

    {"Concat", 7, "", O::kPlain, "axis"}, {"Pad"}, {"Transpose"}, {"Expand", 8}, {"Tile"},
    {"DepthToSpace", 7, "", O::kPlain, "blocksize"}, {"SpaceToDepth", 7, "", O::kPlain, "blocksize"},
    {"Trilu", 14}, {"Slice"}, {"Split", 7, "", O::kSplit},

    {"Gather"}, {"GatherElements", 11}, {"GatherND", 11}, {"ScatterElements", 11},
    {"Scatter", 9, "ScatterElements", O::kPlain, "", "", 10}, {"ScatterND", 11}, {"NonZero", 9},

    {"Resize", 10, "", O::kResize}, {"Upsample", 7, "Resize", O::kResize, "", "", 9},

    {"SequenceEmpty", 11}, {"SequenceConstruct", 11}, {"SplitToSequence", 11},
    {"ConcatFromSequence", 11, "", O::kPlain, "axis"}, {"SequenceLength", 11}, {"SequenceAt", 11},
    {"SequenceInsert", 11}, {"SequenceErase", 11},

    {"Optional", 15}, {"OptionalHasElement", 15}, {"OptionalGetElement", 15},

    {"RNN", 7, "", O::kOptionalOutputs, "hidden_size"},
    {"GRU", 7, "", O::kOptionalOutputs, "hidden_size"},
    {"LSTM", 7, "", O::kOptionalOutputs, "hidden_size"},
    {"Attention", 23, "", O::kOptionalOutputs}, {"RotaryEmbedding", 23}, {"TensorScatter", 24},

    {"ConvInteger", 10, "", O::kConv}, {"QLinearConv", 10, "", O::kConv}, {"QLinearMatMul", 10},

    {"NonMaxSuppression", 10}, {"RoiAlign", 10, "", O::kRoiAlign},
    {"MaxRoiPool", 7, "", O::kPlain, "pooled_shape"},
    {"GridSample", 16, "", O::kGridSample}, {"AffineGrid", 20}, {"DeformConv", 19, "", O::kConv},
    {"Col2Im", 18}, {"MaxUnpool", 9, "", O::kPlain, "kernel_shape"}, {"CenterCropPad", 18},

    {"DFT", 17, "", O::kDft}, {"STFT", 17}, {"HannWindow", 17}, {"HammingWindow", 17},
    {"BlackmanWindow", 17}, {"MelWeightMatrix", 17},

    {"RandomUniform", 7, "", O::kPlain, "shape"}, {"RandomNormal", 7, "", O::kPlain, "shape"},
    {"RandomUniformLike"}, {"RandomNormalLike"}, {"Bernoulli", 15}, {"Multinomial"},

    {"Compress", 9}, {"Unique", 11, "", O::kOptionalOutputs}, {"ReverseSequence", 10}, {"Det", 11},
    {"BitCast", 26, "", O::kPlain, "to"},
};

// A prefix does not apply to an operator that has rows of its own above it.
constexpr Change kChanges[] = {
    {"Arg*", 12, C::kNewAttribute, "select_last_index"},
    {"Attention", 24, C::kNewOperand, "nonpad_kv_seqlen", 6},
    {"Attention", 25, C::kNewAttribute, "left_window_size"},
    {"Attention", 25, C::kNewAttribute, "right_window_size"},
    {"AveragePool", 10, C::kNewAttribute, "ceil_mode"},
    {"AveragePool", 19, C::kNewAttribute, "dilations"},
    {"Cast*", 19, C::kNewAttribute, "saturate"},
    {"Cast*", 24, C::kNewAttribute, "round_mode"},
    {"Clip", 11, C::kScalarToOperand, "min", 1},
    {"Clip", 11, C::kScalarToOperand, "max", 2},
    {"Clip", 12, C::kIntegers},
    {"DepthToSpace", 11, C::kNewAttribute, "mode"},
    {"DequantizeLinear", 13, C::kNewAttribute, "axis"},
    {"DequantizeLinear", 21, C::kNewAttribute, "block_size"},
    {"DequantizeLinear", 23, C::kNewAttribute, "output_dtype"},
    {"DFT", 20, C::kIndexToOperand, "axis", 2},
    {"Dropout", 12, C::kScalarToOperand, "ratio", 1},
    {"Dropout", 12, C::kNewOperand, "training_mode", 2},
    {"Dropout", 12, C::kNewAttribute, "seed"},
    {"Flatten", 9, C::kIntegers},
    {"GatherND", 12, C::kNewAttribute, "batch_dims"},
    {"Gemm", 9, C::kIntegers},
    {"Gemm", 11, C::kOptionalOperand, "C", 2},
    {"Greater", 9, C::kIntegers},
    {"GRU", 14, C::kNewAttribute, "layout"},
    {"Less", 9, C::kIntegers},
    {"LpPool", 18, C::kNewAttribute, "ceil_mode"},
    {"LpPool", 18, C::kNewAttribute, "dilations"},
    {"LSTM", 14, C::kNewAttribute, "layout"},
    {"MatMul", 9, C::kIntegers},
    {"Max", 12, C::kIntegers},
    {"MaxPool", 10, C::kNewAttribute, "ceil_mode"},
    {"MaxPool", 10, C::kNewAttribute, "dilations"},
    {"MaxPool", 12, C::kIntegers},
    {"Min", 12, C::kIntegers},
    {"Pad", 11, C::kListToOperand, "pads", 1},
    {"Pad", 11, C::kScalarToOperand, "value", 2},
    {"Pad", 11, C::kIntegers},
    {"Pad", 18, C::kNewOperand, "axes", 3},
    {"Pad", 19, C::kNewAttribute, "mode", 0, "wrap"},
    {"Pow", 12, C::kIntegers},
    {"PRelu", 9, C::kIntegers},
    {"QuantizeLinear", 13, C::kNewAttribute, "axis"},
    {"QuantizeLinear", 19, C::kNewAttribute, "saturate"},
    {"QuantizeLinear", 21, C::kNewAttribute, "block_size"},
    {"QuantizeLinear", 21, C::kNewAttribute, "output_dtype"},
    {"QuantizeLinear", 23, C::kNewAttribute, "precision"},
    {"ReduceSum", 13, C::kListToOperand, "axes", 1},
    {"ReduceSum", 13, C::kNewAttribute, "noop_with_empty_axes"},
    {"Reduce*", 18, C::kListToOperand, "axes", 1},
    {"Reduce*", 18, C::kNewAttribute, "noop_with_empty_axes"},
    {"Relu", 14, C::kIntegers},
    {"Reshape", 14, C::kNewAttribute, "allowzero"},
    {"Resize", 18, C::kNewAttribute, "antialias"},
    {"Resize", 18, C::kNewAttribute, "axes"},
    {"Resize", 18, C::kNewAttribute, "keep_aspect_ratio_policy"},
    {"Resize", 19, C::kNewAttribute, "coordinate_transformation_mode", 0, "half_pixel_symmetric"},
    {"RNN", 14, C::kNewAttribute, "layout"},
    {"RoiAlign", 16, C::kNewAttribute, "coordinate_transformation_mode"},
    {"Scatter*", 16, C::kNewAttribute, "reduction"},
    {"Scatter*", 18, C::kNewAttribute, "reduction", 0, "max"},
    {"Scatter*", 18, C::kNewAttribute, "reduction", 0, "min"},
    {"Shape", 15, C::kNewAttribute, "start"},
    {"Shape", 15, C::kNewAttribute, "end"},
    {"Slice", 10, C::kListToOperand, "starts", 1},
    {"Slice", 10, C::kListToOperand, "ends", 2},
    {"Slice", 10, C::kListToOperand, "axes", 3},
    {"Slice", 10, C::kNewOperand, "steps", 4},
    {"Split", 13, C::kListToOperand, "split", 1},
    {"Split", 18, C::kNewAttribute, "num_outputs"},
    {"Squeeze", 13, C::kListToOperand, "axes", 1},
    {"TopK", 10, C::kCountToOperand, "k", 1},
    {"TopK", 11, C::kNewAttribute, "largest"},
    {"TopK", 11, C::kNewAttribute, "sorted"},
    {"TopK", 11, C::kIntegers},
    {"Unsqueeze", 13, C::kListToOperand, "axes", 1},
    {"Upsample", 9, C::kListToOperand, "scales", 1},
};

constexpr Spelling kSpellings[] = {
    {"kernel_shape", "window"}, {"strides", "stride"}, {"pads", "padding"},
    {"dilations", "dilation"}, {"transA", "trans_a"}, {"transB", "trans_b"},
    {"allowzero", "allow_zero"}, {"count_include_pad", "divisor", S::kDivisor},
    {"auto_pad", "auto_pad", S::kUpperCase},
    {"direction", "direction", S::kUpperCase, "BitShift"},
    {"mode", "mode", S::kUpperCase, "DepthToSpace"},
    {"to", "to", S::kDType}, {"dtype", "dtype", S::kDType}, {"stash_type", "stash_type", S::kDType},
    {"output_dtype", "output_dtype", S::kDType}, {"precision", "precision", S::kDType},
    {"output_datatype", "output_datatype", S::kDType}, {"layout", "batch_first"},
    {"softmax_precision", "softmax_precision", S::kDType},
    {"qk_matmul_output_mode", "scores", S::kScoreStage},
};
// clang-format on

// The first row of the opset that `matches`, among those that have `name` in any of their names.
const Operator* find_operator(absl::string_view name, int64_t opset,
                              absl::FunctionRef<bool(const Operator&)> matches) {
  using Index = absl::flat_hash_map<absl::string_view, absl::InlinedVector<const Operator*, 2>>;
  static const Index* const index = [] {
    auto* rows = new Index;
    for (const Operator& row : kOperators) {
      for (const absl::string_view key : {row.op_type, row.kind, row.extras}) {
        if (!key.empty()) (*rows)[key].push_back(&row);
      }
    }
    return rows;
  }();
  const auto found = index->find(name);
  if (found == index->end()) return nullptr;
  for (const Operator* row : found->second) {
    if (row->since <= opset && opset <= row->until && matches(*row)) return row;
  }
  return nullptr;
}

const Spelling* find_spelling(absl::string_view op_type, absl::string_view Spelling::* side,
                              absl::string_view name) {
  for (const Spelling& row : kSpellings) {
    if (row.*side == name && (row.op_type.empty() || row.op_type == op_type)) return &row;
  }
  return nullptr;
}

bool uses(const Node& node, const Change& change) {
  switch (change.what) {
    case C::kNewAttribute: {
      const Attribute* value = node.find(change.name);
      return value && (change.value.empty() || *value == std::string(change.value));
    }
    case C::kIntegers:
      return kIntegerTypes.contains(node.input_type(0).dtype());
    case C::kOptionalOperand:
      return !node.has_input(change.operand);
    default:
      return node.has_input(change.operand);
  }
}

}  // namespace

absl::Status check_opset(int64_t opset) {
  if (opset >= kOldestOpset && opset <= kNewestOpset) return absl::OkStatus();
  return error("the opset is ", opset, ", expected ", kOldestOpset, " to ", kNewestOpset);
}

int64_t ir_version_for(int64_t opset) {
  constexpr int64_t kFirstOpsets[] = {10, 11, 12, 15, 19,
                                      21, 23, 24, 25, 28};  // Of versions 5 to 14.
  return 4 + std::count_if(std::begin(kFirstOpsets), std::end(kFirstOpsets),
                           [&](int64_t first) { return first <= opset; });
}

bool is_standard_opaque(const Op* op) {
  absl::string_view name = isa<Opaque>(op) ? cast<Opaque>(op)->attributes().name.c_str() : "";
  return absl::ConsumePrefix(&name, "ai.onnx.") && !absl::StrContains(name, '.');
}

const Operator* operator_named(absl::string_view op_type, int64_t opset) {
  return find_operator(op_type, opset, [&](const Operator& row) { return row.op_type == op_type; });
}

const Operator* operator_for(absl::string_view kind, int64_t opset) {
  const bool is_flat = opset < 13 && absl::StartsWith(kind, "Flat") && kind != "Flatten";
  const absl::string_view name = is_flat ? absl::StripPrefix(kind, "Flat") : kind;
  const Operator* plain = find_operator(name, opset, [&](const Operator& row) {
    return row.kind_name() == name && (is_flat ? row.family == O::kSoftmax : !row.has_window());
  });
  if (plain) return plain;
  const absl::string_view unranked = kind.substr(0, kind.size() - 2);
  return find_operator(unranked, opset, [&](const Operator& row) {
    return row.has_window() && (row.kind_name() == unranked || row.extras == unranked);
  });
}

bool gives_later_outputs(const OpKind& kind, int64_t opset) {
  const absl::string_view name = kind.short_name();
  return find_operator(name, opset, [&](const Operator& row) { return row.extras == name; });
}

absl::InlinedVector<const Change*, 4> changes_after(absl::string_view op_type, int64_t opset) {
  absl::InlinedVector<const Change*, 4> changes;
  bool has_own_rows = false;
  for (const Change& row : kChanges) {
    absl::string_view prefix = row.op_type;
    if (prefix[0] != op_type[0]) continue;
    has_own_rows |= prefix == op_type;
    const bool applies = absl::ConsumeSuffix(&prefix, "*")
                             ? !has_own_rows && absl::StartsWith(op_type, prefix)
                             : prefix == op_type;
    if (applies && opset < row.opset) changes.push_back(&row);
  }
  return changes;
}

absl::Status check_changes(const Node& node, absl::Span<const Change* const> changes) {
  for (const Change* change : changes) {
    if (!uses(node, *change)) continue;
    const std::string what =
        change->what == C::kIntegers          ? "on integers"
        : change->what == C::kOptionalOperand ? absl::StrCat("without ", change->name)
        : change->moves_attribute()
            ? absl::StrCat("with ", change->name, " computed or out of an attribute's range")
            : absl::StrCat("with ", change->name, change->value.empty() ? "" : "=", change->value);
    return error(node.op_type, " ", what, " needs opset ", change->opset);
  }
  return absl::OkStatus();
}

const Spelling* spelling_from_onnx(absl::string_view op_type, absl::string_view name) {
  return find_spelling(op_type, &Spelling::onnx, name);
}

const Spelling* spelling_from_coco(absl::string_view op_type, absl::string_view name) {
  return find_spelling(op_type, &Spelling::coco, name);
}

}  // namespace coco::internal::onnx
