#include "coco/ir/tflite/internal/import/operator_reader.h"

#include <algorithm>

#include "coco/core/located_status.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/internal/operands/parameter_operands.h"
#include "coco/ir/ops/slicing.h"
#include "coco/ir/tflite/internal/operators/operator_table.h"

namespace coco::internal::tflite {

absl::StatusOr<std::vector<Value*>> OperatorReader::run() && {
  const OperatorRow* row = find_row(op_.code);
  if (!row) return absl::UnimplementedError("");
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i] && !inputs_[i]->type().has_rank())
      unsupported("the rank of input ", i, " is not known");
    if (inputs_[i] && input_entry(i).is_variable) unsupported("input ", i, " is a variable");
  }
  if (op_.options.type != 0 && op_.options.type != row->options_type &&
      !op_.options.entries.empty())
    fail("its options are of type ", op_.options.type, ", expected ", row->options_type);
  if (op_.outputs.empty()) fail("it has no output");
  if (!has_inputs(1)) return status_;

  std::vector<Value*> results = read_several();
  if (results.empty() && status_.ok()) {
    Value* computed = read_computing();
    results = {computed || !status_.ok() ? computed : read_moving()};
  }
  if (results.size() != op_.outputs.size())
    fail("it has ", count_of(op_.outputs.size(), "output"), ", expected ", results.size());
  for (size_t i = 0; status_.ok() && i < results.size(); ++i) {
    const std::optional<DType> declared = dtype_of_tensor_type(output_entry(i).type);
    if (declared != results[i]->type().dtype())
      unsupported("output ", i, " is of another type than ", to_string(results[i]->type().dtype()));
  }
  COCO_RETURN_IF_ERROR(status_);
  // Only its result's note has the new scale, so no pass may replace that value.
  if ((op_.code == Code::kReshape || op_.code == Code::kCast) && output_entry().scales &&
      output_entry().scales.single() != input_entry(0).scales.single() &&
      kIntegerTypes.contains(results[0]->type().dtype()))
    inherit_metadata(results[0]->producer(), {{kPinnedKey, "its result has a scale of its own"}});
  return results;
}

bool OperatorReader::has_inputs(size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (!optional_input(i)) fail("input ", i, " is absent");
  }
  return status_.ok();
}

std::optional<std::vector<int64_t>> OperatorReader::constant_integers(size_t index) {
  const Tensor* tensor = constant_of(optional_input(index));
  if (!tensor || !kIndexTypes.contains(tensor->dtype()) ||
      tensor->num_elements() > Split::kMaxOutputs) {
    unsupported("input ", index, " is no short constant of i32 or i64");
    return std::nullopt;
  }
  if (tensor->dtype() == DType::kI64)
    return Integers(tensor->values<int64_t>().begin(), tensor->values<int64_t>().end());
  return Integers(tensor->values<int32_t>().begin(), tensor->values<int32_t>().end());
}

Value* OperatorReader::index_input(size_t index) {
  if (!has_inputs(index + 1)) return nullptr;
  Value* x = inputs_[index];
  if (constant_of(x)) return integers(constant_integers(index).value_or(Integers()));
  if (x->type().dtype() != DType::kI32)
    return unsupported("input ", index, " is computed, and not in i32");
  return apply<Cast>({x}, {DType::kI64});
}

Value* OperatorReader::integers(Sizes values) {
  return apply<Constant>({}, {Tensor::of<int64_t>({static_cast<int64_t>(values.size())}, values)});
}

Value* OperatorReader::scalar_like(double value, const Value* like) {
  Tensor tensor = Tensor::scalar(0.0F);
  dispatch<kNumberTypes>(like ? like->type().dtype() : DType::kUnknown, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_integral_v<T>) {
      tensor = Tensor::scalar(static_cast<T>(static_cast<int64_t>(value)));
    } else {
      tensor = Tensor::scalar(static_cast<T>(value));
    }
  });
  return apply<Constant>({}, {tensor});
}

Op* OperatorReader::create(const AnyAttributes& attributes, Operands operands) {
  if (!attributes.kind().mechanics.arity.has_room_for(operands.size()))
    fail("it has ", count_of(operands.size(), "input"), ", which is too many");
  if (!status_.ok()) return nullptr;
  Op* op = graph_.manager().create(attributes, operands);
  graph_.body()->append(op);
  status_ =
      with_context(assign_types(op, types_), absl::StrCat("as ", attributes.kind().short_name()));
  return status_.ok() ? op : nullptr;
}

// coco's sizes and indices are i64, and those of a file mostly i32.
Value* OperatorReader::as_declared(Value* value, size_t output) {
  const bool is_narrow =
      output < op_.outputs.size() && dtype_of_tensor_type(output_entry(output).type) == DType::kI32;
  return is_narrow ? apply<Cast>({value}, {DType::kI32}) : value;
}

Value* OperatorReader::marked(Value* value) const {
  if (value && value->producer())
    value->producer()->set_metadata({{kOperatorKey, name_of(op_.code)}});
  return value;
}

void OperatorReader::check_row(const Value* data) {
  const OperatorRow& row = *find_row(op_.code);
  if (data && !lists_dtype(row.in_litert, data->type().dtype()))
    unsupported("it works on ", to_string(data->type().dtype()));
  for (const std::vector<int32_t>* tensors : {&op_.inputs, &op_.outputs}) {
    for (const int32_t index : *tensors) {
      if (index != kAbsent && subgraph_.tensors[index].shape.size() > row.max_rank)
        unsupported("it has a rank above ", row.max_rank);
    }
  }
}

void OperatorReader::check_one_scale() {
  std::optional<QuantizationParams> common;
  for (const std::vector<int32_t>* tensors : {&op_.inputs, &op_.outputs}) {
    for (const int32_t index : *tensors) {
      const TensorEntry* tensor = index == kAbsent ? nullptr : &subgraph_.tensors[index];
      if (!tensor || !tensor->scales ||
          !kQuantizedTypes.contains(dtype_of_tensor_type(tensor->type).value_or(DType::kUnknown)))
        continue;
      if (!common) common = tensor->scales.single();
      if (!common || common != tensor->scales.single())
        unsupported("its tensors have several scales");
    }
  }
}

}  // namespace coco::internal::tflite
