#ifndef COCO_IR_OPS_CALL_H_
#define COCO_IR_OPS_CALL_H_

#include <string>
#include <vector>

#include "coco/ir/graph/op_declaration.h"
#include "coco/ir/graph/type_context.h"

namespace coco {

// Calls a function by name: see SymbolTable. It carries the callee's signature, so that a graph can
// be verified alone. The symbols in that signature are the callee's, and the arguments bind them.
struct Call : OpOf<Call> {
  static constexpr char kName[] = "coco.Call";
  static constexpr char kOperands[] = "arguments...";
  static constexpr int kResults = kVariadic;
  static constexpr Traits kTraits = kAnyOperandType;
  struct Attributes {
    std::string callee;
    std::vector<Type> inputs;
    std::vector<Type> outputs;
    // If the callee is a partition, what runs it. Inlining leaves such a call in place.
    std::string target{};
    COCO_ATTRIBUTES(callee, inputs, outputs, target);
  };
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context,
                                                 const Attributes& attributes);
};

}  // namespace coco

#endif  // COCO_IR_OPS_CALL_H_
