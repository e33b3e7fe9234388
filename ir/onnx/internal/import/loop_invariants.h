// The types of a Loop's arguments, which must hold in every iteration.
#ifndef COCO_IR_ONNX_INTERNAL_IMPORT_LOOP_INVARIANTS_H_
#define COCO_IR_ONNX_INTERNAL_IMPORT_LOOP_INVARIANTS_H_

#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/block.h"
#include "coco/ir/onnx/internal/proto/model_outline.h"

namespace coco::internal::onnx {

// Finds them by induction. A body is imported on the guess that carried values keep their fixed
// sizes, and again with a weaker guess if its outputs do not bear that out. Failures are remembered
// for each body, so nested loops add to the number of attempts and do not multiply it.
//
// In both methods, `block` is of the Opaque op that a node is while its subgraphs are imported.
class LoopInvariants {
 public:
  // For the next argument of `block`. Nothing if its op is no Loop.
  std::optional<Type> guess(const GraphOutline& body, const Block* block,
                            const Type& declared) const;
  // Whether the guesses hold of the finished block. If not, later ones will be weaker.
  bool confirm(const GraphOutline& body, const Block* block);

 private:
  struct Failures {
    int count = 0;
    std::vector<Type> survivors;  // What was left of the last guess for each argument.
  };

  absl::flat_hash_map<const GraphOutline*, Failures> failures_;
};

// For the next argument of `block`, as above. Nothing if its op is no Scan.
std::optional<Type> scan_argument_type(const Block* block);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_IMPORT_LOOP_INVARIANTS_H_
