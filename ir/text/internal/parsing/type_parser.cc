#include "coco/ir/text/internal/parsing/type_parser.h"

#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/core/internal/text/quoting.h"

namespace coco::internal {
namespace {

absl::StatusOr<Dim> parse_sum(Lexer& lexer);

// Arithmetic on known dimensions gives another, unless it fails.
absl::Status check_known(const Lexer& lexer, const Token& operation, const Dim& result) {
  if (result.is_known()) return absl::OkStatus();
  return lexer.source().error(operation.offset,
                              "the dimension overflows, divides by zero or takes ", "more than ",
                              Dim::kMaxText, " characters");
}

absl::StatusOr<Dim> parse_min_or_max(Lexer& lexer) {
  const Token function = lexer.take();
  lexer.take();
  COCO_ASSIGN_OR_RETURN(const Dim a, parse_sum(lexer));
  COCO_RETURN_IF_ERROR(lexer.expect(","));
  COCO_ASSIGN_OR_RETURN(const Dim b, parse_sum(lexer));
  COCO_RETURN_IF_ERROR(lexer.expect(")"));
  Dim result = function.is("min") ? min_of(a, b) : max_of(a, b);
  COCO_RETURN_IF_ERROR(check_known(lexer, function, result));
  return result;
}

absl::StatusOr<Dim> parse_factor(Lexer& lexer) {
  const Nesting nesting(lexer);
  COCO_RETURN_IF_ERROR(nesting.check());
  const Token first = lexer.token();
  const bool negative = lexer.accept("-");
  if (lexer.at(Token::kInteger)) return lexer.take_integer(negative);
  if (negative) {
    COCO_ASSIGN_OR_RETURN(Dim dim, parse_factor(lexer));
    dim = 0 - dim;
    COCO_RETURN_IF_ERROR(check_known(lexer, first, dim));
    return dim;
  }
  if (lexer.accept("(")) {
    COCO_ASSIGN_OR_RETURN(Dim dim, parse_sum(lexer));
    COCO_RETURN_IF_ERROR(lexer.expect(")"));
    return dim;
  }
  if ((lexer.at("min") || lexer.at("max")) && lexer.peek().is("(")) return parse_min_or_max(lexer);
  COCO_ASSIGN_OR_RETURN(const std::string name, lexer.take_name("a dimension"));
  return Dim::symbol(name);
}

absl::StatusOr<Dim> parse_product(Lexer& lexer) {
  COCO_ASSIGN_OR_RETURN(Dim result, parse_factor(lexer));
  while (lexer.at("*") || lexer.at("//")) {
    const Token operation = lexer.take();
    COCO_ASSIGN_OR_RETURN(const Dim factor, parse_factor(lexer));
    result = operation.is("*") ? result * factor : floor_div(result, factor);
    COCO_RETURN_IF_ERROR(check_known(lexer, operation, result));
  }
  return result;
}

absl::StatusOr<Dim> parse_sum(Lexer& lexer) {
  COCO_ASSIGN_OR_RETURN(Dim result, parse_product(lexer));
  while (lexer.at("+") || lexer.at("-")) {
    const Token operation = lexer.take();
    COCO_ASSIGN_OR_RETURN(const Dim term, parse_product(lexer));
    result = operation.is("+") ? result + term : result - term;
    COCO_RETURN_IF_ERROR(check_known(lexer, operation, result));
  }
  return result;
}

absl::StatusOr<Type> parse_tensor_type(Lexer& lexer, DType dtype) {
  const size_t offset = lexer.take().offset;
  if (dtype == DType::kUnknown && !lexer.at("[")) return Type();
  if (!lexer.accept("[")) return lexer.expected("a shape, such as [N,3], [] or [*]");
  if (lexer.accept("*")) {
    COCO_RETURN_IF_ERROR(lexer.expect("]"));
    return Type::unranked(dtype);
  }
  Shape shape;
  COCO_RETURN_IF_ERROR(parse_list(lexer, "]", [&]() -> absl::Status {
    COCO_ASSIGN_OR_RETURN(shape.emplace_back(), lexer.accept("?") ? Dim() : parse_sum(lexer));
    return absl::OkStatus();
  }));
  Type type(dtype, std::move(shape));
  const absl::Status status = type.validate();
  if (!status.ok()) return lexer.source().error(offset, status.message());
  return type;
}

// "sequence<T>", "optional<T>" or "opaque<STRING>".
absl::StatusOr<Type> parse_wrapper(Lexer& lexer) {
  const Nesting nesting(lexer);
  COCO_RETURN_IF_ERROR(nesting.check());
  const Token name = lexer.take();
  COCO_RETURN_IF_ERROR(lexer.expect("<"));
  Type type;
  if (name.is("opaque")) {
    COCO_ASSIGN_OR_RETURN(std::string description, lexer.take_string());
    type = Type::opaque(std::move(description));
  } else {
    COCO_ASSIGN_OR_RETURN(const Type element, parse_type(lexer));
    type = name.is("sequence") ? Type::sequence(element) : Type::optional(element);
  }
  // The bracket may be the first half of ">>" or ">=".
  if (!absl::StartsWith(lexer.token().text, ">")) return lexer.expected("'>'");
  lexer.seek(lexer.token().offset + 1);
  return type;
}

bool is_wrapper(const Token& token) {
  return token.is("sequence") || token.is("optional") || token.is("opaque");
}

}  // namespace

std::optional<DType> find_dtype(absl::string_view name) {
  const std::optional<size_t> index = find_name(enum_names(DType()), name);
  if (!index) return std::nullopt;
  return static_cast<DType>(*index);
}

bool starts_type(const Token& token) { return is_wrapper(token) || find_dtype(token.text); }

absl::StatusOr<Type> parse_type(Lexer& lexer) {
  if (is_wrapper(lexer.token())) return parse_wrapper(lexer);
  if (const auto dtype = find_dtype(lexer.token().text)) return parse_tensor_type(lexer, *dtype);
  const std::string hint = lexer.at(Token::kName)
                               ? did_you_mean(lexer.token().text, split_names(enum_names(DType())))
                               : "";
  return lexer.expected("a type, such as f32[N,3]" + hint);
}

}  // namespace coco::internal
