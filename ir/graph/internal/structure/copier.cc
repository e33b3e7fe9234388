#include "coco/ir/graph/internal/structure/copier.h"

#include <string>
#include <vector>

#include "coco/ir/graph/internal/structure/access.h"

namespace coco::internal {

Value* Copier::mapped(const Value* value) {
  if (!value) return nullptr;
  if (Value* found = mapping_[value]) return found;
  Value* stand_in = outside_(value);
  mapping_.add(value, stand_in);
  return stand_in;
}

void Copier::adopt(const Value* from, Value* to) {
  to->set_type(from->type());
  to->set_name(std::string(Access::name(from)));
  to->set_metadata(Access::metadata(from));
  mapping_.add(from, to);
}

Op* Copier::copy(const Op* op) {
  std::vector<Value*> operands;
  for (const Value* operand : op->operands()) operands.push_back(mapped(operand));
  Op* twin = target_.create(op->any_attributes(), operands);
  mapping_.add(op, twin);
  twin->set_location(Access::location(op));
  twin->set_name(std::string(Access::name(op)));
  twin->set_metadata(Access::metadata(op));
  for (size_t i = 0; i < op->num_results(); ++i) {
    adopt(op->result(i), i < twin->num_results() ? twin->result(i) : twin->add_result({}));
  }
  for (size_t i = 0; i < op->num_blocks(); ++i) {
    const Block* from = op->block(i);
    Block* to = i < twin->num_blocks() ? twin->block(i) : twin->add_block();
    for (const Value* argument : from->arguments()) adopt(argument, to->add_argument({}));
    for (const Op* inner : from->ops()) to->append(copy(inner));
    for (size_t j = 0; j < from->num_outputs(); ++j)
      to->add_output(from->output_name(j), mapped(from->output(j)));
  }
  return twin;
}

}  // namespace coco::internal
