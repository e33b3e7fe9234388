#include "coco/ir/tflite/internal/export/translator.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/rewrite/numbers.h"
#include "coco/ir/tflite/internal/carrying/opaque_operators.h"
#include "coco/ir/tflite/internal/operators/integer_operators.h"
#include "coco/ir/tflite/internal/operators/operator_table.h"

namespace coco::internal::tflite {
namespace {

template <class Number>
Tensor in_i32(Sizes shape, absl::Span<const Number> numbers) {
  using Limits = std::numeric_limits<int32_t>;
  std::vector<int32_t> narrow(numbers.size());
  std::transform(numbers.begin(), numbers.end(), narrow.begin(), [](Number number) {
    return static_cast<int32_t>(std::clamp<Number>(number, Limits::min(), Limits::max()));
  });
  return Tensor::of<int32_t>(shape, narrow);
}

absl::StatusOr<Translation> translate_opaque(const Opaque* op) {
  if (op->num_blocks() > 0) return error("it is opaque, and has blocks");
  absl::StatusOr<CarriedOperator> read = CarriedOperator::read(op->attributes());
  if (!read.ok()) {
    const std::string* why = find_metadata(op->metadata(), Opaque::kReasonKey);
    return why ? error(read.status().message(), ": ", *why) : read.status();
  }
  CarriedOperator& carried = *read;
  Translation made{std::move(carried.entry)};
  made.intermediates = std::move(carried.intermediates);
  carried.input_scales.resize(op->num_operands());
  carried.output_scales.resize(op->num_results());
  for (const Value* x : op->operands())
    made.inputs.push_back({x, {}, {}, {}, carried.input_scales[made.inputs.size()]});
  for (const Value* y : op->results())
    made.outputs.push_back({y, {}, {}, {}, carried.output_scales[y->index()]});
  return made;
}

}  // namespace

Translator::Translator(const Op* op)
    : op_(op),
      integer_(IntegerForm::of(op->any_attributes())),
      attributes_(integer_ ? integer_->float_op : op->any_attributes()) {}

absl::StatusOr<Translation> Translator::run() && {
  const auto lacks_rank = [](const Value* value) { return value && !value->type().has_rank(); };
  if (op_->num_operands() == 0 || op_->num_results() == 0 || op_->num_blocks() > 0 || !x())
    return error("TFLite has no such operator");
  if (std::any_of(op_->operands().begin(), op_->operands().end(), lacks_rank) ||
      std::any_of(op_->results().begin(), op_->results().end(), lacks_rank))
    return error("a rank is not known");
  made_.dtype = x()->type().dtype();
  if (integer_) COCO_RETURN_IF_ERROR(check_integer_op(op_, *integer_));
  if (const std::optional<absl::Status> computed = computing()) {
    COCO_RETURN_IF_ERROR(*computed);
    if (!integer_ && !made_.has_one_scale && !isa<DequantizeLinear>(op_) &&
        kQuantizedTypes.contains(made_.dtype))
      return error("it works on ", to_string(made_.dtype),
                   ", which TFLite takes for quantised numbers");
    COCO_RETURN_IF_ERROR(fuse_activation());
  } else {
    made_.has_one_scale = true;
    COCO_RETURN_IF_ERROR(moving());
  }
  COCO_RETURN_IF_ERROR(check_row());
  return std::move(made_);
}

Port Translator::literal(Sizes numbers) {
  return {nullptr, in_i32({static_cast<int64_t>(numbers.size())}, numbers)};
}

Port Translator::scalar(int64_t number) { return {nullptr, in_i32<int64_t>({}, {number})}; }

Port Translator::indices(const Value* value) {
  if (value->type().dtype() == DType::kI32) return {value};
  if (const Tensor* tensor = constant_of(value))
    return {nullptr, in_i32<double>(tensor->shape(), to_doubles(*tensor))};
  const auto* widened = dyn_cast<Cast>(value->producer());
  if (widened && widened->operand(0)->type().dtype() == DType::kI32) return {widened->operand(0)};
  return {value, {}, Port::Form::kInt32};
}

bool Translator::may_absorb(const Op* op) {
  return op && !find_metadata(op->metadata(), kPinnedKey);
}

const Op* Translator::sole_user(const Value* value) {
  const Op* user = value->has_one_use() ? (*value->uses().begin())->user() : nullptr;
  return may_absorb(user) ? user : nullptr;
}

bool Translator::came_from(const Op* op, Code code) {
  const std::string* name = op ? find_metadata(op->metadata(), kOperatorKey) : nullptr;
  return name && *name == name_of(code);
}

const Value* Translator::narrowed(const Value* value) {
  const auto* user = dyn_cast<Cast>(sole_user(value));
  return user && user->attributes().to == DType::kI32 ? user->result() : value;
}

std::optional<std::vector<int64_t>> Translator::numbers(size_t operand) const {
  const Tensor* tensor = constant_of(op_->operand(operand));
  if (!tensor || tensor->dtype() != DType::kI64) return as_static(operand_integers(op_, operand));
  return Integers(tensor->values<int64_t>().begin(), tensor->values<int64_t>().end());
}

absl::Status Translator::begin(Code code, std::vector<Port> inputs) {
  made_.entry.code = code;
  options().type = find_row(code)->options_type;
  made_.inputs = std::move(inputs);
  for (const Value* result : op_->results()) made_.outputs.push_back({result});
  if (integer_) made_.outputs[0].scales = Scales::of(integer_->scaling.output);
  return absl::OkStatus();
}

absl::Status Translator::begin_on_operands(Code code) {
  std::vector<Port> inputs(op_->num_operands());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = scaled(i);
  return begin(code, std::move(inputs));
}

absl::Status Translator::check_row() const {
  const OperatorRow& row = *find_row(made_.entry.code);
  if (!lists_dtype(row.in_litert, made_.dtype))
    return error(name_of(row.code), " does not take ", to_string(made_.dtype));
  for (const std::vector<Port>* ports : {&made_.inputs, &made_.outputs}) {
    for (const Port& port : *ports) {
      if (port.value &&
          (!port.value->type().has_rank() || port.value->type().rank() > row.max_rank))
        return error(name_of(row.code), " takes a rank of at most ", row.max_rank);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Translation> translate(const Op* op) {
  return isa<Opaque>(op) ? translate_opaque(cast<Opaque>(op)) : Translator(op).run();
}

std::optional<Translation> translate_absorber(const Op* op) {
  constexpr size_t kMostAbsorbed = 2;
  if (!op->kind().has(kPure) || op->num_operands() == 0 || op->num_results() != 1)
    return std::nullopt;
  std::vector<const Value*> absorbed = {op->result()};
  const auto has_any = [&](const std::vector<Port>& ports) {
    return std::any_of(ports.begin(), ports.end(), [&](const Port& port) {
      return std::count(absorbed.begin(), absorbed.end(), port.value) > 0;
    });
  };
  if (const Op* before = op->operand(0) ? op->operand(0)->producer() : nullptr) {
    absl::StatusOr<Translation> made = translate(before);
    if (made.ok() && has_any(made->outputs)) return *std::move(made);
  }
  while (absorbed.size() <= kMostAbsorbed) {
    const Op* after = Translator::sole_user(absorbed.back());
    if (!after || after->num_results() != 1) break;
    absl::StatusOr<Translation> made = translate(after);
    if (made.ok() && !has_any(made->inputs)) return *std::move(made);
    absorbed.push_back(after->result());
  }
  return std::nullopt;
}

absl::Status check_in_micro(const Translation& translation) {
  const Code code = translation.entry.code;
  const OperatorRow* row = find_row(code);
  if (!row) return absl::OkStatus();
  if (*row->in_micro == '\0') return error("TFLite Micro has no ", name_of(code));
  const auto refusal = [&](const auto&... what) {
    return error("TFLite Micro's ", name_of(code), " ", what...);
  };
  const auto input_type = [&](size_t index) {
    const bool has = index < translation.inputs.size() && translation.inputs[index].value;
    return has ? translation.inputs[index].value->type() : Type();
  };
  if (translation.dtype == DType::kUnknown) {  // It is opaque.
    const bool is_layer =
        code == Code::kConv2D || code == Code::kDepthwiseConv2D || code == Code::kFullyConnected;
    return is_layer && input_type(0).dtype() == DType::kF32 && input_type(1).dtype() == DType::kI8
               ? refusal("takes no quantised weight for an input of f32")
               : absl::OkStatus();
  }
  if (!lists_dtype(row->in_micro, translation.dtype))
    return refusal("does not take ", to_string(translation.dtype));
  const DType result = translation.outputs[0].value->type().dtype();
  if ((code == Code::kCast && (!lists_dtype(row->in_micro, result) || result == DType::kBool)) ||
      (code == Code::kQuantize && result == DType::kU8 && translation.dtype != DType::kI8) ||
      ((code == Code::kArgMax || code == Code::kArgMin || code == Code::kShape) &&
       result != DType::kI32))
    return refusal("does not give ", to_string(result));
  for (size_t i = 1; i < translation.inputs.size(); ++i) {
    const Port& port = translation.inputs[i];
    const bool gathers = code == Code::kGather || code == Code::kGatherNd;
    if (port.form == Port::Form::kInt32 ||
        (gathers && port.value && port.value->type().dtype() == DType::kI64))
      return refusal("takes indices of i32 alone");
  }
  if (code == Code::kConcatenation && translation.inputs.size() > kMostConcatenatedInMicro)
    return refusal("takes at most ", kMostConcatenatedInMicro, " inputs");
  if (((code == Code::kTranspose || code == Code::kBroadcastTo) &&
       translation.outputs[0].value->type().rank() > 5) ||
      (code == Code::kGatherNd && input_type(0).rank() > 5))
    return refusal("takes a rank of at most 5");
  if (code == Code::kDequantize && !translation.inputs[0].scales.single()) {
    // A weight may be on its way into an integer op. Otherwise the target's last step folds it.
    const Value* x = translation.inputs[0].value;
    const Op* moved = x->producer();
    if (!constant_of(x) &&
        (!moved || moved->num_operands() == 0 || !constant_of(moved->operand(0))))
      return refusal("takes one scale alone");
  }
  return absl::OkStatus();
}

}  // namespace coco::internal::tflite
