#ifndef COCO_IR_REWRITE_RULE_H_
#define COCO_IR_REWRITE_RULE_H_

#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "coco/ir/compare/tolerance.h"
#include "coco/ir/graph/op_declaration.h"

namespace coco {

class Rewriter;

// What a rule promises of the results that it replaces.
enum class Contract : uint8_t {
  kExact,         // The same bits, with all NaNs alike.
  kRounding,      // For finite inputs, within rounding_tolerance().
  kLossy,         // Only the same types. It runs only with PassOptions::allow_lossy.
  kIntegerSteps,  // As kRounding, and each integer moves by at most Rule::max_integer_steps.
};

namespace internal {

template <class Result, class Closure, class T>
T* root_type_of(Result (Closure::*)(const T*, Rewriter&) const);
template <class Result, class Closure, class T>
T* root_type_of(Result (Closure::*)(const T*, Rewriter&));

// `Given`, or else the op type that the closure takes. It is void if neither says.
template <class Given, class Closure, class = void>
struct RootType {
  using type = Given;
};
template <class Closure>
struct RootType<void, Closure, std::void_t<decltype(root_type_of(&Closure::operator()))>> {
  using type = std::remove_pointer_t<decltype(root_type_of(&Closure::operator()))>;
};

}  // namespace internal

struct Rule {
  // For the ops of the type that `rewrite` takes: Rule::of("fuse", Contract::kExact, fuse).
  template <class T>
  static Rule of(std::string name, Contract contract, bool (*rewrite)(const T*, Rewriter&)) {
    COCO_CHECK(rewrite, "Rule::of", "the function is null");
    return of<T>(std::move(name), contract,
                 [rewrite](const T* op, Rewriter& rewriter) { return rewrite(op, rewriter); });
  }
  // The same for a lambda or any other closure. One that takes `auto*` needs Rule::of<T>.
  template <class Given = void, class Closure, class = std::enable_if_t<std::is_class_v<Closure>>>
  static Rule of(std::string name, Contract contract, Closure rewrite) {
    using T = typename internal::RootType<Given, Closure>::type;
    constexpr bool kFits =
        std::is_base_of_v<Op, T> && std::is_invocable_r_v<bool, Closure&, const T*, Rewriter&>;
    static_assert(kFits, "a rule takes (const T*, Rewriter&) for an op type T, and returns bool");
    if constexpr (internal::kIsA<Closure, std::function>)
      COCO_CHECK(rewrite, "Rule::of", "the function is null");
    Rule rule{std::move(name), contract, {}, nullptr};
    if constexpr (kFits) {
      rule.rewrite = [rewrite = std::move(rewrite)](const Op* op, Rewriter& rewriter) mutable {
        return rewrite(static_cast<const T*>(op), rewriter);
      };
      if constexpr (!std::is_same_v<T, Op>) rule.roots = {&kind_of<T>()};
    }
    return rule;
  }
  // For the ops of several types: Rule::of_any<Add, Sub>("fuse", Contract::kExact, fuse).
  template <class... Types>
  static Rule of_any(std::string name, Contract contract, bool (*rewrite)(const Op*, Rewriter&)) {
    return {std::move(name), contract, {&kind_of<Types>()...}, rewrite};
  }
  template <class... Types, class Closure, class = std::enable_if_t<std::is_class_v<Closure>>>
  static Rule of_any(std::string name, Contract contract, Closure rewrite) {
    return {std::move(name), contract, {&kind_of<Types>()...}, std::move(rewrite)};
  }
  // For every kind that `admits` accepts, such as those with a trait or an interface:
  //   Rule::of_kinds("fuse", Contract::kExact, SlidingWindow::is_declared_by, fuse)
  static Rule of_kinds(std::string name, Contract contract,
                       std::function<bool(const OpKind&)> admits,
                       std::function<bool(const Op*, Rewriter&)> rewrite) {
    return {std::move(name), contract, {}, std::move(rewrite), std::move(admits)};
  }

  std::string name;
  Contract contract;
  // The kinds of op that it is tried on; all, if it is empty.
  std::vector<const OpKind*> roots;
  // Returns what Rewriter::replace_with or Rewriter::decline returned.
  std::function<bool(const Op* root, Rewriter&)> rewrite;
  // Narrows `roots`, unless it is empty. It is asked about each kind, and not about each op.
  std::function<bool(const OpKind&)> admits{};
  int64_t max_integer_steps = 1;  // For Contract::kIntegerSteps.
};

}  // namespace coco

#endif  // COCO_IR_REWRITE_RULE_H_
