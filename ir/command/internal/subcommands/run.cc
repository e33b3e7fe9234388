#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <memory>
#include <ostream>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "coco/core/internal/file.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/command/entry_point.h"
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

// Writes all before any replaces an earlier one, so that a full disk changes nothing.
absl::Status replace_together(const std::filesystem::path& folder,
                              absl::Span<const Output> outputs) {
  std::vector<std::unique_ptr<FileWriter>> files;
  for (const Output& output : outputs) {
    const Tensor tensor = tensor_of(output.value);
    if (!tensor) continue;
    COCO_ASSIGN_OR_RETURN(auto file, FileWriter::open(folder / (output.name + ".npy")));
    const absl::Status status =
        write_npy(tensor, [&](absl::string_view bytes) { return file->write(bytes); });
    if (!status.ok()) return with_context(output.name, status);
    files.push_back(std::move(file));
  }
  for (const std::unique_ptr<FileWriter>& file : files) COCO_RETURN_IF_ERROR(file->commit());
  return absl::OkStatus();
}

absl::Status write_outputs(const std::filesystem::path& folder, absl::Span<const Output> outputs) {
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem)
    return error("cannot make the folder ", quote(folder.string()), ": ", problem.message());
  // Each file is open until it is committed, and a process can have only so many.
  constexpr size_t kMostOpen = 200;
  for (size_t i = 0; i < outputs.size(); i += kMostOpen) {
    COCO_RETURN_IF_ERROR(replace_together(folder, outputs.subspan(i, kMostOpen)));
  }
  return absl::OkStatus();
}

absl::StatusOr<GivenInputs> inputs_to_run(Invocation& invocation, const FunctionSchema& schema) {
  const auto files = absl::MakeSpan(invocation.operands()).subspan(1);
  if (!files.empty()) return read_inputs(invocation, schema, files);
  COCO_ASSIGN_OR_RETURN(const RandomInputOptions options, random_options(invocation, schema));
  return make_up_inputs(schema, options);
}

}  // namespace

absl::Status run_model_command(Invocation& invocation) {
  if (invocation.value("output") == "-") return invocation.misuse("-o must name a folder");
  COCO_ASSIGN_OR_RETURN(const EntryPoint entry, EntryPoint::read(invocation));
  COCO_ASSIGN_OR_RETURN(const FunctionSchema schema, entry.schema());
  COCO_ASSIGN_OR_RETURN(const GivenInputs given, inputs_to_run(invocation, schema));
  Stack inputs;
  for (const auto& input : given)
    inputs.push_back(input ? *input : *schema.arguments[inputs.size()].default_value);
  COCO_ASSIGN_OR_RETURN(const StackValue result, entry.run(std::move(inputs)));

  std::vector<Output> outputs;
  if (!schema.results.empty())
    flatten(schema.results.size() == 1 ? "output_0" : "output", result, outputs);
  for (const Output& output : outputs) {
    invocation.console().out << output.name << ": " << summary(output.value) << '\n';
  }
  if (!invocation.has("output")) return absl::OkStatus();
  return write_outputs(invocation.value("output"), outputs);
}

}  // namespace coco::internal
