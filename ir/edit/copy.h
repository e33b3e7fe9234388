// Copying ops, and making new graphs from old ones. The old ones must be valid, and do not change.
// Copies keep their notes, and share their tensors.
#ifndef COCO_IR_EDIT_COPY_H_
#define COCO_IR_EDIT_COPY_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/mapping.h"

namespace coco {

// Copies `ops`, each after those that it reads, into `block`: before `position`, or at the end. The
// graph may be their own.
//
// For a value from outside `ops`, a copy reads what `mapping` says, or else the value itself if it
// is of the same graph, or else a copy of it if it is a constant. Types that depend on a mapped
// value are inferred again. It adds the copies to `mapping`, or fails and changes nothing.
absl::Status copy_ops(absl::Span<const Op* const> ops, IrMapping& mapping, Block* block,
                      Op* position = nullptr);

// The part of `graph` that computes the values named `outputs` from those named `inputs`, as
// find_value() finds them. Other inputs of `graph` that it needs follow those. It fails if an inner
// value is among the inputs, and no output needs it. Types that followed from the elements of
// such a value are inferred again.
//
//   graph:                                   x -> Conv2D -> a -> ReLU -> b -> Softmax -> y
//   extract_subgraph(graph, {"a"}, {"b"}):   a -> ReLU -> b
absl::StatusOr<std::unique_ptr<Graph>> extract_subgraph(const Graph& graph,
                                                        absl::Span<const std::string> inputs,
                                                        absl::Span<const std::string> outputs);

struct Connection {
  std::string from;  // An output of the first graph, or else an input of it, which both then read.
  std::string to;    // An input of the second.
};

// A graph that runs `first` and then `second`. It has the inputs and the outputs of both, but for
// the first one's outputs and the second one's inputs that are connected, and fails if two have one
// name. The symbols of a connected input take the sizes of what feeds it.
//
//   first:  x -> f -> y        second:  a, b -> g -> z
//   join_graphs(first, second, {{"y", "a"}}):  x, b -> g(f(x), b) -> z
//
// It has the name and the metadata of `first`, and any other keys of `second`. What an Opaque op
// means may depend on that metadata, so if `second` has one, the two must not conflict.
absl::StatusOr<std::unique_ptr<Graph>> join_graphs(const Graph& first, const Graph& second,
                                                   absl::Span<const Connection> connections);

}  // namespace coco

#endif  // COCO_IR_EDIT_COPY_H_
