#include "coco/ir/onnx/internal/proto/attributes.h"

#include <cstring>
#include <memory>
#include <optional>
#include <utility>

#include "coco/core/status.h"
#include "coco/ir/graph/literal_printer.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/onnx/internal/proto/fields.h"
#include "coco/ir/onnx/internal/proto/types.h"

namespace coco::internal::onnx {
namespace {

constexpr char kGraphMarker[] = "graph";
constexpr char kBytesMarker[] = "proto";

// For one value and for a list: the field, and the number of the AttributeType.
struct Sort {
  uint32_t field;
  int64_t type;
  uint32_t list_field;
  int64_t list_type;
};
constexpr Sort kFloat = {InAttribute::kFloat, 1, InAttribute::kFloats, 6};
constexpr Sort kInt = {InAttribute::kInt, 2, InAttribute::kInts, 7};
constexpr Sort kString = {InAttribute::kString, 3, InAttribute::kStrings, 8};
constexpr Sort kTensor = {InAttribute::kTensor, 4, InAttribute::kTensors, 9};
constexpr Sort kGraph = {InAttribute::kGraph, 5, InAttribute::kGraphs, 10};
constexpr Sort kType = {InAttribute::kTypeProto, 13, InAttribute::kTypeProtos, 14};
constexpr const Sort* kSorts[] = {&kFloat, &kInt, &kString, &kTensor, &kGraph, &kType};

bool is_marker(const Attribute& attribute, absl::string_view marker) {
  const Type* type = attribute.get<Type>();
  return type && type->kind() == Type::Kind::kOpaque && type->description() == marker;
}

const Sort* sort_of(const Attribute& value) {
  if (value.get<float>()) return &kFloat;
  if (value.get<int64_t>() || value.get<bool>()) return &kInt;
  if (value.get<std::string>()) return &kString;
  if (value.get<Tensor>()) return &kTensor;
  if (value.get<Type>()) return is_marker(value, kGraphMarker) ? &kGraph : &kType;
  return nullptr;
}

std::string of_tensor(absl::string_view name, size_t index) {
  return absl::StrCat(of_attribute(name), "tensor(", index, ").");
}

Attribute number_from(const Sort* sort, uint64_t bits) {
  if (sort == &kInt) return static_cast<int64_t>(bits);
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

struct AttributeReader {
  // None if it can only be carried.
  absl::StatusOr<Attribute> read_one(const Sort* sort, const Field& field, size_t index) const {
    if (sort == &kFloat || sort == &kInt) return number_from(sort, field.integer);
    if (sort == &kString) return Attribute(std::string(field.bytes));
    if (sort == &kGraph) return graph_marker();
    if (sort == &kType) {
      bool is_whole = true;
      COCO_ASSIGN_OR_RETURN(const Type type, read_type(field.bytes, &is_whole));
      return is_whole ? Attribute(type) : Attribute();
    }
    COCO_ASSIGN_OR_RETURN(const Message proto, Message::parse(field.bytes));
    Fields notes = tensor_notes(proto);
    if (const Field* own_name = proto.find(InTensor::kName)) notes.push_back(*own_name);
    if (!notes.empty())
      COCO_RETURN_IF_ERROR(carry(notes, Proto::kTensor, of_tensor(name, index), metadata));
    COCO_ASSIGN_OR_RETURN(Tensor tensor, read_tensor(proto, source));
    return Attribute(std::move(tensor));
  }

  absl::StatusOr<Attribute> read_list(const Sort* sort, const Message& proto) const {
    Attribute::List list;
    if (sort == &kFloat || sort == &kInt) {
      COCO_RETURN_IF_ERROR(
          proto.for_each(sort->list_field, sort == &kInt ? Message::kVarint : Message::kFixed32,
                         [&](uint64_t bits) { list.push_back(number_from(sort, bits)); }));
    } else {
      for (const Field& field : proto) {
        if (field.number != sort->list_field) continue;
        COCO_ASSIGN_OR_RETURN(Attribute element, read_one(sort, field, list.size()));
        if (element.is_none()) return element;
        list.push_back(std::move(element));
      }
    }
    // An empty list has no sort of its own, and is written as integers.
    return list.empty() && sort != &kInt ? Attribute() : Attribute(std::move(list));
  }

  absl::string_view name;
  TensorSource& source;
  Metadata& metadata;
};

}  // namespace

Attribute graph_marker() { return Type::opaque(kGraphMarker); }

absl::StatusOr<Attribute> carried_bytes(Carrier carrier, absl::string_view bytes,
                                        TensorSource& source) {
  std::shared_ptr<const void> owner = source.owner;
  if (std::optional<std::string> embedded = with_embedded_data(carrier, bytes, source)) {
    const auto copy = std::make_shared<const std::string>(*std::move(embedded));
    bytes = *copy;
    owner = copy;
  }
  COCO_ASSIGN_OR_RETURN(
      const Tensor tensor,
      Tensor::borrow(DType::kU8, {static_cast<int64_t>(bytes.size())}, bytes, owner));
  return Attribute(Attribute::List{Type::opaque(kBytesMarker), tensor});
}

const Tensor* bytes_carried_by(const Attribute& attribute) {
  const auto* list = attribute.get<Attribute::List>();
  return list && list->size() == 2 && is_marker(list->front(), kBytesMarker)
             ? list->back().get<Tensor>()
             : nullptr;
}

absl::StatusOr<Attribute> read_attribute(absl::string_view name, absl::string_view proto,
                                         TensorSource& source, Metadata& metadata) {
  COCO_ASSIGN_OR_RETURN(const Message message, Message::parse(proto));
  const int64_t type = message.integer(InAttribute::kType);
  const AttributeReader reader{name, source, metadata};
  for (const Sort* sort : kSorts) {
    // The first IR versions do not state the type.
    const Field* field = message.find(sort->field);
    const bool is_one = type == sort->type || (type == 0 && field);
    if (!is_one && type != sort->list_type && (type != 0 || !message.find(sort->list_field)))
      continue;
    COCO_ASSIGN_OR_RETURN(Attribute value, is_one
                                               ? reader.read_one(sort, field ? *field : Field(), 0)
                                               : reader.read_list(sort, message));
    if (value.is_none()) break;
    const Fields notes = message.other_than(
        {InAttribute::kName, InAttribute::kType, is_one ? sort->field : sort->list_field});
    if (!notes.empty())
      COCO_RETURN_IF_ERROR(carry(notes, Proto::kAttribute, of_attribute(name), metadata));
    return value;
  }
  return carried_bytes(Carrier::kAttribute, proto, source);
}

absl::StatusOr<Output> AttributeWriter::write(absl::string_view name,
                                              const Attribute& value) const {
  Output out;
  if (const Tensor* bytes = bytes_carried_by(value)) {
    COCO_ASSIGN_OR_RETURN(const Message message, Message::parse(bytes->bytes()));
    out.add_bytes(InAttribute::kName, name);
    for (const Field& field : message.other_than({InAttribute::kName})) out.append(field.encoded);
    return out;
  }
  const auto* list = value.get<Attribute::List>();
  const absl::Span<const Attribute> elements =
      list ? absl::MakeConstSpan(*list) : absl::MakeConstSpan(&value, 1);
  const Sort* sort = elements.empty() ? &kInt : sort_of(elements[0]);
  out.add_bytes(InAttribute::kName, name);
  for (size_t i = 0; i < elements.size(); ++i) {
    const Attribute& element = elements[i];
    if (!sort || sort_of(element) != sort)
      return error("attribute '", name, "' is ", to_string(value), ", which ONNX cannot hold");
    const uint32_t field = list ? sort->list_field : sort->field;
    if (sort == &kFloat) {
      out.add_float(field, *element.get<float>());
    } else if (sort == &kInt) {
      const auto* integer = element.get<int64_t>();
      out.add_integer(field, integer ? *integer : static_cast<int64_t>(*element.get<bool>()));
    } else if (sort == &kString) {
      out.add_bytes(field, *element.get<std::string>());
    } else if (sort == &kTensor) {
      Output tensor = write_tensor(*element.get<Tensor>(), external);
      COCO_RETURN_IF_ERROR(restore(metadata, Proto::kTensor, of_tensor(name, i), tensor));
      out.add_message(field, tensor);
    } else {
      COCO_ASSIGN_OR_RETURN(const Output message,
                            sort == &kGraph ? next_graph() : write_type(*element.get<Type>()));
      out.add_message(field, message);
    }
  }
  if (!metadata.empty())
    COCO_RETURN_IF_ERROR(restore(metadata, Proto::kAttribute, of_attribute(name), out));
  out.add_integer(InAttribute::kType, list ? sort->list_type : sort->type);
  return out;
}

}  // namespace coco::internal::onnx
