#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/command/internal/subcommands/rewriting.h"
#include "coco/ir/command/internal/subcommands/subcommands.h"
#include "coco/ir/command/internal/subcommands/targets.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/lower/partition.h"
#include "coco/ir/onnx/opset.h"
#include "coco/ir/onnx/target.h"

namespace coco::internal {
namespace {

// Lowering for a chip may make ops that the opset which the model came in does not hold.
absl::Status raise_opset(Graph& graph, Rewriting& rewriting) {
  const std::optional<int64_t> own = onnx_opset(graph);
  int64_t opset = own.value_or(0);
  bool has_opaque = false;
  walk(graph.body(), [&](const Op* op) {
    has_opaque |= isa<Opaque>(op);
    if (!own || op->kind().is_composite()) return;
    int64_t needed = opset;
    while (!fits_onnx_opset(op, needed) && onnx_target(needed + 1).ok()) ++needed;
    if (fits_onnx_opset(op, needed)) opset = needed;
  });
  if (!own || opset == *own || has_opaque) return absl::OkStatus();
  rewriting.warn(absl::StrCat("the opset is raised to ", opset, ", which the new ops need"));
  return onnx_target(opset)->finalize(graph);
}

// Gives each open size of an input a number, if the graph suits that, so that work can be counted.
bool assume_sizes(Graph& graph, int64_t size) {
  bool has_open_sizes = false;
  for (Value* input : graph.body()->arguments()) {
    if (!input->type().has_rank() || input->type().is_static()) continue;
    Shape shape = input->type().shape();
    std::replace_if(
        shape.begin(), shape.end(), [](const Dim& dim) { return !dim.is_static(); }, size);
    input->set_type(Type(input->type().dtype(), shape));
    has_open_sizes = true;
  }
  return has_open_sizes && infer_types(graph).ok();
}

// `flat` has had its partitions inlined.
std::string describe_shares(Graph& flat, const std::vector<Outlined>& partitions,
                            absl::Span<const Target> targets) {
  constexpr int64_t kAssumedSize = 64;
  struct Share {
    size_t partitions = 0;
    size_t ops = 0;
    double work = 0;
  };
  const bool assumes_sizes = assume_sizes(flat, kAssumedSize);
  std::map<std::string, Share> shares;
  for (const Outlined& partition : partitions)
    ++shares[partition.call->attributes().target].partitions;
  double total = 0;
  size_t uncounted = 0;
  walk(std::as_const(flat).body(), [&](const Op* op) {
    const std::string* target = find_metadata(op->metadata(), kTargetKey);
    if (!target || isa<Constant>(op)) return;
    Share& share = shares[*target];
    ++share.ops;
    const Dim work =
        Work::is_declared_by(op->kind()) ? Work::of(op).value_or(Work{Dim()}).multiply_adds : 0;
    const bool is_counted = work == 0 || (work.is_static() && !op->parent()->parent());
    share.work += is_counted ? static_cast<double>(work.value()) : 0;
    total += is_counted ? static_cast<double>(work.value()) : 0;
    uncounted += is_counted ? 0 : 1;
  });

  std::string text = "\npartitions      ops     work  target\n";
  for (const Target& target : targets) {
    const Share& share = shares[target.name()];
    absl::StrAppendFormat(&text, "%10d %8d %8s  %s\n", share.partitions, share.ops,
                          total > 0 ? absl::StrFormat("%.1f%%", 100 * share.work / total) : "-",
                          target.name());
  }
  absl::StrAppend(&text, "Work is multiply-adds",
                  assumes_sizes ? absl::StrCat(", with each open size at ", kAssumedSize) : "",
                  uncounted > 0 ? absl::StrCat(", but for those of ", count_of(uncounted, "op"),
                                               " in blocks or too vague to count")
                                : "",
                  ".\n");
  return text;
}

}  // namespace

absl::Status lower_command(Invocation& invocation) {
  COCO_ASSIGN_OR_RETURN(const std::vector<Target> targets, given_targets(invocation));
  if (targets.empty()) return invocation.misuse("found no --target, expected one such as onnx:13");
  PartitionOptions partitioning;
  if (const std::string text = invocation.value("min-ops", "1");
      !absl::SimpleAtoi(text, &partitioning.min_ops))
    return invocation.misuse("--min-ops is ", quote(text), ", expected a whole number");
  purpose_of(invocation) = Purpose::kOptimize;
  Rewriting rewriting(invocation, invocation.value("output"));
  COCO_ASSIGN_OR_RETURN(EntryPoint entry, rewriting.read());
  COCO_RETURN_IF_ERROR(rewriting.simplify(entry, targets));
  COCO_ASSIGN_OR_RETURN(std::shared_ptr<Graph> graph, rewriting.flatten(entry));
  COCO_ASSIGN_OR_RETURN(graph, rewriting.lower(*graph, targets));
  if (invocation.has("output")) COCO_RETURN_IF_ERROR(raise_opset(*graph, rewriting));

  std::vector<Outlined> partitions;
  if (targets.size() > 1) {
    COCO_ASSIGN_OR_RETURN(partitions, partition(*graph, targets, partitioning));
  }
  std::vector<std::shared_ptr<const Graph>> functions;
  functions.reserve(partitions.size());
  for (Outlined& partition : partitions) functions.push_back(std::move(partition.function));
  COCO_ASSIGN_OR_RETURN(entry, entry.with_graph(invocation, graph, std::move(functions)));
  if (partitions.empty()) return rewriting.finish(entry, graph.get());
  COCO_ASSIGN_OR_RETURN(const std::unique_ptr<Graph> flat, entry.flat_graph());
  const std::string shares = describe_shares(*flat, partitions, targets);
  return rewriting.finish(entry, flat.get(), shares);
}

}  // namespace coco::internal
