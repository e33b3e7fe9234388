#include "coco/ir/command/inputs.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "coco/core/text.h"
#include "coco/ir/command/dims.h"
#include "coco/ir/command/npy.h"
#include "coco/ir/module/conversion.h"
#include "coco/ir/onnx/import.h"
#include "coco/ir/rewrite/samples.h"

namespace coco::internal {
namespace {

using SymbolSizes = absl::flat_hash_map<std::string, int64_t>;

std::string label(const FunctionSchema& schema, size_t index) {
  const std::string& name = schema.arguments[index].name;
  return absl::StrCat("input ", name.empty() ? absl::StrCat(index) : quote_if_needed(name));
}

// Every symbol of the arguments, with the size that --dim gives it, or 1.
absl::StatusOr<SymbolSizes> symbol_sizes(Invocation& invocation, const FunctionSchema& schema) {
  SymbolSizes sizes;
  std::vector<std::string> names;
  for (const Argument& argument : schema.arguments) {
    argument.type.graph_type().substitute([&](absl::string_view name) {
      if (sizes.emplace(name, 1).second) names.emplace_back(name);
      return Dim();
    });
  }
  COCO_ASSIGN_OR_RETURN(const auto given, given_dims(invocation));
  for (const auto& [name, size] : given) {
    if (!sizes.contains(name)) {
      return error("no input has the symbol ", quote(name), did_you_mean(name, names));
    }
    sizes[name] = size.value();
  }
  return sizes;
}

absl::StatusOr<Tensor> random_tensor(const Type& type, SampleEngine& engine) {
  COCO_RETURN_IF_ERROR(type.validate());
  std::vector<int64_t> shape;
  for (const Dim& dim : type.shape()) shape.push_back(dim.is_static() ? dim.value() : 1);
  return sample_tensor(type.dtype(), shape, Flavour::kUnit, engine);
}

absl::StatusOr<Stack> random_inputs(Invocation& invocation, const FunctionSchema& schema) {
  uint64_t seed = 0;
  if (const std::string text = invocation.value("seed", "0"); !absl::SimpleAtoi(text, &seed)) {
    return invocation.misuse("--seed is ", quote(text), ", expected a whole number");
  }
  SampleEngine engine(seed);
  COCO_ASSIGN_OR_RETURN(const SymbolSizes sizes, symbol_sizes(invocation, schema));
  Stack inputs;
  for (const Argument& argument : schema.arguments) {
    if (argument.default_value) {
      inputs.push_back(*argument.default_value);
      continue;
    }
    const Type type = argument.type.graph_type().substitute(
        [&](absl::string_view name) { return Dim(sizes.at(name)); });
    if (!type.has_rank() || !kComputableTypes.contains(type.dtype())) {
      return error("cannot make up ", label(schema, inputs.size()), ", whose type is ",
                   argument.type.to_string(), "; give a .npy file for it");
    }
    const absl::StatusOr<Tensor> tensor = random_tensor(type, engine);
    if (!tensor.ok()) return within(label(schema, inputs.size()), tensor.status());
    inputs.push_back(to_stack_value(*tensor, argument.type));
  }
  return inputs;
}

absl::StatusOr<StackValue> read_input(Invocation& invocation, const std::string& path,
                                      const StackType& type) {
  if (absl::EndsWith(path, ".pb")) {
    COCO_ASSIGN_OR_RETURN(Tensor tensor, load_onnx_tensor(path));
    return to_stack_value(std::move(tensor), type);
  }
  COCO_ASSIGN_OR_RETURN(std::string bytes, invocation.read(path));
  absl::StatusOr<Tensor> tensor = parse_npy(std::move(bytes), type.graph_type().dtype());
  if (!tensor.ok()) return within(quote(path), tensor.status());
  // As numpy.save writes a Python float.
  if (type.kind() == StackValue::Kind::kFloat && tensor->type() == Type(DType::kF64, {})) {
    return tensor->values<double>()[0];
  }
  return to_stack_value(*std::move(tensor), type);
}

absl::StatusOr<Stack> inputs_from_files(Invocation& invocation, const FunctionSchema& schema) {
  if (invocation.has("dim") || invocation.has("seed")) {
    return invocation.misuse("--dim and --seed are for random inputs, but files are given");
  }
  std::vector<std::string> paths;  // Those without a name first.
  std::vector<absl::string_view> names;
  for (const std::string& operand : absl::MakeSpan(invocation.operands()).subspan(1)) {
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
  Stack inputs(sources.size());
  for (size_t i = 0; i < sources.size(); ++i) {
    const Argument& argument = schema.arguments[i];
    COCO_ASSIGN_OR_RETURN(inputs[i], sources[i]
                                         ? read_input(invocation, paths[*sources[i]], argument.type)
                                         : *argument.default_value);
  }
  return inputs;
}

}  // namespace

absl::StatusOr<Stack> gather_inputs(Invocation& invocation, const FunctionSchema& schema) {
  return invocation.operands().size() > 1 ? inputs_from_files(invocation, schema)
                                          : random_inputs(invocation, schema);
}

}  // namespace coco::internal
