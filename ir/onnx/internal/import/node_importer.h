#ifndef COCO_IR_ONNX_INTERNAL_IMPORT_NODE_IMPORTER_H_
#define COCO_IR_ONNX_INTERNAL_IMPORT_NODE_IMPORTER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/op_set.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/onnx/internal/operators/node_to_op.h"
#include "coco/ir/onnx/internal/proto/model_outline.h"
#include "coco/ir/onnx/internal/proto/tensors.h"
#include "coco/ir/ops/call.h"

namespace coco::internal::onnx {

// An attribute, with any reference to the enclosing function's followed.
struct AttributeBinding {
  absl::string_view name;
  const AttributeOutline* value;
};

// A function as one node calls it.
struct Specialization {
  const FunctionOutline* function = nullptr;
  std::vector<std::optional<Type>> inputs;  // Nothing for an absent one.
  std::vector<AttributeBinding> attributes;
};

// The model's functions.
class Callees {
 public:
  virtual ~Callees() = default;

  // Null if the node calls none.
  virtual const FunctionOutline* function_for(const NodeOutline& node) const = 0;
  // Null if it has yet to be imported. The caller then pauses, and later asks again.
  virtual absl::StatusOr<const Call::Attributes*> specialize(Specialization wanted) = 0;
  // An Opaque op calls it.
  virtual void keep(const FunctionOutline& function) = 0;
};

struct ImportContext {
  int64_t ir_version;
  const OnnxImportOptions& options;
  const OpSet& ops;
  TensorSource& source;
  Callees& callees;
};

// Makes the ops for the nodes of one Graph.
class NodeImporter {
 public:
  using Results = absl::InlinedVector<Value*, 2>;

  NodeImporter(const ImportContext& context, const Opsets& opsets, const Specialization& function);

  int64_t opset() const { return opset_; }

  // Appends the node's ops to `block`, or gives false if it must pause for a callee. A node that
  // has subgraphs becomes an Opaque, whose blocks the caller adds.
  absl::StatusOr<bool> import(const NodeOutline& outline, Operands operands, Block* block,
                              Results& results);
  // How the node that was last imported breaks the specification, if it is opaque for that.
  const absl::Status& breach() const { return breach_; }
  // Puts an If, a Loop or a Scan in the place of such an Opaque if it can, and returns whichever
  // stands.
  Op* model_control_flow(Op* opaque);

 private:
  std::vector<AttributeBinding> bind_attributes(const NodeOutline& node) const;
  // Nothing if the node should be an Opaque, and then `metadata` may say why.
  std::optional<Translation> translate(const NodeOutline& outline, const Node& node,
                                       Metadata& metadata) const;
  // Gives the main op. On failure, what it has appended is still there.
  absl::StatusOr<Op*> add_typed(const Translation& translation, size_t outputs, Block* block,
                                Results& results);
  // Null if the node should be an Opaque after all, and then `metadata` says why.
  Op* try_typed(const Translation& translation, const Node& node, Block* block, Results& results,
                Metadata& metadata);

  const ImportContext& context_;
  const Specialization& function_;
  absl::flat_hash_map<absl::string_view, int64_t> opsets_;
  int64_t opset_ = 0;  // Of the default domain.
  absl::Status breach_;
  SignatureCache cache_;
};

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_IMPORT_NODE_IMPORTER_H_
