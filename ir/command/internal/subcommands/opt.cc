#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/command/compiling.h"
#include "coco/ir/command/internal/subcommands/rewriting.h"
#include "coco/ir/command/internal/subcommands/subcommands.h"
#include "coco/ir/command/internal/subcommands/targets.h"
#include "coco/ir/lower/precision.h"
#include "coco/ir/onnx/opset.h"
#include "coco/ir/onnx/target.h"

namespace coco::internal {
namespace {

// Unknown without the flag.
absl::StatusOr<DType> given_float(Invocation& invocation) {
  if (invocation.has("tolerance") && !invocation.has("data"))
    return invocation.misuse("--tolerance is measured on --data, which is not given");
  COCO_RETURN_IF_ERROR(given_tolerance(invocation).status());
  if (!invocation.has("float"))
    return invocation.has("data") ? invocation.misuse("--data is for --float")
                                  : absl::StatusOr<DType>(DType::kUnknown);
  if (invocation.has("exact"))
    return invocation.misuse("--exact and --float contradict each other");
  const std::string name = invocation.value("float");
  if (name == "f16" || name == "bf16") return name == "f16" ? DType::kF16 : DType::kBF16;
  return invocation.misuse("--float is ", quote(name), ", expected f16 or bf16");
}

std::string describe_narrowing(const NarrowReport& report, const NarrowOptions& options) {
  constexpr size_t kMostListed = 8;
  std::string text =
      absl::StrCat("\n", count_of(report.narrowed, "op"), " in ", to_string(options.dtype),
                   ", with ", count_of(report.casts, "Cast"), " added\n");
  std::vector<std::pair<std::string, std::vector<const OpSummary*>>> groups;
  for (const NarrowReport::Kept& kept : report.kept) {
    const auto group = std::find_if(groups.begin(), groups.end(),
                                    [&](const auto& other) { return other.first == kept.reason; });
    (group == groups.end() ? groups.emplace_back(kept.reason, 0) : *group)
        .second.push_back(&kept.layer);
  }
  for (const auto& [reason, layers] : groups) {
    absl::StrAppend(&text, count_of(layers.size(), "op"), " kept in f32, since ", reason, ":\n");
    for (size_t i = 0; i < std::min(layers.size(), kMostListed); ++i)
      absl::StrAppend(&text, "  ", layers[i]->to_string(), "\n");
    if (layers.size() > kMostListed)
      absl::StrAppend(&text, "  and ", layers.size() - kMostListed, " more\n");
  }
  if (options.data.size == 0) return text + "The error is not known, since there is no --data.\n";
  absl::StrAppendFormat(&text, "On %s, the relative error of the outputs is at most %.2g.\n",
                        count_of(options.data.size, "sample"), report.error);
  if (report.narrowed == 0 && !report.kept.empty())
    text += "A larger --tolerance may let ops be narrowed.\n";
  if (report.changed_elements > 0)
    absl::StrAppend(&text, "In the outputs that are not floats, ",
                    count_of(report.changed_elements, "element"), " changed.\n");
  return text;
}

// A model that came from ONNX, or is lowered to it, gets only what its opset holds.
absl::StatusOr<std::unique_ptr<Graph>> narrow(Invocation& invocation, Rewriting& rewriting,
                                              const EntryPoint& entry, std::unique_ptr<Graph> graph,
                                              DType dtype, std::string& summary) {
  constexpr int64_t kFirstOpsetOfBrainConv = 22;
  NarrowOptions options{
      dtype, {}, std::make_shared<Backend>(invocation.options().backend), &entry.module().unit()};
  COCO_ASSIGN_OR_RETURN(options.tolerance, given_tolerance(invocation));
  COCO_ASSIGN_OR_RETURN(options.data, read_dataset(invocation, *graph));
  if (dtype == DType::kBF16 && !invocation.has("opset") &&
      onnx_opset(*graph).value_or(kFirstOpsetOfBrainConv) < kFirstOpsetOfBrainConv) {
    absl::StatusOr<std::unique_ptr<Graph>> raised =
        rewriting.lower(*graph, {*onnx_target(kFirstOpsetOfBrainConv)});
    if (!raised.ok())
      return with_context(raised.status(),
                          "many ops need opset 22 for bf16; --opset can name another");
    graph = *std::move(raised);
    summary = "\nThe opset is raised to 22, which many ops need for bf16.";
  }
  if (const absl::StatusOr<Target> own = onnx_target(onnx_opset(*graph).value_or(0)); own.ok())
    options.accepts = [target = *own](const Op* op) {
      return target.accepts(op) || !target.may_accept(op->kind());
    };
  NarrowReport report;
  COCO_ASSIGN_OR_RETURN(graph, narrow_floats(*graph, options, &report));
  summary += describe_narrowing(report, options);
  return graph;
}

}  // namespace

absl::Status opt_command(Invocation& invocation) {
  COCO_ASSIGN_OR_RETURN(const std::string output, model_to_write(invocation));
  COCO_ASSIGN_OR_RETURN(const DType dtype, given_float(invocation));
  COCO_ASSIGN_OR_RETURN(const std::vector<Target> targets, given_targets(invocation));
  purpose_of(invocation) = Purpose::kOptimize;
  Rewriting rewriting(invocation, output);
  COCO_ASSIGN_OR_RETURN(EntryPoint entry, rewriting.read());
  COCO_RETURN_IF_ERROR(rewriting.simplify(entry, targets));
  if (targets.empty() && dtype == DType::kUnknown) return rewriting.finish(entry, nullptr);

  COCO_ASSIGN_OR_RETURN(std::unique_ptr<Graph> graph, rewriting.flatten(entry));
  if (!targets.empty()) {
    COCO_ASSIGN_OR_RETURN(graph, rewriting.lower(*graph, targets));
  }
  std::string summary;
  if (dtype != DType::kUnknown) {
    COCO_ASSIGN_OR_RETURN(graph,
                          narrow(invocation, rewriting, entry, std::move(graph), dtype, summary));
  }
  const std::shared_ptr<const Graph> result = std::move(graph);
  COCO_ASSIGN_OR_RETURN(entry, entry.with_graph(invocation, result));
  return rewriting.finish(entry, result.get(), summary);
}

}  // namespace coco::internal
