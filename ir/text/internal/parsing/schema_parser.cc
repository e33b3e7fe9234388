#include "coco/ir/text/internal/parsing/schema_parser.h"

#include <optional>
#include <utility>
#include <vector>

#include "coco/core/internal/text/name_list.h"
#include "coco/ir/text/internal/parsing/literal_parser.h"
#include "coco/ir/text/internal/parsing/type_parser.h"

namespace coco::internal {
namespace {

absl::StatusOr<StackType> parse_stack_type(Lexer& lexer) {
  if (lexer.accept("Any")) return StackType();
  const std::optional<size_t> kind = find_name(enum_names(StackValue::Kind()), lexer.token().text);
  if (kind && !lexer.peek().is("[")) {
    lexer.take();
    return StackType(static_cast<StackValue::Kind>(*kind));
  }
  COCO_ASSIGN_OR_RETURN(Type type, parse_type(lexer));
  return StackType(std::move(type));
}

}  // namespace

absl::StatusOr<FunctionSchema> parse_schema(Lexer& lexer, const SharedBytes* weights) {
  FunctionSchema schema;
  COCO_RETURN_IF_ERROR(lexer.expect("("));
  COCO_RETURN_IF_ERROR(parse_list(lexer, ")", [&]() -> absl::Status {
    Argument& argument = schema.arguments.emplace_back();
    COCO_ASSIGN_OR_RETURN(argument.name, lexer.take_name("the name of an argument"));
    COCO_RETURN_IF_ERROR(lexer.expect(":"));
    COCO_ASSIGN_OR_RETURN(argument.type, parse_stack_type(lexer));
    if (!lexer.accept("=")) return absl::OkStatus();
    COCO_ASSIGN_OR_RETURN(argument.default_value, parse_stack_value(lexer, weights));
    return absl::OkStatus();
  }));
  if (!lexer.accept("->")) return schema;
  COCO_RETURN_IF_ERROR(lexer.expect("("));
  COCO_RETURN_IF_ERROR(parse_list(lexer, ")", [&]() -> absl::Status {
    COCO_ASSIGN_OR_RETURN(schema.results.emplace_back(), parse_stack_type(lexer));
    return absl::OkStatus();
  }));
  return schema;
}

absl::StatusOr<StackValue> parse_stack_value(Lexer& lexer, const SharedBytes* weights) {
  const Nesting nesting(lexer);
  COCO_RETURN_IF_ERROR(nesting.check());
  if (lexer.accept("none")) return StackValue();
  if (lexer.at("true") || lexer.at("false")) return StackValue(lexer.take().is("true"));
  if (lexer.at(Token::kString)) return lexer.take_string();
  if (starts_type(lexer.token())) return parse_tensor(lexer, weights);
  if (lexer.accept("(")) {
    std::vector<StackValue> elements;
    COCO_RETURN_IF_ERROR(parse_list(lexer, ")", [&]() -> absl::Status {
      COCO_ASSIGN_OR_RETURN(elements.emplace_back(), parse_stack_value(lexer, weights));
      return absl::OkStatus();
    }));
    return StackValue::tuple(std::move(elements));
  }
  if (at_integer(lexer)) return lexer.take_integer(/*negative=*/lexer.accept("-"));
  if (at_float(lexer)) return parse_double(lexer);
  return lexer.expected("a number, a string, a tuple, a tensor, true, false or none");
}

}  // namespace coco::internal
