#include "coco/ir/module/parameter.h"

#include "coco/core/status.h"

namespace coco {

Parameter::Parameter(Tensor value)
    : cell_(std::make_shared<Object>(std::make_shared<ClassType>("Parameter"))) {
  COCO_CHECK(value, "Parameter", "the tensor is null");
  cell_->set_slot(*cell_->type()->add_slot("value"), std::move(value));
}

absl::Status Parameter::set(Tensor value) const {
  const Tensor present = this->value();
  if (!value || value.type() != present.type()) {
    return error("the new value is ", value ? value.type().to_string() : "null", ", expected ",
                 present.type().to_string());
  }
  cell_->set_slot(0, std::move(value));
  return absl::OkStatus();
}

}  // namespace coco
