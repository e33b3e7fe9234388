// How items pass in and out of the blocks of an If or a Loop, which know only values.
#ifndef COCO_IR_SCRIPT_INTERNAL_EMITTING_FORM_H_
#define COCO_IR_SCRIPT_INTERNAL_EMITTING_FORM_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coco/ir/script/internal/emitting/emitter.h"

namespace coco::internal::script {

// An item less its numbers: what can be the same on every path, and in every iteration.
struct Form {
  enum Kind : uint8_t {
    kFixed,  // No value can stand for it: None, a string, a function.
    kTensor,
    kNumber,
    kSizeList,
    kTuple,
    kList,
  };

  static Form of(const Item& item);

  bool is_group() const { return kind == kTuple || kind == kList; }
  // For messages: "f32[3]", "an int", "(f32[3], None)".
  std::string describe() const;
  // The item that `value` stands for, if this is neither fixed nor a group.
  Item wrap(Value* value) const;
  // A group of this form, which `items` fit.
  Item assemble(std::vector<Item> items) const;

  friend bool operator==(const Form& a, const Form& b);

  Kind kind;
  Type type{};
  Item fixed{};
  std::vector<Form> parts{};
  bool is_shared = false;  // A list with several holders.
  Value* peer = nullptr;   // An input that likely has the element type, if that is not known.
};

// The narrowest type that holds both, or nothing if they differ in element type, rank or kind.
std::optional<Type> join_types(const Type& a, const Type& b);
// The same for forms, where also an int may become a float, and a number a scalar tensor.
std::optional<Form> join(const Form& a, const Form& b);

// The value of `item` in a form that holds it, and that is neither fixed nor a group.
absl::StatusOr<Value*> value_in_form(Emitter& emitter, const Item& item, const Form& form,
                                     size_t offset);

// A value for a path on which nothing will read it, with as much of the type of `like` as can be
// had.
absl::StatusOr<Value*> stand_in(Emitter& emitter, Value* like, size_t offset);

// `item`, with `replace(value)` for each value in it that `block` defines.
absl::StatusOr<Item> replace_values(const Item& item, const Block* block,
                                    absl::FunctionRef<absl::StatusOr<Value*>(Value*)> replace);

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EMITTING_FORM_H_
