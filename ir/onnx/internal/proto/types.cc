#include "coco/ir/onnx/internal/proto/types.h"

#include <string>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/core/status.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/onnx/internal/proto/fields.h"

namespace coco::internal::onnx {
namespace {

constexpr int kMaxTypeDepth = 16;
constexpr char kCarriedType[] = "onnx:";

Type carried(absl::string_view proto) {
  return Type::opaque(kCarriedType + absl::BytesToHexString(proto));
}

// Exporters also write -1, "" and "?" for a size that they do not know.
absl::StatusOr<Dim> read_dim(absl::string_view proto, bool& is_whole) {
  COCO_ASSIGN_OR_RETURN(const Message dim, Message::parse(proto));
  is_whole &= dim.other_than({InDim::kValue, InDim::kParam}).empty();
  if (dim.find(InDim::kValue) && dim.integer(InDim::kValue) >= 0)
    return Dim(dim.integer(InDim::kValue));
  const absl::string_view name = dim.bytes(InDim::kParam);
  if (!name.empty() && name != "?") return Dim::symbol(name);
  is_whole &= name.empty() && !dim.find(InDim::kValue);
  return Dim();
}

absl::StatusOr<Type> read_nested_type(absl::string_view proto, int depth, bool& is_whole) {
  if (depth > kMaxTypeDepth) return error("a type is nested more than ", kMaxTypeDepth, " deep");
  if (proto.empty()) return Type();
  COCO_ASSIGN_OR_RETURN(const Message outer, Message::parse(proto));
  const Field* field = outer.find(InType::kTensor);
  if (!field) field = outer.find(InType::kSequence);
  if (!field) field = outer.find(InType::kOptional);
  if (!field) return carried(proto);
  COCO_ASSIGN_OR_RETURN(const Message inner, Message::parse(field->bytes));
  is_whole &= outer.other_than({field->number}).empty() &&
              inner.other_than({InTensorType::kElement, InTensorType::kShape}).empty();
  if (field->number != InType::kTensor) {
    COCO_ASSIGN_OR_RETURN(
        Type element, read_nested_type(inner.bytes(InTensorType::kElement), depth + 1, is_whole));
    return field->number == InType::kSequence ? Type::sequence(std::move(element))
                                              : Type::optional(std::move(element));
  }

  const std::optional<DType> dtype = dtype_from_number(inner.integer(InTensorType::kElement));
  if (!dtype) return carried(proto);
  if (!inner.find(InTensorType::kShape)) return Type::unranked(*dtype);
  COCO_ASSIGN_OR_RETURN(const Message dims, Message::parse(inner.bytes(InTensorType::kShape)));
  Shape shape;
  for (const Field& dim : dims) {
    is_whole &= dim.number == InShape::kDim;
    if (dim.number != InShape::kDim) continue;
    COCO_ASSIGN_OR_RETURN(shape.emplace_back(), read_dim(dim.bytes, is_whole));
  }
  Type type(*dtype, std::move(shape));
  COCO_RETURN_IF_ERROR(type.validate());
  return type;
}

Output write_shape(const Shape& shape) {
  Output dims;
  for (const Dim& dim : shape) {
    Output out;
    if (dim.is_static()) out.add_integer(InDim::kValue, dim.value());
    if (dim.is_symbolic()) {
      const std::optional<absl::string_view> name = dim.symbol_name();
      out.add_bytes(InDim::kParam, name ? std::string(*name) : dim.to_string());
    }
    dims.add_message(InShape::kDim, out);
  }
  return dims;
}

absl::StatusOr<Output> from_hex(absl::string_view hex) {
  COCO_ASSIGN_OR_RETURN(const std::string bytes, message_from_hex(hex));
  Output out;
  out.append(bytes);
  return out;
}

}  // namespace

std::optional<DType> dtype_from_number(int64_t number) {
  if (number < 0 || number >= static_cast<int64_t>(count_names(enum_names(DType()))))
    return std::nullopt;
  return static_cast<DType>(number);
}

absl::StatusOr<Type> read_type(absl::string_view proto, bool* is_whole) {
  bool ignored = true;
  return read_nested_type(proto, 0, is_whole ? *is_whole : ignored);
}

absl::StatusOr<Output> write_type(const Type& type) {
  Output outer;
  Output inner;
  if (!type.is_known()) return outer;
  if (type.kind() == Type::Kind::kOpaque) {
    absl::string_view hex = type.description();
    if (absl::ConsumePrefix(&hex, kCarriedType)) return from_hex(hex);
    return error("ONNX has no type like ", type.to_string());
  }
  if (type.is_tensor()) {
    inner.add_integer(InTensorType::kElement, static_cast<int64_t>(type.dtype()));
    if (type.has_rank()) inner.add_message(InTensorType::kShape, write_shape(type.shape()));
    outer.add_message(InType::kTensor, inner);
    return outer;
  }
  COCO_ASSIGN_OR_RETURN(const Output element, write_type(type.element()));
  inner.add_message(InTensorType::kElement, element);
  outer.add_message(type.kind() == Type::Kind::kSequence ? InType::kSequence : InType::kOptional,
                    inner);
  return outer;
}

bool can_declare(const Type& type) {
  if (!type.is_known() || type.is_tensor()) return type.dtype() != DType::kUnknown;
  return type.kind() == Type::Kind::kOpaque || can_declare(type.element());
}

absl::Status carry_declared_type(absl::string_view proto, const Type& actual,
                                 absl::string_view prefix, Metadata& metadata) {
  bool is_whole = true;
  COCO_ASSIGN_OR_RETURN(const Type declared, read_type(proto, &is_whole));
  if (!declared.is_known() || (is_whole && declared == actual)) return absl::OkStatus();
  if (!is_whole || !declared.has_rank() || !actual.has_rank() ||
      declared.dtype() != actual.dtype() || declared.rank() != actual.rank()) {
    metadata.emplace_back(absl::StrCat(prefix, "type"), absl::BytesToHexString(proto));
    return absl::OkStatus();
  }
  for (size_t axis = 0; axis < declared.rank(); ++axis) {
    const Dim& dim = declared.shape()[axis];
    if (dim == actual.shape()[axis]) continue;
    metadata.emplace_back(
        absl::StrCat(prefix, dim.is_static() ? "dim_value." : "dim_param.", axis),
        dim.is_static() ? dim.to_string() : std::string(dim.symbol_name().value_or("")));
  }
  return absl::OkStatus();
}

absl::StatusOr<Output> restore_declared_type(const Type& actual, absl::string_view prefix,
                                             const Metadata& metadata) {
  if (const std::string* hex = find_metadata(metadata, absl::StrCat(prefix, "type")))
    return from_hex(*hex);
  if (!actual.has_rank()) return write_type(actual);
  Shape shape = actual.shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (const auto size = number_at(metadata, absl::StrCat(prefix, "dim_value.", axis)))
      shape[axis] = *size;
    if (const std::string* name = find_metadata(metadata, absl::StrCat(prefix, "dim_param.", axis)))
      shape[axis] = name->empty() ? Dim() : Dim::symbol(*name);
  }
  return write_type(Type(actual.dtype(), std::move(shape)));
}

}  // namespace coco::internal::onnx
