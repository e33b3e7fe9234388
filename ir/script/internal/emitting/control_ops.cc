#include "coco/ir/script/internal/emitting/control_ops.h"

#include "coco/ir/script/internal/emitting/operators.h"

namespace coco::internal::script {

OpenOp::~OpenOp() {
  if (op_ && !op_->parent()) op_->manager().destroy(op_);
}

absl::Status OpenOp::create(absl::string_view name, Operands operands) {
  COCO_RETURN_IF_ERROR(emitter_.locate(offset_));
  COCO_RETURN_IF_ERROR(emitter_.check_limits(offset_));
  COCO_ASSIGN_OR_RETURN(const OpKind* kind, emitter_.find_op(name, offset_));
  op_ = emitter_.builder().manager().create(AnyAttributes(*kind), operands);
  emitter_.note_spare_ops();
  return absl::OkStatus();
}

absl::Status OpenIf::open(const Item& condition) {
  COCO_ASSIGN_OR_RETURN(Value * value,
                        emitter_.to_value(condition, DType::kBool, "the condition", offset_));
  return create("If", {value});
}

Value* OpenIf::result_for(std::pair<Value*, Value*> outputs) {
  Value*& result = results_[outputs];
  if (result) return result;
  op_->block(If::kThen)->add_output(outputs.first);
  op_->block(If::kElse)->add_output(outputs.second);
  return result = op_->add_result({});
}

absl::StatusOr<Item> OpenIf::merge(const Item& a, const Item& b) {
  if (identical(a, b) || a.unusable()) return a;
  if (b.unusable()) return b;
  emitter_.batch().budget().charge(a);
  const Form first = Form::of(a);
  const Form second = Form::of(b);
  if (const std::optional<Form> form = join(first, second)) return merge_in_form(a, b, *form);
  return unusable(offset_, absl::StrCat("is ", first.describe(), " on one path and ",
                                        second.describe(), " on another"));
}

absl::StatusOr<Item> OpenIf::merge_in_form(const Item& a, const Item& b, const Form& form) {
  if (identical(a, b)) return a;
  if (form.is_group()) {
    std::vector<Item> items;
    for (size_t i = 0; i < form.parts.size(); ++i) {
      COCO_ASSIGN_OR_RETURN(items.emplace_back(),
                            merge_in_form(a.group()->items[i], b.group()->items[i], form.parts[i]));
    }
    return form.assemble(std::move(items));
  }
  if (a.get<bool>() && b.get<bool>()) {
    const Item condition{op_->operand(0)};
    return *a.get<bool>() ? condition : unary(emitter_, "not", condition, offset_);
  }
  Value* outputs[2] = {};
  for (const If::Branch branch : {If::kThen, If::kElse}) {
    COCO_RETURN_IF_ERROR(inside(branch, [&]() -> absl::Status {
      COCO_ASSIGN_OR_RETURN(outputs[branch],
                            value_in_form(emitter_, branch == If::kThen ? a : b, form, offset_));
      return absl::OkStatus();
    }));
  }
  return form.wrap(result_for({outputs[0], outputs[1]}));
}

absl::StatusOr<Item> OpenIf::pass_out(If::Branch branch, const Item& item, const Item& spare) {
  emitter_.batch().budget().charge(item);
  const auto in_order = [&](Value* own, Value* other) {
    return branch == If::kThen ? std::pair(own, other) : std::pair(other, own);
  };
  Value* at_hand = spare.run_time_value();
  // Paths that share a result need no second If where they meet again.
  if (const auto found = results_.find(in_order(item.run_time_value(), at_hand));
      found != results_.end() && item.type() == at_hand->type()) {
    return item.with_value(found->second);
  }
  return replace_values(item, op_->block(branch), [&](Value* value) -> absl::StatusOr<Value*> {
    if (at_hand && at_hand->type() == value->type()) return result_for(in_order(value, at_hand));
    Value* other = nullptr;
    COCO_RETURN_IF_ERROR(inside(branch == If::kThen ? If::kElse : If::kThen, [&]() -> absl::Status {
      COCO_ASSIGN_OR_RETURN(other, stand_in(emitter_, value, offset_));
      return absl::OkStatus();
    }));
    return result_for(in_order(value, other));
  });
}

absl::Status OpenIf::close() {
  if (op_->num_results() == 0 && is_free_of_effects(op_)) return absl::OkStatus();
  return emitter_.insert(op_, offset_);
}

absl::Status OpenLoop::open(const Item& trip_count, const Item& condition) {
  for (const Item* item : {&trip_count, &condition}) {
    Value*& operand = operands_.emplace_back();
    if (item->is_none()) continue;
    COCO_ASSIGN_OR_RETURN(operand,
                          emitter_.to_value(*item, DType::kUnknown, "the loop's bound", offset_));
  }
  COCO_RETURN_IF_ERROR(create("Loop", {}));
  body()->add_argument(Type(DType::kI64, {}));
  body()->add_output(body()->add_argument(Type(DType::kBool, {})));
  return absl::OkStatus();
}

Value* OpenLoop::add_first(Value* first, const Type& type) {
  operands_.push_back(first);
  return body()->add_argument(type);
}

Value* OpenLoop::add_next(Value* next) {
  body()->add_output(next);
  return op_->add_result({});
}

absl::StatusOr<Value*> OpenLoop::value_in_body(const Item& item, const Form& form) {
  absl::StatusOr<Value*> value;
  COCO_RETURN_IF_ERROR(inside([&] {
    value = value_in_form(emitter_, item, form, offset_);
    return value.status();
  }));
  return value;
}

absl::StatusOr<Item> OpenLoop::enter(const Item& first, const Form& form) {
  emitter_.batch().budget().charge(1);
  if (form.kind == Form::kFixed) return form.fixed;
  if (!form.is_group()) {
    COCO_ASSIGN_OR_RETURN(Value * value, value_in_form(emitter_, first, form, offset_));
    return form.wrap(add_first(value, form.type));
  }
  std::vector<Item> items;
  for (size_t i = 0; i < form.parts.size(); ++i) {
    COCO_ASSIGN_OR_RETURN(items.emplace_back(), enter(first.group()->items[i], form.parts[i]));
  }
  return form.assemble(std::move(items));
}

absl::StatusOr<Item> OpenLoop::leave(const Item& next, const Form& form) {
  if (form.kind == Form::kFixed) return form.fixed;
  if (!form.is_group()) {
    COCO_ASSIGN_OR_RETURN(Value * value, value_in_body(next, form));
    return form.wrap(results_[value] = add_next(value));
  }
  std::vector<Item> items;
  for (size_t i = 0; i < form.parts.size(); ++i) {
    COCO_ASSIGN_OR_RETURN(items.emplace_back(), leave(next.group()->items[i], form.parts[i]));
  }
  return form.assemble(std::move(items));
}

absl::StatusOr<Item> OpenLoop::pass_out(const Item& item) {
  emitter_.batch().budget().charge(item);
  return replace_values(item, body(), [&](Value* value) -> absl::StatusOr<Value*> {
    if (const auto found = results_.find(value); found != results_.end()) return found->second;
    COCO_ASSIGN_OR_RETURN(Value * first, stand_in(emitter_, value, offset_));
    add_first(first, join_types(first->type(), value->type()).value_or(Type()));
    return results_[value] = add_next(value);
  });
}

absl::StatusOr<Item> OpenLoop::pass_out_flag(bool first, const Item& flag) {
  if (identical(flag, {first})) return flag;
  const Form form = Form::of({first});
  COCO_RETURN_IF_ERROR(enter({first}, form).status());
  COCO_ASSIGN_OR_RETURN(Value * value, value_in_body(flag, form));
  return Item{add_next(value)};
}

absl::Status OpenLoop::close(const Item& goes_on) {
  if (!goes_on.is_none()) {
    COCO_ASSIGN_OR_RETURN(Value * value, value_in_body(goes_on, Form::of({true})));
    body()->set_output(0, value);
  }
  op_->set_operands(operands_);
  return emitter_.insert(op_, offset_);
}

}  // namespace coco::internal::script
