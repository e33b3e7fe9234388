#ifndef COCO_IR_MODULE_FUNCTION_BUILDER_H_
#define COCO_IR_MODULE_FUNCTION_BUILDER_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/module/graph_function.h"
#include "coco/ir/module/method.h"

namespace coco {

// What a Creator builds with. Any error that it meets fails the function, even if the creator
// ignores it.
class FunctionBuilder : public Builder {
 public:
  using Results = absl::StatusOr<std::vector<Value*>>;

  Graph& graph() { return *graph_; }
  Value* add_input(std::string name, const Type& type) {
    return graph_->add_input(std::move(name), type);
  }
  // One of those that the declared schema made.
  Value* input(size_t index) { return graph_->input(index); }
  void add_output(Value* value) { graph_->body()->add_output(value); }
  void add_output(std::string name, Value* value) { graph_->add_output(std::move(name), value); }

  // The module, if this is a method, and otherwise null.
  const std::shared_ptr<Object>& self() const { return self_; }
  // The input that stands for one of the module's parameters, such as "conv.weight". There is one
  // for each parameter, whatever the path to it, and they end up after all other inputs.
  Value* get_or_add_parameter(absl::string_view path);

  // Each defines the callee, checks the arguments, inlines it, and lifts its parameters to this
  // method. A name is first tried as a path to a method, such as "helper" or "conv.forward". A
  // Method is of this module or one inside it, and a Function of another unit is defined already.
  Results emit_call_to(absl::string_view name, Operands arguments) {
    return emit(name, arguments, true);
  }
  Results emit_call_to(const Method& callee, Operands arguments) {
    return emit(callee, arguments, true);
  }
  Results emit_call_to(Function& callee, Operands arguments) {
    return emit(callee, "", arguments, true);
  }

  // Each makes a Call op instead, which can only name a function of this unit. A free function
  // whose declared schema lists results is not defined yet, so such calls can form chains of any
  // length.
  Results emit_call(absl::string_view name, Operands arguments) {
    return emit(name, arguments, false);
  }
  Results emit_call(const Method& callee, Operands arguments) {
    return emit(callee, arguments, false);
  }
  Results emit_call(Function& callee, Operands arguments) {
    return emit(callee, "", arguments, false);
  }

 private:
  friend class internal::Unit;

  FunctionBuilder(GraphFunction& function, std::shared_ptr<Graph> graph);
  static absl::StatusOr<std::shared_ptr<const internal::Definition>> build(
      GraphFunction& function, const GraphFunction::Source& source);
  void move_parameters_last();

  Results emit(absl::string_view name, Operands arguments, bool inlines);
  Results emit(const Method& callee, Operands arguments, bool inlines);
  // `module_path` leads to the callee's module, if that is inside this one.
  Results emit(Function& callee, const std::string& module_path, Operands arguments, bool inlines);
  absl::StatusOr<std::shared_ptr<const internal::Definition>> definition_of(GraphFunction& callee,
                                                                            bool is_related);
  // Each records the error and returns it.
  absl::Status refuse(const absl::Status& status);
  absl::Status refuse_here(const absl::Status& problem);

  GraphFunction& function_;
  std::shared_ptr<Graph> graph_;
  std::shared_ptr<Object> self_;
  bool has_refused_ = false;  // Whether status() is from refuse(), and so says where.
  std::vector<NamedParameter> parameters_;
  absl::flat_hash_map<Parameter, Value*> parameter_inputs_;
};

}  // namespace coco

#endif  // COCO_IR_MODULE_FUNCTION_BUILDER_H_
