#include "coco/ir/module/builtin_function.h"

#include <utility>

#include "coco/core/located_status.h"
#include "coco/ir/module/internal/calling/runnable.h"
#include "coco/ir/module/internal/calling/stack_conversion.h"

namespace coco {

class BuiltinFunction::Body final : public internal::Runnable {
 public:
  Body(const Function& function, FunctionSchema schema, Builtin builtin)
      : name(function.qualname().str()),
        visible(schema),
        whole(std::move(schema)),
        builtin(std::move(builtin)) {
    if (function.is_method())
      whole.arguments.insert(whole.arguments.begin(), {"self", StackValue::Kind::kObject});
  }

  const FunctionSchema& schema() const override { return visible; }

  void bind(const std::shared_ptr<Object>& self, Stack& stack) const override {
    stack.emplace(stack.end() - visible.arguments.size(), self);
  }

  absl::Status run(Stack& stack, const RunOptions& /*options*/) const override {
    const size_t count = whole.arguments.size();
    COCO_RETURN_IF_ERROR(internal::check_depth(name, stack, count));
    Stack arguments(stack.end() - count, stack.end());
    COCO_RETURN_IF_ERROR(
        internal::check_arguments(name, whole.arguments, absl::MakeSpan(arguments)));
    absl::StatusOr<StackValue> result = builtin(arguments);
    if (!result.ok()) return with_context(result.status(), name);
    stack.resize(stack.size() - count);
    stack.push_back(*std::move(result));
    return absl::OkStatus();
  }

  Callee callee() const override {
    return {nullptr, [self = std::static_pointer_cast<const Body>(shared_from_this())](
                         KernelContext& context) { return self->compute(context); }};
  }

  const std::string name;
  const FunctionSchema visible;
  FunctionSchema whole;
  const Builtin builtin;

 private:
  absl::Status compute(KernelContext& context) const {
    Stack stack;
    for (size_t i = 0; i < context.num_inputs(); ++i) {
      const Datum datum = context.has(i) ? context.datum(i) : Datum();
      stack.push_back(internal::to_stack_value(datum, whole.arguments[i].type));
    }
    COCO_ASSIGN_OR_RETURN(const StackValue result, result_of(std::move(stack), {}));

    const size_t count = context.num_results();
    if (count > 1 &&
        (result.kind() != StackValue::Kind::kTuple || result.to_tuple().size() != count)) {
      return error("the result of ", name, " is ", result.describe(), ", expected a tuple of ",
                   count);
    }
    for (size_t i = 0; i < count; ++i) {
      auto datum =
          internal::to_datum(count > 1 ? result.to_tuple()[i] : result, context.result_type(i));
      if (!datum.ok()) return error("the result of ", name, " ", datum.status().message());
      context.set_result(i, *std::move(datum));
    }
    return absl::OkStatus();
  }
};

BuiltinFunction::BuiltinFunction(Header header, FunctionSchema schema, Builtin builtin)
    : Function(std::move(header)),
      body_(std::make_shared<Body>(*this, std::move(schema), std::move(builtin))) {}

std::shared_ptr<BuiltinFunction> BuiltinFunction::copy() {
  const std::shared_ptr<const Body> current = *body();
  return std::shared_ptr<BuiltinFunction>(new BuiltinFunction(
      {qualname(), doc_string(), location(), is_method()}, current->visible, current->builtin));
}

absl::StatusOr<std::shared_ptr<const BuiltinFunction::Body>> BuiltinFunction::body() {
  const std::scoped_lock lock(mutex_);
  if (!body_) return internal::retired_error(*this, retired_how_);
  return body_;
}

absl::StatusOr<std::shared_ptr<const internal::Runnable>> BuiltinFunction::runnable() {
  return body();
}

absl::StatusOr<FunctionSchema> BuiltinFunction::find_schema(bool with_hidden_inputs) {
  COCO_ASSIGN_OR_RETURN(const auto current, body());
  return with_hidden_inputs ? current->whole : current->visible;
}

absl::Status BuiltinFunction::set_schema(FunctionSchema schema) {
  COCO_RETURN_IF_ERROR(schema.validate());
  COCO_ASSIGN_OR_RETURN(const auto current, body());
  if (schema.arguments.size() != current->visible.arguments.size()) {
    return error("the schema has ", internal::count_of(schema.arguments.size(), "argument"),
                 ", but ", qualname().str(), " takes ", current->visible.arguments.size());
  }
  auto next = std::make_shared<const Body>(*this, std::move(schema), current->builtin);
  const std::scoped_lock lock(mutex_);
  if (body_) body_.swap(next);
  return absl::OkStatus();
}

void BuiltinFunction::retire(const char* how) {
  std::shared_ptr<const Body> old;  // Goes after the lock: its closure may hold anything.
  const std::scoped_lock lock(mutex_);
  old.swap(body_);
  retired_how_ = how;
}

}  // namespace coco
