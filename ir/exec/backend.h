#ifndef COCO_IR_EXEC_BACKEND_H_
#define COCO_IR_EXEC_BACKEND_H_

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/exec/kernel.h"

namespace coco {

// A table of kernels. Constant, If, Loop, Scan and Call need none, and nor does a composite op
// whose definition the table covers.
class Backend {
 public:
  // Replaces any earlier kernel for that kind.
  template <class T>
  Backend& add(Kernel kernel) {
    return add(kind_of<T>(), std::move(kernel));
  }
  Backend& add(const OpKind& kind, Kernel kernel) {
    COCO_CHECK(kernel, "Backend::add", "the kernel is empty");
    kernels_[kind.identity()] = std::move(kernel);
    return *this;
  }
  Backend& remove(const OpKind& kind) {
    kernels_.erase(kind.identity());
    return *this;
  }

  // Null if there is none. Valid until the table changes.
  const Kernel* find(const OpKind& kind) const {
    const auto found = kernels_.find(kind.identity());
    return found == kernels_.end() ? nullptr : &found->second;
  }

 private:
  absl::flat_hash_map<uint64_t, Kernel> kernels_;
};

}  // namespace coco

#endif  // COCO_IR_EXEC_BACKEND_H_
