#ifndef COCO_IR_MODULE_BUILTIN_FUNCTION_H_
#define COCO_IR_MODULE_BUILTIN_FUNCTION_H_

#include <functional>
#include <memory>
#include <mutex>

#include "coco/ir/module/function.h"

namespace coco {

// Gets arguments that match its schema, after `self` if it is a method, so it need not capture its
// module. It may be called from many threads at once.
using Builtin = std::function<absl::StatusOr<StackValue>(absl::Span<const StackValue> arguments)>;

// A function written in C++. A graph can call one that is not a method, through a Call op.
class BuiltinFunction final : public Function {
 public:
  bool is_graph_function() const override { return false; }
  absl::Status ensure_defined() override { return runnable().status(); }
  absl::Status set_schema(FunctionSchema schema) override;

 private:
  friend class internal::Unit;
  class Body;

  BuiltinFunction(Header header, FunctionSchema schema, Builtin builtin);
  std::shared_ptr<BuiltinFunction> copy();

  absl::StatusOr<std::shared_ptr<const Body>> body();
  absl::StatusOr<FunctionSchema> find_schema(bool with_hidden_inputs) override;
  absl::StatusOr<std::shared_ptr<const internal::Runnable>> runnable() override;
  void retire(const char* how) override;

  std::mutex mutex_;
  std::shared_ptr<const Body> body_;
  const char* retired_how_ = nullptr;
};

}  // namespace coco

#endif  // COCO_IR_MODULE_BUILTIN_FUNCTION_H_
