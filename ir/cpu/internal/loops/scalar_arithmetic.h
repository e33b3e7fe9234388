// Arithmetic that is defined for every value. T is float, double, int64_t or uint64_t.
#ifndef COCO_IR_CPU_INTERNAL_LOOPS_SCALAR_ARITHMETIC_H_
#define COCO_IR_CPU_INTERNAL_LOOPS_SCALAR_ARITHMETIC_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace coco::internal {

// Signed overflow is undefined, and unsigned overflow wraps around to the same bits.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

// What a long sum of T is kept in.
template <class T>
using Accumulator = std::conditional_t<std::is_integral_v<T>, T, double>;

// A NaN stays.
template <class T>
T clamp_to_unit(T x) {
  return std::clamp<T>(x, 0, 1);
}

template <class T>
T elu(T x, float alpha) {
  return x < 0 ? alpha * std::expm1(x) : x;
}

template <class T>
T sigmoid(T x) {
  return 1 / (1 + std::exp(-x));
}

// Never takes exp of a large number.
template <class T>
T softplus(T x) {
  return std::max<T>(x, 0) + std::log1p(std::exp(-std::abs(x)));
}

// Through exp in f64, which is as accurate as tanhf, and several times as fast.
inline float hyperbolic_tangent(float x) {
  if (std::abs(x) < 0x1p-13F) return x;
  const double e = std::exp(2.0 * std::clamp(x, -20.0F, 20.0F));
  return static_cast<float>((e - 1) / (e + 1));
}
inline double hyperbolic_tangent(double x) { return std::tanh(x); }

template <class T>
T wrapping_add(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
}
template <class T>
T wrapping_multiply(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
}
template <class T>
T wrapping_negate(T x) {
  return static_cast<T>(-static_cast<Wrapping<T>>(x));
}
template <class T>
T wrapping_abs(T x) {
  if constexpr (std::is_floating_point_v<T>) return std::abs(x);
  return x > 0 ? x : wrapping_negate(x);
}

// A NaN wins either.
template <class T>
T larger(T a, T b) {
  const T most = a < b ? b : a;
  return std::isnan(b) ? b : most;
}
template <class T>
T smaller(T a, T b) {
  const T least = b < a ? b : a;
  return std::isnan(b) ? b : least;
}

// a > b, in an order that puts a NaN above every number.
template <class T>
bool ranks_above(T a, T b) {
  return a > b || (std::isnan(a) && !std::isnan(b));
}

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_LOOPS_SCALAR_ARITHMETIC_H_
