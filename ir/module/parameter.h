#ifndef COCO_IR_MODULE_PARAMETER_H_
#define COCO_IR_MODULE_PARAMETER_H_

#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "coco/ir/module/object.h"

namespace coco {

// A tensor that can be set. Copies refer to the same one, so adding a Parameter to a module twice,
// or to two modules, ties them. Any thread may use it.
class Parameter {
 public:
  explicit Parameter(Tensor value);

  Tensor value() const {
    COCO_CHECK(cell_, "Parameter", "it has been moved from");
    return cell_->slot(0).to_tensor();
  }
  // Takes effect from the next run. Fails unless it has the present value's type, which the graphs
  // that read it were built for.
  absl::Status set(Tensor value) const;

  // Whether the two are tied.
  friend bool operator==(const Parameter& a, const Parameter& b) { return a.cell_ == b.cell_; }
  friend bool operator!=(const Parameter& a, const Parameter& b) { return !(a == b); }
  template <class State>
  friend State AbslHashValue(State state, const Parameter& parameter) {
    return State::combine(std::move(state), parameter.cell_.get());
  }

 private:
  friend class Module;
  explicit Parameter(std::shared_ptr<Object> cell) : cell_(std::move(cell)) {}

  std::shared_ptr<Object> cell_;  // Of one slot. It is what the module's own slot holds.
};

struct NamedParameter {
  std::string path;  // "layer1.conv.weight"
  Parameter parameter;
};

}  // namespace coco

#endif  // COCO_IR_MODULE_PARAMETER_H_
