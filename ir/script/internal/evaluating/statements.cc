// Suites, simple statements and `if`.
#include <string>
#include <utility>

#include "coco/ir/script/internal/emitting/sequence.h"
#include "coco/ir/script/internal/evaluating/evaluator.h"

namespace coco::internal::script {
namespace {

// Deeper than this, the statements after an early exit no longer go into the If's other branch. So
// any number of early exits can follow one another.
constexpr int kMostNestedRests = 12;

}  // namespace

absl::StatusOr<Evaluator::Returned> Evaluator::run_function() {
  locals().reserve(def_->formals.size() + def_->body.size());
  if (def_->takes_self) locals()["self"] = {ModulePath()};
  for (size_t i = 0; i < def_->formals.size(); ++i)
    locals()[def_->formals[i].name] = {builder_->input(i)};
  return run_body();
}

absl::StatusOr<Evaluator::Returned> Evaluator::run_body() {
  COCO_RETURN_IF_ERROR(run(def_->body));
  // To reach the end is to return None.
  if (flow_[Flow::kOnward])
    COCO_RETURN_IF_ERROR(flow_.rejoin(emitter_, Flow::kOnward, Flow::kReturn, def_->offset));
  Path& path = *flow_[Flow::kReturn];
  if (path.result.unusable()) return refuse_unusable(path.result, "the result", path.result_offset);
  return Returned{std::move(path.result), path.result_offset};
}

absl::Status Evaluator::run(Suite suite) {
  const auto run_while_straight = [&]() -> absl::Status {
    while (!suite.empty() && flow_.is_straight()) COCO_RETURN_IF_ERROR(run_first(suite));
    return absl::OkStatus();
  };
  while (!suite.empty() && flow_[Flow::kOnward])
    COCO_RETURN_IF_ERROR(if_onward(suite[0].offset, run_while_straight));
  return absl::OkStatus();
}

absl::Status Evaluator::run_nested(Suite suite) {
  ++depth_;
  absl::Status status = run(suite);
  --depth_;
  return status;
}

// Removes what it has run: one statement, or all that are left.
absl::Status Evaluator::run_first(Suite& suite) {
  const Statement& statement = suite[0];
  suite.remove_prefix(1);
  if (!statement.compound) return run_simple(statement);
  if (statement.kind == Statement::kIf)
    return run_if(*statement.compound, 0, statement.offset, suite);
  return run_loop(statement);
}

absl::Status Evaluator::run_simple(const Statement& statement) {
  const Expression* changed = statement.kind == Statement::kUpdate ? &*statement.target
                              : statement.kind == Statement::kExpression
                                  ? extended_name(statement.value)
                                  : nullptr;
  const Item list = changed ? list_named(changed->text) : Item();
  if (list.group() && statement.kind == Statement::kExpression)
    return extend(statement.value, list);

  COCO_ASSIGN_OR_RETURN(Item value, evaluate(statement.value));
  if (list.group() && value.group()) COCO_RETURN_IF_ERROR(check_only_holder(*changed, list));
  if (statement.target) return assign(*statement.target, value);
  if (statement.kind == Statement::kExpression) return absl::OkStatus();

  if (const absl::Status kept = check_can_be_kept(value); !kept.ok())
    return source_.error(statement.value.offset, kept.message());
  const Flow::Way way = statement.kind == Statement::kReturn  ? Flow::kReturn
                        : statement.kind == Statement::kBreak ? Flow::kBreak
                                                              : Flow::kContinue;
  flow_[way].emplace(Path{{true}, std::move(locals()), std::move(value), statement.value.offset});
  flow_[Flow::kOnward].reset();
  return absl::OkStatus();
}

absl::Status Evaluator::assign(const Expression& target, const Item& item) {
  if (target.kind == Expression::kName) {
    if (const absl::Status kept = check_can_be_kept(item); !kept.ok())
      return source_.error(target.offset, kept.message());
    Value* value = item.run_time_value();
    if (value && value->name().empty() && value->producer())
      value->set_name(std::string(target.text));
    hold(item);
    locals()[target.text] = item;
    return absl::OkStatus();
  }
  COCO_ASSIGN_OR_RETURN(const std::vector<Item> items,
                        unpack(emitter_, item, target.children.size(), target.offset));
  for (size_t i = 0; i < items.size(); ++i)
    COCO_RETURN_IF_ERROR(assign(target.children[i], items[i]));
  return absl::OkStatus();
}

// None unless the variable holds a list.
Item Evaluator::list_named(absl::string_view name) {
  const auto local = locals().find(name);
  const bool is_list =
      local != locals().end() && local->second.group() && local->second.group()->is_list;
  return is_list ? local->second : Item();
}

absl::Status Evaluator::extend(const Expression& call, const Item& list) {
  const Expression& name = *extended_name(call);
  COCO_ASSIGN_OR_RETURN(const Item argument, evaluate(call.children[1]));
  COCO_RETURN_IF_ERROR(check_only_holder(name, list));
  std::vector<Item> items = list.group()->items;
  if (call.children[0].text == "append") {
    items.push_back(argument);
  } else {
    COCO_ASSIGN_OR_RETURN(const std::vector<Item> more,
                          elements_of(emitter_, argument, call.children[1].offset));
    items.insert(items.end(), more.begin(), more.end());
  }
  budget_.charge(items.size());
  COCO_ASSIGN_OR_RETURN(const Item longer,
                        emitter_.group(std::move(items), /*is_list=*/true, call.offset));
  return assign(name, longer);
}

absl::Status Evaluator::check_only_holder(const Expression& name, const Item& list) const {
  if (list.group()->holders <= 1) return absl::OkStatus();
  return source_.error(
      name.offset, "script cannot change a list in place if something else may hold it too; write ",
      name.text, " = ", name.text, " + [...]");
}

// It recurses only where it opens an If.
absl::Status Evaluator::run_if(const Compound& compound, size_t first_clause, size_t offset,
                               Suite& rest) {
  for (size_t i = first_clause; i < compound.clauses.size(); ++i) {
    const Compound::Clause& clause = compound.clauses[i];
    COCO_ASSIGN_OR_RETURN(const Item truth, test(clause.head));
    if (identical(truth, {true})) return run_nested(clause.body);
    if (identical(truth, {false})) continue;
    const auto fill = [&](If::Branch branch) {
      Suite nothing;
      return branch == If::kThen ? run_nested(clause.body)
                                 : run_if(compound, i + 1, offset, nothing);
    };
    return fork(truth, offset, flow_, fill, rest);
  }
  return run_nested(compound.otherwise);
}

// While `fill` runs, the flow starts straight.
absl::Status Evaluator::if_onward(size_t offset, absl::FunctionRef<absl::Status()> fill) {
  return flow_.is_straight() ? fill() : guard(offset, fill);
}

absl::Status Evaluator::guard(size_t offset, absl::FunctionRef<absl::Status()> fill) {
  Flow exits = std::exchange(flow_, {});
  flow_[Flow::kOnward] = exits.take(Flow::kOnward);
  const Item is_onward = flow_[Flow::kOnward]->is_taken;
  flow_.settle();
  exits.settle();
  Suite nothing;
  const auto fill_branch = [&](If::Branch branch) {
    return branch == If::kThen ? fill() : absl::OkStatus();
  };
  return fork(is_onward, offset, exits, fill_branch, nothing);
}

// Makes an If, whose first branch starts from the present flow. If only one branch goes on, the
// `rest` of the suite goes into it, and is then left empty.
absl::Status Evaluator::fork(const Item& condition, size_t offset, const Flow& otherwise,
                             absl::FunctionRef<absl::Status(If::Branch)> fill, Suite& rest) {
  OpenIf choice(emitter_, offset);
  COCO_RETURN_IF_ERROR(choice.open(condition));
  std::vector<Flow> flows(2);
  flows[If::kElse] = otherwise;
  flows[If::kThen] = std::move(flow_);
  const auto go_on_in = [&](If::Branch branch, absl::FunctionRef<absl::Status()> body) {
    flow_ = std::move(flows[branch]);
    absl::Status status = choice.inside(branch, body);
    flows[branch] = std::move(flow_);
    budget_.charge(flows[branch].num_variables());
    return status;
  };
  for (const If::Branch branch : {If::kThen, If::kElse})
    COCO_RETURN_IF_ERROR(go_on_in(branch, [&] { return fill(branch); }));

  const bool then_goes_on = flows[If::kThen][Flow::kOnward].has_value();
  if (then_goes_on != flows[If::kElse][Flow::kOnward].has_value() &&
      emitter_.block_depth() < kMostNestedRests) {
    COCO_RETURN_IF_ERROR(go_on_in(then_goes_on ? If::kThen : If::kElse,
                                  [&] { return run(std::exchange(rest, {})); }));
  }
  COCO_ASSIGN_OR_RETURN(flow_, Flow::merge(choice, flows[If::kThen], flows[If::kElse], offset));
  return choice.close();
}

}  // namespace coco::internal::script
