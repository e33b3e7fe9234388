#include "coco/ir/text/internal/printing/module_printer.h"

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/internal/printing/shared_spellings.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/text/module_text.h"

namespace coco::internal {
namespace {

using Kind = StackValue::Kind;
using Role = ClassType::Role;

// Each part is quoted if it needs to be: layers."0".weight.
std::string dotted(absl::string_view name) {
  return absl::StrJoin(
      absl::StrSplit(name, '.'), ".",
      [](std::string* out, absl::string_view part) { *out += quote_if_needed(part); });
}

// Whether a reader would make this schema from the graph alone.
bool is_implied(const FunctionSchema& schema, const Graph& graph) {
  for (size_t i = 0; i < schema.arguments.size(); ++i) {
    const auto& [name, type, value] = schema.arguments[i];
    const Tensor& implied = graph.input_default(i);
    const bool has_same_default =
        value ? value->kind() == Kind::kTensor && value->to_tensor() == implied : !implied;
    if (name != graph.input(i)->name() || !(type == graph.input(i)->type()) || !has_same_default) {
      return false;
    }
  }
  for (size_t i = 0; i < schema.results.size(); ++i) {
    if (!(schema.results[i] == graph.output(i)->type())) return false;
  }
  return true;
}

// What text says of a function.
struct Parts {
  std::shared_ptr<const Graph> graph;  // Null for a builtin.
  std::vector<NamedParameter> parameters;
  std::optional<FunctionSchema> schema;  // Empty if it is implied.
};

absl::StatusOr<Parts> parts_of(const Module& module, Function& function) {
  Parts parts;
  if (function.is_method()) {
    COCO_ASSIGN_OR_RETURN(const Method method, module.method(function.name()));
    COCO_ASSIGN_OR_RETURN(parts.schema, method.schema());
  } else {
    COCO_ASSIGN_OR_RETURN(parts.schema, function.schema());
  }
  if (!function.is_graph_function()) return parts;
  COCO_ASSIGN_OR_RETURN(parts.graph, static_cast<GraphFunction&>(function).graph());
  COCO_ASSIGN_OR_RETURN(parts.parameters, static_cast<GraphFunction&>(function).parameters());
  if (is_implied(*parts.schema, *parts.graph)) parts.schema.reset();
  return parts;
}

// The graph, if module_of() would make this module from it, and otherwise null.
std::shared_ptr<const Graph> lone_graph(const Module& module) {
  const std::vector<std::shared_ptr<Function>> functions = module.unit().functions();
  if (module.type()->num_slots() > 0 || functions.size() != 1) return nullptr;
  Function& function = *functions[0];
  const absl::StatusOr<Parts> parts = parts_of(module, function);
  const bool is_lone = function.is_method() && function.name() == "forward" &&
                       function.doc_string().empty() && !function.location().is_known() &&
                       parts.ok() && !parts->schema &&
                       parts->graph->name() == module.type()->name().str();
  return is_lone ? parts->graph : nullptr;
}

class ModulePrinter {
 public:
  explicit ModulePrinter(const PrintOptions& options) : options_(options) {}

  absl::StatusOr<std::string> print(const Module& root) && {
    COCO_RETURN_IF_ERROR(print_module("module ", root, "self", 0));
    return std::move(out_);
  }

 private:
  template <class... Pieces>
  void line(int depth, const Pieces&... pieces) {
    out_.append(2 * static_cast<size_t>(depth), ' ');
    absl::StrAppend(&out_, pieces..., "\n");
  }

  absl::Status print_module(const std::string& heading, const Module& module,
                            const std::string& path, int depth) {
    if (depth > kMaxModuleDepth) {
      return error("modules are nested more than ", kMaxModuleDepth, " deep");
    }
    line(depth, heading, dotted(module.type()->name().str()), " {");
    for (const ClassType::Slot& slot : module.type()->slots()) {
      COCO_RETURN_IF_ERROR(print_slot(module, slot, path, depth + 1));
    }
    for (const std::shared_ptr<Function>& function : module.unit().functions()) {
      COCO_RETURN_IF_ERROR(print_function(module, *function, depth + 1));
    }
    line(depth, "}");
    return absl::OkStatus();
  }

  absl::Status print_slot(const Module& module, const ClassType::Slot& slot,
                          const std::string& module_path, int depth) {
    const std::string name = quote_if_needed(slot.name);
    const std::string path = absl::StrCat(module_path, ".", name);
    const StackValue value = module.object()->slot(slot.index);
    if (slot.role == Role::kAttribute) {
      COCO_ASSIGN_OR_RETURN(const std::string text, literal(value, path));
      line(depth, "attribute ", name, " = ", text);
      return absl::OkStatus();
    }
    const char* keyword = slot.role == Role::kModule ? "module " : "parameter ";
    if (const auto [first, is_new] = paths_.emplace(value.to_object().get(), path); !is_new) {
      line(depth, keyword, name, " = ", first->second);
    } else if (slot.role == Role::kParameter) {
      COCO_ASSIGN_OR_RETURN(const Parameter parameter, module.parameter(slot.name));
      line(depth, keyword, name, " = ", to_string(parameter.value(), options_));
    } else {
      return print_module(keyword + name + ": ", Module(value.to_object()), path, depth);
    }
    return absl::OkStatus();
  }

  absl::Status print_function(const Module& module, Function& function, int depth) {
    COCO_ASSIGN_OR_RETURN(const Parts parts, parts_of(module, function));
    const std::string heading = function.is_method()
                                    ? "method " + quote_if_needed(function.name())
                                    : "function " + dotted(function.qualname().str());
    line(depth, heading, options_.notes ? location_text(function.location()) : "", " {");
    if (!function.doc_string().empty()) line(depth + 1, "doc ", quote(function.doc_string()));
    if (parts.schema) {
      COCO_ASSIGN_OR_RETURN(const std::string text, schema_text(*parts.schema, function));
      line(depth + 1, "schema ", text);
    }
    if (!parts.parameters.empty()) {
      const auto append = [](std::string* out, const auto& named) { *out += dotted(named.path); };
      line(depth + 1, "reads ", absl::StrJoin(parts.parameters, ", ", append));
    }
    const std::string body = parts.graph ? to_string(*parts.graph, options_) : "builtin";
    for (const absl::string_view text : absl::StrSplit(body, '\n', absl::SkipEmpty())) {
      line(depth + 1, text);
    }
    line(depth, "}");
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> schema_text(const FunctionSchema& schema, const Function& function) {
    std::vector<std::string> arguments;
    for (const auto& [name, type, value] : schema.arguments) {
      arguments.push_back(absl::StrCat(quote_if_needed(name), ": ", type.to_string()));
      if (!value) continue;
      COCO_ASSIGN_OR_RETURN(const std::string text,
                            literal(*value, "a default of " + function.qualname().str()));
      absl::StrAppend(&arguments.back(), " = ", text);
    }
    const auto append = [](std::string* out, const StackType& type) { *out += type.to_string(); };
    return absl::StrCat("(", absl::StrJoin(arguments, ", "), ") -> (",
                        absl::StrJoin(schema.results, ", ", append), ")");
  }

  absl::StatusOr<std::string> literal(const StackValue& value, const std::string& holder) {
    switch (value.kind()) {
      case Kind::kNone:
        return "none";
      case Kind::kBool:
        return value.to_bool() ? "true" : "false";
      case Kind::kInt:
        return absl::StrCat(value.to_int());
      case Kind::kFloat:
        return double_text(value.to_float());
      case Kind::kString:
        return quote(value.to_str());
      case Kind::kTensor:
        return to_string(value.to_tensor(), options_);
      case Kind::kObject:
        return error(holder, " holds an object, which has no text");
      case Kind::kTuple:
        break;
    }
    std::vector<std::string> elements;
    for (const StackValue& element : value.to_tuple()) {
      COCO_ASSIGN_OR_RETURN(elements.emplace_back(), literal(element, holder));
    }
    return absl::StrCat("(", absl::StrJoin(elements, ", "), ")");
  }

  const PrintOptions& options_;
  std::string out_;
  absl::flat_hash_map<const Object*, std::string> paths_;  // Where each member was first printed.
};

}  // namespace

absl::StatusOr<std::string> print_module_body(const Module& module, const PrintOptions& options) {
  if (const std::shared_ptr<const Graph> graph = lone_graph(module)) {
    return to_string(*graph, options);
  }
  return ModulePrinter(options).print(module);
}

}  // namespace coco::internal
