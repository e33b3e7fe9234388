#include "coco/ir/onnx/internal/operators/element_types.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "coco/core/status.h"
#include "coco/ir/onnx/internal/operators/operator_table.h"

namespace coco::internal::onnx {
namespace {

struct Gain {
  int opset;
  DTypeSet dtypes;
  absl::string_view op_types{};  // With spaces between them. Empty for all.
};

constexpr int kNever = kNewestOpset + 1;
constexpr DTypeSet kHalf = {DType::kF16};
constexpr DTypeSet kBrain = {DType::kBF16};
constexpr DTypeSet kBytes = {DType::kI8, DType::kU8};
constexpr DTypeSet kShorts = {DType::kI16, DType::kU16};

// clang-format off
constexpr Gain kGains[] = {
    {9, {DType::kString}, "Cast Flatten"},
    {9, {DType::kBool}, "Flatten"},
    {11, kFloatTypes | kUnsignedTypes | kBytes | kShorts, "Equal"},
    {12, kBytes, "ReduceMax ReduceMin"},
    {13, kBrain},
    {13, {DType::kBool, DType::kString}, "Pad"},
    {14, kBytes | kShorts, "Add Sub Mul Div"},
    {14, kBrain, "BatchNormalization"},
    {14, kHalf | kBrain, "CumSum"},
    {16, kBrain, "GreaterOrEqual If LeakyRelu LessOrEqual Loop PRelu Scan Where"},
    {19, {DType::kF8E4M3FN, DType::kF8E4M3FNUZ, DType::kF8E5M2, DType::kF8E5M2FNUZ}},
    {19, kHalf | kBrain, "DequantizeLinear QuantizeLinear"},
    {19, {DType::kString}, "Equal"},
    {20, kBrain, "ConstantOfShape"},
    {20, kHalf | kBrain, "IsInf"},
    {20, {DType::kBool}, "ReduceMax ReduceMin"},
    {21, {DType::kI4, DType::kU4}},
    {21, kHalf | kBrain, "QLinearMatMul"},
    {21, kShorts, "DequantizeLinear QuantizeLinear"},
    {22, kBrain,
     "Acos Acosh Asin Asinh Atan Atanh AveragePool Conv ConvTranspose Cos Cosh DeformConv Det Elu "
     "EyeLike GRU GlobalAveragePool GlobalLpPool GlobalMaxPool GridSample HardSigmoid HardSwish "
     "InstanceNormalization LSTM LpNormalization LpPool MaxPool MaxRoiPool MaxUnpool Mish "
     "Multinomial RNN RandomNormal RandomNormalLike RandomUniform RandomUniformLike RoiAlign Round "
     "Selu Sin Sinh Softplus Softsign Tan ThresholdedRelu"},
    {23, {DType::kF4E2M1}},
    {24, {DType::kF8E8M0}},
    {24, kBrain, "SplitToSequence TopK"},
    {25, {DType::kI2, DType::kU2}},
    {27, kHalf | kBrain, "Range"},
    {28, kBrain, "Compress Einsum OneHot Optional OptionalGetElement OptionalHasElement ReverseSequence Unique"},
    {28, kHalf | kBrain | DTypeSet{DType::kF64}, "Celu"},
    {kNever, kBrain, "ConcatFromSequence SequenceAt SequenceConstruct SequenceInsert Shrink"},
};
// clang-format on

absl::Status check_gains(DType dtype, absl::string_view op_type, int64_t opset) {
  for (auto gain = std::rbegin(kGains); gain != std::rend(kGains) && gain->opset > opset; ++gain) {
    if (!gain->dtypes.contains(dtype)) continue;
    const auto op_types = absl::StrSplit(gain->op_types, ' ');
    if (!gain->op_types.empty() &&
        std::find(op_types.begin(), op_types.end(), op_type) == op_types.end())
      continue;
    if (gain->opset == kNever) return error("no opset has ", op_type, " on ", to_string(dtype));
    return error(op_type, " on ", to_string(dtype), " needs opset ", gain->opset);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status check_element_types(const Op* op, absl::string_view op_type, int64_t opset) {
  for (const Value* value : op->operands()) {
    if (value) COCO_RETURN_IF_ERROR(check_gains(value->type().dtype(), op_type, opset));
  }
  for (const Value* value : op->results())
    COCO_RETURN_IF_ERROR(check_gains(value->type().dtype(), op_type, opset));
  return absl::OkStatus();
}

}  // namespace coco::internal::onnx
