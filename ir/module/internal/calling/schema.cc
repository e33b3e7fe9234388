#include "coco/ir/module/schema.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/status.h"
#include "coco/ir/graph/internal/inference/symbol_bindings.h"

namespace coco {
namespace {

using Kind = StackValue::Kind;

std::string label(absl::Span<const Argument> arguments, size_t index) {
  const std::string& name = arguments[index].name;
  return name.empty() ? absl::StrCat(index)
                      : absl::StrCat("'", internal::quote_if_needed(name), "'");
}

// Fails with "is FOUND, expected WANTED".
absl::Status check_value(const StackType& type, StackValue& value, internal::Bindings& bindings) {
  if (type.kind() == Kind::kFloat && value.kind() == Kind::kInt)
    value = static_cast<double>(value.to_int());
  if (type.kind() && type.kind() != value.kind()) {
    return error("is ", value.describe(), ", expected ", type.to_string());
  }
  if (type.kind() != Kind::kTensor) return absl::OkStatus();
  return bindings.bind(type.graph_type(), value.to_tensor().type());
}

}  // namespace

StackType::StackType(Kind kind) : kind_(kind) {
  if (kind == Kind::kBool) graph_type_ = Type(DType::kBool, {});
  if (kind == Kind::kInt) graph_type_ = Type(DType::kI64, {});
  if (kind == Kind::kFloat) graph_type_ = Type(DType::kF32, {});
  if (kind == Kind::kTensor) graph_type_ = Type::unranked(DType::kUnknown);
}

StackType::StackType(Type type) : graph_type_(std::move(type)) {
  if (graph_type_.is_tensor()) kind_ = Kind::kTensor;
  if (graph_type_.kind() == Type::Kind::kSequence) kind_ = Kind::kTuple;
}

std::string StackType::to_string() const {
  if (kind_ && *this == StackType(*kind_)) {
    return std::string(internal::name_at(enum_names(*kind_), static_cast<size_t>(*kind_)));
  }
  return graph_type_.is_known() ? graph_type_.to_string() : "Any";
}

absl::StatusOr<std::vector<std::optional<size_t>>> internal::match_arguments(
    absl::string_view function, absl::Span<const Argument> arguments, size_t positional,
    absl::Span<const absl::string_view> keywords) {
  if (positional > arguments.size()) {
    return error("too many arguments for ", function, ": found ", positional, ", expected at most ",
                 arguments.size());
  }
  std::vector<std::optional<size_t>> sources(arguments.size());
  for (size_t i = 0; i < positional; ++i) sources[i] = i;
  for (size_t i = 0; i < keywords.size(); ++i) {
    const auto has_name = [&](const Argument& argument) { return argument.name == keywords[i]; };
    const size_t index =
        std::find_if(arguments.begin(), arguments.end(), has_name) - arguments.begin();
    if (index == arguments.size()) {
      std::vector<std::string> names;
      for (const Argument& argument : arguments) names.push_back(argument.name);
      return error(function, " has no argument '", quote_if_needed(keywords[i]), "'",
                   did_you_mean(keywords[i], names));
    }
    if (sources[index])
      return error("argument ", label(arguments, index), " of ", function, " is given twice");
    sources[index] = positional + i;
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (sources[i] || arguments[i].default_value) continue;
    return error("argument ", label(arguments, i), " of ", function, " is missing");
  }
  return sources;
}

absl::Status internal::check_arguments(absl::string_view function,
                                       absl::Span<const Argument> arguments,
                                       absl::Span<StackValue> values) {
  Bindings bindings;
  for (size_t i = 0; i < arguments.size(); ++i) {
    // None is always right for an argument that defaults to it.
    if (values[i].is_none() && arguments[i].default_value && arguments[i].default_value->is_none())
      continue;
    const absl::Status status = check_value(arguments[i].type, values[i], bindings);
    if (!status.ok())
      return error("argument ", label(arguments, i), " of ", function, " ", status.message());
  }
  return absl::OkStatus();
}

absl::StatusOr<Stack> FunctionSchema::normalize(absl::string_view function, Stack positional,
                                                const Keywords& keywords) const {
  std::vector<absl::string_view> names;
  for (const auto& keyword : keywords) names.emplace_back(keyword.first);
  const size_t given = positional.size();
  COCO_ASSIGN_OR_RETURN(const auto sources,
                        internal::match_arguments(function, arguments, given, names));

  Stack values = std::move(positional);
  for (size_t i = given; i < arguments.size(); ++i) {
    values.push_back(sources[i] ? keywords[*sources[i] - given].second
                                : *arguments[i].default_value);
  }
  COCO_RETURN_IF_ERROR(internal::check_arguments(function, arguments, absl::MakeSpan(values)));
  return values;
}

absl::Status FunctionSchema::validate() const {
  absl::flat_hash_set<absl::string_view> names;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    if (arguments.size() > 1 && !argument.name.empty() && !names.insert(argument.name).second) {
      return error("two arguments are named ", label(arguments, i));
    }
    if (!argument.default_value || argument.default_value->is_none()) continue;
    StackValue value = *argument.default_value;
    internal::Bindings bindings;
    const absl::Status status = check_value(argument.type, value, bindings);
    if (!status.ok())
      return error("the default of argument ", label(arguments, i), " ", status.message());
  }
  return absl::OkStatus();
}

std::string FunctionSchema::to_string() const {
  const std::string inputs =
      absl::StrJoin(arguments, ", ", [](std::string* out, const Argument& argument) {
        absl::StrAppend(out, internal::quote_if_needed(argument.name), ": ",
                        argument.type.to_string());
        if (argument.default_value) absl::StrAppend(out, " = ", argument.default_value->describe());
      });
  const std::string outputs = absl::StrJoin(
      results, ", ", [](std::string* out, const StackType& type) { *out += type.to_string(); });
  return absl::StrCat("(", inputs, ") -> ", results.size() == 1 ? outputs : "(" + outputs + ")");
}

}  // namespace coco
