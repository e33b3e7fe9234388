// Element types.
#ifndef COCO_IR_GRAPH_DTYPE_H_
#define COCO_IR_GRAPH_DTYPE_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <type_traits>

#include "absl/strings/string_view.h"
#include "coco/ir/graph/float16.h"

namespace coco {

// Numbered as in ONNX. Those without a C++ type in dtype_of can be stored, and the numbers of 8
// bits or fewer among them cast and quantised to, but not computed with.
enum class DType : uint8_t {
  kUnknown,
  kF32,
  kU8,
  kI8,
  kU16,
  kI16,
  kI32,
  kI64,
  kString,
  kBool,
  kF16,
  kF64,
  kU32,
  kU64,
  kC64,
  kC128,
  kBF16,
  kF8E4M3FN,
  kF8E4M3FNUZ,
  kF8E5M2,
  kF8E5M2FNUZ,
  kU4,
  kI4,
  kF4E2M1,
  kF8E8M0,
  kU2,
  kI2,
};

// The enumerators' names in text, in order. Any enum with such a function can be an attribute.
constexpr const char* enum_names(DType /*unused*/) {
  return "?, f32, u8, i8, u16, i16, i32, i64, string, bool, f16, f64, u32, u64, c64, c128, bf16, "
         "f8e4m3fn, f8e4m3fnuz, f8e5m2, f8e5m2fnuz, u4, i4, f4e2m1, f8e8m0, u2, i2";
}

absl::string_view to_string(DType dtype);
// Bits per element; 0 for strings and the unknown type.
int bit_width(DType dtype);

// The element type that a C++ type stands for: dtype_of<float>() is kF32.
template <class T>
constexpr DType dtype_of() {
  if (std::is_same_v<T, bool>) return DType::kBool;
  if (std::is_same_v<T, Float16>) return DType::kF16;
  if (std::is_same_v<T, BFloat16>) return DType::kBF16;
  if (std::is_same_v<T, float>) return DType::kF32;
  if (std::is_same_v<T, double>) return DType::kF64;
  if (!std::is_integral_v<T>) return DType::kUnknown;
  constexpr bool kIsSigned = std::is_signed_v<T>;
  if (sizeof(T) == 1) return kIsSigned ? DType::kI8 : DType::kU8;
  if (sizeof(T) == 2) return kIsSigned ? DType::kI16 : DType::kU16;
  if (sizeof(T) == 4) return kIsSigned ? DType::kI32 : DType::kU32;
  return kIsSigned ? DType::kI64 : DType::kU64;
}

// The element types that an op accepts.
class DTypeSet {
 public:
  constexpr DTypeSet(std::initializer_list<DType> dtypes) {
    for (const DType dtype : dtypes) bits_ |= uint64_t{1} << static_cast<int>(dtype);
  }
  static constexpr DTypeSet all() { return DTypeSet({}, ~uint64_t{0}); }

  constexpr bool contains(DType dtype) const {
    return static_cast<int>(dtype) < 64 && (bits_ >> static_cast<int>(dtype) & 1) != 0;
  }
  constexpr DTypeSet operator|(DTypeSet other) const { return DTypeSet({}, bits_ | other.bits_); }
  // "f16, f32 or f64".
  std::string to_string() const;

 private:
  struct FromBits {};
  constexpr explicit DTypeSet(FromBits /*unused*/, uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = 0;
};

inline constexpr DTypeSet kFloatTypes = {DType::kF16, DType::kBF16, DType::kF32, DType::kF64};
inline constexpr DTypeSet kSignedTypes = {DType::kI8, DType::kI16, DType::kI32, DType::kI64};
inline constexpr DTypeSet kUnsignedTypes = {DType::kU8, DType::kU16, DType::kU32, DType::kU64};
inline constexpr DTypeSet kIntegerTypes = kSignedTypes | kUnsignedTypes;
inline constexpr DTypeSet kNumberTypes = kFloatTypes | kIntegerTypes;

// Calls f(T()) with the C++ type of `dtype`, if `Allowed` contains it, and says whether it did.
template <const DTypeSet& Allowed, class F>
bool dispatch(DType dtype, F&& f) {
  const auto attempt = [&](auto zero) {
    if constexpr (Allowed.contains(dtype_of<decltype(zero)>())) {
      if (dtype != dtype_of<decltype(zero)>()) return false;
      f(zero);
      return true;
    }
    return false;
  };
  const auto any_of = [&](auto... zeros) { return (attempt(zeros) || ...); };
  return any_of(float(), int64_t(), bool(), int32_t(), double(), Float16(), BFloat16(), int8_t(),
                uint8_t(), int16_t(), uint16_t(), uint32_t(), uint64_t());
}

// Every element type that has a C++ type.
inline constexpr DTypeSet kComputableTypes = kNumberTypes | DTypeSet{DType::kBool};

}  // namespace coco

#endif  // COCO_IR_GRAPH_DTYPE_H_
