// Patterns for Rewriter::matches. Each refers to the variables that it sets.
//
//   const Value* x = nullptr;
//   if (!rewriter.matches(either_order<Mul>(any(x), op<Sigmoid>(same(x))))) return false;
#ifndef COCO_IR_REWRITE_MATCH_H_
#define COCO_IR_REWRITE_MATCH_H_

#include <cstddef>
#include <tuple>
#include <utility>

#include "coco/ir/rewrite/rewriter.h"

namespace coco {
namespace internal {

// Whether it has one element, which is `wanted` rounded to its type, give or take the last place.
bool is_scalar_near(const Tensor& tensor, double wanted);

template <class T, bool EitherOrder, class... Patterns>
class OpPattern {
 public:
  explicit OpPattern(Patterns... operands) : operands_(std::move(operands)...) {}

  // Sets `found` to the op.
  OpPattern as(const T*& found) const {
    OpPattern copy = *this;
    copy.found_ = &found;
    return copy;
  }
  // Lets the op have other users.
  OpPattern shared() const {
    OpPattern copy = *this;
    copy.may_be_shared_ = true;
    return copy;
  }

  bool operator()(const Value* value, Rewriter& rewriter) const {
    return rewriter.try_match([&] {
      const T* op =
          may_be_shared_ ? rewriter.shared_producer<T>(value) : rewriter.producer<T>(value);
      return op && match_op(op, rewriter);
    });
  }

  bool match_op(const Op* op, Rewriter& rewriter) const {
    if (!isa<T>(op))
      return rewriter.decline("found ", op->kind().short_name(), ", expected ",
                              kind_of<T>().short_name());
    // An operand that the pattern leaves out must be absent, or the rule would drop it unawares.
    for (size_t i = sizeof...(Patterns); i < op->num_operands(); ++i) {
      if (op->operand(i))
        return rewriter.decline(kind_of<T>().short_name(), " has a ", op->kind().operand_name(i));
    }
    if (found_) *found_ = static_cast<const T*>(op);
    return match_operands(op, rewriter, 0) || (EitherOrder && match_operands(op, rewriter, 1));
  }

 private:
  bool match_operands(const Op* op, Rewriter& rewriter, size_t swap) const {
    size_t next = 0;
    const auto operand = [&] {
      const size_t index = next++ ^ swap;
      return index < op->num_operands() ? op->operand(index) : nullptr;
    };
    return rewriter.try_match([&] {
      return std::apply(
          [&](const auto&... patterns) { return (patterns(operand(), rewriter) && ...); },
          operands_);
    });
  }

  std::tuple<Patterns...> operands_;
  const T** found_ = nullptr;
  bool may_be_shared_ = false;
};

}  // namespace internal

namespace match {

// Any value, or an absent operand.
inline auto any(const Value*& found) {
  return [&found](const Value* value, Rewriter& /*rewriter*/) {
    found = value;
    return true;
  };
}

// The value that an earlier part of the pattern put in `expected`.
inline auto same(const Value* const& expected) {
  return [&expected](const Value* value, Rewriter& rewriter) {
    return value == expected || rewriter.decline("two values differ that must be the same");
  };
}

inline auto constant(const Tensor*& found) {
  return [&found](const Value* value, Rewriter& rewriter) {
    return (found = rewriter.constant_of(value)) != nullptr;
  };
}

// A constant of one element, which is `wanted` as nearly as its type allows.
inline auto scalar(double wanted) {
  return [wanted](const Value* value, Rewriter& rewriter) {
    const Tensor* tensor = rewriter.constant_of(value);
    return tensor && (internal::is_scalar_near(*tensor, wanted) ||
                      rewriter.decline("a constant is not ", wanted));
  };
}

// The first of the two that fits.
template <class First, class Second>
auto one_of(First first, Second second) {
  return [=](const Value* value, Rewriter& rewriter) {
    return first(value, rewriter) || second(value, rewriter);
  };
}

// A T with these operands and no others. Unless it is the root, it has no other use.
template <class T, class... Patterns>
auto op(Patterns... operands) {
  return internal::OpPattern<T, false, Patterns...>(std::move(operands)...);
}

// The same for an op whose two operands commute. `first` is always matched before `second`.
template <class T, class First, class Second>
auto either_order(First first, Second second) {
  return internal::OpPattern<T, true, First, Second>(std::move(first), std::move(second));
}

}  // namespace match
}  // namespace coco

#endif  // COCO_IR_REWRITE_MATCH_H_
