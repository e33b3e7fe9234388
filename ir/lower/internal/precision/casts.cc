#include "coco/ir/lower/internal/precision/casts.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/lower/internal/shared/labelling.h"
#include "coco/ir/ops/conversion.h"

namespace coco::lowering {
namespace {

bool would_narrow(const Choice& choice, size_t operand) {
  return std::binary_search(choice.operands.begin(), choice.operands.end(), operand);
}

bool is_worth_narrowing(const Choice& choice) {
  constexpr int64_t kLeastWeight = 1024;  // Elements.
  const auto is_weight = [&](size_t index) {
    const Tensor* tensor = constant_of(choice.op->operand(index));
    return tensor && tensor->num_elements() >= kLeastWeight;
  };
  return choice.reason.empty() &&
         (is_product(choice.op) ||
          std::any_of(choice.operands.begin(), choice.operands.end(), is_weight));
}

// The ops that give and read one f32 value. It needs a Cast if some are narrow and some are not.
struct Sharers {
  absl::InlinedVector<Labelling::Item, 2> free;
  bool has_wide = false;
  bool has_narrow = false;
};

Tensor narrowed_tensor(const Tensor& wide, DType dtype) {
  Tensor narrow;
  static constexpr DTypeSet kNarrowTypes = {DType::kF16, DType::kBF16};
  dispatch<kNarrowTypes>(dtype, [&](auto zero) {
    using T = decltype(zero);
    void* data = nullptr;
    narrow = Tensor::allocate(dtype, wide.shape(), &data).value_or(Tensor());
    const absl::Span<const float> values = wide.values<float>();
    if (narrow)
      std::transform(values.begin(), values.end(), static_cast<T*>(data),
                     [](float value) { return T(value); });
  });
  return narrow;
}

class Caster {
 public:
  Caster(Graph& graph, DType dtype)
      : graph_(graph), dtype_(dtype), builder_(graph), narrow_forms_(graph) {}

  // Ops come in order. Each result that becomes narrow is widened again for all its readers, and a
  // narrow reader then looks through that.
  absl::Status narrow(Op* op, const Choice& choice) {
    for (const size_t index : choice.operands) {
      COCO_ASSIGN_OR_RETURN(Value * operand, narrow_form(op->operand(index)));
      op->set_operand(index, operand);
    }
    std::vector<Type> old_types;
    for (const Value* result : op->results()) old_types.push_back(result->type());
    if (auto* cast = dyn_cast<Cast>(op)) cast->set_attributes({dtype_});
    COCO_RETURN_IF_ERROR(infer_types(op));
    for (Value* result : op->results()) {
      const Type& old = old_types[result->index()];
      result->set_type(old.with_dtype(result->type().dtype()));
      if (old.dtype() == result->type().dtype() || !result->has_uses()) continue;
      Value* wide = cast_after(result, DType::kF32);
      result->replace_all_uses_except(wide, wide->producer());
      narrow_forms_[wide] = result;
    }
    if (isa<Cast>(op) && op->operand(0)->type().dtype() == dtype_) idle_.push_back(op);
    return absl::OkStatus();
  }

  // Returns how many Casts have been added.
  size_t finish() {
    size_t casts = 0;
    for (Op* op : spare_) {
      if (!op->has_uses()) {
        graph_.manager().erase(op);
      } else if (isa<Cast>(op)) {
        ++casts;
      }
    }
    // An output has its value's name, where it can.
    for (Value* output : graph_.body()->outputs()) {
      Value* const* narrow = narrow_forms_.find(output);
      if (!narrow || !output->name().empty() || !isa<Cast>(output->producer())) continue;
      Value* source = output->producer()->operand(0);
      if (!source->producer()) continue;
      output->set_name(source->name());
      source->set_name("");
    }
    for (Op* op : idle_) {
      op->result()->replace_all_uses_with(op->operand(0));
      graph_.manager().erase(op);
    }
    return casts;
  }

 private:
  void move_after(Value* value) {
    Op* next = value->producer() ? value->producer()->next() : value->block()->front();
    if (next) return builder_.move_before(next);
    builder_.move_to_end(value->block());
  }

  Value* cast_after(Value* value, DType to) {
    move_after(value);
    Value* cast = builder_.apply<Cast>({value}, {to});
    spare_.push_back(cast->producer());
    return cast;
  }

  absl::StatusOr<Value*> narrow_form(Value* wide) {
    Value*& narrow = narrow_forms_[wide];
    if (narrow) return narrow;
    const Tensor* tensor = constant_of(wide);
    if (!tensor) return narrow = cast_after(wide, dtype_);
    const Tensor rounded = narrowed_tensor(*tensor, dtype_);
    if (!rounded) return absl::ResourceExhaustedError("there is no memory for the narrow weights");
    move_after(wide);
    narrow = builder_.constant(rounded);
    narrow->set_name(wide->name());
    spare_.push_back(wide->producer());
    return narrow;
  }

  Graph& graph_;
  const DType dtype_;
  Builder builder_;
  ValueMap<Value*> narrow_forms_;  // Of f32 values.
  std::vector<Op*> spare_;         // Each goes if nothing reads it in the end.
  std::vector<Op*> idle_;          // Casts to the type that their operands now have.
};

}  // namespace

void decide_precisions(const Graph& graph, std::vector<Choice>& choices) {
  // With nothing that is surely worth it and nothing to avoid, the user's wish decides.
  const bool narrows_all = std::none_of(choices.begin(), choices.end(), [](const Choice& choice) {
    return !choice.reason.empty() || is_worth_narrowing(choice);
  });
  ValueMap<Sharers> sharers(graph);
  std::vector<const Value*> values;
  const auto sharers_of = [&](const Value* value) -> Sharers& {
    if (!sharers.contains(value)) values.push_back(value);
    return sharers[value];
  };
  for (Labelling::Item i = 0; i < choices.size(); ++i) {
    Choice& choice = choices[i];
    choice.is_narrow = narrows_all || is_worth_narrowing(choice);
    const auto share = [&](const Value* value, bool follows) {
      if (!is_f32(value) || constant_of(value)) return;
      Sharers& own = sharers_of(value);
      const auto is_output = [](const Use* use) { return !use->user(); };
      own.has_wide |= !follows || !choice.reason.empty() || !value->producer() ||
                      (value->producer() == choice.op &&
                       std::any_of(value->uses().begin(), value->uses().end(), is_output));
      own.has_narrow |= follows && choice.is_narrow;
      if (follows && choice.reason.empty() && !choice.is_narrow) own.free.push_back(i);
    };
    for (size_t k = 0; k < choice.op->num_operands(); ++k)
      share(choice.op->operand(k), would_narrow(choice, k));
    for (const Value* result : choice.op->results()) share(result, true);
  }

  Labelling labelling(choices.size());
  for (const Value* value : values) {
    const Sharers& own = sharers.at(value);
    if (!own.has_narrow) labelling.pay_if_any(own.free, true, 1);
    if (!own.has_wide) labelling.pay_if_any(own.free, false, 1);
  }
  const std::vector<std::optional<bool>> labels = std::move(labelling).solve();
  for (size_t i = 0; i < choices.size(); ++i)
    choices[i].is_narrow |= choices[i].reason.empty() && labels[i].value_or(true);
}

absl::StatusOr<Narrowed> apply_precisions(const Graph& graph, const std::vector<Choice>& choices,
                                          DType dtype) {
  IrMapping mapping;
  Narrowed narrowed{graph.clone(mapping)};
  Caster caster(*narrowed.graph, dtype);
  for (const Choice& choice : choices) {
    if (choice.is_narrow) COCO_RETURN_IF_ERROR(caster.narrow(mapping[choice.op], choice));
  }
  narrowed.casts = caster.finish();
  return narrowed;
}

}  // namespace coco::lowering
