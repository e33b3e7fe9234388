#ifndef COCO_IR_MODULE_OBJECT_H_
#define COCO_IR_MODULE_OBJECT_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "coco/ir/module/class_type.h"
#include "coco/ir/module/stack.h"

namespace coco {

// A row of slots, which its ClassType names, held by std::shared_ptr. Any thread may use it.
class Object {
 public:
  // `on_delete` runs exactly once, when the last reference goes, while the slots are still there.
  explicit Object(std::shared_ptr<ClassType> type,
                  std::function<void(Object&)> on_delete = nullptr);
  ~Object();

  const std::shared_ptr<ClassType>& type() const { return type_; }

  // `index` is one of the type's. A slot that was never set holds None.
  StackValue slot(size_t index) const;
  void set_slot(size_t index, StackValue value);

 private:
  void check_index(const char* call, size_t index) const;

  const std::shared_ptr<ClassType> type_;
  const std::function<void(Object&)> on_delete_;
  mutable std::mutex mutex_;
  std::vector<StackValue> slots_;
};

}  // namespace coco

#endif  // COCO_IR_MODULE_OBJECT_H_
