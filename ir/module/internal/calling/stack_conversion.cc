#include "coco/ir/module/internal/calling/stack_conversion.h"

#include <cmath>
#include <utility>
#include <vector>

#include "coco/core/status.h"

namespace coco::internal {
namespace {

using Kind = StackValue::Kind;

// Null if `dtype` cannot hold the number. A float may be rounded, but not to infinity.
Tensor scalar_of(const StackValue& number, DType dtype) {
  if (number.kind() == Kind::kBool)
    return dtype == DType::kBool ? Tensor::scalar(number.to_bool()) : Tensor();
  Tensor scalar;
  dispatch<kNumberTypes>(dtype, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_integral_v<T>) {
      if (number.kind() != Kind::kInt || (std::is_unsigned_v<T> && number.to_int() < 0)) return;
      const auto value = static_cast<T>(number.to_int());
      if (static_cast<int64_t>(value) == number.to_int()) scalar = Tensor::scalar(value);
    } else {
      const double exact =
          number.kind() == Kind::kInt ? static_cast<double>(number.to_int()) : number.to_float();
      const auto value = static_cast<T>(exact);
      if (std::isinf(static_cast<double>(value)) == std::isinf(exact))
        scalar = Tensor::scalar(value);
    }
  });
  return scalar;
}

absl::StatusOr<Datum> sequence_of(const std::vector<StackValue>& values, DType dtype) {
  std::vector<Tensor> elements;
  for (const StackValue& value : values) {
    if (value.kind() != Kind::kTensor ||
        (!elements.empty() && value.to_tensor().dtype() != dtype)) {
      return error("is a tuple with ", value.describe(),
                   " in it, expected tensors of one element type");
    }
    dtype = elements.emplace_back(value.to_tensor()).dtype();
  }
  return Datum::sequence(dtype, std::move(elements));
}

}  // namespace

absl::StatusOr<Datum> to_datum(const StackValue& value, const Type& wanted) {
  if (wanted.kind() == Type::Kind::kOptional) return to_datum(value, wanted.element());
  const Kind kind = value.kind();
  if (kind == Kind::kNone) return Datum();
  if (kind == Kind::kTensor) return Datum(value.to_tensor());
  if (kind == Kind::kTuple) {
    const bool is_sequence = wanted.kind() == Type::Kind::kSequence;
    return sequence_of(value.to_tuple(), is_sequence ? wanted.element().dtype() : DType::kUnknown);
  }
  if (kind == Kind::kBool || kind == Kind::kInt || kind == Kind::kFloat) {
    const DType dtype =
        wanted.dtype() == DType::kUnknown ? StackType(kind).graph_type().dtype() : wanted.dtype();
    if (Tensor scalar = scalar_of(value, dtype)) return Datum(std::move(scalar));
    return error("is ", value.describe(), ", expected a value that fits ", to_string(dtype));
  }
  return error("is ", value.describe(), ", expected ",
               wanted.is_known() ? wanted.to_string() : "a tensor");
}

StackValue to_stack_value(Datum datum, const StackType& wanted) {
  if (datum.is_sequence())
    return StackValue::tuple({datum.elements().begin(), datum.elements().end()});
  const Tensor& tensor = datum.tensor();
  if (wanted.kind() && wanted.kind() != Kind::kTensor && tensor &&
      tensor.type() == wanted.graph_type()) {
    if (wanted.kind() == Kind::kBool) return tensor.values<bool>()[0];
    if (wanted.kind() == Kind::kInt) return tensor.values<int64_t>()[0];
    if (wanted.kind() == Kind::kFloat) return tensor.values<float>()[0];
  }
  return std::move(datum).tensor();
}

}  // namespace coco::internal
