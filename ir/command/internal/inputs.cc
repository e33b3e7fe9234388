#include "coco/ir/command/internal/inputs.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/command/internal/dims.h"
#include "coco/ir/command/internal/files/npy.h"
#include "coco/ir/module/internal/calling/stack_conversion.h"
#include "coco/ir/onnx/import.h"

namespace coco::internal {
namespace {

absl::StatusOr<StackValue> read_input(Invocation& invocation, const std::string& path,
                                      const StackType& type) {
  if (absl::EndsWithIgnoreCase(path, ".pb")) {
    COCO_ASSIGN_OR_RETURN(Tensor tensor, load_onnx_tensor(path));
    return to_stack_value(std::move(tensor), type);
  }
  COCO_ASSIGN_OR_RETURN(std::string bytes, invocation.read(path));
  absl::StatusOr<Tensor> tensor = parse_npy(std::move(bytes), type.graph_type().dtype());
  if (!tensor.ok()) return with_context(tensor.status(), quote(path));
  // As numpy.save writes a Python float.
  if (type.kind() == StackValue::Kind::kFloat && tensor->type() == Type(DType::kF64, {})) {
    return tensor->values<double>()[0];
  }
  return to_stack_value(*std::move(tensor), type);
}

}  // namespace

absl::StatusOr<uint64_t> given_seed(Invocation& invocation) {
  const std::string text = invocation.value("seed", "0");
  if (uint64_t seed = 0; absl::SimpleAtoi(text, &seed)) return seed;
  return invocation.misuse("--seed is ", quote(text), ", expected a whole number");
}

absl::StatusOr<RandomInputOptions> random_options(Invocation& invocation, FunctionSchema& schema) {
  RandomInputOptions options;
  COCO_ASSIGN_OR_RETURN(options.seed, given_seed(invocation));
  std::vector<std::string> names;
  std::vector<Type> types;
  std::set<std::string> symbols;
  for (const Argument& argument : schema.arguments) {
    names.push_back(argument.name);
    types.push_back(argument.type.graph_type());
    types.back().substitute([&](absl::string_view name) {
      symbols.emplace(name);
      return Dim();
    });
  }
  COCO_ASSIGN_OR_RETURN(const GivenSizes given, given_sizes(invocation, names, types));
  for (const auto& [index, type] : given.inputs) schema.arguments[index].type = type;
  for (const auto& [name, size] : given.symbols) {
    if (symbols.count(name) == 0)
      return error("no input has the symbol ", quote(name),
                   did_you_mean(name, std::vector(symbols.begin(), symbols.end())));
    options.sizes[name] = size.value();
  }
  return options;
}

absl::StatusOr<GivenInputs> make_up_inputs(const FunctionSchema& schema,
                                           const RandomInputOptions& options) {
  Graph wanted;
  for (const Argument& argument : schema.arguments) {
    const Value* input = wanted.add_input(argument.name, argument.type.graph_type());
    if (argument.default_value) wanted.set_input_default(input->index(), Tensor::scalar(true));
  }
  const absl::StatusOr<std::vector<Datum>> data = random_inputs(wanted, options);
  if (absl::IsUnimplemented(data.status()))
    return with_message(data.status(),
                        absl::StrCat(data.status().message(), "; give a .npy file for it"));
  COCO_RETURN_IF_ERROR(data.status());
  GivenInputs inputs(data->size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if ((*data)[i]) inputs[i] = to_stack_value((*data)[i], schema.arguments[i].type);
  }
  return inputs;
}

absl::StatusOr<GivenInputs> read_inputs(Invocation& invocation, const FunctionSchema& schema,
                                        absl::Span<const std::string> files) {
  if (invocation.has("dim") || invocation.has("input-shape"))
    return invocation.misuse("--dim and --input-shape are for random inputs, but files are given");
  std::vector<std::string> paths;  // Those without a name first.
  std::vector<absl::string_view> names;
  for (const std::string& operand : files) {
    const size_t equals = operand.find('=');
    std::error_code ignored;
    if (equals == std::string::npos || std::filesystem::exists(operand, ignored)) {
      paths.insert(paths.end() - static_cast<ptrdiff_t>(names.size()), operand);
    } else {
      names.push_back(absl::string_view(operand).substr(0, equals));
      paths.push_back(operand.substr(equals + 1));
    }
  }
  COCO_ASSIGN_OR_RETURN(
      const std::vector<std::optional<size_t>> sources,
      match_arguments("the model", schema.arguments, paths.size() - names.size(), names));
  GivenInputs inputs(sources.size());
  for (size_t i = 0; i < sources.size(); ++i) {
    if (!sources[i]) continue;
    COCO_ASSIGN_OR_RETURN(inputs[i],
                          read_input(invocation, paths[*sources[i]], schema.arguments[i].type));
  }
  return inputs;
}

}  // namespace coco::internal
