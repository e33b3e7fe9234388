#ifndef COCO_IR_ONNX_INTERNAL_IMPORT_GRAPH_IMPORTER_H_
#define COCO_IR_ONNX_INTERNAL_IMPORT_GRAPH_IMPORTER_H_

#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/onnx/internal/import/loop_invariants.h"
#include "coco/ir/onnx/internal/import/node_importer.h"

namespace coco::internal::onnx {

// Imports a model's main graph, or one specialisation of a function, with their subgraphs.
class GraphImporter {
 public:
  GraphImporter(const ImportContext& context, const ModelOutline& model);
  GraphImporter(const ImportContext& context, Specialization function);

  // The finished graph, or null if it has paused until a callee is imported.
  absl::StatusOr<std::shared_ptr<Graph>> resume();

 private:
  // A graph or subgraph whose nodes are being imported.
  struct Scope {
    const GraphOutline* outline;
    Block* block;
    absl::flat_hash_map<absl::string_view, Value*> values{};  // Null for an absent input.
    absl::flat_hash_map<absl::string_view, const ValueOutline*> declared{};
    absl::flat_hash_map<absl::string_view, absl::string_view> output_types{};
    size_t next_node = 0;
    // The op of that node, while its subgraphs are imported.
    Op* holder = nullptr;
    std::vector<const GraphOutline*> subgraphs{};
  };

  bool is_outermost() const { return scopes_.size() == 1; }
  absl::Status open(const GraphOutline& outline, Block* block);
  absl::Status add_inputs();
  absl::Status add_input(const ValueOutline& input, size_t index);
  absl::Status add_initializer(const InitializerOutline& initializer);
  absl::Status close();
  absl::Status add_output(const ValueOutline& output, Metadata& of_holder);
  // False if it has paused.
  absl::StatusOr<bool> advance(const NodeOutline& node);
  absl::Status define(absl::string_view name, Value* value);
  absl::Status declare(Value* value, absl::string_view type_proto) const;
  Type believed(const Type& declared) const;
  absl::StatusOr<Value*> find(absl::string_view name) const;
  absl::Status locate(absl::Status problem) const;
  // Gives a breach of the specification back if the import is strict, and otherwise warns of it.
  absl::Status tolerate(const absl::Status& breach, absl::string_view outcome) const;

  const ImportContext& context_;
  const GraphOutline& outline_;
  const Specialization function_;  // Empty for the main graph.
  std::shared_ptr<Graph> graph_;
  NodeImporter nodes_;
  LoopInvariants loops_;
  std::deque<Scope> scopes_;
  Metadata metadata_;
  bool has_value_info_ = false;
};

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_IMPORT_GRAPH_IMPORTER_H_
