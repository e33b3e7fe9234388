#ifndef COCO_IR_REWRITE_RULE_H_
#define COCO_IR_REWRITE_RULE_H_

#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "coco/ir/graph/op_declaration.h"

namespace coco {

class Rewriter;

// What a rule promises of the results that it replaces.
enum class Contract : uint8_t {
  kExact,     // The same bits, with all NaNs alike.
  kRounding,  // For finite inputs, within rounding_tolerance().
  kLossy,     // Only the same types. It runs only with PassOptions::allow_lossy.
};

// How far a kRounding rule may move an element, as a fraction of the result's largest finite
// magnitude. It is 0 for integers.
double rounding_tolerance(DType dtype);

struct Rule {
  // For the ops of the type that `rewrite` takes: Rule::of("fuse", Contract::kExact, fuse).
  template <class T>
  static Rule of(std::string name, Contract contract, bool (*rewrite)(const T*, Rewriter&)) {
    Rule rule{std::move(name), contract, {}, [rewrite](const Op* op, Rewriter& rewriter) {
                return rewrite(static_cast<const T*>(op), rewriter);
              }};
    if constexpr (!std::is_same_v<T, Op>) rule.roots = {&kind_of<T>()};
    return rule;
  }
  // For the ops of several types: Rule::of_any<Add, Sub>("fuse", Contract::kExact, fuse).
  template <class... Types>
  static Rule of_any(std::string name, Contract contract, bool (*rewrite)(const Op*, Rewriter&)) {
    return {std::move(name), contract, {&kind_of<Types>()...}, rewrite};
  }

  std::string name;
  Contract contract;
  // The kinds of op that it is tried on; all, if it is empty.
  std::vector<const OpKind*> roots;
  // Returns what Rewriter::replace_with or Rewriter::decline returned.
  std::function<bool(const Op* root, Rewriter&)> rewrite;
};

}  // namespace coco

#endif  // COCO_IR_REWRITE_RULE_H_
