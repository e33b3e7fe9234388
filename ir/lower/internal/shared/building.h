// What several lowerings build.
#ifndef COCO_IR_LOWER_INTERNAL_SHARED_BUILDING_H_
#define COCO_IR_LOWER_INTERNAL_SHARED_BUILDING_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "coco/ir/graph/permutation.h"
#include "coco/ir/rewrite/building.h"

namespace coco::lowering {

using Integers = std::vector<int64_t>;

// T(x, number), with the number in the type of x.
template <class T>
const Value* with_number(Rewriter& rewriter, const Value* x, double number) {
  return rewriter.apply<T>({x, scalar_constant(rewriter, number, x)});
}

// Each makes no op that it does not need.
const Value* times(Rewriter& rewriter, const Value* x, double factor);
const Value* cast_to(Rewriter& rewriter, const Value* x, DType dtype);
// For sums and squares, which 16 bits do not hold.
const Value* at_least_f32(Rewriter& rewriter, const Value* x);
const Value* transposed(Rewriter& rewriter, const Value* x, const Permutation& order);
// Equal pieces.
std::vector<const Value*> split(Rewriter& rewriter, const Value* x, int64_t axis, int64_t count);
const Value* joined(Rewriter& rewriter, Values pieces, int64_t axis);

const Value* sliced(Rewriter& rewriter, const Value* x, int64_t axis, int64_t start, int64_t end);
// Adds `before` and `after` elements of `pad_value` to the axes from `first_axis` on.
const Value* padded(Rewriter& rewriter, const Value* x, size_t first_axis, Sizes before,
                    Sizes after, double pad_value = 0);

// As reshape_to(), but it also reads sizes from `source` while the graph runs, and spells one size
// as -1 beside others that may be 0, so the Reshape fails on an empty tensor. With `exact` it does
// neither. Null for a null `x`.
const Value* reshaped(Rewriter& rewriter, const Value* x, const Shape& shape,
                      const Value* source = nullptr);

// For a value that is null if a step has declined.
inline bool replace_if_made(Rewriter& rewriter, const Value* value) {
  return value && rewriter.replace_with(value);
}

inline std::vector<const Value*> operands_of(const Op* op) {
  return {op->operands().begin(), op->operands().end()};
}

// Each declines unless it holds: of every operand and result, and of the first operand.
bool has_ranks(const Op* op, Rewriter& rewriter);
bool has_floats(const Op* op, Rewriter& rewriter);

// An attribute that is a list of integers, each way.
Integers integers_in(const AnyAttributes& attributes, absl::string_view name);
inline Attribute::List list_of(Sizes numbers) { return {numbers.begin(), numbers.end()}; }

// The axes from `first` up to `end`.
Integers axes_between(size_t first, size_t end);

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_SHARED_BUILDING_H_
