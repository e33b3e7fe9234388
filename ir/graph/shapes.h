// What is certain about types. Each answer of "yes" holds for every size of the symbols.
#ifndef COCO_IR_GRAPH_SHAPES_H_
#define COCO_IR_GRAPH_SHAPES_H_

#include <cstddef>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/tensor.h"

namespace coco {

// Whether the two are known, and equal. Two unknown dimensions may differ.
inline bool certainly_equal(const Dim& a, const Dim& b) { return a.is_known() && a == b; }
// Whether the two certainly have the same shape.
bool certainly_same_shape(const Type& a, const Type& b);
// Whether broadcasting `from` against `to` certainly gives the shape of `to`.
bool broadcasts_to(const Type& from, const Type& to);

using Axes = absl::InlinedVector<size_t, 4>;

// `listed` counted from the front. Fails, calling the list `name`, unless they are distinct axes of
// `rank`.
absl::StatusOr<Axes> resolve_axes(absl::string_view name, Sizes listed, size_t rank);

}  // namespace coco

#endif  // COCO_IR_GRAPH_SHAPES_H_
