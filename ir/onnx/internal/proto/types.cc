#include "coco/ir/onnx/internal/proto/types.h"

#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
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

// Exporters also write -1, "", "?" and "None" for a size that they do not know.
absl::StatusOr<Dim> read_dim(absl::string_view proto, bool& is_whole) {
  COCO_ASSIGN_OR_RETURN(const Message dim, Message::parse(proto));
  is_whole &= dim.other_than({InDim::kValue, InDim::kParam}).empty();
  if (dim.find(InDim::kValue) && dim.integer(InDim::kValue) >= 0)
    return Dim(dim.integer(InDim::kValue));
  const absl::string_view name = dim.bytes(InDim::kParam);
  if (!name.empty() && name != "?" && name != "None") return Dim::symbol(name);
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

Output write_dim(const Dim& dim) {
  Output out;
  if (dim.is_static()) out.add_integer(InDim::kValue, dim.value());
  if (dim.is_symbolic()) {
    const std::optional<absl::string_view> name = dim.symbol_name();
    out.add_bytes(InDim::kParam, name ? std::string(*name) : dim.to_string());
  }
  return out;
}

Output write_shape(const Shape& shape) {
  Output dims;
  for (const Dim& dim : shape) dims.add_message(InShape::kDim, write_dim(dim));
  return dims;
}

// A copy of the message, with what `edit` makes of each field that has that number.
absl::StatusOr<Output> with_edited(
    absl::string_view proto, uint32_t number,
    absl::FunctionRef<absl::StatusOr<Output>(absl::string_view)> edit) {
  COCO_ASSIGN_OR_RETURN(const Message message, Message::parse(proto));
  Output out;
  for (const Field& field : message) {
    if (field.number == number) {
      COCO_ASSIGN_OR_RETURN(const Output edited, edit(field.bytes));
      out.add_message(number, edited);
    } else {
      out.append(field.encoded);
    }
  }
  return out;
}

// A tensor's type with other sizes, on the axes where `sizes` has any. All else stays as it is.
absl::StatusOr<Output> with_sizes(absl::string_view type_proto, const Shape& sizes) {
  size_t axis = 0;
  const auto edit_dim = [&](absl::string_view proto) -> absl::StatusOr<Output> {
    COCO_ASSIGN_OR_RETURN(const Message dim, Message::parse(proto));
    const Dim size = axis < sizes.size() ? sizes[axis++] : Dim();
    Output out = write_dim(size);
    const bool is_kept = out.size() == 0;
    for (const Field& field : dim) {
      if (is_kept || (field.number != InDim::kValue && field.number != InDim::kParam))
        out.append(field.encoded);
    }
    return out;
  };
  return with_edited(type_proto, InType::kTensor, [&](absl::string_view tensor) {
    return with_edited(tensor, InTensorType::kShape, [&](absl::string_view shape) {
      return with_edited(shape, InShape::kDim, edit_dim);
    });
  });
}

// A type that was carried whole, with the sizes that edits have changed since.
absl::StatusOr<Output> restore_carried_type(absl::string_view hex, const Type& actual,
                                            bool is_input) {
  COCO_ASSIGN_OR_RETURN(const std::string proto, message_from_hex(hex));
  COCO_ASSIGN_OR_RETURN(const Type declared, read_type(proto));
  const bool is_alike =
      declared.has_rank() && actual.has_rank() && declared.rank() == actual.rank();
  if (is_input && actual.has_rank() && !is_alike) return write_type(actual);
  Shape changed(is_alike ? actual.rank() : 0);
  Shape mixed = is_alike ? declared.shape() : Shape();
  for (size_t axis = 0; axis < changed.size(); ++axis) {
    const Dim& before = declared.shape()[axis];
    const Dim& now = actual.shape()[axis];
    // ONNX's checker holds even a -1 against a fixed size that it infers.
    if (before != now && (is_input || now.is_static())) changed[axis] = mixed[axis] = now;
  }
  if (is_alike && !Type(actual.dtype(), std::move(mixed)).validate().ok())
    return write_type(actual);
  return with_sizes(proto, changed);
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
    return restore_carried_type(*hex, actual, prefix == kOwn);
  if (!actual.has_rank()) return write_type(actual);
  Shape shape = actual.shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    // ONNX's checker refuses a size that contradicts what it infers.
    const auto size = number_at(metadata, absl::StrCat(prefix, "dim_value.", axis));
    if (size && !shape[axis].is_static()) shape[axis] = *size;
    if (const std::string* name = find_metadata(metadata, absl::StrCat(prefix, "dim_param.", axis)))
      shape[axis] = name->empty() ? Dim() : Dim::symbol(*name);
  }
  const Type mixed(actual.dtype(), std::move(shape));  // Its size may overflow.
  return write_type(mixed.validate().ok() ? mixed : actual);
}

}  // namespace coco::internal::onnx
