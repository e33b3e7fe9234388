#include "coco/ir/script/internal/compiling/emitter.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/ops/call.h"

namespace coco::internal::script {
namespace {

constexpr std::pair<absl::string_view, absl::string_view> kBinaryOps[] = {
    {"+", "Add"},    {"-", "Sub"},          {"*", "Mul"},     {"/", "Div"},
    {"@", "MatMul"}, {"**", "Pow"},         {"%", "Mod"},     {"&", "And"},
    {"|", "Or"},     {"^", "Xor"},          {"==", "Equal"},  {"!=", "Equal"},
    {"<", "Less"},   {"<=", "LessOrEqual"}, {">", "Greater"}, {">=", "GreaterOrEqual"}};

using Items = absl::InlinedVector<Item, 4>;
using Values = absl::InlinedVector<Value*, 4>;

bool is_literal(const Item& item) { return natural_dtype(item) != DType::kUnknown; }

// Whether the op takes those element types at those two positions, whatever its other operands are.
bool accepts(const AnyAttributes& attributes, Operands operands, size_t literal,
             DType literal_dtype, size_t peer, DType peer_dtype) {
  const Type unknown;
  const Type literal_type = Type::unranked(literal_dtype);
  const Type peer_type = Type::unranked(peer_dtype);
  std::vector<const Type*> types(operands.size(), &unknown);
  types[literal] = &literal_type;
  types[peer] = &peer_type;
  const std::vector<const Tensor*> no_values(types.size());
  ResultTypes results;
  return infer(*Access::record(attributes), TypeContext(attributes.kind(), types, no_values),
               results)
      .ok();
}

// The operand whose element type the op wants a literal to share, as in Clip(x, 0, 6), or null, as
// in Reshape(x, [2, 3]). The type rule is asked, so this works for users' ops too.
Value* find_peer(const AnyAttributes& attributes, Operands operands, size_t literal,
                 DType natural) {
  // Each question costs O(operands), and the operands of a variadic list are alike.
  size_t tries_left = attributes.kind().mechanics.arity.fixed + 4;
  for (size_t peer = 0; peer < operands.size() && tries_left > 0; ++peer) {
    if (!operands[peer]) continue;
    --tries_left;
    const DType known = operands[peer]->type().dtype();
    const DType dtype = known == DType::kUnknown ? DType::kF64 : known;
    if (!accepts(attributes, operands, literal, natural, peer, dtype) &&
        accepts(attributes, operands, literal, dtype, peer, dtype)) {
      return operands[peer];
    }
  }
  return nullptr;
}

// Sorts a call's arguments into operands by position, with None for an absent one, and attributes.
absl::StatusOr<AnyAttributes> sort_arguments(const OpKind& kind, const Arguments& arguments,
                                             Items& operands) {
  const Arity& arity = kind.mechanics.arity;
  const size_t positional = arguments.num_positional();
  if (!arity.has_room_for(positional)) {
    return error("too many operands for ", kind.short_name(), "(", kind.operands, "): found ",
                 positional, *kind.attributes == '\0' ? "" : "; attributes are given by keyword");
  }
  operands.assign(arguments.items.begin(), arguments.items.begin() + positional);
  // Concat([a, b]) is Concat(a, b).
  if (arity.is_variadic && positional == arity.fixed + 1 && operands.back().group() &&
      !is_literal(operands.back())) {
    const Group* group = arguments.items[positional - 1].group();
    operands.pop_back();
    operands.insert(operands.end(), group->items.begin(), group->items.end());
  }
  operands.resize(std::max<size_t>(operands.size(), arity.fixed));

  NamedAttributes attributes;
  for (size_t i = 0; i < arguments.keywords.size(); ++i) {
    const absl::string_view keyword = arguments.keywords[i];
    const Item& item = arguments.items[positional + i];
    size_t index = 0;
    while (index < arity.fixed && kind.operand_name(index) != keyword) ++index;
    if (index < arity.fixed) {
      if (!operands[index].is_none())
        return error("operand '", keyword, "' of ", kind.short_name(), " is given twice");
      operands[index] = item;
      continue;
    }
    absl::StatusOr<Attribute> value = to_attribute(item);
    if (!value.ok() && find_name(kind.attributes, keyword)) {
      return error("attribute '", keyword, "' of ", kind.short_name(), " ",
                   value.status().message());
    }
    attributes.emplace_back(keyword, std::move(value).value_or(Attribute()));
  }
  return AnyAttributes::from_list(kind, attributes);
}

}  // namespace

Emitter::Emitter(Batch& batch, FunctionBuilder* builder)
    : batch_(batch), source_(batch.source()), builder_(builder) {
  if (!builder) return;
  for (const Value* input : builder->graph().body()->arguments())
    knows_input_types_ &= input->type().has_rank();
}

absl::Status Emitter::locate(size_t offset) {
  if (!builder_) return source_.error(offset, "a default value must be a constant");
  if (offset != located_at_) builder_->set_location(batch_.location(offset));
  located_at_ = offset;
  return absl::OkStatus();
}

absl::StatusOr<Item> Emitter::pack(const FunctionBuilder::Results& results, size_t offset) const {
  if (!results.ok()) return batch_.restyle(results.status(), offset);
  if (results->size() <= 1) return results->empty() ? Item() : Item{results->front()};
  std::vector<Item> items;
  for (Value* result : *results) items.push_back({result});
  absl::StatusOr<Item> tuple = Group::make(std::move(items), /*is_list=*/false);
  return tuple.ok() ? tuple : source_.error(offset, tuple.status().message());
}

absl::StatusOr<Item> Emitter::create(const AnyAttributes& attributes, Operands operands,
                                     size_t offset) {
  COCO_RETURN_IF_ERROR(locate(offset));
  Op* op = builder_->create(attributes, operands);
  if (!builder_->status().ok()) return pack(builder_->status(), offset);
  if (op->num_results() == 1) return Item{op->result()};
  return pack(std::vector<Value*>(op->results().begin(), op->results().end()), offset);
}

absl::StatusOr<Item> Emitter::create(absl::string_view op_name, Operands operands, size_t offset) {
  const OpKind* kind = batch_.ops().find(op_name);
  if (!kind)
    return source_.error(offset, "this needs the op ", op_name, ", which is not in the op set");
  return create(AnyAttributes(*kind), operands, offset);
}

absl::StatusOr<Value*> Emitter::to_value(const Item& item, DType dtype, absl::string_view what,
                                         size_t offset) {
  if (item.graph_value()) return item.graph_value();
  COCO_RETURN_IF_ERROR(locate(offset));
  if (const auto* known = item.get<std::shared_ptr<KnownTensor>>()) {
    Value*& constant = (*known)->constant;
    return constant ? constant : constant = builder_->constant((*known)->tensor);
  }
  const absl::StatusOr<Tensor> tensor = to_tensor(item, dtype);
  if (!tensor.ok()) return source_.error(offset, what, " ", tensor.status().message());
  return builder_->constant(*tensor);
}

absl::StatusOr<Value*> Emitter::to_value_like(const Item& item, Value* peer, absl::string_view what,
                                              size_t offset) {
  if (!peer || peer->type().dtype() != DType::kUnknown || item.get<bool>()) {
    return to_value(item, peer ? peer->type().dtype() : DType::kUnknown, what, offset);
  }
  // The type is known only later. A cast is safe for a number that every type holds, and for any
  // other, a wrong guess is an error and not a changed value.
  const auto* integer = item.get<int64_t>();
  if (!integer || *integer < 0 || *integer > 127) return to_value(item, DType::kF32, what, offset);
  COCO_ASSIGN_OR_RETURN(Value * constant, to_value(item, DType::kI64, what, offset));
  COCO_ASSIGN_OR_RETURN(const Item cast, create("CastLike", {constant, peer}, offset));
  return cast.graph_value();
}

absl::StatusOr<Item> Emitter::unary(absl::string_view op, const Item& x, size_t offset) {
  if (op != "~" && x.is_number()) {
    absl::StatusOr<Item> number = fold(Item{int64_t{op == "-" ? -1 : 1}}, "*", x);
    return number.ok() ? number : source_.error(offset, number.status().message());
  }
  COCO_ASSIGN_OR_RETURN(Value * value, to_value(x, DType::kUnknown, "the operand", offset));
  return op == "+" ? Item{value} : create(op == "-" ? "Neg" : "Not", {value}, offset);
}

absl::StatusOr<Item> Emitter::binary(const Item& a, absl::string_view op, const Item& b,
                                     size_t offset) {
  if (a.is_number() && b.is_number()) {
    absl::StatusOr<Item> number = fold(a, op, b);
    return number.ok() ? number : source_.error(offset, number.status().message());
  }
  const auto* row = std::find_if(std::begin(kBinaryOps), std::end(kBinaryOps),
                                 [&](auto r) { return r.first == op; });
  if (row == std::end(kBinaryOps) || (is_literal(a) && is_literal(b))) {
    return source_.error(offset, "script has no '", op, "' for ", a.describe(), " and ",
                         b.describe());
  }
  const Item* sides[] = {&a, &b};
  const char* names[] = {"the left operand", "the right operand"};
  Value* values[2] = {};
  const size_t first = is_literal(a) ? 1 : 0;
  const size_t second = 1 - first;
  COCO_ASSIGN_OR_RETURN(values[first],
                        to_value(*sides[first], DType::kUnknown, names[first], offset));
  COCO_ASSIGN_OR_RETURN(values[second],
                        to_value_like(*sides[second], values[first], names[second], offset));
  if (op == "/" && kIntegerTypes.contains(values[0]->type().dtype())) {
    return source_.error(
        offset,
        "'/' on integers would round towards zero; write Div(a, b) for that, or Cast first");
  }
  COCO_ASSIGN_OR_RETURN(Item result, create(row->second, values, offset));
  return op == "!=" ? create("Not", {result.graph_value()}, offset) : result;
}

absl::StatusOr<Item> Emitter::call_op(const OpKind& kind, const Arguments& arguments,
                                      size_t offset) {
  if (kind.num_blocks != 0)
    return source_.error(offset, "script cannot write the nested blocks of ", kind.short_name());
  if (kind == kind_of<Call>())
    return source_.error(offset, "a function is called by its name, not through Call");
  Items items;
  const absl::StatusOr<AnyAttributes> attributes = sort_arguments(kind, arguments, items);
  if (!attributes.ok()) return source_.error(offset, attributes.status().message());

  // Literals last, since their element types follow from the other operands.
  Values operands(items.size());
  absl::flat_hash_map<DType, Value*> variadic_peers;  // By the literal's natural type.
  for (const bool literals : {false, true}) {
    const Values peers = literals ? operands : Values();
    for (size_t i = 0; i < items.size(); ++i) {
      if (items[i].is_none() || is_literal(items[i]) != literals) continue;
      operands[i] = items[i].graph_value();
      if (operands[i]) continue;
      const auto peer_of_literal = [&] {
        const DType natural = natural_dtype(items[i]);
        if (i < kind.mechanics.arity.fixed) return find_peer(*attributes, peers, i, natural);
        const auto [entry, is_new] = variadic_peers.try_emplace(natural);
        if (is_new) entry->second = find_peer(*attributes, peers, i, natural);
        return entry->second;
      };
      Value* peer = literals ? peer_of_literal() : nullptr;
      const std::string what =
          absl::StrCat("operand '", kind.operand_name(i), "' of ", kind.short_name());
      COCO_ASSIGN_OR_RETURN(operands[i], to_value_like(items[i], peer, what, offset));
    }
  }
  return create(*attributes, operands, offset);
}

absl::StatusOr<std::vector<Value*>> Emitter::bind(absl::string_view callee,
                                                  const FunctionSchema& schema,
                                                  const Arguments& arguments, size_t offset) {
  const auto sources =
      match_arguments(callee, schema.arguments, arguments.num_positional(), arguments.keywords);
  if (!sources.ok()) return source_.error(offset, sources.status().message());
  std::vector<Value*> values(schema.arguments.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const Argument& formal = schema.arguments[i];
    const absl::StatusOr<Item> item =
        (*sources)[i] ? arguments.items[*(*sources)[i]] : from_stack_value(*formal.default_value);
    if (!item.ok()) return source_.error(offset, item.status().message());
    values[i] = item->graph_value();
    if (values[i]) continue;
    const std::string what = absl::StrCat("argument '", formal.name, "' of ", callee);
    COCO_ASSIGN_OR_RETURN(values[i],
                          to_value(*item, formal.type.graph_type().dtype(), what, offset));
  }
  COCO_RETURN_IF_ERROR(locate(offset));
  return values;
}

// An untyped callee is checked, and gives types, only where it is inlined into a typed caller. All
// other calls stay, which keeps a long chain linear.
bool Emitter::should_inline(const FunctionSchema& callee) const {
  const auto is_untyped = [](const Argument& argument) {
    return !argument.type.graph_type().has_rank();
  };
  return knows_input_types_ &&
         std::any_of(callee.arguments.begin(), callee.arguments.end(), is_untyped);
}

absl::StatusOr<Item> Emitter::call_function(Function& callee, const Arguments& arguments,
                                            size_t offset) {
  COCO_RETURN_IF_ERROR(locate(offset));
  const std::string& name = callee.qualname().str();
  const bool is_ours = batch_.unit().find_function(name).get() == &callee;
  const absl::StatusOr<FunctionSchema> schema = callee.schema();
  if (!schema.ok()) return pack(schema.status(), offset);
  COCO_ASSIGN_OR_RETURN(const std::vector<Value*> values, bind(name, *schema, arguments, offset));
  const bool inlines = !is_ours || should_inline(*schema);
  return pack(
      inlines ? builder_->emit_call_to(callee, values) : builder_->emit_call(callee, values),
      offset);
}

absl::StatusOr<Item> Emitter::call_method(const std::string& path, const Arguments& arguments,
                                          size_t offset) {
  COCO_RETURN_IF_ERROR(locate(offset));
  const absl::StatusOr<Method> method = batch_.module()->method(path);
  const absl::StatusOr<FunctionSchema> schema = method.ok() ? method->schema() : method.status();
  if (!schema.ok()) return pack(schema.status(), offset);
  COCO_ASSIGN_OR_RETURN(const std::vector<Value*> values, bind(path, *schema, arguments, offset));
  const bool inlines = method->self() != builder_->self() || should_inline(*schema);
  return pack(inlines ? builder_->emit_call_to(path, values) : builder_->emit_call(path, values),
              offset);
}

absl::StatusOr<Item> Emitter::parameter(const std::string& path, size_t offset) {
  COCO_RETURN_IF_ERROR(locate(offset));
  Value* input = builder_->get_or_add_parameter(path);
  return builder_->status().ok() ? Item{input} : pack(builder_->status(), offset);
}

}  // namespace coco::internal::script
