#ifndef COCO_IR_ONNX_INTERNAL_OPERATORS_NODE_TO_OP_H_
#define COCO_IR_ONNX_INTERNAL_OPERATORS_NODE_TO_OP_H_

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "coco/ir/graph/op_set.h"
#include "coco/ir/onnx/internal/operators/operator_table.h"

namespace coco::internal::onnx {

struct Translation {
  AnyAttributes op;
  absl::InlinedVector<Node::Input, 4> operands;
  // A second op, which reads the first operand and gives the outputs after the first.
  std::optional<AnyAttributes> extras{};
};

// The op that means what the node means in `opset`, or why coco does not model all of it. The code
// is NotFound if coco does not know the operator at all. `has_read_extras` says whether anything
// reads an output after the first.
absl::StatusOr<Translation> node_to_op(Node node, bool has_read_extras, int64_t opset,
                                       const OpSet& ops);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_OPERATORS_NODE_TO_OP_H_
