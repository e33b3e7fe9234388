// The expressions that neither call nor choose.
#include <algorithm>
#include <string>
#include <utility>

#include "coco/ir/script/internal/emitting/operators.h"
#include "coco/ir/script/internal/emitting/sequence.h"
#include "coco/ir/script/internal/evaluating/evaluator.h"
#include "coco/ir/text/internal/lexing/lexer.h"

namespace coco::internal::script {

absl::StatusOr<Item> Evaluator::evaluate(const Expression& expression) {
  // By Expression::Kind.
  static constexpr absl::StatusOr<Item> (Evaluator::* kRules[])(const Expression&) = {
      &Evaluator::literal,      &Evaluator::name,       &Evaluator::group,  &Evaluator::group,
      &Evaluator::prefixed,     &Evaluator::chain,      &Evaluator::member, &Evaluator::indexed,
      &Evaluator::call,         &Evaluator::comparison, &Evaluator::logic,  &Evaluator::conditional,
      &Evaluator::comprehension};
  if (depth_ >= Nesting::kLimit) {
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
    if (budget_.is_spent()) item = emitter_.check_limits(expression.offset);
  }
  return item;
}

absl::Status Evaluator::refuse_unusable(const Item& item, absl::string_view what,
                                        size_t offset) const {
  return source_.add_note(source_.error(offset, what, " ", item.unusable()->reason),
                          item.unusable()->offset, "the paths part here");
}

absl::StatusOr<Item> Evaluator::literal(const Expression& expression) {
  return emitter_.at(expression.offset, from_stack_value(expression.literal));
}

absl::StatusOr<Item> Evaluator::name(const Expression& expression) {
  if (const auto local = locals().find(expression.text); local != locals().end()) {
    if (!local->second.unusable()) return local->second;
    return refuse_unusable(local->second, absl::StrCat("'", expression.text, "'"),
                           expression.offset);
  }
  return emitter_.at(expression.offset, batch_.resolve(*def_, expression.text, [&] {
    const std::vector<absl::string_view> names = names_in(locals());
    return std::vector<std::string>(names.begin(), names.end());
  }));
}

// Evaluates `children` into `into`, spreading those that are starred.
absl::Status Evaluator::gather(Expressions children, Arguments& into) {
  into.items.reserve(children.size());
  for (const Expression& child : children) {
    COCO_ASSIGN_OR_RETURN(Item item, evaluate(child));
    if (child.prefix != "*") {
      if (!child.prefix.empty()) into.keywords.push_back(child.prefix);
      into.items.push_back(std::move(item));
    } else if (!item.group() && !item.get<Iterable>()) {
      return source_.error(child.prefix_offset, "'*' is applied to ", item.describe(),
                           ", expected a tuple or a list");
    } else {
      COCO_ASSIGN_OR_RETURN(const std::vector<Item> elements,
                            elements_of(emitter_, item, child.prefix_offset));
      into.items.insert(into.items.end(), elements.begin(), elements.end());
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Item> Evaluator::group(const Expression& expression) {
  Arguments elements;
  COCO_RETURN_IF_ERROR(gather(expression.children, elements));
  return emitter_.group(std::move(elements.items), expression.kind == Expression::kList,
                        expression.offset);
}

absl::StatusOr<Item> Evaluator::prefixed(const Expression& expression) {
  COCO_ASSIGN_OR_RETURN(const Item x, evaluate(expression.children[0]));
  return unary(emitter_, expression.text, x, expression.offset);
}

absl::StatusOr<Item> Evaluator::chain(const Expression& expression) {
  COCO_ASSIGN_OR_RETURN(Item left, evaluate(expression.children[0]));
  for (const Expression& operand : absl::MakeConstSpan(expression.children).subspan(1)) {
    COCO_ASSIGN_OR_RETURN(const Item right, evaluate(operand));
    COCO_ASSIGN_OR_RETURN(left,
                          binary(emitter_, left, operand.prefix, right, operand.prefix_offset));
  }
  return left;
}

absl::StatusOr<Item> Evaluator::member(const Expression& expression) {
  COCO_ASSIGN_OR_RETURN(const Item owner, evaluate(expression.children[0]));
  if (owner.is_tensor() && expression.text == "shape")
    return shape_of(emitter_, owner, expression.offset);
  COCO_ASSIGN_OR_RETURN(Item item,
                        emitter_.at(expression.offset, batch_.member(owner, expression.text)));
  if (const auto* parameter = item.get<std::string>())
    return emitter_.parameter(*parameter, expression.offset);
  return item;
}

absl::Status Evaluator::add_index(const Expression& expression, std::vector<Index>& into) {
  Index& index = into.emplace_back(Index{Index::kItem, expression.offset});
  if (expression.kind == Expression::kEllipsis) {
    index.kind = Index::kEllipsis;
  } else if (expression.kind == Expression::kSlice) {
    index.kind = Index::kSlice;
    COCO_ASSIGN_OR_RETURN(index.item, evaluate(expression.children[0]));
    COCO_ASSIGN_OR_RETURN(index.stop, evaluate(expression.children[1]));
    COCO_ASSIGN_OR_RETURN(index.step, evaluate(expression.children[2]));
  } else {
    COCO_ASSIGN_OR_RETURN(index.item, evaluate(expression));
  }
  return absl::OkStatus();
}

absl::StatusOr<Item> Evaluator::indexed(const Expression& expression) {
  // Indexing a variable costs the same whatever it holds.
  const Expression& whole = expression.children[0];
  COCO_ASSIGN_OR_RETURN(Item owner,
                        whole.kind == Expression::kName ? name(whole) : evaluate(whole));
  if (const auto* module = owner.get<ModulePath>()) {
    COCO_ASSIGN_OR_RETURN(owner, emitter_.at(expression.offset, batch_.submodules(*module)));
  }

  const Expression& inside = expression.children[1];
  const auto is_starred = [](const Expression& child) { return !child.prefix.empty(); };
  const bool is_listed = owner.is_tensor() && inside.kind == Expression::kTuple &&
                         std::none_of(inside.children.begin(), inside.children.end(), is_starred);
  if (!owner.is_tensor() && inside.kind == Expression::kTuple)
    return source_.error(inside.offset, "the index is a tuple, expected an integer or a slice for ",
                         owner.describe());
  std::vector<Index> indices;
  for (const Expression& index : is_listed ? inside.children : Expressions(&inside, 1))
    COCO_RETURN_IF_ERROR(add_index(index, indices));
  // A tuple in a variable is several indices too.
  if (const Item tuple = is_listed ? Item() : indices[0].item; owner.is_tensor() && tuple.group() &&
                                                               !tuple.group()->is_list &&
                                                               indices[0].kind == Index::kItem) {
    indices.clear();
    for (const Item& item : tuple.group()->items)
      indices.push_back({Index::kItem, inside.offset, item});
  }
  COCO_ASSIGN_OR_RETURN(Item result, subscript(emitter_, owner, indices, expression.offset));
  COCO_RETURN_IF_ERROR(report_bad_index());
  return result;
}

absl::StatusOr<Item> Evaluator::comprehension(const Expression& expression) {
  const std::vector<Expression>& parts = expression.children;
  COCO_ASSIGN_OR_RETURN(const Item whole, evaluate(parts[2]));
  COCO_ASSIGN_OR_RETURN(const std::vector<Item> elements,
                        elements_of(emitter_, whole, parts[2].offset));
  budget_.charge(locals().size());
  Locals outer = locals();
  const auto visiting = visit(expression.offset);
  std::vector<Item> items;
  for (const Item& element : elements) {
    COCO_RETURN_IF_ERROR(emitter_.check_limits(expression.offset));
    COCO_RETURN_IF_ERROR(assign(parts[1], element));
    COCO_ASSIGN_OR_RETURN(const Item is_kept, parts.size() > 3 ? test(parts[3]) : Item{true});
    if (!is_kept.get<bool>()) {
      return source_.error(parts[3].offset,
                           "the condition is known only when the function runs, expected a "
                           "constant, since a list has a fixed length");
    }
    if (*is_kept.get<bool>()) {
      COCO_ASSIGN_OR_RETURN(items.emplace_back(), evaluate(parts[0]));
    }
    ++trail_.back().second;
  }
  locals() = std::move(outer);
  return emitter_.group(std::move(items), /*is_list=*/true, expression.offset);
}

}  // namespace coco::internal::script
