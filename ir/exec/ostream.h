// operator<< for the types of :exec, and those below it.
#ifndef COCO_IR_EXEC_OSTREAM_H_
#define COCO_IR_EXEC_OSTREAM_H_

#include <ostream>

#include "coco/ir/exec/datum.h"
#include "coco/ir/graph/ostream.h"

namespace coco {

// A tensor, "[TENSOR, ...]" for a sequence, or "none".
inline std::ostream& operator<<(std::ostream& out, const Datum& datum) {
  if (!datum.is_sequence()) return out << datum.tensor();
  return out << Attribute(Attribute::List(datum.elements().begin(), datum.elements().end()));
}

}  // namespace coco

#endif  // COCO_IR_EXEC_OSTREAM_H_
