// The field numbers of onnx.proto, a struct for each message.
#ifndef COCO_IR_ONNX_INTERNAL_PROTO_FIELDS_H_
#define COCO_IR_ONNX_INTERNAL_PROTO_FIELDS_H_

#include <cstdint>

namespace coco::internal::onnx {

// clang-format off
struct InModel {
  enum : uint32_t { kIrVersion = 1, kProducerName, kProducerVersion, kDomain, kModelVersion,
                    kDocString, kGraph, kOpsetImport, kMetadata = 14, kTraining = 20,
                    kFunction = 25 };
};
struct InTraining {
  enum : uint32_t { kInitialization = 1, kAlgorithm, kFirstBinding, kUpdateBinding };
};
struct InAnnotation { enum : uint32_t { kTensor = 1, kParameter }; };
struct InOpset { enum : uint32_t { kDomain = 1, kVersion }; };
struct InEntry { enum : uint32_t { kKey = 1, kValue }; };
struct InGraph {
  enum : uint32_t { kNode = 1, kName, kInitializer = 5, kDocString = 10, kInput, kOutput,
                    kValueInfo, kAnnotation, kSparseInitializer, kMetadata };
};
struct InFunction {
  enum : uint32_t { kName = 1, kInput = 4, kOutput, kAttributeName, kNode, kDocString,
                    kOpsetImport, kDomain, kAttribute, kValueInfo, kOverload, kMetadata };
};
struct InNode {
  enum : uint32_t { kInput = 1, kOutput, kName, kOpType, kAttribute, kDocString, kDomain,
                    kOverload, kMetadata };
};
struct InAttribute {
  enum : uint32_t { kName = 1, kFloat, kInt, kString, kTensor, kGraph, kFloats, kInts, kStrings,
                    kTensors, kGraphs, kDocString = 13, kTypeProto, kTypeProtos, kType = 20,
                    kReference, kSparseTensor, kSparseTensors };
};
struct InValueInfo { enum : uint32_t { kName = 1, kType, kDocString, kMetadata }; };
struct InType { enum : uint32_t { kTensor = 1, kSequence = 4, kOptional = 9 }; };
// Also of a sequence type and an optional type, which have no shape.
struct InTensorType { enum : uint32_t { kElement = 1, kShape }; };
struct InShape { enum : uint32_t { kDim = 1 }; };
struct InDim { enum : uint32_t { kValue = 1, kParam }; };
struct InTensor {
  enum : uint32_t { kDims = 1, kDataType, kSegment, kFloats, kInt32s, kStrings, kInt64s, kName,
                    kRawData, kDoubles, kUint64s, kDocString, kExternalData, kDataLocation,
                    kMetadata = 16 };
};
struct InSparseTensor { enum : uint32_t { kValues = 1, kIndices }; };
// clang-format on

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_PROTO_FIELDS_H_
