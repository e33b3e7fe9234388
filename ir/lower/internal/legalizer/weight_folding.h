// Computing the weights that a lowering moves about.
#ifndef COCO_IR_LOWER_INTERNAL_LEGALIZER_WEIGHT_FOLDING_H_
#define COCO_IR_LOWER_INTERNAL_LEGALIZER_WEIGHT_FOLDING_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/rewrite/rewriter.h"

namespace coco::lowering {

// Folds an op that only moves or casts the elements of constants. The general folding would refuse
// a large weight, since the op that is being lowered still holds the old one.
class WeightFolder {
 public:
  bool fold(const Op* op, Rewriter& rewriter);
  // A search for a route moves the same weights again and again, so it remembers them until the
  // next op's begins. If other ops read the op's weights too, it remembers them for good.
  void begin_route(const Op* op);

 private:
  struct Folded {
    AnyAttributes attributes;
    std::vector<Datum> operands;
    std::vector<Datum> results;
  };

  absl::flat_hash_map<uint64_t, Folded> folded_;
  std::vector<uint64_t> passing_;  // The keys to forget.
  bool is_shared_ = false;
};

// Leaves one Constant for each weight that was folded once for several ops of the block.
void merge_shared_weights(Block* block);

}  // namespace coco::lowering

#endif  // COCO_IR_LOWER_INTERNAL_LEGALIZER_WEIGHT_FOLDING_H_
