#ifndef COCO_IR_GRAPH_DIM_H_
#define COCO_IR_GRAPH_DIM_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "coco/core/check.h"
#include "coco/core/internal/memory/ref.h"

namespace coco {
namespace internal {
struct Polynomial;
}

// A dimension: an int64, a named symbol, an expression over symbols, or unknown. Symbols stand for
// sizes, so they are at least 0. Expressions are kept in one form, so `n + n == 2 * n`.
//
// Arithmetic never wraps: past int64, or on division by zero, it gives an *overflow*, which no type
// rule may return. An expression longer than kMaxText characters becomes unknown.
class Dim {
 public:
  static constexpr size_t kMaxText = 512;

  Dim() = default;                                        // Unknown.
  Dim(int64_t value) : value_(value), state_(kStatic) {}  // NOLINT(google-explicit-constructor)
  static Dim symbol(absl::string_view name);

  Dim(const Dim& other) : value_(other.value_), state_(other.state_) {
    if (is_symbolic()) expression()->retain();
  }
  Dim(Dim&& other) noexcept : value_(other.value_), state_(std::exchange(other.state_, kUnknown)) {}
  Dim& operator=(Dim other) noexcept {
    value_ = other.value_;
    std::swap(state_, other.state_);
    return *this;
  }
  ~Dim() {
    if (is_symbolic()) expression()->release();
  }

  bool is_static() const { return state_ == kStatic; }
  bool is_symbolic() const { return state_ > kOverflow; }
  bool is_known() const { return is_static() || is_symbolic(); }
  bool is_overflow() const { return state_ == kOverflow; }

  int64_t value() const {
    COCO_CHECK(is_static(), "Dim::value", "the dimension is not static");
    return value_;
  }
  // The name, if this is one symbol and nothing more.
  std::optional<absl::string_view> symbol_name() const;

  // Puts `replacement(name)` in the place of each symbol.
  Dim substitute(absl::FunctionRef<Dim(absl::string_view)> replacement) const;

  // "224", "N", "(H+1)//2" or "?".
  std::string to_string() const;
  uint64_t hash() const { return is_known() ? value_ : ~state_; }

  // Compares forms: two unknowns are equal, although the sizes that they stand for may differ.
  friend bool operator==(const Dim& a, const Dim& b) {
    if (a.state_ == b.state_) return !a.is_static() || a.value_ == b.value_;
    return a.is_symbolic() && b.is_symbolic() && a.value_ == b.value_ && same_expression(a, b);
  }
  friend bool operator!=(const Dim& a, const Dim& b) { return !(a == b); }

  friend Dim operator+(const Dim& a, const Dim& b) {
    int64_t sum = 0;
    if (a.is_static() && b.is_static() && !__builtin_add_overflow(a.value_, b.value_, &sum)) {
      return sum;
    }
    return add(a, b, 1);
  }
  friend Dim operator-(const Dim& a, const Dim& b) {
    int64_t difference = 0;
    if (a.is_static() && b.is_static() &&
        !__builtin_sub_overflow(a.value_, b.value_, &difference)) {
      return difference;
    }
    return add(a, b, -1);
  }
  friend Dim operator*(const Dim& a, const Dim& b) {
    int64_t product = 0;
    if (a.is_static() && b.is_static() && !__builtin_mul_overflow(a.value_, b.value_, &product)) {
      return product;
    }
    return multiply(a, b);
  }

 private:
  friend struct internal::Polynomial;
  // Any other state is a pointer to a Polynomial, and value_ is then its hash.
  static constexpr uintptr_t kStatic = 0;
  static constexpr uintptr_t kUnknown = 1;
  static constexpr uintptr_t kOverflow = 2;

  const internal::RefCounted* expression() const {
    return reinterpret_cast<const internal::RefCounted*>(state_);  // NOLINT(*-no-int-to-ptr)
  }
  static bool same_expression(const Dim& a, const Dim& b);
  static Dim add(const Dim& a, const Dim& b, int64_t sign_of_b);
  static Dim multiply(const Dim& a, const Dim& b);

  int64_t value_ = 0;
  uintptr_t state_ = kUnknown;
};

// Rounded towards minus and plus infinity.
Dim floor_div(const Dim& a, const Dim& b);
Dim ceil_div(const Dim& a, const Dim& b);
Dim min_of(const Dim& a, const Dim& b);
Dim max_of(const Dim& a, const Dim& b);

// True only if a <= b for every value of the symbols. False may mean that it cannot tell.
bool always_at_most(const Dim& a, const Dim& b);
// True only if a != b for every value of the symbols.
bool never_equal(const Dim& a, const Dim& b);

}  // namespace coco

#endif  // COCO_IR_GRAPH_DIM_H_
