#include "coco/ir/rewrite/numbers.h"

#include <cmath>

#include "coco/ir/ops/internal/operands/parameter_operands.h"
#include "coco/ir/rewrite/match.h"

namespace coco {

std::vector<double> to_doubles(const Tensor& tensor) { return internal::numbers_in(tensor); }

Tensor from_doubles(DType dtype, Sizes shape, absl::Span<const double> values) {
  void* data = nullptr;
  const absl::StatusOr<Tensor> tensor = Tensor::allocate(dtype, shape, &data);
  if (!tensor.ok()) return {};
  COCO_CHECK(static_cast<size_t>(tensor->num_elements()) == values.size(), "from_doubles",
             "the values do not fill the shape");
  bool is_finite = true;
  const bool is_float = dispatch<kFloatTypes>(dtype, [&](auto zero) {
    auto* out = static_cast<decltype(zero)*>(data);
    for (const double value : values) {
      *out = static_cast<decltype(zero)>(value);
      is_finite &= std::isfinite(static_cast<double>(*out++));
    }
  });
  return is_float && is_finite ? *tensor : Tensor();
}

bool internal::is_scalar_near(const Tensor& tensor, double wanted) {
  if (tensor.num_elements() != 1 || !kNumberTypes.contains(tensor.dtype())) return false;
  const double found = to_doubles(tensor)[0];
  // Whole numbers and halves are exact in every type, so near is not enough for them.
  if (found == wanted || 2 * wanted == std::round(2 * wanted)) return found == wanted;
  return std::abs(found - wanted) <= std::ldexp(std::abs(wanted), -fraction_bits(tensor.dtype()));
}

int internal::fraction_bits(DType dtype) {
  return dtype == DType::kBF16 ? 7 : dtype == DType::kF16 ? 10 : dtype == DType::kF32 ? 23 : 52;
}

}  // namespace coco
