// operator<< for the types of :module, and those below it.
#ifndef COCO_IR_MODULE_OSTREAM_H_
#define COCO_IR_MODULE_OSTREAM_H_

#include <ostream>

#include "coco/ir/exec/ostream.h"
#include "coco/ir/module/schema.h"
#include "coco/ir/module/stack.h"

namespace coco {

inline std::ostream& operator<<(std::ostream& out, const StackValue& value) {
  return out << value.describe();
}
inline std::ostream& operator<<(std::ostream& out, const StackType& type) {
  return out << type.to_string();
}
inline std::ostream& operator<<(std::ostream& out, const FunctionSchema& schema) {
  return out << schema.to_string();
}

}  // namespace coco

#endif  // COCO_IR_MODULE_OSTREAM_H_
