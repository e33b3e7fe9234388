// A parsed script. Its text views the Source, and offsets are where messages point.
#ifndef COCO_IR_SCRIPT_INTERNAL_PARSING_SYNTAX_H_
#define COCO_IR_SCRIPT_INTERNAL_PARSING_SYNTAX_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coco/ir/module/schema.h"
#include "coco/ir/text/internal/lexing/source.h"

namespace coco::internal::script {

struct Expression {
  enum Kind : uint8_t {
    kLiteral,
    kName,
    kTuple,
    kList,
    kUnary,        // `text` is the operator.
    kChain,        // a + b - c, from left to right. Flat, so that its length is no depth.
    kMember,       // children[0].text
    kSubscript,    // children[0][children[1]]
    kCall,         // children[0](the rest)
    kComparison,   // A chain such as a < b <= c, which may have `in`, `not in`, `is` and `is not`.
    kLogic,        // A chain of `and`, or one of `or`.
    kConditional,  // a if b else c if d else e, with the children in that order.
    kComprehension,  // [a for b in c if d], likewise. The last may be absent.
    // Only as an index, or in a tuple that is one.
    kSlice,  // Start, stop and step, with None for those that are left out.
    kEllipsis,
  };

  Kind kind;
  size_t offset;
  absl::string_view text{};
  StackValue literal{};
  std::vector<Expression> children{};
  // What stands before it in its parent: an operator in a chain, or a keyword or "*" in a call.
  absl::string_view prefix{};
  size_t prefix_offset = 0;
  // Whether only its truth matters, so that `a and b` need not choose between two values.
  bool is_condition = false;
};

struct Compound;

struct Statement {
  enum Kind : uint8_t {
    kExpression,
    kAssignment,
    kUpdate,  // x += y, whose value is the chain x + y.
    kReturn,
    kBreak,
    kContinue,
    kIf,
    kWhile,
    kFor,
  };

  Kind kind;
  size_t offset;
  std::optional<Expression> target;  // A name, or a tuple of targets.
  Expression value;                  // None in a compound statement.
  std::unique_ptr<Compound> compound;
};

// What an `if`, a `while` or a `for` has besides.
struct Compound {
  struct Clause {
    Expression head;  // The condition, or what a `for` goes over.
    std::vector<Statement> body;
  };

  std::vector<Clause> clauses;  // One, and one more for each `elif`.
  std::vector<Statement> otherwise;
  // Of a loop: the names that an iteration may set, and whether it has a `break` or a `return`.
  std::vector<absl::string_view> assigned;
  bool may_exit = false;
};

// The `a` of `a.append(b)` or `a.extend(b)`, and null for any other expression.
const Expression* extended_name(const Expression& expression);

struct Formal {
  absl::string_view name;
  size_t offset;
  StackType type;
  std::optional<Expression> default_value;
};

struct Def {
  // One with keyword-only arguments is no function: each call to it is expanded in place.
  bool is_template() const { return num_positional < formals.size(); }

  absl::string_view name;
  size_t offset = 0;
  bool takes_self = false;
  std::vector<Formal> formals;  // Without `self`.
  size_t num_positional = 0;
  std::vector<StackType> results;
  std::string doc_string;
  std::vector<Statement> body;
};

absl::StatusOr<std::vector<Def>> parse(const Source& source);

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_PARSING_SYNTAX_H_
