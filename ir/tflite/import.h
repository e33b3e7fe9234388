// Reading .tflite files. See docs/tflite.md.
#ifndef COCO_IR_TFLITE_IMPORT_H_
#define COCO_IR_TFLITE_IMPORT_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "coco/ir/module/module.h"
#include "coco/ir/tflite/custom.h"

namespace coco {

struct TfliteImportOptions {
  UnitOptions unit{};
  // Gives the ops of ONNX, with their channels first, and not those that are nearest to the file's.
  // An integer operator is then a float op between DequantizeLinear and QuantizeLinear, which is
  // not bit-exact. Inputs and outputs keep their layout.
  bool plain = false;
  // Refuses an operator whose operands do not suit it, which otherwise becomes an Opaque op. It
  // also refuses a shape that is declared wrongly, or has a size beyond i32.
  bool strict = false;
  TfliteCustomOperators custom_operators{};
  // Is told of each such case.
  std::function<void(const std::string& warning)> warn{};
};

// A module whose `forward` is the first subgraph. The others are the methods `subgraph_1` and so
// on. Weights are mapped, so the file must not be changed in place while any is in use. Whatever
// coco does not model becomes an Opaque op.
absl::StatusOr<Module> load_tflite(const std::string& path,
                                   const TfliteImportOptions& options = {});
// The same from bytes, which its tensors keep alive and point into.
absl::StatusOr<Module> parse_tflite(std::string bytes, const TfliteImportOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_TFLITE_IMPORT_H_
