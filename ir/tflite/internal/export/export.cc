#include "coco/ir/tflite/export.h"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/numbers.h"
#include "coco/core/internal/file.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/edit/ports.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/lower/integer_rules.h"
#include "coco/ir/ops/inliner.h"
#include "coco/ir/ops/internal/scales.h"
#include "coco/ir/ops/quantization.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/tflite/internal/carrying/model_notes.h"
#include "coco/ir/tflite/internal/export/subgraph_exporter.h"
#include "coco/ir/tflite/internal/file/writer.h"
#include "coco/ir/tflite/internal/planning/planner.h"
#include "coco/ir/tflite/target.h"

namespace coco {
namespace internal::tflite {
namespace {

bool calls_subgraphs(Code code) {
  return code == Code::kIf || code == Code::kWhile || code == Code::kCall ||
         code == Code::kCallOnce || code >= Code::kStablehloLogistic;
}

size_t number_in(const Graph& graph, const char* key) {
  size_t number = 0;
  const std::string* text = find_metadata(graph.metadata(), key);
  return text && absl::SimpleAtoi(*text, &number) ? number : 0;
}

class Exporter {
 public:
  explicit Exporter(TfliteExportOptions options) : options_(std::move(options)) {
    if (!options_.warn) options_.warn = [](const std::string& /*warning*/) {};
    if (!options_.lowering.passes.backend)
      options_.lowering.passes.backend = std::make_shared<Backend>(cpu::backend());
  }

  absl::Status add(const Graph& graph) {
    COCO_RETURN_IF_ERROR(verify(graph));
    return add(graph.clone());
  }

  // The further subgraphs of a file are methods, and go with its first.
  absl::Status add(const Module& module) {
    COCO_ASSIGN_OR_RETURN(const Method method, module.method(options_.method));
    options_.lowering.passes.symbols = &Module(method.self()).unit();
    COCO_ASSIGN_OR_RETURN(std::unique_ptr<Graph> first, module.freeze(options_.method));
    const size_t count = number_in(*first, kSubgraphCountKey);
    COCO_RETURN_IF_ERROR(add(std::move(first)));
    for (size_t index = 1; index < count; ++index) {
      const std::string name = absl::StrCat("subgraph_", index);
      if (!module.method(name).ok()) break;
      COCO_ASSIGN_OR_RETURN(std::unique_ptr<Graph> next, module.freeze(name));
      COCO_RETURN_IF_ERROR(with_context(add(std::move(next)), name));
    }
    return absl::OkStatus();
  }

  absl::Status complete(TfliteExportReport* report) {
    if (model_.subgraphs.size() != std::max<size_t>(number_in(*graphs_[0], kSubgraphCountKey), 1) ||
        number_in(*graphs_[0], kSubgraphKey) != 0) {
      for (const Subgraph& subgraph : model_.subgraphs) {
        for (const OperatorEntry& op : subgraph.operators) {
          if (calls_subgraphs(op.code))
            return error(
                name_of(op.code),
                " may call the other subgraphs of its file, which are no longer all there");
        }
      }
      options_.warn("the other subgraphs of the file are left out");
    }
    std::vector<const Graph*> graphs(graphs_.size());
    std::transform(graphs_.begin(), graphs_.end(), graphs.begin(),
                   [](const auto& graph) { return graph.get(); });
    restore_model(graphs, model_, options_.warn);
    if (!options_.plan) return absl::OkStatus();
    return plan_model(*graphs[0], model_, *options_.plan, options_.warn,
                      report ? &report->memory : nullptr);
  }

  const Model& model() const { return model_; }

 private:
  absl::Status add(std::unique_ptr<Graph> graph) {
    COCO_RETURN_IF_ERROR(verify_quantization_notes(*graph));
    COCO_RETURN_IF_ERROR(inline_unclaimed_calls(*graph));
    if (const size_t frozen = freeze_input_defaults(*graph); frozen > 0)
      options_.warn(absl::StrCat("TFLite has no defaults, so the inputs that have one (", frozen,
                                 ") are constants now"));
    absl::StatusOr<std::vector<Step>> steps = absl::UnknownError("");
    const bool is_lowered = find_metadata(graph->metadata(), kSubgraphKey) != nullptr;
    if (is_lowered) steps = translate_graph(*graph, options_.custom_operators);
    if (!steps.ok()) {
      COCO_ASSIGN_OR_RETURN(graph, simplify_and_lower(std::move(graph)));
      steps = translate_graph(*graph, options_.custom_operators);
      COCO_RETURN_IF_ERROR(steps.status());
    }
    graphs_.push_back(std::move(graph));
    return export_subgraph(*graphs_.back(), *std::move(steps), options_.custom_operators,
                           options_.lowering.passes.symbols, model_);
  }

  absl::Status inline_unclaimed_calls(Graph& graph) const {
    const SymbolTable* symbols = options_.lowering.passes.symbols;
    if (!symbols) return absl::OkStatus();
    absl::flat_hash_set<const Graph*> claimed;
    for (const TfliteCustomOperators::ForPartition& own : options_.custom_operators.partitions) {
      const auto calls = calls_in(graph);
      const auto has_target = [](const Call* call) { return !call->attributes().target.empty(); };
      const auto is_own = [&](const Call* call) { return call->attributes().target == own.target; };
      if (own.write && std::any_of(calls.begin(), calls.end(), has_target) &&
          std::none_of(calls.begin(), calls.end(), is_own))
        options_.warn(absl::StrCat("no partition is for the target ", own.target));
    }
    for (const Call* call : calls_in(graph)) {
      if (is_written_as_custom(call, options_.custom_operators))
        claimed.insert(symbols->graph_of(call->attributes().callee).value_or(nullptr).get());
    }
    return inline_calls(graph, *symbols,
                        {[&](const Graph& callee) { return !claimed.contains(&callee); },
                         symbols->max_inlined_ops(), /*inline_partitions=*/true});
  }

  absl::StatusOr<std::unique_ptr<Graph>> simplify_and_lower(std::unique_ptr<Graph> graph) const {
    // Folding may reveal sizes that a branch does not suit. Lowering then reports the If.
    std::unique_ptr<Graph> simple = graph->clone();
    bool has_blocks = false;
    walk(graph->body(), [&](const Op* op) { has_blocks |= op->num_blocks() > 0; });
    if (!has_blocks) graph.reset();  // So that old weights are freed as they are fused.
    PassOptions passes = options_.lowering.passes;
    const auto is_lowering = [](const std::string& name) {
      return !builtin_passes().can_skip(name);
    };
    passes.skipped.erase(std::remove_if(passes.skipped.begin(), passes.skipped.end(), is_lowering),
                         passes.skipped.end());
    const absl::StatusOr<PassReport> simplified = builtin_passes().run(*simple, "default", passes);
    if (!simplified.ok() && !has_blocks) return simplified.status();
    if (simplified.ok()) COCO_RETURN_IF_ERROR(pass_on(*simplified));

    LowerReport lowering;
    COCO_ASSIGN_OR_RETURN(
        std::unique_ptr<Graph> lowered,
        lower(simplified.ok() ? *simple : *graph, {tflite_target(options_.custom_operators)},
              options_.lowering, &lowering));
    COCO_RETURN_IF_ERROR(pass_on(lowering.passes));
    warn_of_floats(*lowered);
    return lowered;
  }

  absl::Status pass_on(const PassReport& passes) const {
    for (const std::string& warning : passes.warnings) options_.warn(warning);
    return passes.mismatches.empty() ? absl::OkStatus()
                                     : error(passes.mismatches[0].diagnostic.to_string());
  }

  void warn_of_floats(const Graph& graph) const {
    bool has_channel_scales = false;
    for (const Op* op : graph.body()->ops())
      has_channel_scales |= isa<DequantizeLinear>(op) && op->operand(1)->type().num_elements() != 1;
    if (has_channel_scales)
      options_.warn(
          "a DEQUANTIZE has several scales, of which TFLite Micro reads only one; the target "
          "tflite-micro avoids that");
    if (const auto floats = describe_float_fallbacks(graph)) options_.warn(*floats);
  }

  TfliteExportOptions options_;
  std::vector<std::unique_ptr<Graph>> graphs_;
  Model model_;
};

template <class Source>
absl::Status save(const Source& source, const std::string& path, const TfliteExportOptions& options,
                  TfliteExportReport* report) {
  Exporter exporter(options);
  COCO_RETURN_IF_ERROR(exporter.add(source));
  COCO_RETURN_IF_ERROR(exporter.complete(report));
  COCO_ASSIGN_OR_RETURN(const std::unique_ptr<FileWriter> file, FileWriter::open(path));
  COCO_RETURN_IF_ERROR(
      write_model(exporter.model(), [&](absl::string_view piece) { return file->write(piece); }));
  return file->commit();
}

template <class Source>
absl::StatusOr<std::string> serialize(const Source& source, const TfliteExportOptions& options,
                                      TfliteExportReport* report) {
  Exporter exporter(options);
  COCO_RETURN_IF_ERROR(exporter.add(source));
  COCO_RETURN_IF_ERROR(exporter.complete(report));
  return serialize_model(exporter.model());
}

}  // namespace
}  // namespace internal::tflite

absl::Status save_tflite(const Module& module, const std::string& path,
                         const TfliteExportOptions& options, TfliteExportReport* report) {
  return internal::tflite::save(module, path, options, report);
}

absl::Status save_tflite(const Graph& graph, const std::string& path,
                         const TfliteExportOptions& options, TfliteExportReport* report) {
  return internal::tflite::save(graph, path, options, report);
}

absl::StatusOr<std::string> serialize_tflite(const Module& module,
                                             const TfliteExportOptions& options,
                                             TfliteExportReport* report) {
  return internal::tflite::serialize(module, options, report);
}

absl::StatusOr<std::string> serialize_tflite(const Graph& graph, const TfliteExportOptions& options,
                                             TfliteExportReport* report) {
  return internal::tflite::serialize(graph, options, report);
}

}  // namespace coco
