#include "coco/ir/text/internal/parsing/module_parser.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/module/internal/functions/copying.h"
#include "coco/ir/text/internal/parsing/graph_parser.h"
#include "coco/ir/text/internal/parsing/literal_parser.h"
#include "coco/ir/text/internal/parsing/notes_parser.h"
#include "coco/ir/text/internal/parsing/schema_parser.h"

namespace coco::internal {
namespace {

class ModuleParser {
 public:
  ModuleParser(Lexer& lexer, const LoadOptions& options, const SharedBytes* weights)
      : lexer_(lexer), options_(options), weights_(weights) {}

  absl::StatusOr<Module> parse() {
    const size_t start = offset();
    if (lexer_.at("graph")) {
      COCO_ASSIGN_OR_RETURN(auto graph, parse_graph(lexer_, options_.text, weights_));
      absl::StatusOr<Module> module = module_of(std::move(graph), options_.unit);
      return module.ok() ? module : at(start, module.status());
    }
    if (!lexer_.accept("module")) return lexer_.expected("'graph' or 'module'");
    COCO_ASSIGN_OR_RETURN(std::string name, parse_dotted("the name of the module's type"));
    root_.emplace(std::move(name), options_.unit);
    COCO_RETURN_IF_ERROR(parse_members(*root_, 0));
    return *root_;
  }

 private:
  // A function that has been read. It is defined when its module ends, so members have no order.
  struct Pending {
    size_t offset = 0;
    bool is_method = false;
    Declaration declaration;
    std::optional<FunctionSchema> schema;
    size_t schema_offset = 0;
    std::vector<std::string> paths;
    std::vector<size_t> path_offsets;
  };

  size_t offset() const { return lexer_.token().offset; }
  absl::Status at(size_t where, const absl::Status& status) const {
    return status.ok() ? status : lexer_.source().error(where, status.message());
  }

  absl::StatusOr<std::string> parse_dotted(absl::string_view what) {
    COCO_ASSIGN_OR_RETURN(std::string name, lexer_.take_name(what));
    while (lexer_.accept(".")) {
      COCO_ASSIGN_OR_RETURN(const std::string part, lexer_.take_name("a name, or one in quotes"));
      absl::StrAppend(&name, ".", part);
    }
    return name;
  }

  // "self.PATH", from the outermost module.
  template <class Member>
  absl::StatusOr<Member> parse_alias(absl::StatusOr<Member> (Module::*find)(absl::string_view)
                                         const) {
    const size_t start = offset();
    COCO_RETURN_IF_ERROR(lexer_.expect("self"));
    COCO_RETURN_IF_ERROR(lexer_.expect("."));
    COCO_ASSIGN_OR_RETURN(const std::string path, parse_dotted("a path"));
    absl::StatusOr<Member> member = ((*root_).*find)(path);
    return member.ok() ? member : at(start, member.status());
  }

  absl::Status parse_members(const Module& module, int depth) {
    if (depth > kMaxModuleDepth) {
      return at(offset(), error("modules are nested more than ", kMaxModuleDepth, " deep"));
    }
    COCO_RETURN_IF_ERROR(lexer_.expect("{"));
    lexer_.accept(Token::kNewline);
    std::vector<Pending> functions;
    while (!lexer_.accept("}")) {
      if (lexer_.at("method") || lexer_.at("function")) {
        COCO_RETURN_IF_ERROR(parse_function(functions.emplace_back()));
      } else {
        COCO_RETURN_IF_ERROR(parse_slot(module, depth));
      }
      if (!lexer_.accept(Token::kNewline) && !lexer_.at("}")) {
        return lexer_.expected("the end of the line");
      }
    }
    return define(module, functions);
  }

  absl::Status parse_slot(const Module& module, int depth) {
    const Token keyword = lexer_.token();
    if (!lexer_.accept("parameter") && !lexer_.accept("module") && !lexer_.accept("attribute")) {
      return lexer_.expected("parameter, attribute, module, method, function or '}'");
    }
    const size_t start = offset();
    COCO_ASSIGN_OR_RETURN(const std::string name, lexer_.take_name("a name"));
    if (keyword.is("module") && !lexer_.at("=")) {
      COCO_RETURN_IF_ERROR(lexer_.expect(":"));
      COCO_ASSIGN_OR_RETURN(std::string type, parse_dotted("the name of the module's type"));
      const Module child(std::move(type), options_.unit);
      COCO_RETURN_IF_ERROR(at(start, module.add_module(name, child)));
      return parse_members(child, depth + 1);
    }
    COCO_RETURN_IF_ERROR(lexer_.expect("="));
    if (keyword.is("module")) {
      COCO_ASSIGN_OR_RETURN(const Module shared, parse_alias(&Module::submodule));
      return at(start, module.add_module(name, shared));
    }
    if (keyword.is("attribute")) {
      const absl::StatusOr<StackValue> value = parse_stack_value(lexer_, weights_);
      COCO_RETURN_IF_ERROR(value.status());
      const absl::StatusOr<size_t> index = module.type()->add_slot(name);
      if (index.ok()) module.object()->set_slot(*index, *value);
      return at(start, index.status());
    }
    if (lexer_.at("self")) {
      COCO_ASSIGN_OR_RETURN(const Parameter tied, parse_alias(&Module::parameter));
      return at(start, module.add_parameter(name, tied));
    }
    COCO_ASSIGN_OR_RETURN(Tensor value, parse_tensor(lexer_, weights_));
    return at(start, module.add_parameter(name, std::move(value)));
  }

  absl::Status parse_function(Pending& function) {
    Declaration& declaration = function.declaration;
    function.is_method = lexer_.take().is("method");
    function.offset = offset();
    COCO_ASSIGN_OR_RETURN(declaration.name, parse_dotted("a name"));
    if (lexer_.accept("at")) {
      COCO_ASSIGN_OR_RETURN(declaration.location, parse_location(lexer_));
    }
    COCO_RETURN_IF_ERROR(lexer_.expect("{"));
    lexer_.accept(Token::kNewline);
    if (lexer_.accept("doc")) {
      COCO_ASSIGN_OR_RETURN(declaration.doc_string, lexer_.take_string());
      lexer_.accept(Token::kNewline);
    }
    function.schema_offset = offset();
    if (lexer_.accept("schema")) {
      COCO_ASSIGN_OR_RETURN(function.schema, parse_schema(lexer_, weights_));
      lexer_.accept(Token::kNewline);
    }
    if (lexer_.at("builtin")) {
      if (!function.schema) return lexer_.expected("a schema before it");
      lexer_.take();
    } else {
      if (function.is_method && lexer_.accept("reads")) COCO_RETURN_IF_ERROR(parse_paths(function));
      COCO_ASSIGN_OR_RETURN(declaration.graph, parse_graph(lexer_, options_.text, weights_));
    }
    lexer_.accept(Token::kNewline);
    return lexer_.expect("}");
  }

  absl::Status parse_paths(Pending& function) {
    do {
      function.path_offsets.push_back(offset());
      COCO_ASSIGN_OR_RETURN(function.paths.emplace_back(), parse_dotted("a parameter"));
    } while (lexer_.accept(","));
    lexer_.accept(Token::kNewline);
    return absl::OkStatus();
  }

  absl::Status define(const Module& module, std::vector<Pending>& pending) const {
    std::vector<std::shared_ptr<Function>> functions;
    for (Pending& function : pending) {
      COCO_RETURN_IF_ERROR(check_parameters(module, function));
      absl::StatusOr<std::shared_ptr<Function>> declared = declare(module, function);
      if (!declared.ok()) return at(function.offset, declared.status());
      functions.push_back(*std::move(declared));
    }
    for (size_t i = 0; i < pending.size(); ++i) {
      COCO_RETURN_IF_ERROR(at(pending[i].offset, functions[i]->ensure_defined()));
      if (!pending[i].schema || !functions[i]->is_graph_function()) continue;
      COCO_RETURN_IF_ERROR(
          at(pending[i].schema_offset, functions[i]->set_schema(*pending[i].schema)));
    }
    return absl::OkStatus();
  }

  absl::Status check_parameters(const Module& module, const Pending& function) const {
    const size_t count = function.paths.size();
    absl::flat_hash_set<Parameter> seen;
    for (size_t i = 0; i < count; ++i) {
      const Graph& graph = *function.declaration.graph;
      const size_t where = function.path_offsets[i];
      if (count > graph.num_inputs()) {
        return at(where, error("the method reads ", count_of(count, "parameter"),
                               ", but its graph has ", count_of(graph.num_inputs(), "input")));
      }
      const absl::StatusOr<Parameter> parameter = module.parameter(function.paths[i]);
      if (!parameter.ok()) return at(where, parameter.status());
      if (!seen.insert(*parameter).second) return at(where, error("the parameter is read twice"));
      const Tensor value = parameter->value();
      const size_t index = graph.num_inputs() - count + i;
      if (const Type& type = graph.input(index)->type(); !agree(value.type(), type)) {
        return at(where, error("the parameter is ", value.type().to_string(), ", but input ", index,
                               " of the graph is ", type.to_string()));
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<Function>> declare(const Module& module, Pending& function) const {
    Declaration& declaration = function.declaration;
    if (!declaration.graph) {
      const QualifiedName prefix = function.is_method ? module.type()->name() : "";
      declaration.builtin = find_builtin(QualifiedName(prefix, declaration.name).str());
      declaration.schema = function.schema;
    } else if (!function.paths.empty()) {
      declaration.creator = [graph = std::move(declaration.graph),
                             paths = std::move(function.paths)](FunctionBuilder& builder) {
        copy_with_parameters(*graph, paths, builder);
        return absl::OkStatus();
      };
    }
    if (!function.is_method) return module.unit().create_function(std::move(declaration));
    COCO_ASSIGN_OR_RETURN(const Method method, module.create_method(std::move(declaration)));
    return method.function();
  }

  Builtin find_builtin(const std::string& name) const {
    if (Builtin builtin = options_.find_builtin ? options_.find_builtin(name) : nullptr) {
      return builtin;
    }
    return [name](absl::Span<const StackValue>) -> absl::StatusOr<StackValue> {
      return absl::UnimplementedError(
          absl::StrCat(quote(name), " is written in C++, and was loaded without its code"));
    };
  }

  Lexer& lexer_;
  const LoadOptions& options_;
  const SharedBytes* weights_;
  std::optional<Module> root_;
};

}  // namespace

absl::StatusOr<Module> parse_module_body(Lexer& lexer, const LoadOptions& options,
                                         const SharedBytes* weights) {
  return ModuleParser(lexer, options, weights).parse();
}

}  // namespace coco::internal
