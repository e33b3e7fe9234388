#ifndef COCO_IR_MODULE_INTERNAL_FUNCTIONS_DEFINITION_H_
#define COCO_IR_MODULE_INTERNAL_FUNCTIONS_DEFINITION_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coco/ir/module/internal/calling/runnable.h"
#include "coco/ir/module/parameter.h"
#include "coco/ir/ops/call.h"

namespace coco::internal {

// What a GraphFunction is, once it is defined. It never changes: an update makes another.
struct Definition {
  // Verifies `graph`, whose last inputs are `parameters`, and checks `schema` against the others.
  // With no schema it takes the graph's names, types and defaults, and with no results, the
  // graph's.
  static absl::StatusOr<std::shared_ptr<const Definition>> make(
      std::shared_ptr<const Graph> graph, std::optional<FunctionSchema> schema,
      std::vector<NamedParameter> parameters);

  std::shared_ptr<const Graph> graph;
  FunctionSchema schema;
  std::vector<NamedParameter> parameters;
  std::vector<const Call*> calls;  // In nested blocks too.
};

// What a Call to a function says, from its graph or its schema.
Call::Attributes signature_of(std::string name, const Graph& graph);
Call::Attributes signature_of(std::string name, const FunctionSchema& schema);

// Fails unless a Call that says `claimed` may go to a function whose signature is `actual`.
absl::Status check_signature(const Call::Attributes& claimed, const Call::Attributes& actual);

std::shared_ptr<const Runnable> make_runnable(std::string name,
                                              std::shared_ptr<const Definition> definition,
                                              std::shared_ptr<const Code> code);

}  // namespace coco::internal

#endif  // COCO_IR_MODULE_INTERNAL_FUNCTIONS_DEFINITION_H_
