#include "coco/ir/text/internal/parsing/literal_parser.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "coco/ir/text/internal/parsing/type_parser.h"

namespace coco::internal {
namespace {

// "nan", or "nan(BITS)" for any but the usual one.
template <class T>
absl::StatusOr<T> parse_nan(Lexer& lexer) {
  lexer.take();
  T value(std::numeric_limits<float>::quiet_NaN());
  if (!lexer.accept("(")) return value;
  const size_t offset = lexer.token().offset;
  COCO_ASSIGN_OR_RETURN(const uint64_t bits, lexer.take_unsigned());
  std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
  if (bits >> (8 * sizeof value - 1) > 1 || !std::isnan(static_cast<double>(value))) {
    return lexer.source().error(offset, "these are not the bits of a NaN in ",
                                to_string(dtype_of<T>()));
  }
  COCO_RETURN_IF_ERROR(lexer.expect(")"));
  return value;
}

template <class T>
absl::StatusOr<T> parse_float(Lexer& lexer) {
  using Wide = std::conditional_t<std::is_same_v<T, float>, float, double>;
  if (lexer.at("nan")) return parse_nan<T>(lexer);
  const Wide sign = lexer.accept("-") ? -1 : 1;
  if (lexer.accept("inf")) return T(sign * std::numeric_limits<Wide>::infinity());
  const size_t offset = lexer.token().offset;
  COCO_ASSIGN_OR_RETURN(const Wide magnitude, lexer.take_float<Wide>());
  const T value(sign * magnitude);
  if (!std::isinf(static_cast<Wide>(value))) return value;
  return lexer.source().error(offset, "the number does not fit in ", to_string(dtype_of<T>()));
}

// The bits of an integer of `dtype`, in two's complement.
absl::StatusOr<uint64_t> parse_integer(Lexer& lexer, DType dtype) {
  const size_t offset = lexer.token().offset;
  const bool negative = lexer.accept("-");
  COCO_ASSIGN_OR_RETURN(const uint64_t magnitude, lexer.take_unsigned());
  const bool is_signed = kSignedTypes.contains(dtype);
  const uint64_t largest = ~uint64_t{0} >> (64 - bit_width(dtype) + (is_signed ? 1 : 0));
  if (magnitude > (!negative ? largest : is_signed ? largest + 1 : 0)) {
    return lexer.source().error(offset, "the integer does not fit in ", to_string(dtype));
  }
  return negative ? 0 - magnitude : magnitude;
}

// Appends the first `size` bytes of a value, which are the low ones.
template <class T>
absl::Status append(const absl::StatusOr<T>& value, size_t size, std::string& bytes) {
  if (value.ok()) bytes.append(reinterpret_cast<const char*>(&*value), size);
  return value.status();
}

absl::Status parse_number(Lexer& lexer, DType dtype, std::string& bytes) {
  if (dtype == DType::kBool) {
    if (!lexer.at("true") && !lexer.at("false")) return lexer.expected("true or false");
    bytes += static_cast<char>(lexer.take().is("true"));
    return absl::OkStatus();
  }
  if (kIntegerTypes.contains(dtype)) {
    return append(parse_integer(lexer, dtype), bit_width(dtype) / 8, bytes);
  }
  absl::Status status;
  const bool is_float = dispatch<kFloatTypes>(dtype, [&](auto zero) {
    status = append(parse_float<decltype(zero)>(lexer), sizeof zero, bytes);
  });
  if (is_float) return status;
  return lexer.expected(absl::StrCat("the bytes of ", to_string(dtype), ", as in hex \"00ff\""));
}

absl::StatusOr<std::string> parse_hex(Lexer& lexer) {
  const size_t offset = lexer.token().offset;
  COCO_ASSIGN_OR_RETURN(const std::string digits, lexer.take_string());
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) {
    const char* pair = &digits[i];  // An odd digit is followed by the NUL.
    uint8_t byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) {
      return lexer.source().error(offset, "the bytes are malformed, expected pairs of hex digits");
    }
    bytes += static_cast<char>(byte);
  }
  COCO_RETURN_IF_ERROR(lexer.expect("}"));
  return bytes;
}

absl::StatusOr<absl::string_view> parse_reference(Lexer& lexer, const SharedBytes* weights) {
  const size_t at = lexer.take().offset;
  COCO_ASSIGN_OR_RETURN(const uint64_t offset, lexer.take_unsigned());
  COCO_RETURN_IF_ERROR(lexer.expect("+"));
  COCO_ASSIGN_OR_RETURN(const uint64_t size, lexer.take_unsigned());
  COCO_RETURN_IF_ERROR(lexer.expect("}"));
  if (!weights) return lexer.source().error(at, "the text names no weights file to read this from");
  if (offset > weights->bytes.size() || size > weights->bytes.size() - offset) {
    return lexer.source().error(at, "the tensor lies outside the weights file, which has ",
                                count_of(weights->bytes.size(), "byte"));
  }
  return weights->bytes.substr(offset, size);
}

}  // namespace

bool at_integer(const Lexer& lexer) {
  return (lexer.at("-") ? lexer.peek() : lexer.token()).kind == Token::kInteger;
}

bool at_float(const Lexer& lexer) {
  if (lexer.at("-")) return !at_integer(lexer);
  return lexer.at(Token::kFloat) || lexer.at("inf") || lexer.at("nan");
}

absl::StatusOr<double> parse_double(Lexer& lexer) { return parse_float<double>(lexer); }

absl::StatusOr<Tensor> parse_tensor(Lexer& lexer, const SharedBytes* weights) {
  COCO_ASSIGN_OR_RETURN(const Type type, parse_type(lexer));
  return parse_elements(lexer, type, weights);
}

// Storage grows with what is read, so a type alone allocates nothing.
absl::StatusOr<Tensor> parse_elements(Lexer& lexer, const Type& type, const SharedBytes* weights) {
  const size_t offset = lexer.token().offset;
  COCO_RETURN_IF_ERROR(lexer.expect("{"));
  const DType dtype = type.dtype();
  if (!type.is_static() || dtype == DType::kUnknown) {
    return lexer.source().error(offset, "the tensor's type is ", type.to_string(),
                                ", expected an element type and a shape of numbers");
  }
  std::vector<int64_t> shape;
  for (const Dim& dim : type.shape()) shape.push_back(dim.value());
  const auto located = [&](absl::StatusOr<Tensor> tensor) {
    return tensor.ok() ? std::move(tensor)
                       : lexer.source().error(offset, tensor.status().message());
  };

  if (lexer.at("...")) {
    return lexer.source().error(lexer.token().offset,
                                "the elements were left out when this tensor was printed");
  }
  if (lexer.at("@")) {
    COCO_ASSIGN_OR_RETURN(const absl::string_view bytes, parse_reference(lexer, weights));
    return located(Tensor::borrow(dtype, shape, bytes, weights->owner));
  }
  const auto bytes = std::make_shared<std::string>();
  if (lexer.accept("hex")) {
    COCO_ASSIGN_OR_RETURN(*bytes, parse_hex(lexer));
    return located(Tensor::borrow(dtype, shape, *bytes, bytes));
  }

  int64_t count = 0;
  std::vector<std::string> strings;
  COCO_RETURN_IF_ERROR(parse_list(lexer, "}", [&]() -> absl::Status {
    ++count;
    if (dtype != DType::kString) return parse_number(lexer, dtype, *bytes);
    COCO_ASSIGN_OR_RETURN(strings.emplace_back(), lexer.take_string());
    return absl::OkStatus();
  }));
  if (const int64_t wanted = product(type.shape()).value(); count != wanted) {
    return lexer.source().error(offset, "found ", count_of(count, "element"), ", expected ", wanted,
                                " for ", type.to_string());
  }
  return located(dtype == DType::kString ? Tensor::of_strings(shape, strings)
                                         : Tensor::borrow(dtype, shape, *bytes, bytes));
}

absl::StatusOr<Attribute> parse_attribute(Lexer& lexer, const SharedBytes* weights) {
  const Nesting nesting(lexer);
  COCO_RETURN_IF_ERROR(nesting.check());
  if (lexer.accept("none")) return Attribute();
  if (lexer.at("true") || lexer.at("false")) return Attribute(lexer.take().is("true"));
  if (lexer.at(Token::kString)) return lexer.take_string();
  if (lexer.accept("[")) {
    Attribute::List list;
    COCO_RETURN_IF_ERROR(parse_list(lexer, "]", [&]() -> absl::Status {
      COCO_ASSIGN_OR_RETURN(list.emplace_back(), parse_attribute(lexer, weights));
      return absl::OkStatus();
    }));
    return Attribute(std::move(list));
  }

  if (at_integer(lexer)) return lexer.take_integer(/*negative=*/lexer.accept("-"));
  if (at_float(lexer)) return parse_float<float>(lexer);
  if (!starts_type(lexer.token())) {
    return lexer.expected("a number, a string, a list, a type, a tensor, true, false or none");
  }
  COCO_ASSIGN_OR_RETURN(Type type, parse_type(lexer));
  if (!lexer.at("{")) return Attribute(std::move(type));
  return parse_elements(lexer, type, weights);
}

}  // namespace coco::internal
