// Comparing, hashing and converting the fields of an op's Attributes struct.
//
// A field is a bool, an int64_t, a float, a std::string, an enum with enum_names(), a Tensor, a
// Type, an Attribute, or a std::optional, std::vector or PerAxis of those.
#ifndef COCO_IR_GRAPH_ATTRIBUTE_FIELD_H_
#define COCO_IR_GRAPH_ATTRIBUTE_FIELD_H_

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "coco/core/internal/memory/hash.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/core/status.h"
#include "coco/ir/graph/attribute.h"

namespace coco {

// A fixed number of integers, such as a stride. `Tag` keeps a stride from passing as a window. In
// text and script, one integer stands for all of them.
template <class Tag, size_t Size, int64_t Default>
struct PerAxis : std::array<int64_t, Size> {
  PerAxis() { this->fill(Default); }
  template <class... Integers, class = std::enable_if_t<sizeof...(Integers) == Size &&
                                                        (std::is_integral_v<Integers> && ...)>>
  PerAxis(Integers... values)  // NOLINT(google-explicit-constructor): for `stride = {2, 2}`.
      : std::array<int64_t, Size>{static_cast<int64_t>(values)...} {}

  static PerAxis all(int64_t value) {
    PerAxis result;
    result.fill(value);
    return result;
  }
};

namespace internal {

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <class... Arguments, template <class...> class Template>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <class T>
inline constexpr bool kIsPerAxis = false;
template <class Tag, size_t Size, int64_t Default>
inline constexpr bool kIsPerAxis<PerAxis<Tag, Size, Default>> = true;

template <class T>
inline constexpr bool kIsList = kIsA<T, std::vector> || kIsPerAxis<T>;

template <class T, class = void>
inline constexpr bool kHasEnumNames = false;
template <class T>
inline constexpr bool kHasEnumNames<T, std::void_t<decltype(enum_names(T()))>> = true;

template <class T>
constexpr bool is_field() {
  if constexpr (kIsA<T, std::vector> || kIsA<T, std::optional>) {
    return is_field<typename T::value_type>();
  } else if constexpr (std::is_enum_v<T>) {
    return kHasEnumNames<T>;
  } else {
    return std::is_same_v<T, bool> || std::is_same_v<T, int64_t> || std::is_same_v<T, float> ||
           std::is_same_v<T, std::string> || std::is_same_v<T, Tensor> || std::is_same_v<T, Type> ||
           std::is_same_v<T, Attribute> || std::is_same_v<T, NamedAttributes::value_type> ||
           kIsPerAxis<T>;
  }
}

template <class T>
constexpr bool may_hold_tensor() {
  if constexpr (kIsA<T, std::vector> || kIsA<T, std::optional>) {
    return may_hold_tensor<typename T::value_type>();
  }
  return std::is_same_v<T, Tensor> || std::is_same_v<T, Attribute> || kIsA<T, std::pair>;
}

inline uint32_t bits_of(float value) {
  uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

template <class T>
bool same_field(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, float>) {
    return bits_of(a) == bits_of(b);
  } else if constexpr (kIsA<T, std::optional>) {
    return a && b ? same_field(*a, *b) : !a && !b;
  } else if constexpr (kIsA<T, std::vector>) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](const auto& x, const auto& y) { return same_field(x, y); });
  } else {
    return a == b;
  }
}

template <class T>
uint64_t hash_field(uint64_t hash, const T& field) {
  if constexpr (std::is_same_v<T, float>) {
    return hash_in(hash, bits_of(field));
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return hash_in(hash, static_cast<uint64_t>(field));
  } else if constexpr (kIsA<T, std::optional>) {
    return field ? hash_field(hash + 1, *field) : hash;
  } else if constexpr (kIsA<T, std::pair>) {
    return hash_field(hash_field(hash, field.first), field.second);
  } else if constexpr (kIsList<T> || std::is_same_v<T, std::string>) {
    for (const auto& element : field) hash = hash_field(hash, element);
    return hash + field.size();
  } else {
    return hash_in(hash, field.hash());
  }
}

// Stops the program if `index` has no name.
Attribute enum_to_attribute(size_t index, const char* names);
Attribute integers_to_attribute(absl::Span<const int64_t> integers);

template <class T>
Attribute to_attribute(const T& field) {
  if constexpr (std::is_enum_v<T>) {
    return enum_to_attribute(static_cast<size_t>(field), enum_names(field));
  } else if constexpr (kIsA<T, std::optional>) {
    return field ? to_attribute(*field) : Attribute();
  } else if constexpr (kIsA<T, std::pair>) {
    return Attribute::List{field.first, field.second};
  } else if constexpr (kIsPerAxis<T> || std::is_same_v<T, std::vector<int64_t>>) {
    return integers_to_attribute(field);
  } else if constexpr (kIsList<T>) {
    Attribute::List list;
    for (const auto& element : field) list.push_back(to_attribute(element));
    return list;
  } else {
    return field;
  }
}

// Each sets `field`, or fails with "is FOUND, expected WANTED".
absl::Status from_attribute(const Attribute& value, bool& field);
absl::Status from_attribute(const Attribute& value, int64_t& field);
absl::Status from_attribute(const Attribute& value, float& field);
absl::Status from_attribute(const Attribute& value, std::string& field);
absl::Status from_attribute(const Attribute& value, Tensor& field);
absl::Status from_attribute(const Attribute& value, Type& field);
absl::Status from_attribute(const Attribute& value, Attribute& field);
absl::Status from_attribute(const Attribute& value, NamedAttributes::value_type& field);
absl::Status integers_from_attribute(const Attribute& value, absl::Span<int64_t> field);
absl::StatusOr<size_t> enum_from_attribute(const Attribute& value, const char* names);
[[gnu::cold]] absl::Status wrong_attribute(const Attribute& value, absl::string_view expected);

template <class T>
absl::Status from_attribute(const Attribute& value, T& field) {
  if constexpr (std::is_enum_v<T>) {
    COCO_ASSIGN_OR_RETURN(const size_t index, enum_from_attribute(value, enum_names(field)));
    field = static_cast<T>(index);
  } else if constexpr (kIsA<T, std::optional>) {
    if (!value.is_none()) return from_attribute(value, field.emplace());
    field.reset();
  } else if constexpr (kIsPerAxis<T>) {
    return integers_from_attribute(value, absl::MakeSpan(field));
  } else {
    const auto* list = value.get<Attribute::List>();
    if (!list) return wrong_attribute(value, "a list");
    field.resize(list->size());
    for (size_t i = 0; i < field.size(); ++i) {
      typename T::value_type element{};  // A vector<bool> has no references to its own.
      const absl::Status status = from_attribute((*list)[i], element);
      if (!status.ok()) return error("has an element that ", status.message());
      field[i] = std::move(element);
    }
  }
  return absl::OkStatus();
}

// A field whose type is known only at run time. All kinds of op share the code for each type.
struct AnyField {
  struct Functions {
    bool (*same)(const void* a, const void* b);
    Attribute (*get)(const void* field);
    absl::Status (*set)(const Attribute& value, void* field);
  };

  const Functions* functions;
  void* address;
};

template <class T>
inline constexpr AnyField::Functions kFieldFunctions = {
    [](const void* a, const void* b) {
      return same_field(*static_cast<const T*>(a), *static_cast<const T*>(b));
    },
    [](const void* field) { return to_attribute(*static_cast<const T*>(field)); },
    [](const Attribute& value, void* field) {
      return from_attribute(value, *static_cast<T*>(field));
    }};

template <class T>
AnyField any_field(const T& field) {
  return {&kFieldFunctions<T>, const_cast<T*>(&field)};
}

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_GRAPH_ATTRIBUTE_FIELD_H_
