// What a `for` goes over, and the built-in functions that make and read such things.
#ifndef COCO_IR_SCRIPT_INTERNAL_EMITTING_SEQUENCE_H_
#define COCO_IR_SCRIPT_INTERNAL_EMITTING_SEQUENCE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "coco/ir/script/internal/emitting/emitter.h"

namespace coco::internal::script {

// Elements that are computed from their position, so that a long range takes no memory and a Loop
// can ask for the element of its iteration.
struct Sequence {
  enum Kind : uint8_t { kRange, kElements, kZip, kReversed };

  Sequence(Kind kind, Item length) : kind(kind), length(std::move(length)) {}
  Sequence(const Sequence&) = delete;
  Sequence& operator=(const Sequence&) = delete;
  ~Sequence() { release(source); }

  // `position` is an integer or a Number.
  absl::StatusOr<Item> at(Emitter& emitter, const Item& position, size_t offset) const;
  // Whether it takes elements from a tuple or a list, which need not have one type.
  bool reads_group() const;

  Kind kind;
  Item length;  // An integer or a Number, at least 0.
  Item source;  // The start of a range, or what has the elements.
  Item step;
  std::vector<std::shared_ptr<const Sequence>> parts;
};

absl::StatusOr<std::shared_ptr<const Sequence>> sequence_of(Emitter& emitter, const Item& x,
                                                            size_t offset);
// Fails unless their number is a constant.
absl::StatusOr<std::vector<Item>> elements_of(Emitter& emitter, const Item& x, size_t offset);
// The elements for `count` names.
absl::StatusOr<std::vector<Item>> unpack(Emitter& emitter, const Item& x, size_t count,
                                         size_t offset);
// `x in whole`.
absl::StatusOr<Item> contains(Emitter& emitter, const Item& whole, const Item& x, size_t offset);

absl::StatusOr<Item> call_builtin(Emitter& emitter, Builtin builtin, const Arguments& arguments,
                                  size_t offset);

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EMITTING_SEQUENCE_H_
