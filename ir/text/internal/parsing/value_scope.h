#ifndef COCO_IR_TEXT_INTERNAL_PARSING_VALUE_SCOPE_H_
#define COCO_IR_TEXT_INTERNAL_PARSING_VALUE_SCOPE_H_

#include <cstddef>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/value.h"
#include "coco/ir/text/internal/lexing/lexer.h"

namespace coco::internal {

// What the labels in a graph's text, such as %3 and %x~1, stand for at the place being read.
class ValueScope {
 public:
  explicit ValueScope(const Source& source) : source_(source) {}

  // Fails if the label is visible already.
  absl::Status define(const Token& label, Value* value);
  // Null if the label is not visible, and then why_hidden() has the message.
  Value* find(const Token& label) {
    const Definition* definition = definition_of(label.text);
    return definition ? definition->value : nullptr;
  }
  absl::Status why_hidden(const Token& label);

  // What a nested block defines is visible until it ends.
  void begin_block() { block_starts_.push_back(nested_.size()); }
  void end_block();

 private:
  struct Definition {
    Value* value = nullptr;  // Null once its block has ended.
    size_t offset = 0;       // 0 if there is no definition.
  };

  Definition* definition_of(absl::string_view label);

  const Source& source_;
  std::vector<Definition> numbered_;  // Those that count up from %0, which need no hashing.
  absl::flat_hash_map<absl::string_view, Definition> others_;
  size_t count_ = 0;
  std::vector<absl::string_view> nested_;
  std::vector<size_t> block_starts_;  // In nested_.
};

}  // namespace coco::internal

#endif  // COCO_IR_TEXT_INTERNAL_PARSING_VALUE_SCOPE_H_
