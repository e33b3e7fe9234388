#include "coco/ir/script/internal/emitting/emitter.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "coco/core/internal/text/name_list.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/ops/call.h"
#include "coco/ir/ops/conversion.h"

namespace coco::internal::script {
namespace {

using Items = absl::InlinedVector<Item, 4>;
using Values = absl::InlinedVector<Value*, 4>;

bool is_adaptable(const Item& item) { return adaptable_dtype(item) != DType::kUnknown; }

// Whether it is a list such as [n, -1], where `n` is a tensor that may be a scalar.
bool has_only_scalars(const Group& list) {
  return std::all_of(list.items.begin(), list.items.end(), [](const Item& item) {
    return item.is_tensor() ? !item.type().has_rank() || item.type().rank() == 0
                            : item.is_number() || item.get<Number>();
  });
}

// That of its first tensor of floats, or else that of its numbers.
DType dtype_of_scalars(const Group& list) {
  DType dtype = DType::kI64;
  for (const Item& item : list.items) {
    if (item.is_tensor() && kFloatTypes.contains(item.type().dtype())) return item.type().dtype();
    if (adaptable_dtype(item) == DType::kF32) dtype = DType::kF32;
  }
  return dtype;
}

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
      !is_adaptable(operands.back())) {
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
  return group(std::move(items), /*is_list=*/false, offset);
}

absl::StatusOr<Item> Emitter::create(const AnyAttributes& attributes, Operands operands,
                                     size_t offset) {
  COCO_RETURN_IF_ERROR(locate(offset));
  Op* op = builder_->create(attributes, operands);
  if (!builder_->status().ok()) return pack(builder_->status(), offset);
  if (op->num_results() == 1) return Item{op->result()};
  return pack(std::vector<Value*>(op->results().begin(), op->results().end()), offset);
}

absl::StatusOr<const OpKind*> Emitter::find_op(absl::string_view name, size_t offset) const {
  if (const OpKind* kind = batch_.ops().find(name)) return kind;
  return source_.error(offset, "this needs the op ", name, ", which is not in the op set");
}

absl::StatusOr<Item> Emitter::create(absl::string_view op_name, Operands operands, size_t offset) {
  COCO_ASSIGN_OR_RETURN(const OpKind* kind, find_op(op_name, offset));
  return create(AnyAttributes(*kind), operands, offset);
}

absl::Status Emitter::inside(Block* block, size_t offset, absl::FunctionRef<absl::Status()> fill) {
  if (block_depth_ == kMaxBlockDepth) {
    return source_.error(offset, "run-time branches and loops are nested more than ",
                         kMaxBlockDepth, " deep");
  }
  Block* outer = builder_->block();
  builder_->move_to_end(block);
  ++block_depth_;
  absl::Status status = fill();
  --block_depth_;
  builder_->move_to_end(outer);
  return status;
}

absl::Status Emitter::insert(Op* op, size_t offset) {
  COCO_RETURN_IF_ERROR(locate(offset));
  builder_->insert(op);
  return builder_->status().ok() ? absl::OkStatus() : batch_.restyle(builder_->status(), offset);
}

absl::Status Emitter::check_limits(size_t offset) const {
  const size_t max_ops = batch_.unit().options().max_inlined_ops;
  const size_t ops = builder_ ? builder_->manager().size() : 0;
  if (ops <= max_ops && !batch_.budget().is_spent()) return absl::OkStatus();
  return source_.error(offset, "the script expands past its limit of ", max_ops,
                       " ops in a function or ", batch_.budget().limit(), " steps in all");
}

Value* Emitter::constant_for(KnownTensor& known) {
  Op* op = builder_->manager().get(known.constant);
  if (!op) {
    op = builder_->constant(known.tensor)->producer();
    known.constant = builder_->manager().handle(op);
  }
  // One that a second block reads goes where all blocks see it.
  Block* body = builder_->graph().body();
  if (op->parent() != builder_->block() && op->parent() != body) {
    op->parent()->detach(op);
    body->prepend(op);
  }
  return op->result();
}

absl::StatusOr<Value*> Emitter::cast(Value* value, DType dtype, size_t offset) {
  if (value->type().dtype() == dtype) return value;
  COCO_ASSIGN_OR_RETURN(const Item result,
                        apply(AnyAttributes::of<Cast>({dtype}), {Item{value}}, offset));
  return result.graph_value();
}

absl::StatusOr<Value*> Emitter::stack_scalars(const Group& list, DType dtype,
                                              absl::string_view what, size_t offset) {
  Value* axes = builder_->constant(Tensor::of<int64_t>({1}, {0}));
  Values pieces;
  for (const Item& item : list.items) {
    if (item.is_number()) {
      COCO_ASSIGN_OR_RETURN(const Item piece, Group::make({item}, /*is_list=*/true));
      COCO_ASSIGN_OR_RETURN(pieces.emplace_back(), to_value(piece, dtype, what, offset));
      continue;
    }
    COCO_ASSIGN_OR_RETURN(Value * scalar, to_value(item, dtype, what, offset));
    if (kIntegerTypes.contains(scalar->type().dtype())) {
      COCO_ASSIGN_OR_RETURN(scalar, cast(scalar, dtype, offset));
    }
    COCO_ASSIGN_OR_RETURN(const Item piece, create("Unsqueeze", {scalar, axes}, offset));
    pieces.push_back(piece.graph_value());
  }
  if (pieces.size() == 1) return pieces[0];
  COCO_ASSIGN_OR_RETURN(const Item whole, create("Concat", pieces, offset));
  return whole.graph_value();
}

absl::StatusOr<Value*> Emitter::to_value(const Item& item, DType dtype, absl::string_view what,
                                         size_t offset) {
  if (item.graph_value()) return item.graph_value();
  COCO_RETURN_IF_ERROR(locate(offset));
  if (const auto* known = item.get<std::shared_ptr<KnownTensor>>()) return constant_for(**known);
  if (const DType own = adaptable_dtype(item); own != natural_dtype(item)) {
    if (dtype == DType::kUnknown) dtype = own;
    if (!(own == DType::kI64 ? kNumberTypes : kFloatTypes).contains(dtype)) {
      return source_.error(offset, what, " is ", item.describe(), ", expected a value that fits ",
                           to_string(dtype));
    }
    return item.group() ? stack_scalars(*item.group(), dtype, what, offset)
                        : cast(item.run_time_value(), dtype, offset);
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
  // other, a wrong guess is an error and not a changed value. A run-time int is cast in any case.
  const auto* integer = item.get<int64_t>();
  const bool adapts = integer ? *integer >= 0 && *integer <= 127
                              : item.run_time_value() && adaptable_dtype(item) == DType::kI64;
  if (!adapts) return to_value(item, DType::kF32, what, offset);
  COCO_ASSIGN_OR_RETURN(Value * constant, to_value(item, DType::kI64, what, offset));
  COCO_ASSIGN_OR_RETURN(const Item cast, create("CastLike", {constant, peer}, offset));
  return cast.graph_value();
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
  return bind_operands(*attributes, items, offset);
}

absl::StatusOr<Item> Emitter::apply(const AnyAttributes& attributes,
                                    absl::Span<const Item> operands, size_t offset) {
  COCO_RETURN_IF_ERROR(find_op(attributes.kind().short_name(), offset).status());
  return bind_operands(attributes, operands, offset);
}

absl::StatusOr<Item> Emitter::bind_operands(const AnyAttributes& attributes,
                                            absl::Span<const Item> items, size_t offset) {
  const OpKind& kind = attributes.kind();
  Values operands(items.size());
  std::transform(items.begin(), items.end(), operands.begin(), std::mem_fn(&Item::graph_value));
  if (std::count(operands.begin(), operands.end(), nullptr) == 0)
    return create(attributes, operands, offset);

  // Literals last, since their element types follow from the other operands.
  absl::flat_hash_map<DType, Value*> variadic_peers;  // By the literal's natural type.
  for (const bool literals : {false, true}) {
    const Values peers = literals ? operands : Values();
    for (size_t i = 0; i < items.size(); ++i) {
      if (operands[i] || items[i].is_none() || is_adaptable(items[i]) != literals) continue;
      const auto peer_of_literal = [&] {
        const DType natural = adaptable_dtype(items[i]);
        if (i < kind.mechanics.arity.fixed) return find_peer(attributes, peers, i, natural);
        const auto [entry, is_new] = variadic_peers.try_emplace(natural);
        if (is_new) entry->second = find_peer(attributes, peers, i, natural);
        return entry->second;
      };
      Value* peer = literals ? peer_of_literal() : nullptr;
      const std::string what =
          absl::StrCat("operand '", kind.operand_name(i), "' of ", kind.short_name());
      if (const Group* list = items[i].group(); list && !literals && has_only_scalars(*list)) {
        COCO_RETURN_IF_ERROR(locate(offset));
        COCO_ASSIGN_OR_RETURN(operands[i],
                              stack_scalars(*list, dtype_of_scalars(*list), what, offset));
      } else {
        COCO_ASSIGN_OR_RETURN(operands[i], to_value_like(items[i], peer, what, offset));
      }
    }
  }
  return create(attributes, operands, offset);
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
