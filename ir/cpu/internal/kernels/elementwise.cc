#include "coco/ir/ops/elementwise.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/map_elements.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"

namespace coco::internal {
namespace {

// Maps divide(a, b), which is spared the integer divisors 0 and -1: by_minus_one(a) does the
// latter.
template <class Op, class Divide, class ByMinusOne>
absl::Status map_division(KernelContext& context, Divide divide, ByMinusOne by_minus_one) {
  bool has_zero = false;
  COCO_RETURN_IF_ERROR(map_elements<Op>(context, [&](auto a, auto b) -> decltype(a) {
    if constexpr (std::is_integral_v<decltype(b)>) {
      has_zero |= b == 0;
      if (b == 0) return 0;
    }
    if constexpr (std::is_same_v<decltype(b), int64_t>) {
      if (b == -1) return by_minus_one(a);
    }
    return divide(a, b);
  }));
  return has_zero ? error("integer division by zero") : absl::OkStatus();
}

template <class T>
T remainder_of(T a, T b, bool takes_sign_of_a) {
  if constexpr (std::is_integral_v<T>) {
    const T remainder = a % b;
    const bool flips = !takes_sign_of_a && remainder != 0 && (remainder > 0) != (b > 0);
    return flips ? remainder + b : remainder;
  } else {
    return std::fmod(a, b);
  }
}

int64_t wrapping_power(int64_t base, uint64_t exponent) {
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = wrapping_multiply(base, base)) {
    if (exponent % 2 == 1) result = wrapping_multiply(result, base);
  }
  return result;
}

// Starts from the first input, and combines it with each other one that is present, in turn.
template <class Op, class Combine>
absl::Status fold_inputs(KernelContext& context, Combine combine) {
  return dispatch_widened<Op::kElementTypes>(context.input(0).dtype(), [&](auto zero) {
    using T = decltype(zero);
    const auto fold = [&](absl::Span<const void* const> inputs, void* results, int64_t count) {
      T* y = static_cast<T*>(results);
      std::copy_n(static_cast<const T*>(inputs[0]), count, y);
      for (size_t operand = 1; operand < inputs.size(); ++operand) {
        const T* x = static_cast<const T*>(inputs[operand]);
        for (int64_t i = 0; x && i < count; ++i) y[i] = combine(y[i], x[i], operand);
      }
    };
    return map_chunks(context, dtype_of<T>(), dtype_of<T>(), fold);
  });
}

}  // namespace

template <>
absl::Status cpu_kernel<Add>(KernelContext& context) {
  return map_elements<Add>(context, [](auto a, auto b) { return wrapping_add(a, b); });
}

template <>
absl::Status cpu_kernel<Sub>(KernelContext& context) {
  return map_elements<Sub>(context,
                           [](auto a, auto b) { return wrapping_add(a, wrapping_negate(b)); });
}

template <>
absl::Status cpu_kernel<Mul>(KernelContext& context) {
  return map_elements<Mul>(context, [](auto a, auto b) { return wrapping_multiply(a, b); });
}

template <>
absl::Status cpu_kernel<Div>(KernelContext& context) {
  return map_division<Div>(context, [](auto a, auto b) { return a / b; }, wrapping_negate<int64_t>);
}

template <>
absl::Status cpu_kernel<Mod>(KernelContext& context) {
  const bool fmod = context.attributes<Mod>().fmod;
  return map_division<Mod>(
      context, [=](auto a, auto b) { return remainder_of(a, b, fmod); },
      [](int64_t /*a*/) { return 0; });
}

template <>
absl::Status cpu_kernel<Pow>(KernelContext& context) {
  const auto both = std::make_index_sequence<2>();
  const DType exponent_type = context.input(1).dtype();
  if (kFloatTypes.contains(context.input(0).dtype()) || kFloatTypes.contains(exponent_type)) {
    const auto power = [](double a, double b) { return b == 2 ? a * a : std::pow(a, b); };
    return map_as<double>(context, power, both);
  }
  bool divides_by_zero = false;
  const auto power = [&](int64_t base, int64_t exponent) -> int64_t {
    const bool is_inverse = exponent < 0 && exponent_type != DType::kU64;
    divides_by_zero |= is_inverse && base == 0;
    return is_inverse && base != 1 && base != -1 ? 0 : wrapping_power(base, exponent);
  };
  COCO_RETURN_IF_ERROR(map_as<int64_t>(context, power, both));
  return divides_by_zero ? error("integer division by zero: 0 to a negative power")
                         : absl::OkStatus();
}

template <>
absl::Status cpu_kernel<Neg>(KernelContext& context) {
  return map_elements<Neg>(context, [](auto x) { return wrapping_negate(x); });
}

template <>
absl::Status cpu_kernel<Abs>(KernelContext& context) {
  return map_elements<Abs>(context, [](auto x) { return wrapping_abs(x); });
}

template <>
absl::Status cpu_kernel<Sign>(KernelContext& context) {
  return map_elements<Sign>(context, [](auto x) -> decltype(x) {
    return x > 0 ? 1 : x < 0 ? -1 : x;
  });
}

template <>
absl::Status cpu_kernel<Min>(KernelContext& context) {
  return fold_inputs<Min>(context,
                          [](auto a, auto b, size_t /*operand*/) { return smaller(a, b); });
}

template <>
absl::Status cpu_kernel<Max>(KernelContext& context) {
  return fold_inputs<Max>(context, [](auto a, auto b, size_t /*operand*/) { return larger(a, b); });
}

template <>
absl::Status cpu_kernel<Sum>(KernelContext& context) {
  return fold_inputs<Sum>(context, [](auto a, auto b, size_t /*operand*/) { return a + b; });
}

template <>
absl::Status cpu_kernel<Mean>(KernelContext& context) {
  const size_t count = context.num_inputs();
  return fold_inputs<Mean>(context, [=](auto a, auto b, size_t operand) {
    return operand + 1 < count ? a + b : (a + b) / count;
  });
}

template <>
absl::Status cpu_kernel<Clip>(KernelContext& context) {
  return fold_inputs<Clip>(context, [](auto x, auto bound, size_t operand) {
    return operand == Clip::kMin ? larger(x, bound) : smaller(x, bound);
  });
}

}  // namespace coco::internal
