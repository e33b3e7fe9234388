#ifndef COCO_IR_ONNX_INTERNAL_EXPORT_GRAPH_EXPORTER_H_
#define COCO_IR_ONNX_INTERNAL_EXPORT_GRAPH_EXPORTER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/onnx/internal/proto/external_data.h"
#include "coco/ir/onnx/internal/proto/wire.h"

namespace coco::internal::onnx {

// What a node names to say what it does.
struct NodeType {
  std::string domain;
  std::string op_type;
  std::string overload{};
};

struct ExportContext {
  int64_t ir_version;
  bool keeps_constant_nodes;
  bool declares_inner_types;
  ExternalWriter* external;                            // Null if all data is embedded.
  absl::flat_hash_map<std::string, NodeType> callees;  // By the name that a Call has.
};

struct ExportedGraph {
  Output fields;
  std::vector<std::string> domains;  // Of its nodes, in order of first use.
};

enum class Role : uint8_t { kMainGraph, kFunction };

// The nodes, inputs, outputs and so on of a GraphProto or a FunctionProto. Every op must fit the
// opset, and every callee be in the context.
absl::StatusOr<ExportedGraph> export_graph(const Graph& graph, Role role, int64_t opset,
                                           const ExportContext& context);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_EXPORT_GRAPH_EXPORTER_H_
