#include "coco/ir/text/internal/parsing/graph_parser.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/text/internal/parsing/literal_parser.h"
#include "coco/ir/text/internal/parsing/notes_parser.h"
#include "coco/ir/text/internal/parsing/type_parser.h"
#include "coco/ir/text/internal/parsing/value_scope.h"

namespace coco::internal {
namespace {

// Networks repeat their layers, so kinds, attributes and types are each parsed once per spelling,
// and after that looked up by their text and skipped.
class GraphParser {
 public:
  GraphParser(Lexer& lexer, const ParseOptions& options, const SharedBytes* weights, Graph& graph)
      : lexer_(lexer), options_(options), weights_(weights), graph_(graph), scope_(source()) {}

  absl::Status parse_graph() {
    COCO_RETURN_IF_ERROR(lexer_.expect("graph"));
    if (!lexer_.at("(")) {
      COCO_ASSIGN_OR_RETURN(std::string name, lexer_.take_name("a name or '('"));
      graph_.set_name(std::move(name));
    }
    COCO_RETURN_IF_ERROR(lexer_.expect("("));
    COCO_RETURN_IF_ERROR(parse_arguments(graph_.body()));
    Metadata metadata;
    COCO_RETURN_IF_ERROR(parse_metadata(lexer_, metadata));
    graph_.set_metadata(std::move(metadata));
    return parse_body(graph_.body(), 0);
  }

 private:
  // A value that is about to be defined.
  struct Label {
    Token token;
    Metadata metadata;
    const InternedType* type = nullptr;  // Null if it is left out.
    size_t type_offset = 0;
  };
  using Labels = absl::InlinedVector<Label, 1>;
  using Values = absl::InlinedVector<Value*, 4>;
  using Names = absl::flat_hash_set<std::string>;

  // What is known of one spelling of an op's name.
  struct Head {
    AnyAttributes defaults;
    absl::flat_hash_map<absl::string_view, AnyAttributes> attributes;
  };

  const Source& source() const { return lexer_.source(); }
  size_t offset() const { return lexer_.token().offset; }

  // The text from the next token through the first `last`, or "" if that is far off.
  absl::string_view text_through(char last) const {
    constexpr size_t kLongestRemembered = 256;
    const auto ahead = absl::string_view(source().text()).substr(offset(), kLongestRemembered);
    return ahead.substr(0, ahead.find(last) + 1);
  }

  absl::Status parse_body(Block* block, int depth) {
    const size_t brace = offset();
    COCO_RETURN_IF_ERROR(lexer_.expect("{"));
    lexer_.accept(Token::kNewline);
    while (!lexer_.at("}") && !lexer_.at(Token::kEnd)) {
      // It could also be a domain.
      if (lexer_.at("return") && !lexer_.peek().is(".")) {
        COCO_RETURN_IF_ERROR(parse_outputs(block));
        lexer_.accept(Token::kNewline);
        break;
      }
      COCO_RETURN_IF_ERROR(parse_op(block, depth));
      if (!lexer_.accept(Token::kNewline) && !lexer_.at("}")) {
        return lexer_.expected("the end of the line");
      }
    }
    if (!lexer_.at(Token::kEnd)) return lexer_.expect("}");
    return source().add_note(lexer_.expected("'}'"), brace, "the block starts here");
  }

  absl::Status parse_arguments(Block* block) {
    Names names;
    return parse_list(lexer_, ")", [&]() -> absl::Status {
      Label label;
      COCO_RETURN_IF_ERROR(parse_label(label));
      COCO_RETURN_IF_ERROR(lexer_.expect(":"));
      COCO_RETURN_IF_ERROR(parse_type_of(label));
      Value* argument = block->add_argument(label.type->type);
      COCO_RETURN_IF_ERROR(define(label, argument));
      if (block != graph_.body()) return absl::OkStatus();
      COCO_RETURN_IF_ERROR(check_unique("inputs", argument->name(), label.token.offset, names));
      return lexer_.accept("=") ? parse_default(argument) : absl::OkStatus();
    });
  }

  absl::Status parse_default(const Value* input) {
    const size_t start = offset();
    COCO_ASSIGN_OR_RETURN(Tensor value, parse_tensor(lexer_, weights_));
    const auto any_size = [](absl::string_view) { return Dim(); };
    if (options_.verify && !agree(value.type(), input->type().substitute(any_size))) {
      return source().error(start, "the default is ", value.type().to_string(), ", expected ",
                            input->type().to_string());
    }
    graph_.set_input_default(input->index(), std::move(value));
    return absl::OkStatus();
  }

  absl::Status parse_outputs(Block* block) {
    lexer_.take();
    if (lexer_.at(Token::kNewline) || lexer_.at("}")) return absl::OkStatus();
    Names names;
    do {
      const size_t start = offset();
      std::string name;
      if (!lexer_.at(Token::kValue) && lexer_.peek().is("=")) {
        COCO_ASSIGN_OR_RETURN(name, lexer_.take_name("the name of an output"));
        lexer_.take();
      }
      if (block == graph_.body()) COCO_RETURN_IF_ERROR(check_unique("outputs", name, start, names));
      if (!lexer_.at(Token::kValue)) return lexer_.expected("a value, such as %x");
      Value* value = scope_.find(lexer_.token());
      if (!value) return scope_.why_hidden(lexer_.token());
      lexer_.take();
      block->add_output(std::move(name), value);
    } while (lexer_.accept(","));
    return absl::OkStatus();
  }

  absl::Status check_unique(const char* what, const std::string& name, size_t where,
                            Names& names) const {
    if (!options_.verify || name.empty() || names.insert(name).second) return absl::OkStatus();
    return source().error(where, "two ", what, " are named ", quote(name));
  }

  absl::Status parse_label(Label& label) {
    if (!lexer_.at(Token::kValue)) return lexer_.expected("a value, such as %x");
    label.token = lexer_.take();
    return lexer_.at("meta") ? parse_metadata(lexer_, label.metadata) : absl::OkStatus();
  }

  absl::Status define(Label& label, Value* value) {
    absl::string_view name = label.token.text.substr(1);
    if (name[0] == '"') {
      COCO_ASSIGN_OR_RETURN(std::string text, lexer_.unquote(name.substr(0, name.rfind('"') + 1)));
      value->set_name(std::move(text));
    } else if (!std::all_of(name.begin(), name.end(),
                            [](char c) { return c >= '0' && c <= '9'; })) {
      value->set_name(std::string(name.substr(0, name.find('~'))));
    }
    if (!label.metadata.empty()) value->set_metadata(std::move(label.metadata));
    return scope_.define(label.token, value);
  }

  absl::Status parse_type_of(Label& label) {
    label.type_offset = offset();
    const absl::string_view text = text_through(']');
    if (const auto found = types_.find(text); found != types_.end()) {
      label.type = found->second;
      lexer_.seek(offset() + text.size());
      return absl::OkStatus();
    }
    COCO_ASSIGN_OR_RETURN(const Type type, parse_type(lexer_));
    label.type = Access::intern(graph_.manager(), type);
    // A bracket in a string or a comment does not end the type.
    const bool is_whole = type.is_tensor() && text.find_first_of("\"'#") == text.npos;
    if (is_whole && !text.empty()) types_.emplace(text, label.type);
    return absl::OkStatus();
  }

  absl::Status parse_op(Block* block, int depth) {
    Labels results;
    if (lexer_.at(Token::kValue)) {
      do {
        COCO_RETURN_IF_ERROR(parse_label(results.emplace_back()));
      } while (lexer_.accept(","));
      COCO_RETURN_IF_ERROR(lexer_.expect("="));
    }
    const size_t start = offset();
    COCO_ASSIGN_OR_RETURN(Op* const op, parse_call());
    block->append(op);
    const bool has_types = lexer_.accept(":");
    if (has_types) COCO_RETURN_IF_ERROR(parse_result_types(results));
    if (lexer_.at(Token::kName)) COCO_RETURN_IF_ERROR(parse_notes(lexer_, op));
    if (lexer_.at("block") || op->num_blocks() > 0) COCO_RETURN_IF_ERROR(parse_blocks(op, depth));

    if (op->kind().num_results == kVariadic) {
      while (op->num_results() < results.size()) op->add_result({});
    }
    if (!has_types || options_.verify) {
      const absl::Status status = assign_types(op, signatures_);
      if (!status.ok()) return source().error(start, printed_kind(op), ": ", status.message());
    }
    if (op->num_results() != results.size()) {
      return source().error(start, printed_kind(op), ": found ", count_of(results.size(), "result"),
                            ", expected ", op->num_results());
    }
    for (size_t i = 0; i < results.size(); ++i) {
      if (has_types) COCO_RETURN_IF_ERROR(declare_type(results[i], op->result(i)));
      COCO_RETURN_IF_ERROR(define(results[i], op->result(i)));
    }
    return absl::OkStatus();
  }

  // "Kind(operands, attributes)", as a detached op.
  absl::StatusOr<Op*> parse_call() {
    const size_t start = offset();
    COCO_ASSIGN_OR_RETURN(Head* const head, parse_head());
    COCO_RETURN_IF_ERROR(lexer_.expect("("));
    Values operands;
    while (lexer_.at(Token::kValue) || (lexer_.at("_") && !lexer_.peek().is("="))) {
      operands.push_back(lexer_.at("_") ? nullptr : scope_.find(lexer_.token()));
      if (!operands.back() && !lexer_.at("_")) return scope_.why_hidden(lexer_.token());
      lexer_.take();
      if (!lexer_.accept(",") && !lexer_.at(")")) return lexer_.expected("',' or ')'");
    }
    const OpKind& kind = head->defaults.kind();
    if (!kind.mechanics.arity.has_room_for(operands.size())) {
      return source().error(start, kind.short_name(), ": found ",
                            count_of(operands.size(), "operand"), ", expected (", kind.operands,
                            ")");
    }
    if (lexer_.accept(")")) return graph_.manager().create(head->defaults, operands);

    const absl::string_view text = text_through(')');
    const size_t end = offset() + text.size();
    if (const auto found = head->attributes.find(text); found != head->attributes.end()) {
      lexer_.seek(end - 1);
      lexer_.take();
      return graph_.manager().create(found->second, operands);
    }
    COCO_ASSIGN_OR_RETURN(const AnyAttributes attributes, parse_attributes(head->defaults));
    if (lexer_.take().offset == end - 1) head->attributes.emplace(text, attributes);
    return graph_.manager().create(attributes, operands);
  }

  // Valid until the next call.
  absl::StatusOr<Head*> parse_head() {
    const Token first = lexer_.token();
    if (!lexer_.accept(Token::kName) && !lexer_.accept(Token::kString)) {
      return lexer_.expected("an op, such as ReLU(%x)");
    }
    absl::string_view name = first.text;
    while (first.kind == Token::kName && lexer_.at(".") && offset() == first.offset + name.size()) {
      lexer_.take();
      if (!lexer_.at(Token::kName) || offset() != first.offset + name.size() + 1) {
        return lexer_.expected("a name right after '.'");
      }
      name = {name.data(), name.size() + 1 + lexer_.take().text.size()};
    }
    auto found = heads_.find(name);
    if (found == heads_.end()) {
      COCO_ASSIGN_OR_RETURN(AnyAttributes defaults, resolve(name, first));
      found = heads_.emplace(name, Head{std::move(defaults), {}}).first;
    }
    return &found->second;
  }

  absl::StatusOr<AnyAttributes> resolve(absl::string_view name, const Token& first) const {
    Opaque::Attributes opaque;
    if (first.kind == Token::kString) {
      COCO_ASSIGN_OR_RETURN(opaque.name, lexer_.unquote(name));
    } else if (const OpKind* kind = options_.ops->find(name)) {
      return AnyAttributes(*kind);
    } else if (absl::StrContains(name, '.') && !absl::StartsWith(name, "coco.")) {
      opaque.name = std::string(name);
    } else {
      std::vector<std::string> names;
      for (const OpKind* known : options_.ops->kinds()) names.emplace_back(known->short_name());
      return source().error(first.offset, "there is no op named '", name, "'",
                            did_you_mean(absl::StripPrefix(name, "coco."), names));
    }
    return AnyAttributes::of<Opaque>(std::move(opaque));
  }

  // Stops at the closing parenthesis.
  absl::StatusOr<AnyAttributes> parse_attributes(const AnyAttributes& defaults) {
    NamedAttributes values;
    std::vector<size_t> offsets;
    while (!lexer_.at(")")) {
      offsets.push_back(offset());
      auto& [name, value] = values.emplace_back();
      const char* wanted = values.size() == 1 ? "an operand or an attribute" : "an attribute";
      if (!lexer_.peek().is("=")) return lexer_.expected(wanted);
      COCO_ASSIGN_OR_RETURN(name, lexer_.take_name(wanted));
      lexer_.take();
      COCO_ASSIGN_OR_RETURN(value, parse_attribute(lexer_, weights_));
      if (!lexer_.accept(",") && !lexer_.at(")")) return lexer_.expected("',' or ')'");
    }
    if (const auto* opaque = defaults.get<Opaque>()) {
      return AnyAttributes::of<Opaque>({opaque->name, std::move(values)});
    }
    absl::StatusOr<AnyAttributes> attributes = AnyAttributes::from_list(defaults.kind(), values);
    if (attributes.ok()) return attributes;
    NamedAttributes prefix;
    do {
      prefix.push_back(values[prefix.size()]);
    } while (AnyAttributes::from_list(defaults.kind(), prefix).ok());
    return source().error(offsets[prefix.size() - 1], attributes.status().message());
  }

  absl::Status parse_result_types(Labels& results) {
    const size_t start = offset();
    size_t count = 0;
    do {
      Label surplus;
      COCO_RETURN_IF_ERROR(parse_type_of(count < results.size() ? results[count] : surplus));
      ++count;
    } while (lexer_.accept(","));
    if (count == results.size()) return absl::OkStatus();
    return source().error(start, "found ", count_of(count, "type"), " for ",
                          count_of(results.size(), "result"));
  }

  // `result` has its inferred type, if any, and may be told a more or less exact one.
  absl::Status declare_type(const Label& label, Value* result) const {
    if (Access::type(result) == label.type) return absl::OkStatus();
    const Type& declared = label.type->type;
    if (!declared.is_known() || !agree(declared, result->type())) {
      return source().error(label.type_offset, printed_kind(result->producer()),
                            ": the type is written as ", declared.to_string(), ", expected ",
                            result->type().to_string());
    }
    Access::set_type(result, label.type);
    return absl::OkStatus();
  }

  absl::Status parse_blocks(Op* op, int depth) {
    if (depth == kMaxBlockDepth) {
      return source().error(offset(), "blocks are nested more than ", kMaxBlockDepth, " deep");
    }
    for (size_t i = 0; i < op->num_blocks() || lexer_.at("block"); ++i) {
      if (op->kind().num_blocks == kVariadic) op->add_block();
      if (i == op->num_blocks() || !lexer_.accept("block")) {
        return lexer_.expected(
            absl::StrCat(i == op->num_blocks() ? "the end of the line" : "'block'", ", since ",
                         printed_kind(op), " has ", count_of(op->num_blocks(), "block")));
      }
      scope_.begin_block();
      if (lexer_.accept("(")) COCO_RETURN_IF_ERROR(parse_arguments(op->block(i)));
      COCO_RETURN_IF_ERROR(parse_body(op->block(i), depth + 1));
      scope_.end_block();
    }
    return absl::OkStatus();
  }

  Lexer& lexer_;
  const ParseOptions& options_;
  const SharedBytes* weights_;
  Graph& graph_;
  ValueScope scope_;
  SignatureCache signatures_;
  absl::flat_hash_map<absl::string_view, Head> heads_;
  absl::flat_hash_map<absl::string_view, const InternedType*> types_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Graph>> parse_graph(Lexer& lexer, const ParseOptions& options,
                                                   const SharedBytes* weights) {
  auto graph = std::make_unique<Graph>();
  COCO_RETURN_IF_ERROR(GraphParser(lexer, options, weights, *graph).parse_graph());
  return graph;
}

}  // namespace coco::internal
