#include "coco/ir/memory/plan.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/command/compiling.h"
#include "coco/ir/command/internal/amounts.h"
#include "coco/ir/command/internal/files/builtin_formats.h"
#include "coco/ir/command/internal/subcommands/subcommands.h"
#include "coco/ir/command/internal/subcommands/targets.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/memory/order.h"
#include "coco/ir/tflite/internal/carrying/model_notes.h"
#include "coco/ir/tflite/target.h"

namespace coco::internal {
namespace {

struct PlanRequest {
  static absl::StatusOr<PlanRequest> of(Invocation& invocation);

  std::vector<std::string> models;  // Paths to write to.
  std::vector<std::string> pictures;
  std::optional<Target> target;
  TflitePlanOptions ways;  // They hold for a graph too.
  int64_t budget = 0;
};

absl::StatusOr<PlanRequest> PlanRequest::of(Invocation& invocation) {
  PlanRequest request;
  std::vector<std::string> paths = invocation.values("output");
  paths.insert(paths.end(), invocation.operands().begin() + 1, invocation.operands().end());
  for (const std::string& path : paths) {
    const std::string extension =
        absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
    if (extension != ".tflite" && extension != ".svg")
      return invocation.misuse("the file to write is ", quote(path),
                               ", expected a .tflite or an .svg");
    (extension == ".svg" ? request.pictures : request.models).push_back(path);
  }
  for (const std::string& way : invocation.split_values("without")) {
    if (way != "views" && way != "in-place" && way != "reordering")
      return invocation.misuse("--without has ", quote(way),
                               ", expected views, in-place or reordering");
    request.ways.views &= way != "views";
    request.ways.in_place &= way != "in-place";
    request.ways.reordering &= way != "reordering";
  }
  COCO_ASSIGN_OR_RETURN(request.budget, given_bytes(invocation, "budget"));
  int64_t& steps = request.ways.packing.max_search_steps;
  COCO_ASSIGN_OR_RETURN(steps, given_count(invocation, "search-steps", steps));
  COCO_ASSIGN_OR_RETURN(std::vector<Target> targets, given_targets(invocation));
  if (targets.size() > 1) return invocation.misuse("found several targets, expected one");
  if (!targets.empty()) request.target = std::move(targets[0]);
  return request;
}

bool is_tflite(const Graph& graph) {
  return find_metadata(graph.metadata(), tflite::kSubgraphKey) != nullptr;
}

void warn_of_computed_weights(const Invocation& invocation, const Graph& graph) {
  for (const Op* op : graph.body()->ops()) {
    const auto is_weight = [](const Value* x) { return !x || constant_of(x); };
    if (op->num_operands() == 0 || op->num_results() == 0 || !op->kind().has(kPure) ||
        !std::all_of(op->operands().begin(), op->operands().end(), is_weight) ||
        !always_at_most(1024, op->result()->type().byte_size()))
      continue;
    return invocation.warn(absl::StrCat(describe(op), " computes a constant in the arena, which ",
                                        invocation.options().name, " opt or --target would fold"));
  }
}

absl::Status plan_graph(Graph& graph, const PlanRequest& request, MemoryReport& report) {
  PlanOptions options{request.target ? request.target->memory_rules() : MemoryRules(),
                      request.ways.packing};
  if (!request.ways.views) options.rules.is_view = nullptr;
  if (!request.ways.in_place) options.rules.runs_in_place = nullptr;
  // The ops of one partition must stay together.
  bool reorders = request.ways.reordering;
  walk(std::as_const(graph).body(),
       [&](const Op* op) { reorders &= !find_metadata(op->metadata(), kTargetKey); });
  if (reorders) COCO_RETURN_IF_ERROR(order_for_memory(graph, options.rules).status());
  return plan_memory(graph, options, &report).status();
}

// A file that is only being planned keeps its open sizes, and its other subgraphs.
absl::Status edit_ports(Invocation& invocation, EntryPoint& entry) {
  return entry.edit([&](Graph& graph, const SymbolTable& /*symbols*/) {
    COCO_RETURN_IF_ERROR(apply_shape_flags(invocation, graph));
    return apply_layout_flags(invocation, graph);
  });
}

}  // namespace

absl::Status plan_command(Invocation& invocation) {
  COCO_ASSIGN_OR_RETURN(PlanRequest request, PlanRequest::of(invocation));
  COCO_ASSIGN_OR_RETURN(EntryPoint entry, EntryPoint::read(invocation));
  COCO_ASSIGN_OR_RETURN(std::unique_ptr<Graph> graph, static_graph(invocation, entry));
  if (request.target) {
    COCO_ASSIGN_OR_RETURN(graph, simplify_and_lower(invocation, std::move(graph), *request.target));
  }
  // A file for Micro must suit it, whatever else it has been lowered to.
  if (!request.models.empty() &&
      (request.target ? request.target->name() != "tflite-micro" : !is_tflite(*graph))) {
    request.target = tflite_micro_target(invocation.options().tflite_custom_operators);
    COCO_ASSIGN_OR_RETURN(graph, simplify_and_lower(invocation, std::move(graph), *request.target));
  }

  MemoryReport report;
  std::string file;
  const std::string target = request.target      ? request.target->name()
                             : is_tflite(*graph) ? "tflite"
                                                 : "";
  if (request.models.empty() && target != "tflite" && target != "tflite-micro") {
    if (!request.target) warn_of_computed_weights(invocation, *graph);
    COCO_RETURN_IF_ERROR(plan_graph(*graph, request, report));
  } else {
    if (request.target) {
      COCO_ASSIGN_OR_RETURN(entry, entry.with_graph(invocation, std::move(graph)));
    } else {
      COCO_RETURN_IF_ERROR(edit_ports(invocation, entry));
    }
    TfliteExportReport exported;
    COCO_ASSIGN_OR_RETURN(
        file, tflite_bytes(invocation, entry, invocation.operands()[0], request.ways, &exported));
    report = std::move(exported.memory);
  }

  invocation.console().out << report.to_string();
  for (const std::string& path : request.pictures)
    COCO_RETURN_IF_ERROR(invocation.write(path, report.to_svg()));
  COCO_RETURN_IF_ERROR(report.check_budget(request.budget));
  for (const std::string& path : request.models) COCO_RETURN_IF_ERROR(invocation.write(path, file));
  return absl::OkStatus();
}

}  // namespace coco::internal
