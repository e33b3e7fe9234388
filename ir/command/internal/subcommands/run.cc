#include <algorithm>
#include <cmath>
#include <limits>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "coco/core/internal/file.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/command/entry_point.h"
#include "coco/ir/command/internal/amounts.h"
#include "coco/ir/command/internal/files/npy.h"
#include "coco/ir/command/internal/inputs.h"
#include "coco/ir/command/internal/subcommands/subcommands.h"
#include "coco/ir/graph/literal_printer.h"
#include "coco/ir/module/internal/calling/stack_conversion.h"

namespace coco::internal {
namespace {

struct Output {
  std::string name;  // "output_0", or "output_0_2" for an element of a sequence.
  StackValue value;
};

void flatten(const std::string& name, const StackValue& value, std::vector<Output>& outputs) {
  if (value.kind() != StackValue::Kind::kTuple || value.to_tuple().empty()) {
    return outputs.push_back({name, value});
  }
  size_t index = 0;
  for (const StackValue& element : value.to_tuple()) {
    flatten(absl::StrCat(name, "_", index++), element, outputs);
  }
}

// Null if the value is neither a tensor nor a number.
Tensor tensor_of(const StackValue& value) {
  const absl::StatusOr<Datum> datum = to_datum(value, Type());
  return datum.ok() ? datum->tensor() : Tensor();
}

// The elements if they are few, and otherwise their range and mean.
std::string summary(const StackValue& value) {
  const Tensor tensor = tensor_of(value);
  if (!tensor) return value.describe();
  if (tensor.num_elements() <= PrintOptions().max_elements) return to_string(tensor);

  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  double sum = 0;
  int64_t numbers = 0;
  std::string text = tensor.type().to_string();
  const bool is_numeric = dispatch<kComputableTypes>(tensor.dtype(), [&](auto zero) {
    for (const auto element : tensor.values<decltype(zero)>()) {
      const auto number = static_cast<double>(element);
      if (std::isnan(number)) continue;
      least = std::min(least, number);
      most = std::max(most, number);
      sum += number;
      ++numbers;
    }
  });
  if (numbers > 0) {
    absl::StrAppend(&text, ", min ", least, ", max ", most, ", mean ",
                    sum / static_cast<double>(numbers));
  }
  const int64_t nans = tensor.num_elements() - numbers;
  if (is_numeric && nans > 0) absl::StrAppend(&text, ", ", count_of(nans, "NaN"));
  return text;
}

absl::Status write_outputs(const std::string& folder, absl::Span<const Output> outputs) {
  std::vector<std::pair<absl::string_view, Tensor>> tensors;
  std::vector<std::string> files;
  for (const Output& output : outputs) {
    Tensor tensor = tensor_of(output.value);
    if (!tensor) continue;
    tensors.emplace_back(output.name, std::move(tensor));
    files.push_back(output.name + ".npy");
  }
  return write_files(folder, files, [&](size_t i, FileWriter& file) {
    const auto& [name, tensor] = tensors[i];
    const auto write = [&](absl::string_view bytes) { return file.write(bytes); };
    return with_context(write_npy(tensor, write), name);
  });
}

// A model that is not trusted may declare inputs of any size.
absl::Status check_random_inputs(const FunctionSchema& schema, const RandomInputOptions& random,
                                 int64_t max_memory_bytes) {
  double bytes = 0;
  for (const Argument& argument : schema.arguments) {
    const Type type = argument.type.graph_type().substitute([&](absl::string_view symbol) {
      const auto given = random.sizes.find(std::string(symbol));
      return Dim(given == random.sizes.end() ? random.other_size : given->second);
    });
    if (argument.default_value || !type.has_rank()) continue;
    double own = bit_width(type.dtype()) / 8.0;
    for (const Dim& size : type.shape())
      own *= static_cast<double>(size.is_static() ? size.value() : random.other_size);
    bytes += own;
  }
  if (bytes <= static_cast<double>(max_memory_bytes)) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat("random inputs would pass the limit of ", max_memory_bytes, " bytes of memory"));
}

absl::StatusOr<GivenInputs> inputs_to_run(Invocation& invocation, const EntryPoint& entry,
                                          FunctionSchema schema, int64_t max_memory_bytes) {
  const auto files = absl::MakeSpan(invocation.operands()).subspan(1);
  if (!files.empty()) return read_inputs(invocation, schema, files);
  COCO_ASSIGN_OR_RETURN(RandomInputOptions options, random_options(invocation, schema));
  options.sizes.merge(entry.default_sizes());
  if (invocation.has("max-memory"))
    COCO_RETURN_IF_ERROR(check_random_inputs(schema, options, max_memory_bytes));
  return make_up_inputs(schema, options);
}

}  // namespace

absl::Status run_model_command(Invocation& invocation) {
  if (invocation.value("output") == "-") return invocation.misuse("-o must name a folder");
  RunOptions options;
  COCO_ASSIGN_OR_RETURN(options.max_memory_bytes, given_bytes(invocation, "max-memory"));
  COCO_ASSIGN_OR_RETURN(options.max_steps, given_count(invocation, "max-steps"));
  COCO_ASSIGN_OR_RETURN(options.seed, given_seed(invocation));
  COCO_ASSIGN_OR_RETURN(const EntryPoint entry, EntryPoint::read(invocation));
  COCO_ASSIGN_OR_RETURN(const FunctionSchema schema, entry.schema());
  COCO_ASSIGN_OR_RETURN(const GivenInputs given,
                        inputs_to_run(invocation, entry, schema, options.max_memory_bytes));
  Stack inputs;
  for (const auto& input : given)
    inputs.push_back(input ? *input : *schema.arguments[inputs.size()].default_value);
  COCO_ASSIGN_OR_RETURN(const StackValue result, entry.run(std::move(inputs), options));

  std::vector<Output> outputs;
  COCO_ASSIGN_OR_RETURN(const std::vector<std::string> names, entry.output_names());
  for (size_t i = 0; i < schema.results.size(); ++i) {
    const size_t first = outputs.size();
    flatten(absl::StrCat("output_", i), schema.results.size() == 1 ? result : result.to_tuple()[i],
            outputs);
    const bool is_named = names.size() == schema.results.size() && !names[i].empty() &&
                          names[i] != absl::StrCat("output_", i);
    for (const Output& output : absl::MakeSpan(outputs).subspan(first)) {
      invocation.console().out << output.name
                               << (is_named ? " (" + quote_if_needed(names[i]) + ")" : "") << ": "
                               << summary(output.value) << '\n';
    }
  }
  if (!invocation.has("output")) return absl::OkStatus();
  return write_outputs(invocation.value("output"), outputs);
}

}  // namespace coco::internal
