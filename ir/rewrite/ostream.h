// operator<< for the types of :rewrite, and those below it.
#ifndef COCO_IR_REWRITE_OSTREAM_H_
#define COCO_IR_REWRITE_OSTREAM_H_

#include <ostream>

#include "coco/ir/exec/ostream.h"
#include "coco/ir/rewrite/context.h"
#include "coco/ir/rewrite/rule.h"

namespace coco {

// "exact", "rounding", "lossy" or "integer steps".
std::ostream& operator<<(std::ostream& out, Contract contract);
// A table of the passes, and one of the rules that changed something.
std::ostream& operator<<(std::ostream& out, const PassReport& report);

}  // namespace coco

#endif  // COCO_IR_REWRITE_OSTREAM_H_
