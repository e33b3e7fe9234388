// The usual conditions under which a target accepts an op. See docs/lowering.md.
#ifndef COCO_IR_LOWER_LIMIT_H_
#define COCO_IR_LOWER_LIMIT_H_

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "coco/ir/graph/attribute.h"
#include "coco/ir/graph/op.h"

namespace coco {

// Gives OK, or why the op is refused: "it has a stride of 3, expected at most 2".
using OpLimit = std::function<absl::Status(const Op*)>;

// An op that lacks what a limit is about, such as a window, is within it.
namespace limit {

// Of the results, and of the operands that are not constants. So a shape or a list of axes is free.
OpLimit dtypes(DTypeSet allowed);
// Each is about all operands and results.
OpLimit max_rank(size_t rank);
OpLimit static_shapes();
// Each operand of an elementwise op has the result's shape, or is a constant of one element.
OpLimit no_broadcast();
// The operand is a constant, or absent.
OpLimit constant_operand(size_t index);
// The attribute has that value: attribute("group", 1), or attribute("mode", "nearest"). An op that
// has no such attribute is refused, since the name may be misspelt.
OpLimit attribute(std::string name, Attribute value);

// Each is about every axis of a SlidingWindow.
OpLimit max_window(int64_t size);
OpLimit max_stride(int64_t stride);
OpLimit max_dilation(int64_t dilation);
// The op states its padding, and has no ceil_mode.
OpLimit max_padding(int64_t padding);

}  // namespace limit
}  // namespace coco

#endif  // COCO_IR_LOWER_LIMIT_H_
