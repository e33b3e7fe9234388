// The flags --dim and --input-shape.
#ifndef COCO_IR_COMMAND_INTERNAL_DIMS_H_
#define COCO_IR_COMMAND_INTERNAL_DIMS_H_

#include <map>
#include <string>

#include "coco/ir/command/invocation.h"
#include "coco/ir/graph/graph.h"

namespace coco::internal {

struct GivenSizes {
  std::map<std::string, Dim> symbols;  // With those that the shapes imply.
  std::map<size_t, Type> inputs;       // By index.
};

// For a model with those inputs.
absl::StatusOr<GivenSizes> given_sizes(Invocation& invocation, absl::Span<const std::string> names,
                                       absl::Span<const Type> types);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_DIMS_H_
