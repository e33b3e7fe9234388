#include "coco/test/support/case_file.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/test/support/types.h"

namespace coco::test {
namespace {

using Pieces = std::vector<absl::string_view>;
using Halves = std::pair<absl::string_view, absl::string_view>;

Attribute parse_attribute(absl::string_view text) {
  if (absl::ConsumePrefix(&text, "[") && absl::ConsumeSuffix(&text, "]")) {
    Attribute::List list;
    for (const auto item : absl::StrSplit(text, ',', absl::SkipEmpty())) {
      list.push_back(parse_attribute(item));
    }
    return list;
  }
  if (absl::StrContains(text, "]:")) return parse_tensor(absl::StrReplaceAll(text, {{":", " "}}));
  if (int64_t integer = 0; absl::SimpleAtoi(text, &integer)) return integer;
  if (float number = 0; absl::SimpleAtof(text, &number)) return number;
  if (text == "true" || text == "false") return text == "true";
  return std::string(text);
}

template <class T>
T parse_element(absl::string_view text) {
  if constexpr (std::is_integral_v<T>) {
    std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t> value = 0;
    COCO_CHECK(absl::SimpleAtoi(text, &value), "parse_tensor", text);
    return static_cast<T>(value);
  } else {
    double value = 0;
    COCO_CHECK(absl::SimpleAtod(text, &value), "parse_tensor", text);
    return static_cast<T>(value);
  }
}

template <class T>
bool is_close_element(T a, T b) {
  if constexpr (std::is_integral_v<T>) return a == b;
  if (std::isnan(a) || std::isinf(a)) return a == b || (std::isnan(a) && std::isnan(b));
  const double tolerance = sizeof(T) == 8 ? 1e-12 : sizeof(T) == 4 ? 1e-5 : 1.0 / 128;
  return std::abs(static_cast<double>(a) - b) <= tolerance * (1 + std::abs(static_cast<double>(a)));
}

}  // namespace

std::vector<std::string> all_case_lines() {
  std::vector<std::string> lines;
  for (const auto& entry : std::filesystem::directory_iterator("test/cpu/cases")) {
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      if (!line.empty() && line[0] != '#') lines.push_back(line);
    }
  }
  return lines;
}

Tensor parse_tensor(absl::string_view text) {
  const Pieces words = absl::StrSplit(text, ' ');
  const Type declared = type(words[0]);
  std::vector<int64_t> shape;
  for (const Dim& dim : declared.shape()) shape.push_back(dim.value());
  if (declared.dtype() == DType::kString) {
    return Tensor::of_strings(shape, std::vector<std::string>(words.begin() + 1, words.end()))
        .value();
  }
  if (words.size() == 1) return Tensor::zeros(declared.dtype(), shape).value();
  Tensor tensor;
  dispatch<kComputableTypes>(declared.dtype(), [&](auto zero) {
    absl::InlinedVector<decltype(zero), 1> values(words.size() - 1);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = parse_element<decltype(zero)>(words[i + 1]);
    tensor = Tensor::of<decltype(zero)>(shape, values);
  });
  return tensor;
}

absl::StatusOr<Case> parse_case(absl::string_view line) {
  const Halves sides = absl::StrSplit(line, " -> ");
  const Pieces left = absl::StrSplit(sides.first, " | ");
  const Pieces words = absl::StrSplit(left[0], ' ');
  const OpKind* kind = builtin_ops().find(words[0]);
  if (!kind) return error("no op is named ", words[0]);
  NamedAttributes named;
  for (size_t i = 1; i < words.size(); ++i) {
    const Halves attribute = absl::StrSplit(words[i], '=');
    named.emplace_back(attribute.first, parse_attribute(attribute.second));
  }
  COCO_ASSIGN_OR_RETURN(AnyAttributes attributes, AnyAttributes::from_list(*kind, named));
  Case parsed{std::move(attributes), {}, {}, ""};
  for (size_t i = 1; i < left.size(); ++i) {
    parsed.inputs.emplace_back(left[i] == "_" ? Tensor() : parse_tensor(left[i]));
  }
  if (absl::string_view right = sides.second; absl::ConsumePrefix(&right, "! ")) {
    parsed.error = std::string(right);
  } else {
    for (const auto text : absl::StrSplit(right, " | "))
      parsed.results.push_back(parse_tensor(text));
  }
  return parsed;
}

bool is_close(const Tensor& a, const Tensor& b) {
  if (a == b || a.type() != b.type()) return a == b;
  bool close = false;
  dispatch<kComputableTypes>(a.dtype(), [&](auto zero) {
    using T = decltype(zero);
    close = std::equal(a.values<T>().begin(), a.values<T>().end(), b.values<T>().begin(),
                       is_close_element<T>);
  });
  return close;
}

}  // namespace coco::test
