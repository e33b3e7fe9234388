#include "coco/ir/script/internal/compiling/evaluator.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/internal/inference/symbol_bindings.h"
#include "coco/ir/script/internal/compiling/emitter.h"
#include "coco/ir/text/internal/lexing/lexer.h"

namespace coco::internal::script {
namespace {

// Fails with "is FOUND, expected WANTED".
absl::Status check_annotation(const StackType& type, const Item& item, Bindings& bindings) {
  using Kind = StackValue::Kind;
  if (!type.kind()) return absl::OkStatus();
  const auto* known = item.get<std::shared_ptr<KnownTensor>>();
  if ((known || item.graph_value()) && type.kind() != Kind::kString) {
    return bindings.bind(type.graph_type(),
                         known ? (*known)->tensor.type() : item.graph_value()->type());
  }
  const bool fits = (type.kind() == Kind::kBool && item.get<bool>()) ||
                    (type.kind() == Kind::kInt && item.get<int64_t>()) ||
                    (type.kind() == Kind::kFloat && item.is_number()) ||
                    (type.kind() == Kind::kString && item.get<std::string>());
  return fits ? absl::OkStatus() : error("is ", item.describe(), ", expected ", type.to_string());
}

class Evaluator {
 public:
  Evaluator(Batch& batch, const Def& def, FunctionBuilder* builder)
      : batch_(batch),
        source_(batch.source()),
        budget_(batch.budget()),
        builder_(builder),
        emitter_(batch, builder),
        scope_{&def, {}} {}

  absl::Status emit_function() {
    const Def& def = *scope_.def;
    scope_.locals.reserve(def.formals.size() + def.body.size());
    if (def.takes_self) scope_.locals["self"] = {ModulePath()};
    for (size_t i = 0; i < def.formals.size(); ++i)
      scope_.locals[def.formals[i].name] = {builder_->input(i)};
    COCO_ASSIGN_OR_RETURN(const Item result, run_body());
    if (result.is_none()) return absl::OkStatus();

    const size_t offset = def.body.back().value.offset;
    const bool is_tuple =
        result.group() && (!result.group()->is_list || natural_dtype(result) == DType::kUnknown);
    const absl::Span<const Item> items =
        is_tuple ? absl::MakeConstSpan(result.group()->items) : absl::MakeConstSpan(&result, 1);
    if (is_tuple && items.size() < 2) {
      return source_.error(offset, "the result is ", result.describe(),
                           ", expected one value or at least two");
    }
    for (size_t i = 0; i < items.size(); ++i) {
      const DType dtype =
          i < def.results.size() ? def.results[i].graph_type().dtype() : DType::kUnknown;
      COCO_ASSIGN_OR_RETURN(Value * value, emitter_.to_value(items[i], dtype, "a result", offset));
      builder_->add_output(value);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Item> evaluate(const Expression& expression) {
    if (depth_ == Nesting::kLimit) {
      return source_.error(expression.offset,
                           "the nesting is too deep once calls with keyword-only arguments are "
                           "expanded, expected at most ",
                           Nesting::kLimit, " levels");
    }
    ++depth_;
    absl::StatusOr<Item> item = (this->*kRules[expression.kind])(expression);
    --depth_;
    if (item.ok()) {
      budget_.charge(*item);
      if (budget_.is_spent()) item = too_much(expression.offset);
    }
    return item;
  }

 private:
  struct Scope {
    const Def* def;
    absl::flat_hash_map<absl::string_view, Item> locals;
  };

  // An error from a part that knows no locations.
  absl::StatusOr<Item> at(size_t offset, absl::StatusOr<Item> item) const {
    if (!item.ok()) return source_.error(offset, item.status().message());
    return item;
  }

  absl::StatusOr<Item> run_body() {
    for (const Statement& statement : scope_.def->body) {
      COCO_ASSIGN_OR_RETURN(Item value, evaluate(statement.value));
      if (statement.is_return) return value;
      if (statement.target) COCO_RETURN_IF_ERROR(assign(*statement.target, value));
    }
    return Item();
  }

  absl::Status assign(const Expression& target, const Item& item) {
    if (target.kind == Expression::kName) {
      Value* value = item.graph_value();
      if (value && value->producer() && value->name().empty())
        value->set_name(std::string(target.text));
      scope_.locals[target.text] = item;
      return absl::OkStatus();
    }
    if (!item.group() || item.group()->items.size() != target.children.size()) {
      return source_.error(target.offset, "cannot unpack ", item.describe(), " into ",
                           count_of(target.children.size(), "name"));
    }
    for (size_t i = 0; i < target.children.size(); ++i) {
      COCO_RETURN_IF_ERROR(assign(target.children[i], item.group()->items[i]));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Item> literal(const Expression& expression) {
    return at(expression.offset, from_stack_value(expression.literal));
  }

  absl::StatusOr<Item> name(const Expression& expression) {
    if (const auto local = scope_.locals.find(expression.text); local != scope_.locals.end())
      return local->second;
    return at(expression.offset, batch_.resolve(*scope_.def, expression.text, [&] {
      std::vector<std::string> names;
      for (const auto& local : scope_.locals) names.emplace_back(local.first);
      std::sort(names.begin(), names.end());
      return names;
    }));
  }

  // Evaluates `children` into `into`, spreading those that are starred.
  absl::Status gather(absl::Span<const Expression> children, Arguments& into) {
    into.items.reserve(children.size());
    for (const Expression& child : children) {
      COCO_ASSIGN_OR_RETURN(Item item, evaluate(child));
      if (child.prefix != "*") {
        if (!child.prefix.empty()) into.keywords.push_back(child.prefix);
        into.items.push_back(std::move(item));
      } else if (!item.group()) {
        return source_.error(child.prefix_offset, "'*' is applied to ", item.describe(),
                             ", expected a tuple or a list");
      } else {
        into.items.insert(into.items.end(), item.group()->items.begin(), item.group()->items.end());
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Item> group(const Expression& expression) {
    Arguments elements;
    COCO_RETURN_IF_ERROR(gather(expression.children, elements));
    return at(expression.offset,
              Group::make(std::move(elements.items), expression.kind == Expression::kList));
  }

  absl::StatusOr<Item> unary(const Expression& expression) {
    COCO_ASSIGN_OR_RETURN(const Item x, evaluate(expression.children[0]));
    return emitter_.unary(expression.text, x, expression.offset);
  }

  absl::StatusOr<Item> chain(const Expression& expression) {
    COCO_ASSIGN_OR_RETURN(Item left, evaluate(expression.children[0]));
    for (const Expression& operand : absl::MakeConstSpan(expression.children).subspan(1)) {
      COCO_ASSIGN_OR_RETURN(const Item right, evaluate(operand));
      COCO_ASSIGN_OR_RETURN(left,
                            emitter_.binary(left, operand.prefix, right, operand.prefix_offset));
    }
    return left;
  }

  absl::StatusOr<Item> member(const Expression& expression) {
    COCO_ASSIGN_OR_RETURN(const Item owner, evaluate(expression.children[0]));
    COCO_ASSIGN_OR_RETURN(Item item, at(expression.offset, batch_.member(owner, expression.text)));
    if (const auto* parameter = item.get<std::string>())
      return emitter_.parameter(*parameter, expression.offset);
    return item;
  }

  absl::StatusOr<Item> subscript(const Expression& expression) {
    // Indexing a variable costs the same whatever it holds.
    const Expression& whole = expression.children[0];
    COCO_ASSIGN_OR_RETURN(const Item owner,
                          whole.kind == Expression::kName ? name(whole) : evaluate(whole));
    COCO_ASSIGN_OR_RETURN(const Item index, evaluate(expression.children[1]));
    if (!owner.group()) {
      return source_.error(expression.offset, "cannot index ", owner.describe(),
                           ", only a tuple or a list; for a tensor, use Gather");
    }
    const auto size = static_cast<int64_t>(owner.group()->items.size());
    const auto* position = index.get<int64_t>();
    if (!position || *position < -size || *position >= size) {
      return source_.error(expression.children[1].offset, "the index is ", index.describe(),
                           ", expected a constant integer within ", owner.describe());
    }
    return owner.group()->items[*position < 0 ? *position + size : *position];
  }

  absl::StatusOr<Item> call(const Expression& expression) {
    COCO_ASSIGN_OR_RETURN(const Item callee, evaluate(expression.children[0]));
    Arguments arguments;
    COCO_RETURN_IF_ERROR(gather(absl::MakeConstSpan(expression.children).subspan(1), arguments));
    if (const auto* def = callee.get<const Def*>())
      return expand(**def, arguments, expression.offset);
    return call_flat(callee, arguments, expression.offset);
  }

  // Apart from call(), so that the frames of the recursion stay small.
  [[gnu::noinline]] absl::StatusOr<Item> call_flat(const Item& callee, const Arguments& arguments,
                                                   size_t offset) {
    if (const auto* kind = callee.get<const OpKind*>())
      return emitter_.call_op(**kind, arguments, offset);
    if (const auto* maker = callee.get<TensorMaker>())
      return at(offset, batch_.tensor_makers().call(*maker, arguments));
    const Op* before = builder_ ? builder_->block()->back() : nullptr;
    COCO_ASSIGN_OR_RETURN(Item result, call_defined(callee, arguments, offset));
    for (const Op* op = builder_->block()->back(); op != before; op = op->prev())
      budget_.charge(op);
    return result;
  }

  absl::StatusOr<Item> call_defined(const Item& callee, const Arguments& arguments, size_t offset) {
    if (const auto* function = callee.get<std::shared_ptr<Function>>())
      return emitter_.call_function(**function, arguments, offset);
    if (const auto* method = callee.get<MethodPath>())
      return emitter_.call_method(method->path, arguments, offset);
    if (const auto* module = callee.get<ModulePath>()) {
      return emitter_.call_method(QualifiedName(module->path, "forward").str(), arguments, offset);
    }
    return source_.error(offset, "cannot call ", callee.describe());
  }

  absl::StatusOr<Item> expand(const Def& def, const Arguments& arguments, size_t offset) {
    if (builder_ && builder_->manager().size() > max_ops()) return too_much(offset);
    Scope outer = std::exchange(scope_, {&def, {}});
    absl::StatusOr<Item> result = Item();
    if (const absl::Status bound = bind_template(arguments, offset); !bound.ok()) {
      result = bound;
    } else if (result = run_body(); result.ok()) {
      if (const absl::Status checked = check_results(*result); !checked.ok()) result = checked;
    } else if (notes_++ < kMostNotes) {
      result = source_.add_note(result.status(), offset, "called from here");
    }
    scope_ = std::move(outer);
    return result;
  }

  [[gnu::noinline]] absl::Status bind_template(const Arguments& arguments, size_t offset) {
    const Def& def = *scope_.def;
    if (arguments.num_positional() > def.num_positional) {
      return source_.error(offset, "too many arguments for ", def.name, ": found ",
                           arguments.num_positional(), ", expected at most ", def.num_positional,
                           " and then keywords");
    }
    std::vector<Argument> formals;
    for (const Formal& formal : def.formals) {
      formals.push_back({std::string(formal.name)});
      if (formal.default_value) formals.back().default_value.emplace();
    }
    const auto sources =
        match_arguments(def.name, formals, arguments.num_positional(), arguments.keywords);
    if (!sources.ok()) return source_.error(offset, sources.status().message());

    absl::flat_hash_map<absl::string_view, Item> locals;
    if (def.takes_self) locals["self"] = {ModulePath()};
    Bindings bindings;
    for (size_t i = 0; i < formals.size(); ++i) {
      const Formal& formal = def.formals[i];
      COCO_ASSIGN_OR_RETURN(Item item, (*sources)[i] ? arguments.items[*(*sources)[i]]
                                                     : evaluate(*formal.default_value));
      const absl::Status status = check_annotation(formal.type, item, bindings);
      if (!status.ok())
        return source_.error(offset, "argument '", formal.name, "' of ", def.name, " ",
                             status.message());
      locals[formal.name] = std::move(item);
    }
    scope_.locals = std::move(locals);
    return absl::OkStatus();
  }

  [[gnu::noinline]] absl::Status check_results(const Item& result) const {
    const Def& def = *scope_.def;
    const size_t count = def.results.size();
    if (count > 1 && (!result.group() || result.group()->items.size() != count)) {
      return source_.error(def.offset, "the result of ", def.name, " is ", result.describe(),
                           ", expected a tuple of ", count);
    }
    Bindings bindings;
    for (size_t i = 0; i < count; ++i) {
      const absl::Status status =
          check_annotation(def.results[i], count > 1 ? result.group()->items[i] : result, bindings);
      if (!status.ok())
        return source_.error(def.offset, "the result of ", def.name, " ", status.message());
    }
    return absl::OkStatus();
  }

  size_t max_ops() const { return batch_.unit().options().max_inlined_ops; }
  [[gnu::noinline]] absl::Status too_much(size_t offset) const {
    return source_.error(offset, "the script expands past its limit of ", max_ops(),
                         " ops in a function or ", budget_.limit(), " steps in all");
  }

  static constexpr int kMostNotes = 8;
  // By Expression::Kind.
  static constexpr absl::StatusOr<Item> (Evaluator::* kRules[])(const Expression&) = {
      &Evaluator::literal, &Evaluator::name,      &Evaluator::group,
      &Evaluator::group,   &Evaluator::unary,     &Evaluator::chain,
      &Evaluator::member,  &Evaluator::subscript, &Evaluator::call};

  Batch& batch_;
  const Source& source_;
  Budget& budget_;
  FunctionBuilder* builder_;
  Emitter emitter_;
  Scope scope_;
  int depth_ = 0;
  int notes_ = 0;
};

}  // namespace

absl::StatusOr<FunctionSchema> schema_of(Batch& batch, const Def& def) {
  FunctionSchema schema{{}, def.results};
  for (const Formal& formal : def.formals) {
    Argument& argument =
        schema.arguments.emplace_back(Argument{std::string(formal.name), formal.type});
    if (!formal.default_value) continue;
    COCO_ASSIGN_OR_RETURN(Item item,
                          Evaluator(batch, def, nullptr).evaluate(*formal.default_value));
    // A list, or any literal for an argument that is declared as a tensor, is that tensor.
    const bool makes_tensor = natural_dtype(item) != DType::kUnknown &&
                              (item.group() || formal.type.kind() == StackValue::Kind::kTensor);
    const absl::StatusOr<StackValue> value =
        makes_tensor ? absl::StatusOr<StackValue>(to_tensor(item, formal.type.graph_type().dtype()))
                     : to_default_value(item);
    if (!value.ok())
      return batch.source().error(formal.default_value->offset, "the default ",
                                  value.status().message());
    argument.default_value = *value;
  }
  return schema;
}

absl::Status emit_body(Batch& batch, const Def& def, FunctionBuilder& builder) {
  return Evaluator(batch, def, &builder).emit_function();
}

}  // namespace coco::internal::script
