#include "coco/ir/onnx/internal/proto/tensors.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "coco/core/status.h"
#include "coco/ir/onnx/internal/proto/fields.h"
#include "coco/ir/onnx/internal/proto/types.h"

namespace coco::internal::onnx {
namespace {

// The field that holds elements when raw_data does not, and how many bytes each number stands for.
struct TypedField {
  uint32_t number;
  Message::Encoding encoding;
  size_t width;
};

TypedField typed_field(DType dtype) {
  const size_t width = std::max(bit_width(dtype) / 8, 1);
  switch (dtype) {
    case DType::kF32:
    case DType::kC64:
      return {InTensor::kFloats, Message::kFixed32, 4};
    case DType::kF64:
    case DType::kC128:
      return {InTensor::kDoubles, Message::kFixed64, 8};
    case DType::kI64:
      return {InTensor::kInt64s, Message::kVarint, width};
    case DType::kU32:
    case DType::kU64:
      return {InTensor::kUint64s, Message::kVarint, width};
    default:
      return {InTensor::kInt32s, Message::kVarint, width};
  }
}

// The buffer grows with the data that is there, whatever the shape claims.
absl::StatusOr<SharedBytes> read_typed(const Message& proto, DType dtype, TensorSource& source) {
  const TypedField typed = typed_field(dtype);
  const auto is_typed = [&](const Field& field) { return field.number == typed.number; };
  if (typed.encoding != Message::kVarint &&
      std::count_if(proto.begin(), proto.end(), is_typed) == 1 &&
      proto.find(typed.number)->has_bytes) {
    return SharedBytes{proto.bytes(typed.number), source.owner};
  }
  const auto bytes = std::make_shared<std::string>();
  COCO_RETURN_IF_ERROR(proto.for_each(typed.number, typed.encoding, [&](uint64_t number) {
    if (dtype == DType::kBool) number = number != 0 ? 1 : 0;
    bytes->append(reinterpret_cast<const char*>(&number), typed.width);
  }));
  return SharedBytes{*bytes, bytes};
}

}  // namespace

absl::StatusOr<Tensor> read_tensor(const Message& proto, TensorSource& source) {
  const bool is_external = proto.integer(InTensor::kDataLocation) == 1;
  const std::optional<DType> dtype = dtype_from_number(proto.integer(InTensor::kDataType));
  if (dtype == DType::kUnknown) return error("it has no element type");
  if (!dtype || proto.find(InTensor::kSegment)) {
    if (!is_external) return Tensor();
    return error("it has external data that is in segments or of an unknown element type");
  }
  absl::InlinedVector<int64_t, 4> shape;
  COCO_RETURN_IF_ERROR(proto.for_each(InTensor::kDims, Message::kVarint, [&](uint64_t size) {
    shape.push_back(static_cast<int64_t>(size));
  }));

  if (dtype == DType::kString) {
    std::vector<std::string> strings;
    for (const Field& field : proto) {
      if (field.number == InTensor::kStrings) strings.emplace_back(field.bytes);
    }
    return Tensor::of_strings(shape, strings);
  }
  SharedBytes data{proto.bytes(InTensor::kRawData), source.owner};
  if (is_external) {
    size_t bits = bit_width(*dtype);  // If this wraps, Tensor refuses the shape.
    for (const int64_t size : shape) bits *= size;
    COCO_ASSIGN_OR_RETURN(data, source.external.read(proto, (bits + 7) / 8));
  } else if (data.bytes.empty()) {
    COCO_ASSIGN_OR_RETURN(data, read_typed(proto, *dtype, source));
  }
  return Tensor::borrow(*dtype, shape, data.bytes, data.owner);
}

Fields tensor_notes(const Message& proto) {
  return proto.other_than({InTensor::kDims, InTensor::kDataType, InTensor::kFloats,
                           InTensor::kInt32s, InTensor::kStrings, InTensor::kInt64s,
                           InTensor::kName, InTensor::kRawData, InTensor::kDoubles,
                           InTensor::kUint64s, InTensor::kExternalData, InTensor::kDataLocation});
}

Output write_tensor(const Tensor& tensor, ExternalWriter* external) {
  Output proto;
  for (const int64_t size : tensor.shape()) proto.add_integer(InTensor::kDims, size);
  proto.add_integer(InTensor::kDataType, static_cast<int64_t>(tensor.dtype()));
  if (tensor.dtype() == DType::kString) {
    for (const absl::string_view text : tensor.strings()) proto.add_bytes(InTensor::kStrings, text);
  } else if (external && tensor.bytes().size() >= ExternalWriter::kSmallest) {
    external->add(tensor, proto);
  } else {
    proto.add_tensor_bytes(InTensor::kRawData, tensor);
  }
  return proto;
}

}  // namespace coco::internal::onnx
