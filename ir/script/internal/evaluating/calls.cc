// Calls, and the expansion of templates.
#include <algorithm>
#include <string>
#include <utility>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/internal/inference/symbol_bindings.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/script/internal/emitting/formula.h"
#include "coco/ir/script/internal/emitting/loop_types.h"
#include "coco/ir/script/internal/emitting/sequence.h"
#include "coco/ir/script/internal/evaluating/evaluator.h"

namespace coco::internal::script {
namespace {

constexpr int kMostTemplateNotes = 8;

// Fails with "is FOUND, expected WANTED".
absl::Status check_annotation(const StackType& type, const Item& item, Bindings& bindings) {
  using Kind = StackValue::Kind;
  if (!type.kind()) return absl::OkStatus();
  if (item.is_tensor() && type.kind() != Kind::kString)
    return bindings.bind(type.graph_type(), item.type());
  const bool is_number = item.is_number() || item.get<Number>();
  const bool fits =
      (type.kind() == Kind::kBool && item.get<bool>()) ||
      (type.kind() == Kind::kInt && is_number && adaptable_dtype(item) == DType::kI64) ||
      (type.kind() == Kind::kFloat && is_number) ||
      (type.kind() == Kind::kString && item.get<std::string>());
  return fits ? absl::OkStatus() : error("is ", item.describe(), ", expected ", type.to_string());
}

}  // namespace

absl::StatusOr<Item> Evaluator::call(const Expression& expression) {
  COCO_ASSIGN_OR_RETURN(const Item callee, evaluate(expression.children[0]));
  Arguments arguments;
  COCO_RETURN_IF_ERROR(gather(absl::MakeConstSpan(expression.children).subspan(1), arguments));
  if (const auto* def = callee.get<const Def*>())
    return expand(**def, arguments, expression.offset);
  return call_flat(callee, arguments, expression.offset);
}

absl::StatusOr<Item> Evaluator::call_flat(const Item& callee, const Arguments& arguments,
                                          size_t offset) {
  if (const auto* kind = callee.get<const OpKind*>())
    return emitter_.call_op(**kind, arguments, offset);
  if (const auto* maker = callee.get<TensorMaker>()) return call_maker(*maker, arguments, offset);
  if (const auto* builtin = callee.get<Builtin>())
    return call_builtin(emitter_, *builtin, arguments, offset);
  Op* before = builder_ ? builder_->block()->back() : nullptr;
  COCO_ASSIGN_OR_RETURN(Item result, call_defined(callee, arguments, offset));
  Op* first = before ? before->next() : builder_->block()->front();
  const auto walk_new_ops = [&](auto visit_op) {
    for (const Op* op = first; op; op = op->next()) {
      visit_op(op);
      for (const Block* block : op->blocks()) walk(block, visit_op);
    }
  };
  bool has_untyped_loop = false;
  walk_new_ops([&](const Op* op) {
    budget_.charge(op);
    has_untyped_loop |= is_untyped_loop(op);
  });
  const absl::Status narrowed =
      has_untyped_loop ? narrow_loop_types(first, budget_) : absl::OkStatus();
  if (!narrowed.ok()) return batch_.restyle(narrowed, offset);

  // A size becomes a tensor in the callee, whose `/` would round it.
  const auto is_late_number = [](const Item& item) { return item.get<Number>() != nullptr; };
  if (std::none_of(arguments.items.begin(), arguments.items.end(), is_late_number)) return result;
  const Op* division = nullptr;
  walk_new_ops([&](const Op* op) {
    if (isa<Div>(op) && batch_.roundings().has(op)) division = op;
  });
  if (!division) return result;
  return source_.add_note(
      source_.error(batch_.offset_of(division->location()).value_or(offset), kIntegerDivision),
      offset, "called from here");
}

// Sizes or values that are known only at run time are applied to a scalar that is made now.
absl::StatusOr<Item> Evaluator::call_maker(TensorMaker maker, const Arguments& arguments,
                                           size_t offset) {
  const Item first = arguments.num_positional() > 0 ? arguments.items[0] : Item();
  const bool is_late =
      natural_dtype(first) == DType::kUnknown && (first.group() || first.run_time_value());
  const bool has_late_sizes = is_late && maker == TensorMaker::kFull;
  const bool has_late_values =
      is_late && maker == TensorMaker::kTensor && adaptable_dtype(first) != DType::kUnknown;
  if (!has_late_sizes && !has_late_values)
    return emitter_.at(offset, batch_.tensor_makers().call(maker, arguments));

  Formula f(emitter_, offset);
  Arguments of_scalar = arguments;
  of_scalar.items[0] = has_late_sizes                          ? f.list({})
                       : adaptable_dtype(first) == DType::kF32 ? Item{0.0}
                                                               : integer(0);
  COCO_ASSIGN_OR_RETURN(const Item scalar,
                        emitter_.at(offset, batch_.tensor_makers().call(maker, of_scalar)));
  if (has_late_sizes) return f.finish(f.op<Expand>({scalar, first}));
  COCO_ASSIGN_OR_RETURN(Value * values, emitter_.to_value(first, scalar.type().dtype(),
                                                          "an argument of tensor", offset));
  return Item{values};
}

absl::StatusOr<Item> Evaluator::call_defined(const Item& callee, const Arguments& arguments,
                                             size_t offset) {
  if (const auto* function = callee.get<std::shared_ptr<Function>>())
    return emitter_.call_function(**function, arguments, offset);
  if (const auto* method = callee.get<MethodPath>())
    return emitter_.call_method(method->path, arguments, offset);
  if (const auto* module = callee.get<ModulePath>()) {
    return emitter_.call_method(QualifiedName(module->path, "forward").str(), arguments, offset);
  }
  return source_.error(offset, "cannot call ", callee.describe());
}

absl::StatusOr<Item> Evaluator::expand(const Def& def, const Arguments& arguments, size_t offset) {
  COCO_RETURN_IF_ERROR(emitter_.check_limits(offset));
  const auto visiting = visit(offset);
  const absl::Cleanup go_back = [this, caller = std::exchange(def_, &def),
                                 flow = std::exchange(flow_, {})]() mutable {
    def_ = caller;
    flow_ = std::move(flow);
  };
  flow_[Flow::kOnward].emplace();
  COCO_RETURN_IF_ERROR(bind_template(arguments, offset));
  absl::StatusOr<Returned> returned = run_body();
  if (!returned.ok()) {
    return notes_++ < kMostTemplateNotes
               ? source_.add_note(returned.status(), offset, "called from here")
               : returned.status();
  }
  COCO_RETURN_IF_ERROR(check_results(returned->item));
  for (const auto& local : flow_[Flow::kReturn]->locals) release(local.second);
  return std::move(returned->item);
}

absl::Status Evaluator::bind_template(const Arguments& arguments, size_t offset) {
  const Def& def = *def_;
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

  Locals bound;
  if (def.takes_self) bound["self"] = {ModulePath()};
  Bindings bindings;
  for (size_t i = 0; i < formals.size(); ++i) {
    const Formal& formal = def.formals[i];
    COCO_ASSIGN_OR_RETURN(Item item, (*sources)[i] ? arguments.items[*(*sources)[i]]
                                                   : evaluate(*formal.default_value));
    const absl::Status status = check_annotation(formal.type, item, bindings);
    if (const absl::Status kept = check_can_be_kept(item); !kept.ok())
      return source_.error(offset, kept.message());
    if (!status.ok())
      return source_.error(offset, "argument '", formal.name, "' of ", def.name, " ",
                           status.message());
    hold(item);
    if (!(*sources)[i]) hold(item);  // In Python, a default outlives the call.
    bound[formal.name] = std::move(item);
  }
  locals() = std::move(bound);
  return absl::OkStatus();
}

absl::Status Evaluator::check_results(const Item& result) const {
  const Def& def = *def_;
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

}  // namespace coco::internal::script
