#ifndef COCO_IR_COMPARE_OP_SUMMARY_H_
#define COCO_IR_COMPARE_OP_SUMMARY_H_

#include <string>

#include "coco/core/location.h"
#include "coco/ir/graph/op.h"

namespace coco {

// An op as a report shows it. It stays valid when the op is gone.
struct OpSummary {
  static OpSummary of(const Op* op);
  // `Conv2D "stem"`, and its location if that says more.
  std::string to_string() const;

  std::string kind;
  std::string name;  // Its own, or else its result's.
  Location location;
};

}  // namespace coco

#endif  // COCO_IR_COMPARE_OP_SUMMARY_H_
