#include "coco/ir/ops/call.h"

#include "coco/ir/graph/internal/inference/symbol_bindings.h"

namespace coco {

absl::StatusOr<std::vector<Type>> Call::infer(const TypeContext& context,
                                              const Attributes& attributes) {
  if (context.num_operands() != attributes.inputs.size()) {
    return error(attributes.callee, " takes ",
                 internal::count_of(attributes.inputs.size(), "argument"), ", but is given ",
                 context.num_operands());
  }
  internal::Bindings bindings;
  for (size_t i = 0; i < attributes.inputs.size(); ++i) {
    const absl::Status status = bindings.bind(attributes.inputs[i], context.type(i));
    if (!status.ok())
      return error("argument ", i, " of ", attributes.callee, " ", status.message());
  }
  std::vector<Type> results;
  results.reserve(attributes.outputs.size());
  for (const Type& output : attributes.outputs) results.push_back(bindings.apply(output));
  return results;
}

}  // namespace coco
