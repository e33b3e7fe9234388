// A frontend for ResNet-50 v1.5, laid out and named as in torchvision.
#ifndef COCO_EXAMPLES_RESNET50_RESNET50_H_
#define COCO_EXAMPLES_RESNET50_RESNET50_H_

#include <cstdint>
#include <memory>

#include "coco/ir/ir.h"

namespace resnet50 {

// From `images`, f32[N,3,224,224], to `logits`, f32[N,1000]. The weights are random, and the same
// on every run.
absl::StatusOr<std::unique_ptr<coco::Graph>> build();

// Replaces each GlobalAvgPool with an AvgPool2D and each Flatten with a Reshape, where the sizes
// are known, as for a target that has only those. The graph computes the same numbers.
absl::Status lower(coco::Graph& graph);

// The elements of the constants that `op` reads and that training would change.
int64_t count_parameters(const coco::Op* op);
int64_t count_parameters(const coco::Graph& graph);

template <class T>
int count_ops(const coco::Graph& graph) {
  int count = 0;
  for (const coco::Op* op : graph.body()->ops()) count += coco::isa<T>(op) ? 1 : 0;
  return count;
}

}  // namespace resnet50

#endif  // COCO_EXAMPLES_RESNET50_RESNET50_H_
