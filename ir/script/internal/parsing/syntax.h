// A parsed script. Its text views the Source, and offsets are where messages point.
#ifndef COCO_IR_SCRIPT_INTERNAL_PARSING_SYNTAX_H_
#define COCO_IR_SCRIPT_INTERNAL_PARSING_SYNTAX_H_

#include <cstddef>
#include <cstdint>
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
    kUnary,      // `text` is the operator.
    kChain,      // a + b - c, from left to right. Flat, so that its length is no depth.
    kMember,     // children[0].text
    kSubscript,  // children[0][children[1]]
    kCall,       // children[0](the rest)
  };

  Kind kind;
  size_t offset;
  absl::string_view text{};
  StackValue literal{};
  std::vector<Expression> children{};
  // What stands before it in its parent: an operator in a chain, or a keyword or "*" in a call.
  absl::string_view prefix{};
  size_t prefix_offset = 0;
};

struct Statement {
  bool is_return;
  std::optional<Expression> target;  // A name, or a tuple of targets.
  Expression value;
};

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
