#include "coco/ir/script/internal/emitting/form.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/ops/creation.h"
#include "coco/ir/ops/indexing.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/sequence.h"
#include "coco/ir/script/internal/emitting/formula.h"

namespace coco::internal::script {
namespace {

std::optional<Form> join_number(const Form& number, const Form& other) {
  const bool is_int = number.type.dtype() == DType::kI64;
  if (other.kind == Form::kNumber) return is_int ? other : number;
  const DType dtype = other.type.dtype();
  if (other.kind != Form::kTensor ||
      (dtype != DType::kUnknown && !(is_int ? kNumberTypes : kFloatTypes).contains(dtype)))
    return std::nullopt;
  return join({Form::kTensor, Type(dtype, {})}, other);
}

// The input that a value of unknown element type most likely shares that with, or null. It follows
// the first operand that has none either. A wrong guess is an error once the types are known.
Value* likely_peer(Value* value) {
  constexpr int kMostSteps = 256;
  const auto is_untyped = [](const Value* v) { return v && v->type().dtype() == DType::kUnknown; };
  if (!is_untyped(value)) return nullptr;
  for (int step = 0; step < kMostSteps && value; ++step) {
    Op* op = value->producer();
    if (!op && !value->argument_of()->parent()) return value;
    if (!op) {
      op = value->argument_of()->parent();
      value = value->index() < op->num_operands() ? op->operand(value->index()) : nullptr;
    } else if (isa<If>(op)) {
      value = op->block(If::kThen)->output(value->index());
    } else if (isa<Loop>(op) && Loop::kFirstCarried + value->index() < op->num_operands()) {
      value = op->operand(Loop::kFirstCarried + value->index());
    } else {
      const auto found = std::find_if(op->operands().begin(), op->operands().end(), is_untyped);
      value = found == op->operands().end() ? nullptr : *found;
    }
  }
  return nullptr;
}

// The same, or failing that the first input that has no element type.
Value* peer_or_input(Emitter& emitter, Value* peer) {
  for (Value* input : emitter.builder().graph().body()->arguments()) {
    if (!peer && input->type().dtype() == DType::kUnknown) peer = input;
  }
  return peer;
}

// The size itself if an input has it, and otherwise 0.
Item size_like(Formula& f, Graph& graph, const Dim& size) {
  if (!size.is_symbolic()) return integer(size.is_static() ? size.value() : 0);
  for (Value* input : graph.body()->arguments()) {
    if (!input->type().has_rank()) continue;
    const Shape& shape = input->type().shape();
    const auto* found = std::find(shape.begin(), shape.end(), size);
    if (found != shape.end())
      return as_number(
          f.op<Gather>({f.op<ShapeOf>({Item{input}}), integer(found - shape.begin())}));
  }
  return integer(0);
}

}  // namespace

Form Form::of(const Item& item) {
  if (const Group* group = item.group()) {
    Form form{group->is_list ? kList : kTuple};
    form.is_shared = group->is_list && group->holders > 1;
    for (const Item& element : group->items) form.parts.push_back(of(element));
    return form;
  }
  if (item.is_tensor())
    return {kTensor, item.type(), {}, {}, false, likely_peer(item.graph_value())};
  if (item.get<Number>()) return {kNumber, item.type()};
  if (item.get<SizeList>()) return {kSizeList, item.type()};
  if (item.get<bool>()) return {kTensor, Type(DType::kBool, {})};
  if (item.is_number()) return {kNumber, Type(item.get<double>() ? DType::kF64 : DType::kI64, {})};
  return {kFixed, {}, item};
}

std::string Form::describe() const {
  constexpr size_t kMostListed = 4;
  if (kind == kFixed) return fixed.describe();
  if (kind == kNumber) return type.dtype() == DType::kI64 ? "an int" : "a float";
  if (kind == kSizeList) return "a shape of unknown rank";
  if (kind == kTensor) return type.is_known() ? type.to_string() : "a tensor";
  std::string text = absl::StrCat(kind == kList ? "a list of " : "a tuple of ", parts.size());
  if (parts.empty() || parts.size() > kMostListed) return text;
  const auto append = [](std::string* out, const Form& part) {
    *out += part.is_group() ? "..." : part.describe();
  };
  return absl::StrCat(text, " (", absl::StrJoin(parts, ", ", append), ")");
}

Item Form::wrap(Value* value) const {
  return kind == kNumber     ? Item{Number{value}}
         : kind == kSizeList ? Item{SizeList{value}}
                             : Item{value};
}

Item Form::assemble(std::vector<Item> items) const {
  Item whole = *Group::make(std::move(items), kind == kList);
  whole.group()->holders = is_shared ? 2 : 1;
  return whole;
}

bool operator==(const Form& a, const Form& b) {
  return a.kind == b.kind && a.type == b.type && identical(a.fixed, b.fixed) &&
         a.parts == b.parts && a.is_shared == b.is_shared;
}

std::optional<Type> join_types(const Type& a, const Type& b) {
  if (a == b) return a;
  if (!a.is_known() || !b.is_known()) return Type();
  if (a.kind() == Type::Kind::kSequence && b.kind() == a.kind()) {
    const std::optional<Type> element = join_types(a.element(), b.element());
    return element ? std::optional(Type::sequence(*element)) : std::nullopt;
  }
  if (!a.is_tensor() || !b.is_tensor() || !agree(Type::unranked(a.dtype()), b)) return std::nullopt;
  const DType dtype = a.dtype() == b.dtype() ? a.dtype() : DType::kUnknown;
  if (a.has_rank() && b.has_rank() && a.rank() != b.rank()) return std::nullopt;
  return common_type(dtype, a, b);
}

std::optional<Form> join(const Form& a, const Form& b) {
  if (a.kind == Form::kNumber) return join_number(a, b);
  if (b.kind == Form::kNumber) return join_number(b, a);
  const std::optional<Type> type = join_types(a.type, b.type);
  if (a.kind != b.kind || !type || !identical(a.fixed, b.fixed) || a.parts.size() != b.parts.size())
    return std::nullopt;
  Form joined{a.kind, *type, a.fixed, {}, a.is_shared || b.is_shared, a.peer ? a.peer : b.peer};
  for (size_t i = 0; i < a.parts.size(); ++i) {
    std::optional<Form> part = join(a.parts[i], b.parts[i]);
    if (!part) return std::nullopt;
    joined.parts.push_back(*std::move(part));
  }
  return joined;
}

absl::StatusOr<Value*> value_in_form(Emitter& emitter, const Item& item, const Form& form,
                                     size_t offset) {
  constexpr absl::string_view kWhat = "a variable that changes here";
  if (form.type.dtype() != DType::kUnknown)
    return emitter.to_value(item, form.type.dtype(), kWhat, offset);
  return emitter.to_value_like(item, peer_or_input(emitter, form.peer), kWhat, offset);
}

absl::StatusOr<Value*> stand_in(Emitter& emitter, Value* like, size_t offset) {
  const Type& type = like->type();
  Formula f(emitter, offset);
  if (type.kind() == Type::Kind::kSequence) {
    const DType dtype = type.element().dtype();
    COCO_ASSIGN_OR_RETURN(
        const Item empty,
        f.finish(f.op<SequenceEmpty>({}, {dtype == DType::kUnknown ? DType::kF32 : dtype})));
    return empty.graph_value();
  }
  if (type.is_known() && !type.is_tensor()) {
    return emitter.source().error(offset, "script cannot make ", type.to_string(),
                                  " on only some paths");
  }
  if (Value* input =
          type.dtype() == DType::kUnknown ? peer_or_input(emitter, likely_peer(like)) : nullptr)
    return input;
  const Item zero = type.dtype() == DType::kBool ? Item{false} : integer(0);
  const DType dtype = type.dtype() == DType::kUnknown ? DType::kF32 : type.dtype();
  COCO_ASSIGN_OR_RETURN(
      Value * scalar, emitter.to_value(zero, kComputableTypes.contains(dtype) ? dtype : DType::kF32,
                                       "the value on the other path", offset));
  COCO_ASSIGN_OR_RETURN(scalar, emitter.cast(scalar, dtype, offset));
  if (!type.has_rank() || type.rank() == 0) return scalar;
  std::vector<Item> sizes;
  for (const Dim& size : type.shape())
    sizes.push_back(size_like(f, emitter.builder().graph(), size));
  COCO_ASSIGN_OR_RETURN(const Item zeros,
                        f.finish(f.op<Expand>({Item{scalar}, f.list(std::move(sizes))})));
  return zeros.graph_value();
}

absl::StatusOr<Item> replace_values(const Item& item, const Block* block,
                                    absl::FunctionRef<absl::StatusOr<Value*>(Value*)> replace) {
  if (Value* value = item.run_time_value(); value && value->block() == block) {
    COCO_ASSIGN_OR_RETURN(value, replace(value));
    return item.with_value(value);
  }
  const Group* group = item.group();
  if (!group) return item;
  std::vector<Item> items;
  for (const Item& element : group->items) {
    COCO_ASSIGN_OR_RETURN(items.emplace_back(), replace_values(element, block, replace));
  }
  if (std::equal(items.begin(), items.end(), group->items.begin(), identical)) return item;
  COCO_ASSIGN_OR_RETURN(Item whole, Group::make(std::move(items), group->is_list));
  whole.group()->holders = group->holders;
  return whole;
}

}  // namespace coco::internal::script
