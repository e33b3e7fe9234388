#include "coco/ir/tflite/import.h"

#include <utility>

#include "coco/core/internal/file.h"
#include "coco/core/located_status.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/expansion.h"
#include "coco/ir/lower/layout.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/tflite/internal/file/reader.h"
#include "coco/ir/tflite/internal/import/subgraph_importer.h"

namespace coco {
namespace internal::tflite {
namespace {

// Sparse weights are far larger once they are dense.
constexpr int64_t kMostGrowth = 256;

absl::Status make_plain(Graph& graph, const Warn& warn) {
  size_t integer_ops = 0;
  COCO_RETURN_IF_ERROR(expand_composites(graph, [&](const Op* op) {
    const bool is_integer = IntegerForm::is_declared_by(op->kind());
    integer_ops += is_integer ? 1 : 0;
    return is_integer || isa<Linear, Rsqrt, SquaredDifference>(op);
  }));
  if (integer_ops > 0)
    warn(absl::StrCat("as plain ops, ", count_of(integer_ops, "integer operator"),
                      " will not be bit-exact"));
  const PassOptions options{std::make_shared<Backend>(cpu::backend())};
  return builtin_passes()
      .add(channels_first_pass())
      .run(graph, "channels-first,fold,dce", options)
      .status();
}

absl::StatusOr<Module> import(const SharedBytes& file, const TfliteImportOptions& options) {
  COCO_ASSIGN_OR_RETURN(const Model model, read_model(file));
  ImportContext context{model,
                        options,
                        options.warn ? options.warn : [](const std::string& /*warning*/) {},
                        {kMostGrowth * static_cast<int64_t>(file.bytes.size())}};
  std::vector<Declaration> methods;
  std::vector<Graph*> graphs;
  for (const Subgraph& subgraph : model.subgraphs) {
    const size_t index = graphs.size();
    const absl::StatusOr<std::shared_ptr<Graph>> graph = import_subgraph(subgraph, context);
    if (!graph.ok()) return with_context(graph.status(), absl::StrCat("subgraph ", index));
    graphs.push_back(graph->get());
    methods.push_back({index == 0 ? "forward" : absl::StrCat("subgraph_", index), nullptr, *graph});
  }
  note_model(model, graphs, context.warn);
  for (size_t i = 0; options.plain && i < graphs.size(); ++i)
    COCO_RETURN_IF_ERROR(make_plain(*graphs[i], context.warn));
  Module module("Model", options.unit);
  COCO_RETURN_IF_ERROR(module.define(std::move(methods), std::move(context.partitions)));
  return module;
}

}  // namespace
}  // namespace internal::tflite

absl::StatusOr<Module> load_tflite(const std::string& path, const TfliteImportOptions& options) {
  COCO_ASSIGN_OR_RETURN(const internal::SharedBytes file, internal::map_file(path));
  absl::StatusOr<Module> module = internal::tflite::import(file, options);
  return module.ok() ? module : with_context(module.status(), path);
}

absl::StatusOr<Module> parse_tflite(std::string bytes, const TfliteImportOptions& options) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return internal::tflite::import({*owner, owner}, options);
}

}  // namespace coco
