// x.shape, len(x) and x[...], with the meaning that they have in Python and NumPy.
#ifndef COCO_IR_SCRIPT_INTERNAL_EMITTING_INDEXING_H_
#define COCO_IR_SCRIPT_INTERNAL_EMITTING_INDEXING_H_

#include <cstddef>
#include <cstdint>

#include "coco/ir/script/internal/emitting/emitter.h"

namespace coco::internal::script {

// One of the things between the brackets.
struct Index {
  enum Kind : uint8_t { kItem, kSlice, kEllipsis };

  Kind kind;
  size_t offset;
  Item item{};  // Or the start of a slice.
  Item stop{};
  Item step{};
};

// Of a tensor: a tuple in which each fixed size is a constant, or a SizeList if it has no rank.
absl::StatusOr<Item> shape_of(Emitter& emitter, const Item& tensor, size_t offset);
// Of a tensor, a group or a SizeList: an integer or a Number.
absl::StatusOr<Item> length_of(Emitter& emitter, const Item& x, size_t offset);
// x[indices], for the same. All but a tensor take exactly one.
absl::StatusOr<Item> subscript(Emitter& emitter, const Item& x, absl::Span<const Index> indices,
                               size_t offset);

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EMITTING_INDEXING_H_
