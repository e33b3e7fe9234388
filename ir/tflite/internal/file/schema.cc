#include "coco/ir/tflite/internal/file/schema.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/name_list.h"

namespace coco::internal::tflite {
namespace {

// Each list is in the order of the numbers.
constexpr char kOperatorNames[] =
    "ADD, AVERAGE_POOL_2D, CONCATENATION, CONV_2D, DEPTHWISE_CONV_2D, DEPTH_TO_SPACE, DEQUANTIZE,"
    " EMBEDDING_LOOKUP, FLOOR, FULLY_CONNECTED, HASHTABLE_LOOKUP, L2_NORMALIZATION, L2_POOL_2D, "
    "LOCAL_RESPONSE_NORMALIZATION, LOGISTIC, LSH_PROJECTION, LSTM, MAX_POOL_2D, MUL, RELU, "
    "RELU_N1_TO_1, RELU6, RESHAPE, RESIZE_BILINEAR, RNN, SOFTMAX, SPACE_TO_DEPTH, SVDF, TANH, "
    "CONCAT_EMBEDDINGS, SKIP_GRAM, CALL, CUSTOM, EMBEDDING_LOOKUP_SPARSE, PAD, "
    "UNIDIRECTIONAL_SEQUENCE_RNN, GATHER, BATCH_TO_SPACE_ND, SPACE_TO_BATCH_ND, TRANSPOSE, MEAN, "
    "SUB, DIV, SQUEEZE, UNIDIRECTIONAL_SEQUENCE_LSTM, STRIDED_SLICE, BIDIRECTIONAL_SEQUENCE_RNN, "
    "EXP, TOPK_V2, SPLIT, LOG_SOFTMAX, DELEGATE, BIDIRECTIONAL_SEQUENCE_LSTM, CAST, PRELU, "
    "MAXIMUM, ARG_MAX, MINIMUM, LESS, NEG, PADV2, GREATER, GREATER_EQUAL, LESS_EQUAL, SELECT, "
    "SLICE, SIN, TRANSPOSE_CONV, SPARSE_TO_DENSE, TILE, EXPAND_DIMS, EQUAL, NOT_EQUAL, LOG, SUM, "
    "SQRT, RSQRT, SHAPE, POW, ARG_MIN, FAKE_QUANT, REDUCE_PROD, REDUCE_MAX, PACK, LOGICAL_OR, "
    "ONE_HOT, LOGICAL_AND, LOGICAL_NOT, UNPACK, REDUCE_MIN, FLOOR_DIV, REDUCE_ANY, SQUARE, "
    "ZEROS_LIKE, FILL, FLOOR_MOD, RANGE, RESIZE_NEAREST_NEIGHBOR, LEAKY_RELU, SQUARED_DIFFERENCE,"
    " MIRROR_PAD, ABS, SPLIT_V, UNIQUE, CEIL, REVERSE_V2, ADD_N, GATHER_ND, COS, WHERE, RANK, "
    "ELU, REVERSE_SEQUENCE, MATRIX_DIAG, QUANTIZE, MATRIX_SET_DIAG, ROUND, HARD_SWISH, IF, WHILE,"
    " NON_MAX_SUPPRESSION_V4, NON_MAX_SUPPRESSION_V5, SCATTER_ND, SELECT_V2, DENSIFY, "
    "SEGMENT_SUM, BATCH_MATMUL, PLACEHOLDER_FOR_GREATER_OP_CODES, CUMSUM, CALL_ONCE, "
    "BROADCAST_TO, RFFT2D, CONV_3D, IMAG, REAL, COMPLEX_ABS, HASHTABLE, HASHTABLE_FIND, "
    "HASHTABLE_IMPORT, HASHTABLE_SIZE, REDUCE_ALL, CONV_3D_TRANSPOSE, VAR_HANDLE, READ_VARIABLE, "
    "ASSIGN_VARIABLE, BROADCAST_ARGS, RANDOM_STANDARD_NORMAL, BUCKETIZE, RANDOM_UNIFORM, "
    "MULTINOMIAL, GELU, DYNAMIC_UPDATE_SLICE, RELU_0_TO_1, UNSORTED_SEGMENT_PROD, "
    "UNSORTED_SEGMENT_MAX, UNSORTED_SEGMENT_SUM, ATAN2, UNSORTED_SEGMENT_MIN, SIGN, BITCAST, "
    "BITWISE_XOR, RIGHT_SHIFT, STABLEHLO_LOGISTIC, STABLEHLO_ADD, STABLEHLO_DIVIDE, "
    "STABLEHLO_MULTIPLY, STABLEHLO_MAXIMUM, STABLEHLO_RESHAPE, STABLEHLO_CLAMP, "
    "STABLEHLO_CONCATENATE, STABLEHLO_BROADCAST_IN_DIM, STABLEHLO_CONVOLUTION, STABLEHLO_SLICE, "
    "STABLEHLO_CUSTOM_CALL, STABLEHLO_REDUCE, STABLEHLO_ABS, STABLEHLO_AND, STABLEHLO_COSINE, "
    "STABLEHLO_EXPONENTIAL, STABLEHLO_FLOOR, STABLEHLO_LOG, STABLEHLO_MINIMUM, STABLEHLO_NEGATE, "
    "STABLEHLO_OR, STABLEHLO_POWER, STABLEHLO_REMAINDER, STABLEHLO_RSQRT, STABLEHLO_SELECT, "
    "STABLEHLO_SUBTRACT, STABLEHLO_TANH, STABLEHLO_SCATTER, STABLEHLO_COMPARE, STABLEHLO_CONVERT,"
    " STABLEHLO_DYNAMIC_SLICE, STABLEHLO_DYNAMIC_UPDATE_SLICE, STABLEHLO_PAD, STABLEHLO_IOTA, "
    "STABLEHLO_DOT_GENERAL, STABLEHLO_REDUCE_WINDOW, STABLEHLO_SORT, STABLEHLO_WHILE, "
    "STABLEHLO_GATHER, STABLEHLO_TRANSPOSE, DILATE, STABLEHLO_RNG_BIT_GENERATOR, REDUCE_WINDOW, "
    "STABLEHLO_COMPOSITE, STABLEHLO_SHIFT_LEFT, STABLEHLO_CBRT, STABLEHLO_CASE";

// The two that coco lacks are a resource and a variant.
constexpr DType kTensorTypes[] = {
    DType::kF32,  DType::kF16,     DType::kI32,     DType::kU8,       DType::kI64,   DType::kString,
    DType::kBool, DType::kI16,     DType::kC64,     DType::kI8,       DType::kF64,   DType::kC128,
    DType::kU64,  DType::kUnknown, DType::kUnknown, DType::kU32,      DType::kU16,   DType::kI4,
    DType::kBF16, DType::kI2,      DType::kU4,      DType::kF8E4M3FN, DType::kF8E5M2};

constexpr char kNewOperator[] = "OPERATOR_";

const std::vector<std::string>& operator_names() {
  static const auto& names = *new std::vector<std::string>(split_names(kOperatorNames));
  return names;
}

}  // namespace

std::string name_of(Code code) {
  const auto number = static_cast<size_t>(code);
  return number < operator_names().size() ? operator_names()[number]
                                          : absl::StrCat(kNewOperator, static_cast<int32_t>(code));
}

std::optional<Code> find_code(absl::string_view name) {
  const std::vector<std::string>& names = operator_names();
  if (const auto found = std::find(names.begin(), names.end(), name); found != names.end())
    return static_cast<Code>(found - names.begin());
  int32_t number = 0;
  if (!absl::ConsumePrefix(&name, kNewOperator) || !absl::SimpleAtoi(name, &number) || number < 0)
    return std::nullopt;
  return static_cast<Code>(number);
}

std::optional<DType> dtype_of_tensor_type(int8_t type) {
  const auto index = static_cast<uint8_t>(type);
  if (index >= std::size(kTensorTypes) || kTensorTypes[index] == DType::kUnknown)
    return std::nullopt;
  return kTensorTypes[index];
}

std::optional<int8_t> tensor_type_of(DType dtype) {
  const DType* found = std::find(std::begin(kTensorTypes), std::end(kTensorTypes), dtype);
  if (dtype == DType::kUnknown || found == std::end(kTensorTypes)) return std::nullopt;
  return static_cast<int8_t>(found - kTensorTypes);
}

std::optional<absl::string_view> option_layout(int type) {
  constexpr int kLastOfFirst = 126;
  constexpr int kLastOfSecond = kSecondUnion + 23;
  static constexpr std::pair<int, const char*> kWithLists[] = {
      {3, ".44"},                               // ConcatEmbeddings
      {8, ".....1"},                            // FullyConnected
      {17, "4"},                                // Reshape
      {30, "4"},                                // Squeeze
      {111, "ss"},                              // VarHandle
      {115, "4"},                               // Bucketize
      {kSecondUnion + 2, "8"},                  // From here on of StableHLO: BroadcastInDim
      {kSecondUnion + 3, "888"},                // Slice
      {kSecondUnion + 4, "88881..8..8..8..4"},  // Convolution
      {kSecondUnion + 5, "s.s.41"},             // CustomCall
      {kSecondUnion + 6, "8"},                  // Reduce
      {kSecondUnion + 7, ".888"},               // Scatter
      {kSecondUnion + 9, "8"},                  // DynamicSlice
      {kSecondUnion + 10, "888"},               // Pad
      {kSecondUnion + 12, "88884"},             // DotGeneral
      {kSecondUnion + 13, "88888"},             // ReduceWindow
      {kSecondUnion + 16, "888.8"},             // Gather
      {kSecondUnion + 17, "8"},                 // Transpose
      {kSecondUnion + 21, "s.1"},               // Composite
      {kSecondUnion + 23, "4"},                 // Case
  };
  if (type > kLastOfSecond || (type > kLastOfFirst && type < kSecondUnion)) return std::nullopt;
  for (const auto& [listed, layout] : kWithLists) {
    if (listed == type) return layout;
  }
  return "";
}

}  // namespace coco::internal::tflite
