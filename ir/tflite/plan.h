// Storing a plan of memory in a .tflite file, for TFLite Micro. See docs/memory.md.
#ifndef COCO_IR_TFLITE_PLAN_H_
#define COCO_IR_TFLITE_PLAN_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "coco/ir/memory/packing.h"
#include "coco/ir/memory/report.h"

namespace coco {

struct TflitePlanOptions {
  // Each may be turned off, as for optimised kernels that cannot work in place.
  bool views = true;
  bool in_place = true;
  bool reordering = true;
  PackOptions packing{};
  // Is told of operators whose scratch or subgraphs are not counted.
  std::function<void(const std::string& warning)> warn{};
};

// The bytes of a file, with an offset for each tensor of its first subgraph that is neither a
// constant nor a variable. Tensors have the sizes that Micro gives them: those of `shape`, whatever
// `shape_signature` says. Operators may change their order, and an earlier plan is replaced.
absl::StatusOr<std::string> plan_tflite(std::string bytes, const TflitePlanOptions& options = {},
                                        MemoryReport* report = nullptr);

}  // namespace coco

#endif  // COCO_IR_TFLITE_PLAN_H_
