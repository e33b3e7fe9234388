// Writing .tflite files. See docs/tflite.md.
#ifndef COCO_IR_TFLITE_EXPORT_H_
#define COCO_IR_TFLITE_EXPORT_H_

#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "coco/ir/lower/lower.h"
#include "coco/ir/memory/packing.h"
#include "coco/ir/memory/report.h"
#include "coco/ir/module/module.h"
#include "coco/ir/tflite/custom.h"

namespace coco {

// For storing a plan of memory, which TFLite Micro reads. See docs/memory.md.
struct TflitePlanOptions {
  // Each may be turned off, as for a vendor's kernels that cannot work in place.
  bool views = true;
  bool in_place = true;
  bool reordering = true;
  PackOptions packing{};
};

struct TfliteExportOptions {
  // The method of a module to write.
  std::string method = "forward";
  // For simplifying and lowering. The backend is cpu::backend() by default, and `symbols` says what
  // the Call ops of a lone graph mean.
  LowerOptions lowering{};
  TfliteCustomOperators custom_operators{};
  // Is told of what is left out, and of whatever may change the numbers.
  std::function<void(const std::string& warning)> warn{};
  // With it, the file gets a plan in the place of any earlier one. Each size must then be known, or
  // have a default.
  std::optional<TflitePlanOptions> plan{};
};

struct TfliteExportReport {
  MemoryReport memory;  // With TfliteExportOptions::plan.
};

// Each simplifies a copy of the graph and lowers it to tflite_target(), unless it came from TFLite
// or has been lowered to it, and TFLite still has all its ops. It fails with the legaliser's
// report. It replaces the file all at once, so that may be the one that the model came from. The
// bytes depend on the model alone.
absl::Status save_tflite(const Module& module, const std::string& path,
                         const TfliteExportOptions& options = {},
                         TfliteExportReport* report = nullptr);
absl::Status save_tflite(const Graph& graph, const std::string& path,
                         const TfliteExportOptions& options = {},
                         TfliteExportReport* report = nullptr);

// The bytes of that file.
absl::StatusOr<std::string> serialize_tflite(const Module& module,
                                             const TfliteExportOptions& options = {},
                                             TfliteExportReport* report = nullptr);
absl::StatusOr<std::string> serialize_tflite(const Graph& graph,
                                             const TfliteExportOptions& options = {},
                                             TfliteExportReport* report = nullptr);

}  // namespace coco

#endif  // COCO_IR_TFLITE_EXPORT_H_
