#include "coco/ir/graph/attribute_field.h"

#include "coco/ir/graph/literal_printer.h"

namespace coco::internal {
namespace {

template <class T>
absl::Status copy_if_held(const Attribute& value, T& field, absl::string_view expected) {
  const T* held = value.get<T>();
  if (!held) return wrong_attribute(value, expected);
  field = *held;
  return absl::OkStatus();
}

}  // namespace

absl::Status wrong_attribute(const Attribute& value, absl::string_view expected) {
  return error("is ", to_string(value), ", expected ", expected);
}

absl::Status from_attribute(const Attribute& value, bool& field) {
  // ONNX has no bools, and writes them as 0 and 1.
  if (value == 0 || value == 1) return from_attribute(value == 1, field);
  return copy_if_held(value, field, "a bool");
}

absl::Status from_attribute(const Attribute& value, int64_t& field) {
  return copy_if_held(value, field, "an integer");
}

absl::Status from_attribute(const Attribute& value, float& field) {
  if (const auto* integer = value.get<int64_t>()) {
    return from_attribute(static_cast<float>(*integer), field);
  }
  return copy_if_held(value, field, "a number");
}

absl::Status from_attribute(const Attribute& value, std::string& field) {
  return copy_if_held(value, field, "a string");
}

absl::Status from_attribute(const Attribute& value, Tensor& field) {
  if (!value.is_none()) return copy_if_held(value, field, "a tensor");
  field = Tensor();
  return absl::OkStatus();
}

absl::Status from_attribute(const Attribute& value, Type& field) {
  return copy_if_held(value, field, "a type");
}

absl::Status from_attribute(const Attribute& value, Attribute& field) {
  field = value;
  return absl::OkStatus();
}

absl::Status from_attribute(const Attribute& value, NamedAttributes::value_type& field) {
  const auto* pair = value.get<Attribute::List>();
  if (!pair || pair->size() != 2) return wrong_attribute(value, "a name and a value");
  field.second = pair->back();
  return from_attribute(pair->front(), field.first);
}

absl::Status integers_from_attribute(const Attribute& value, absl::Span<int64_t> field) {
  const auto* list = value.get<Attribute::List>();
  for (size_t i = 0; i < field.size(); ++i) {
    const Attribute& element = list && list->size() == field.size() ? (*list)[i] : value;
    if (!element.get<int64_t>()) return wrong_attribute(value, count_of(field.size(), "integer"));
    field[i] = *element.get<int64_t>();
  }
  return absl::OkStatus();
}

absl::StatusOr<size_t> enum_from_attribute(const Attribute& value, const char* names) {
  const auto* name = value.get<std::string>();
  if (const auto index = name ? find_name(names, *name) : std::nullopt) return *index;
  return wrong_attribute(value,
                         absl::StrCat(name ? "one of: " : "one of these in quotes: ", names));
}

Attribute integers_to_attribute(absl::Span<const int64_t> integers) {
  return Attribute::List(integers.begin(), integers.end());
}

Attribute enum_to_attribute(size_t index, const char* names) {
  const absl::string_view name = name_at(names, index);
  COCO_CHECK(!name.empty(), "enum_names",
             absl::StrCat("the value ", static_cast<int64_t>(index), " has no name among \"", names,
                          "\", which names 0, 1, 2 and so on"));
  return std::string(name);
}

}  // namespace coco::internal
