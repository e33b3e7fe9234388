#include "coco/ir/quant/quantize.h"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/command/compiling.h"
#include "coco/ir/command/entry_point.h"
#include "coco/ir/command/internal/subcommands/rewriting.h"
#include "coco/ir/command/internal/subcommands/subcommands.h"
#include "coco/ir/command/internal/subcommands/targets.h"
#include "coco/ir/lower/lower.h"
#include "coco/ir/onnx/opset.h"
#include "coco/ir/onnx/target.h"

namespace coco::internal {
namespace {

absl::Status read_scheme(Invocation& invocation, QuantizationScheme& scheme) {
  for (const std::string& word : invocation.split_values("scheme")) {
    if (word == "per-tensor") {
      scheme.per_channel = false;
    } else if (word == "symmetric") {
      scheme.symmetric = true;
    } else if (word == "powers-of-two") {
      scheme.powers_of_two = true;
    } else if (word == "7-bit-weights") {
      scheme.weight_bits = 7;
    } else if (word == "int16") {
      scheme.activations = DType::kI16;
    } else {
      return invocation.misuse(
          "--scheme has ", quote(word),
          ", expected per-tensor, symmetric, powers-of-two, 7-bit-weights or int16");
    }
  }
  return absl::OkStatus();
}

absl::Status read_method(Invocation& invocation, QuantizeOptions& options) {
  const std::string name =
      invocation.value("calibrate", invocation.has("percentile") ? "percentile" : "least-error");
  if (name != "least-error" && name != "min-max" && name != "percentile")
    return invocation.misuse("--calibrate is ", quote(name),
                             ", expected least-error, min-max or percentile");
  options.method = name == "min-max"      ? RangeMethod::kMinMax
                   : name == "percentile" ? RangeMethod::kPercentile
                                          : RangeMethod::kLeastError;
  if (invocation.has("percentile") &&
      (name != "percentile" ||
       !absl::SimpleAtod(invocation.value("percentile"), &options.percentile) ||
       options.percentile <= 50 || options.percentile > 100))
    return invocation.misuse(
        "--percentile is above 50 and at most 100, and for --calibrate percentile alone");
  for (const std::string& step : invocation.split_values("without")) {
    if (step != "equalizing" && step != "bias-correction")
      return invocation.misuse("--without has ", quote(step),
                               ", expected equalizing or bias-correction");
    (step == "equalizing" ? options.equalize : options.correct_biases) = false;
  }
  for (const char* flag : {"calibrate", "percentile", "without"}) {
    if (invocation.has(flag) && invocation.has("ranges"))
      return invocation.misuse("--", flag,
                               " is for calibrating, and --ranges takes the place of that");
  }
  return absl::OkStatus();
}

absl::StatusOr<QuantizeOptions> given_options(Invocation& invocation,
                                              absl::Span<const Target> targets) {
  if (!invocation.has("data") && !invocation.has("ranges"))
    return invocation.misuse(
        "found no --data, expected real inputs to calibrate on, or else --ranges");
  if (targets.size() > 1) return invocation.misuse("--target names several, expected one");
  QuantizeOptions options;
  if (!targets.empty()) options.scheme = targets[0].quantization_scheme();
  COCO_RETURN_IF_ERROR(read_scheme(invocation, options.scheme));
  COCO_RETURN_IF_ERROR(read_method(invocation, options));
  if (invocation.has("min-snr")) {
    const std::string text = invocation.value("min-snr");
    if (!absl::SimpleAtod(text, &options.min_snr.emplace()) || !std::isfinite(*options.min_snr))
      return invocation.misuse("--min-snr is ", quote(text), ", expected decibels, such as 30");
    if (!invocation.has("data"))
      return invocation.misuse("--min-snr is measured on --data, which is not given");
  }
  if (const std::string text = invocation.value("threads", "0");
      !absl::SimpleAtoi(text, &options.threads))
    return invocation.misuse("--threads is ", quote(text), ", expected a whole number");
  options.integer_io = invocation.has("integer-io");
  options.backend = std::make_shared<Backend>(invocation.options().backend);
  if (invocation.has("ranges")) {
    COCO_ASSIGN_OR_RETURN(const std::string text, invocation.read(invocation.value("ranges")));
    COCO_ASSIGN_OR_RETURN(options.calibration,
                          Calibration::parse(text, invocation.value("ranges")));
  }
  return options;
}

bool matches_layer(const std::string& pattern, const Op* op) {
  const OpSummary layer = OpSummary::of(op);
  for (const std::string& name :
       {layer.kind, std::string(absl::StripPrefix(layer.kind, "ChannelsLast")), layer.name,
        op->result()->name(), layer.location.to_string()}) {
    if (name == pattern || fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return true;
  }
  return false;
}

// The model's own opset, or the first that holds the scheme. Nothing unless it is for ONNX.
std::optional<int64_t> opset_for(const Invocation& invocation, const Graph& graph,
                                 const QuantizationScheme& scheme, const std::string& output) {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(output).extension().string());
  const std::string format = invocation.value("to", extension.substr(extension.empty() ? 0 : 1));
  const std::optional<int64_t> own = onnx_opset(graph);
  if (!own || format == "tflite") return std::nullopt;
  return std::max<int64_t>(*own, scheme.activations == DType::kI16 ? 21
                                 : scheme.per_channel              ? 13
                                                                   : 10);
}

absl::Status check_reports(Invocation& invocation, const std::string& output) {
  std::vector<std::string> paths = {output, invocation.operands()[0]};
  for (const char* flag : {"report", "save-ranges"}) {
    if (!invocation.has(flag)) continue;
    if (std::count(paths.begin(), paths.end(), invocation.value(flag)) > 0)
      return invocation.misuse("--", flag, " needs a file of its own");
    paths.push_back(invocation.value(flag));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status quantize_command(Invocation& invocation) {
  COCO_ASSIGN_OR_RETURN(const std::string output, model_to_write(invocation));
  COCO_RETURN_IF_ERROR(check_reports(invocation, output));
  COCO_ASSIGN_OR_RETURN(std::vector<Target> targets, given_targets(invocation));
  COCO_ASSIGN_OR_RETURN(QuantizeOptions options, given_options(invocation, targets));
  purpose_of(invocation) = Purpose::kOptimize;
  Rewriting rewriting(invocation, output);
  COCO_ASSIGN_OR_RETURN(EntryPoint entry, rewriting.read());
  COCO_ASSIGN_OR_RETURN(std::shared_ptr<Graph> graph, rewriting.flatten(entry));
  COCO_RETURN_IF_ERROR(apply_shape_flags(invocation, *graph));
  COCO_RETURN_IF_ERROR(apply_layout_flags(invocation, *graph));
  COCO_ASSIGN_OR_RETURN(options.data, read_dataset(invocation, *graph));

  std::string summary;
  const std::optional<int64_t> opset = opset_for(invocation, *graph, options.scheme, output);
  if (opset && targets.empty()) {
    COCO_ASSIGN_OR_RETURN(Target target, onnx_target(*opset));
    targets.push_back(std::move(target));
    if (opset != onnx_opset(*graph)) {
      // Calibration takes long, so what stands in the way is found first.
      const absl::Status status = lower(*graph, targets, {{options.backend}}).status();
      COCO_RETURN_IF_ERROR(with_context(status, absl::StrCat("the scheme needs opset ", *opset)));
      summary = absl::StrCat("The opset is raised to ", *opset, ", which the scheme needs.\n");
    }
  }

  const std::vector<std::string> patterns = invocation.values("keep");
  std::vector<bool> has_matched(patterns.size());
  options.keep_float = [&](const Op* op) {
    bool is_kept = false;
    for (size_t i = 0; i < patterns.size(); ++i) {
      if (matches_layer(patterns[i], op)) has_matched[i] = is_kept = true;
    }
    return is_kept;
  };
  QuantizeReport report;
  {
    Progress progress(invocation.console());
    options.progress = [&](absl::string_view step, size_t done, size_t total) {
      progress.show(absl::StrCat(step, ": sample ", done, " of ", total));
    };
    COCO_ASSIGN_OR_RETURN(graph, quantize(*graph, options, &report));
  }
  for (size_t i = 0; i < patterns.size(); ++i) {
    if (!has_matched[i])
      report.warnings.push_back(
          absl::StrCat("--keep ", quote(patterns[i]), " matches no layer that would be quantised"));
  }
  for (const std::string& warning : report.warnings) rewriting.warn(warning);
  if (invocation.has("save-ranges"))
    COCO_RETURN_IF_ERROR(
        invocation.write(invocation.value("save-ranges"), report.calibration.to_string()));
  if (invocation.has("report"))
    COCO_RETURN_IF_ERROR(invocation.write(
        invocation.value("report"),
        report.to_html("Quantising " +
                       std::filesystem::path(invocation.operands()[0]).filename().string())));

  if (!targets.empty()) {
    COCO_ASSIGN_OR_RETURN(graph, rewriting.lower(*graph, targets));
  }
  COCO_ASSIGN_OR_RETURN(entry, entry.with_graph(invocation, graph));
  return rewriting.finish(entry, nullptr, summary + report.to_string());
}

}  // namespace coco::internal
