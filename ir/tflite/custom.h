// Your ops, and your chip's partitions, as custom operators of a .tflite file. See docs/tflite.md.
#ifndef COCO_IR_TFLITE_CUSTOM_H_
#define COCO_IR_TFLITE_CUSTOM_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/graph.h"

namespace coco {

// In each, `name` is the operator's custom code, and the bytes are its options. Either function may
// be empty, for one direction only. The operator has the operands and results of what it stands
// for.
struct TfliteCustomOperators {
  struct ForOp {
    std::string name;
    const OpKind* kind;
    std::function<absl::StatusOr<std::string>(const Op*)> write{};
    // Gives the op's attributes.
    std::function<absl::StatusOr<AnyAttributes>(absl::string_view bytes)> read{};
  };
  // For each Call that names `target`, as partition() leaves them.
  struct ForPartition {
    std::string name;
    std::string target;
    std::function<absl::StatusOr<std::string>(const Graph& partition)> write{};
    std::function<absl::StatusOr<std::unique_ptr<Graph>>(absl::string_view bytes)> read{};
  };

  std::vector<ForOp> ops{};
  std::vector<ForPartition> partitions{};
};

}  // namespace coco

#endif  // COCO_IR_TFLITE_CUSTOM_H_
