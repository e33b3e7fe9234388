#include "coco/ir/graph/literal_printer.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/internal/printing/shared_spellings.h"

namespace coco {
namespace {

template <class T>
uint64_t raw_bits(T value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

// The shortest digits that give the same value, never in the form of an integer.
template <class T>
std::string float_text(T value) {
  const std::conditional_t<std::is_same_v<T, double>, double, float> wide = value;
  if (std::isnan(wide)) {
    const bool is_usual = raw_bits(value) == raw_bits(T(std::numeric_limits<float>::quiet_NaN()));
    return is_usual ? "nan" : absl::StrCat("nan(0x", absl::Hex(raw_bits(value)), ")");
  }
  char digits[32];
  const std::string text(digits, std::to_chars(digits, std::end(digits), wide).ptr);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

template <class T>
std::string number_text(T value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_integral_v<T>) {
    return absl::StrCat(+value);
  } else {
    return float_text(value);
  }
}

template <class Elements, class Text>
std::string join(const Elements& elements, Text text) {
  return absl::StrJoin(elements, ", ",
                       [&](std::string* out, const auto& element) { *out += text(element); });
}

std::string elements_text(const Tensor& tensor, const PrintOptions& options) {
  if (tensor.num_elements() > options.max_elements) {
    return options.large_tensor ? options.large_tensor(tensor) : "...";
  }
  if (tensor.dtype() == DType::kString) return join(tensor.strings(), internal::quote);
  std::string text;
  std::string (*text_at)(const Tensor&, int64_t) = nullptr;
  dispatch<kComputableTypes>(tensor.dtype(), [&](auto zero) {
    text_at = [](const Tensor& all, int64_t i) {
      return number_text(all.values<decltype(zero)>()[i]);
    };
  });
  if (!text_at) return absl::StrCat("hex \"", absl::BytesToHexString(tensor.bytes()), "\"");
  for (int64_t i = 0; i < tensor.num_elements(); ++i)
    absl::StrAppend(&text, i > 0 ? ", " : "", text_at(tensor, i));
  return text;
}

}  // namespace

std::string internal::double_text(double value) { return float_text(value); }

std::string internal::location_text(const Location& location) {
  std::string out;
  for (const Location::Place& place : location.places()) {
    absl::StrAppend(&out, out.empty() ? " at " : ", ", quote_if_needed(place.name));
    if (place.line != 0 || place.column != 0) absl::StrAppend(&out, ":", place.line);
    if (place.column != 0) absl::StrAppend(&out, ":", place.column);
  }
  return out;
}

std::string to_string(const Tensor& tensor, const PrintOptions& options) {
  if (!tensor) return "none";
  return absl::StrCat(tensor.type().to_string(), "{", elements_text(tensor, options), "}");
}

std::string to_string(const Attribute& attribute, const PrintOptions& options) {
  if (const auto* value = attribute.get<bool>()) return number_text(*value);
  if (const auto* value = attribute.get<int64_t>()) return number_text(*value);
  if (const auto* value = attribute.get<float>()) return number_text(*value);
  if (const auto* value = attribute.get<std::string>()) return internal::quote(*value);
  if (const auto* value = attribute.get<Tensor>()) return to_string(*value, options);
  if (const auto* value = attribute.get<Type>()) return value->to_string();
  if (const auto* list = attribute.get<Attribute::List>()) {
    const auto text = [&](const Attribute& element) { return to_string(element, options); };
    return absl::StrCat("[", join(*list, text), "]");
  }
  return "none";
}

}  // namespace coco
