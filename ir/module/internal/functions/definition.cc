#include "coco/ir/module/internal/functions/definition.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "coco/core/located_status.h"
#include "coco/ir/exec/internal/interpreter.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/module/internal/calling/stack_conversion.h"
#include "coco/ir/ops/inliner.h"

namespace coco::internal {
namespace {

FunctionSchema schema_of(const Graph& graph, size_t arguments) {
  FunctionSchema schema;
  schema.arguments.reserve(arguments);
  for (size_t i = 0; i < arguments; ++i) {
    schema.arguments.push_back({graph.input(i)->name(), graph.input(i)->type()});
    if (graph.input_default(i)) schema.arguments.back().default_value = graph.input_default(i);
  }
  return schema;
}

absl::Status check_schema(const FunctionSchema& schema, const Graph& graph, size_t arguments) {
  COCO_RETURN_IF_ERROR(schema.validate());
  if (schema.arguments.size() != arguments) {
    return error("the schema has ", count_of(schema.arguments.size(), "argument"),
                 ", but the graph takes ", arguments);
  }
  for (size_t i = 0; i < arguments; ++i) {
    if (agree(schema.arguments[i].type.graph_type(), graph.input(i)->type())) continue;
    return error("argument ", i, " is declared as ", schema.arguments[i].type.to_string(),
                 ", but the graph takes ", graph.input(i)->type().to_string());
  }
  if (!schema.results.empty() && schema.results.size() != graph.num_outputs()) {
    return error("it returns ", count_of(graph.num_outputs(), "value"),
                 ", but is declared to return ", schema.results.size());
  }
  for (size_t i = 0; i < schema.results.size(); ++i) {
    if (agree(schema.results[i].graph_type(), graph.output(i)->type())) continue;
    return error("it returns ", graph.output(i)->type().to_string(), ", but is declared to return ",
                 schema.results[i].to_string());
  }
  return absl::OkStatus();
}

std::string text_of(const Call::Attributes& signature) {
  const auto append = [](std::string* out, const Type& type) { *out += type.to_string(); };
  return absl::StrCat("(", absl::StrJoin(signature.inputs, ", ", append), ") -> (",
                      absl::StrJoin(signature.outputs, ", ", append), ")");
}

class CompiledGraph final : public Runnable {
 public:
  CompiledGraph(std::string name, std::shared_ptr<const Definition> definition,
                std::shared_ptr<const Code> code)
      : name_(std::move(name)), definition_(std::move(definition)), code_(std::move(code)) {
    const std::vector<StackType>& results = definition_->schema.results;
    returns_tensor_ = results.size() == 1 && results[0].kind() == StackValue::Kind::kTensor;
  }

  const FunctionSchema& schema() const override { return definition_->schema; }
  Callee callee() const override { return {code_, nullptr}; }

  void bind(const std::shared_ptr<Object>& /*self*/, Stack& stack) const override {
    for (const NamedParameter& named : definition_->parameters)
      stack.emplace_back(named.parameter.value());
  }

  absl::Status run(Stack& stack, const RunOptions& options) const override {
    const std::vector<Code::Input>& inputs = code_->inputs();
    if (stack.size() < inputs.size()) return check_depth(name_, stack, inputs.size());
    const auto arguments = stack.end() - static_cast<std::ptrdiff_t>(inputs.size());
    Data data;
    for (auto value = arguments; value != stack.end(); ++value) {
      if (value->kind() == StackValue::Kind::kTensor) {
        data.emplace_back(value->to_tensor());
      } else {
        COCO_RETURN_IF_ERROR(convert(*value, data));
      }
    }
    if (const absl::Status status = interpret(*code_, data, options); !status.ok()) {
      return with_message(status, absl::StrCat(status.message(), "\n  in ", name_));
    }
    for (size_t count = inputs.size(); count > 0; --count) stack.pop_back();
    if (returns_tensor_ && data[0].is_tensor()) {
      stack.emplace_back(std::move(data[0]).tensor());
    } else {
      stack.push_back(pack(data));
    }
    return absl::OkStatus();
  }

 private:
  // Adds the next input to `data`.
  [[gnu::noinline]] absl::Status convert(const StackValue& value, Data& data) const {
    absl::StatusOr<Datum> datum = to_datum(value, code_->inputs()[data.size()].type);
    if (!datum.ok())
      return error("input ", data.size(), " of ", name_, " ", datum.status().message());
    data.push_back(*std::move(datum));
    return absl::OkStatus();
  }

  [[gnu::noinline]] StackValue pack(Data& outputs) const {
    const std::vector<StackType>& types = definition_->schema.results;
    if (outputs.empty()) return {};
    if (outputs.size() == 1) return to_stack_value(std::move(outputs[0]), types[0]);
    std::vector<StackValue> values;
    values.reserve(outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i)
      values.push_back(to_stack_value(std::move(outputs[i]), types[i]));
    return StackValue::tuple(std::move(values));
  }

  std::string name_;
  std::shared_ptr<const Definition> definition_;
  std::shared_ptr<const Code> code_;
  bool returns_tensor_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Definition>> Definition::make(
    std::shared_ptr<const Graph> graph, std::optional<FunctionSchema> schema,
    std::vector<NamedParameter> parameters) {
  COCO_RETURN_IF_ERROR(verify(*graph));
  const size_t arguments = graph->num_inputs() - parameters.size();
  if (schema) COCO_RETURN_IF_ERROR(check_schema(*schema, *graph, arguments));

  auto definition = std::make_shared<Definition>();
  definition->schema = schema ? *std::move(schema) : schema_of(*graph, arguments);
  if (std::vector<StackType>& results = definition->schema.results; results.empty()) {
    for (const Value* output : graph->body()->outputs()) results.emplace_back(output->type());
  }
  definition->calls = calls_in(*graph);
  definition->graph = std::move(graph);
  definition->parameters = std::move(parameters);
  return definition;
}

Call::Attributes signature_of(std::string name, const Graph& graph) {
  Call::Attributes signature{std::move(name), {}, {}};
  for (const Value* input : graph.body()->arguments()) signature.inputs.push_back(input->type());
  for (const Value* output : graph.body()->outputs()) signature.outputs.push_back(output->type());
  return signature;
}

Call::Attributes signature_of(std::string name, const FunctionSchema& schema) {
  Call::Attributes signature{std::move(name), {}, {}};
  for (const Argument& argument : schema.arguments)
    signature.inputs.push_back(argument.type.graph_type());
  for (const StackType& result : schema.results) signature.outputs.push_back(result.graph_type());
  return signature;
}

absl::Status check_signature(const Call::Attributes& claimed, const Call::Attributes& actual) {
  const auto all_agree = [](const std::vector<Type>& a, const std::vector<Type>& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), agree);
  };
  if (all_agree(claimed.inputs, actual.inputs) && all_agree(claimed.outputs, actual.outputs)) {
    return absl::OkStatus();
  }
  return error("the signature of ", actual.callee, " is ", text_of(actual), ", expected ",
               text_of(claimed));
}

std::shared_ptr<const Runnable> make_runnable(std::string name,
                                              std::shared_ptr<const Definition> definition,
                                              std::shared_ptr<const Code> code) {
  return std::make_shared<CompiledGraph>(std::move(name), std::move(definition), std::move(code));
}

}  // namespace coco::internal
