#include "coco/ir/script/internal/evaluating/definition.h"

#include <string>

#include "coco/ir/script/internal/emitting/pruning.h"
#include "coco/ir/script/internal/evaluating/evaluator.h"

namespace coco::internal::script {
namespace {

absl::Status add_outputs(Emitter& emitter, const Def& def, const Item& result, size_t offset) {
  if (result.is_none()) return absl::OkStatus();
  const bool is_tuple =
      result.group() && (!result.group()->is_list || adaptable_dtype(result) == DType::kUnknown);
  const absl::Span<const Item> items =
      is_tuple ? absl::MakeConstSpan(result.group()->items) : absl::MakeConstSpan(&result, 1);
  if (is_tuple && items.size() < 2) {
    return emitter.source().error(offset, "the result is ", result.describe(),
                                  ", expected one value or at least two");
  }
  for (size_t i = 0; i < items.size(); ++i) {
    const DType dtype =
        i < def.results.size() ? def.results[i].graph_type().dtype() : DType::kUnknown;
    COCO_ASSIGN_OR_RETURN(Value * value, emitter.to_value(items[i], dtype, "a result", offset));
    emitter.builder().add_output(value);
  }
  return absl::OkStatus();
}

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
  Evaluator evaluator(batch, def, &builder);
  COCO_ASSIGN_OR_RETURN(const Evaluator::Returned returned, evaluator.run_function());
  COCO_RETURN_IF_ERROR(add_outputs(evaluator.emitter(), def, returned.item, returned.offset));
  if (evaluator.emitter().has_spare_ops()) prune(builder.graph());
  return absl::OkStatus();
}

}  // namespace coco::internal::script
