#include "coco/ir/text/internal/parsing/value_scope.h"

#include <algorithm>
#include <string>

#include "coco/core/internal/text/quoting.h"

namespace coco::internal {
namespace {

constexpr size_t kNoNumber = ~size_t{0};

size_t number_of(absl::string_view label) {
  if (label.size() > 10 || (label[1] == '0' && label.size() > 2)) return kNoNumber;
  size_t number = 0;
  for (const char digit : label.substr(1)) {
    if (digit < '0' || digit > '9') return kNoNumber;
    number = 10 * number + (digit - '0');
  }
  return number;
}

// A quoted label may hold anything.
std::string shown(absl::string_view label) {
  for (absl::string_view rest = label; !rest.empty(); rest.remove_prefix(printable_length(rest))) {
    if (printable_length(rest) == 0) return quote(label);
  }
  return std::string(label);
}

}  // namespace

ValueScope::Definition* ValueScope::definition_of(absl::string_view label) {
  const size_t number = number_of(label);
  if (number < numbered_.size() && numbered_[number].offset != 0) return &numbered_[number];
  const auto found = others_.find(label);
  return found == others_.end() ? nullptr : &found->second;
}

absl::Status ValueScope::define(const Token& label, Value* value) {
  const size_t number = number_of(label.text);
  const bool is_dense = number < 2 * ++count_ + 64;
  if (is_dense && number >= numbered_.size()) numbered_.resize(2 * number + 1);

  Definition* definition = definition_of(label.text);
  if (!definition) definition = is_dense ? &numbered_[number] : &others_[label.text];
  if (definition->value) {
    return source_.add_note(source_.error(label.offset, shown(label.text), " is defined twice"),
                            definition->offset, "it is first defined here");
  }
  *definition = {value, label.offset};
  if (!block_starts_.empty()) nested_.push_back(label.text);
  return absl::OkStatus();
}

absl::Status ValueScope::why_hidden(const Token& label) {
  if (const Definition* definition = definition_of(label.text)) {
    return source_.add_note(
        source_.error(label.offset, shown(label.text), " is not visible outside its block"),
        definition->offset, "it is defined here");
  }
  std::vector<std::string> names;
  for (const auto& [name, definition] : others_) {
    if (definition.value) names.push_back(shown(name.substr(1)));
  }
  std::sort(names.begin(), names.end());
  return source_.error(label.offset, shown(label.text), " is not defined before this",
                       did_you_mean(label.text.substr(1), names));
}

void ValueScope::end_block() {
  for (; nested_.size() > block_starts_.back(); nested_.pop_back()) {
    definition_of(nested_.back())->value = nullptr;
  }
  block_starts_.pop_back();
}

}  // namespace coco::internal
