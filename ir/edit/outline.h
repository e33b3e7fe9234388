#ifndef COCO_IR_EDIT_OUTLINE_H_
#define COCO_IR_EDIT_OUTLINE_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/ops/call.h"

namespace coco {

struct Outlined {
  // It has the metadata of the graph. Add it to a unit under its name to run the call.
  std::unique_ptr<Graph> function;
  Call* call;
};

// Moves `ops`, which are in one block of the valid `graph`, in any order, to a new function, and
// puts a Call to `name` in their place.
//
//   a = f(x); b = g(a, w); c = h(b)      outline(graph, {f, g}, "part"): b = Call(x, w); c = h(b)
//
// The function's inputs are the values that the ops read from outside, in the order that they are
// first read, and its outputs are those that others read. It gets copies of constants, and a
// constant that nothing else needs leaves the graph. Other ops move only if the call needs them.
//
// It fails, and changes nothing, if the call would be on a cycle: if an op outside `ops` must
// follow one of them and come before another, by what they read or by the order of their effects.
// It takes time in proportion to the stretch of the block from the first of `ops` to the last.
absl::StatusOr<Outlined> outline(Graph& graph, absl::Span<Op* const> ops, std::string name);

struct OpGroup {
  std::vector<Op*> ops;
  std::string name;
};

// The same for several groups of one block, all or none, with a result for each, in their order. A
// constant that is in one group is an ordinary value to the others. Use it to cut a graph into
// parts: a Call may have effects, so it keeps its order among other calls, and outlining one part
// after another can fail where this does not.
absl::StatusOr<std::vector<Outlined>> outline(Graph& graph, absl::Span<const OpGroup> groups);

}  // namespace coco

#endif  // COCO_IR_EDIT_OUTLINE_H_
