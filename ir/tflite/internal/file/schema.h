// The numbers that coco needs of TFLite's schema.
#ifndef COCO_IR_TFLITE_INTERNAL_FILE_SCHEMA_H_
#define COCO_IR_TFLITE_INTERNAL_FILE_SCHEMA_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "coco/ir/graph/dtype.h"

namespace coco::internal::tflite {

// BuiltinOperator. A file may hold any other number too.
enum class Code : int32_t {  // NOLINT(performance-enum-size)
  kAdd = 0,
  kAveragePool2D = 1,
  kConcatenation = 2,
  kConv2D = 3,
  kDepthwiseConv2D = 4,
  kDepthToSpace = 5,
  kDequantize = 6,
  kEmbeddingLookup = 7,
  kFloor = 8,
  kFullyConnected = 9,
  kL2Normalization = 11,
  kLogistic = 14,
  kMaxPool2D = 17,
  kMul = 18,
  kRelu = 19,
  kReluN1To1 = 20,
  kRelu6 = 21,
  kReshape = 22,
  kResizeBilinear = 23,
  kSoftmax = 25,
  kSpaceToDepth = 26,
  kTanh = 28,
  kCall = 31,
  kCustom = 32,
  kPad = 34,
  kGather = 36,
  kTranspose = 39,
  kMean = 40,
  kSub = 41,
  kDiv = 42,
  kSqueeze = 43,
  kStridedSlice = 45,
  kExp = 47,
  kTopkV2 = 48,
  kSplit = 49,
  kLogSoftmax = 50,
  kCast = 53,
  kPrelu = 54,
  kMaximum = 55,
  kArgMax = 56,
  kMinimum = 57,
  kLess = 58,
  kNeg = 59,
  kPadv2 = 60,
  kGreater = 61,
  kGreaterEqual = 62,
  kLessEqual = 63,
  kSelect = 64,
  kSlice = 65,
  kSin = 66,
  kTransposeConv = 67,
  kTile = 69,
  kExpandDims = 70,
  kEqual = 71,
  kNotEqual = 72,
  kLog = 73,
  kSum = 74,
  kSqrt = 75,
  kRsqrt = 76,
  kShape = 77,
  kPow = 78,
  kArgMin = 79,
  kReduceProd = 81,
  kReduceMax = 82,
  kPack = 83,
  kLogicalOr = 84,
  kLogicalAnd = 86,
  kLogicalNot = 87,
  kUnpack = 88,
  kReduceMin = 89,
  kReduceAny = 91,
  kSquare = 92,
  kFill = 94,
  kFloorMod = 95,
  kRange = 96,
  kResizeNearestNeighbor = 97,
  kLeakyRelu = 98,
  kSquaredDifference = 99,
  kMirrorPad = 100,
  kAbs = 101,
  kSplitV = 102,
  kCeil = 104,
  kReverseV2 = 105,
  kAddN = 106,
  kGatherNd = 107,
  kCos = 108,
  kElu = 111,
  kQuantize = 114,
  kRound = 116,
  kHardSwish = 117,
  kIf = 118,
  kWhile = 119,
  kSelectV2 = 123,
  kDensify = 124,
  kBatchMatmul = 126,
  kCumsum = 128,
  kCallOnce = 129,
  kBroadcastTo = 130,
  kConv3D = 132,
  kReduceAll = 140,
  kGelu = 150,
  kRelu0To1 = 152,
  kSign = 158,
  kStablehloLogistic = 162,
};

// "CONV_2D", or "OPERATOR_300" for one that is newer than coco.
std::string name_of(Code code);
std::optional<Code> find_code(absl::string_view name);

// TensorType. Each gives nothing where the other side has no such type.
std::optional<DType> dtype_of_tensor_type(int8_t type);
std::optional<int8_t> tensor_type_of(DType dtype);

enum class Activation : int8_t { kNone, kRelu, kReluN1To1, kRelu6, kTanh };
enum class PaddingScheme : int8_t { kSame, kValid };

struct Field {
  uint16_t id;
  const char* name;
};

// The fields of the tables that hold a model together.
namespace field {
inline constexpr Field kVersion{0, "version"}, kOperatorCodes{1, "operator_codes"},
    kSubgraphs{2, "subgraphs"}, kDescription{3, "description"}, kBuffers{4, "buffers"},
    kMetadataBuffer{5, "metadata_buffer"}, kMetadata{6, "metadata"},
    kSignatureDefs{7, "signature_defs"};
inline constexpr Field kDeprecatedBuiltinCode{0, "deprecated_builtin_code"},
    kCustomCode{1, "custom_code"}, kOperatorVersion{2, "version"}, kBuiltinCode{3, "builtin_code"};
inline constexpr Field kTensors{0, "tensors"}, kInputs{1, "inputs"}, kOutputs{2, "outputs"},
    kOperators{3, "operators"}, kSubgraphName{4, "name"};
inline constexpr Field kShape{0, "shape"}, kType{1, "type"}, kBuffer{2, "buffer"},
    kTensorName{3, "name"}, kQuantization{4, "quantization"}, kIsVariable{5, "is_variable"},
    kSparsity{6, "sparsity"}, kShapeSignature{7, "shape_signature"}, kHasRank{8, "has_rank"},
    kVariantTensors{9, "variant_tensors"}, kExternalBuffer{10, "external_buffer"};
inline constexpr Field kScale{2, "scale"}, kZeroPoint{3, "zero_point"}, kDetailsType{4, "details"},
    kQuantizedDimension{6, "quantized_dimension"};
inline constexpr Field kTraversalOrder{0, "traversal_order"}, kBlockMap{1, "block_map"},
    kDimMetadata{2, "dim_metadata"};
// The field before that of a union holds its type.
inline constexpr Field kFormat{0, "format"}, kDenseSize{1, "dense_size"},
    kArraySegments{3, "array_segments"}, kArrayIndices{5, "array_indices"}, kValues{0, "values"};
// An operator has kInputs and kOutputs too.
inline constexpr Field kOpcodeIndex{0, "opcode_index"}, kBuiltinOptions{4, "builtin_options"},
    kCustomOptions{5, "custom_options"}, kCustomOptionsFormat{6, "custom_options_format"},
    kMutatingVariableInputs{7, "mutating_variable_inputs"}, kIntermediates{8, "intermediates"},
    kLargeCustomOptions{9, "large_custom_options_offset"},
    kBuiltinOptions2{12, "builtin_options_2"};
// The field after that of an offset holds the size.
inline constexpr Field kData{0, "data"}, kOffset{1, "offset"};
inline constexpr Field kEntryName{0, "name"}, kEntryIndex{1, "index"};  // Metadata and TensorMap.
inline constexpr Field kSignatureInputs{0, "inputs"}, kSignatureOutputs{1, "outputs"},
    kSignatureKey{2, "signature_key"}, kSubgraphIndex{4, "subgraph_index"};
}  // namespace field

// The types of BuiltinOptions2 are numbered from here, after those of BuiltinOptions.
inline constexpr int kSecondUnion = 256;

// A character for each field of that type of options, as far as the last that is no scalar: '.' for
// a scalar, 's' for a string, or the bytes of an element of a list. Nothing if the type is newer
// than coco.
std::optional<absl::string_view> option_layout(int type);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_FILE_SCHEMA_H_
