// The expressions that evaluate a part only if a condition holds.
#include <utility>

#include "coco/ir/script/internal/emitting/operators.h"
#include "coco/ir/script/internal/emitting/sequence.h"
#include "coco/ir/script/internal/evaluating/evaluator.h"

namespace coco::internal::script {
namespace {

absl::StatusOr<Item> compare_two(Emitter& emitter, const Item& a, absl::string_view op,
                                 const Item& b, size_t offset) {
  if (op != "in" && op != "not in") return binary(emitter, a, op, b, offset);
  COCO_ASSIGN_OR_RETURN(Item is_in, contains(emitter, b, a, offset));
  return op == "in" ? is_in : unary(emitter, "not", is_in, offset);
}

}  // namespace

// Gives a bool or a bool[].
absl::StatusOr<Item> Evaluator::test(const Expression& expression) {
  COCO_ASSIGN_OR_RETURN(const Item item, evaluate(expression));
  return truth_of(emitter_, item, expression.offset);
}

absl::StatusOr<Item> Evaluator::operand(const Expression& expression) {
  return expression.is_condition ? test(expression) : evaluate(expression);
}

// Only the chosen one runs, as in Python, where `i < n and x[i] > 0` never reads past the end.
absl::StatusOr<Item> Evaluator::choose(const Item& condition, Choice if_true, Choice if_false,
                                       size_t offset) {
  if (const auto* holds = condition.get<bool>()) return *holds ? if_true() : if_false();
  OpenIf choice(emitter_, offset);
  COCO_RETURN_IF_ERROR(choice.open(condition));
  Item items[2];
  for (const If::Branch branch : {If::kThen, If::kElse}) {
    COCO_RETURN_IF_ERROR(choice.inside(branch, [&]() -> absl::Status {
      COCO_ASSIGN_OR_RETURN(items[branch], branch == If::kThen ? if_true() : if_false());
      return absl::OkStatus();
    }));
  }
  COCO_ASSIGN_OR_RETURN(Item chosen, choice.merge(items[0], items[1]));
  if (chosen.unusable()) return source_.error(offset, "the value ", chosen.unusable()->reason);
  COCO_RETURN_IF_ERROR(choice.close());
  for (const Item& item : items) hold(item);  // The result is one of them.
  return chosen;
}

absl::StatusOr<Item> Evaluator::logic(const Expression& expression) {
  const Expressions parts = expression.children;
  const bool is_and = parts[1].prefix == "and";
  COCO_ASSIGN_OR_RETURN(Item left, operand(parts[0]));
  for (size_t i = 1; i < parts.size(); ++i) {
    COCO_ASSIGN_OR_RETURN(const Item truth, truth_of(emitter_, left, parts[i - 1].offset));
    const auto stop = [&]() -> absl::StatusOr<Item> {
      return identical(left, truth) ? Item{!is_and} : left;
    };
    const auto go_on = [&] { return operand(parts[i]); };
    const size_t offset = parts[i].prefix_offset;
    COCO_ASSIGN_OR_RETURN(
        left, is_and ? choose(truth, go_on, stop, offset) : choose(truth, stop, go_on, offset));
  }
  return left;
}

absl::StatusOr<Item> Evaluator::comparison(const Expression& expression) {
  COCO_ASSIGN_OR_RETURN(Item left, evaluate(expression.children[0]));
  return compare(std::move(left), Expressions(expression.children).subspan(1),
                 expression.is_condition);
}

// a < b < c is a < b and b < c. This recurses only where it opens an If.
absl::StatusOr<Item> Evaluator::compare(Item left, Expressions rest, bool is_condition) {
  while (true) {
    const size_t offset = rest[0].prefix_offset;
    COCO_ASSIGN_OR_RETURN(Item right, evaluate(rest[0]));
    COCO_ASSIGN_OR_RETURN(Item result, compare_two(emitter_, left, rest[0].prefix, right, offset));
    rest.remove_prefix(1);
    if (rest.empty() && !is_condition) return result;
    COCO_ASSIGN_OR_RETURN(Item truth, truth_of(emitter_, result, offset));
    if (rest.empty()) return truth;
    if (!identical(truth, {true})) {
      return choose(
          truth, [&] { return compare(right, rest, is_condition); },
          [&]() -> absl::StatusOr<Item> { return is_condition ? Item{false} : result; }, offset);
    }
    left = std::move(right);
  }
}

absl::StatusOr<Item> Evaluator::conditional(const Expression& expression) {
  return first_that_holds(expression.children, expression.offset);
}

// `rest` has values and their conditions in turn, and then a last value. This too recurses only
// where it opens an If.
absl::StatusOr<Item> Evaluator::first_that_holds(Expressions rest, size_t offset) {
  for (; rest.size() > 1; rest.remove_prefix(2)) {
    COCO_ASSIGN_OR_RETURN(const Item truth, test(rest[1]));
    if (identical(truth, {false})) continue;
    return choose(
        truth, [&] { return operand(rest[0]); },
        [&] { return first_that_holds(rest.subspan(2), offset); }, offset);
  }
  return operand(rest[0]);
}

}  // namespace coco::internal::script
