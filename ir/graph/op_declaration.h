// How a type of op is declared, in coco and outside it alike.
#ifndef COCO_IR_GRAPH_OP_DECLARATION_H_
#define COCO_IR_GRAPH_OP_DECLARATION_H_

#include <iterator>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include "coco/ir/graph/any_attributes.h"
#include "coco/ir/graph/op.h"
#include "coco/ir/graph/op_kind.h"

namespace coco {

// The base of an op type T. Casts, cloning, equality, hashing and text follow from what T declares:
//
//   struct Scale : coco::OpOf<Scale> {
//     static constexpr char kName[] = "acme.Scale";
//     static constexpr char kOperands[] = "x, bias?";  // '?' is optional; "xs..." is variadic.
//     static constexpr coco::Traits kTraits = coco::kPure;
//     struct Attributes {
//       float factor = 1;
//       COCO_ATTRIBUTES(factor);
//     };
//     static absl::StatusOr<coco::Type> infer(const coco::TypeContext&, const Attributes&);
//   };
//
// Only kName is required. `infer` may depend on nothing but its arguments, may leave out the
// second, and returns a std::vector<Type> for several results. Without it, results keep the types
// they get.
//
// A composite op is defined in terms of others, by a function that returns its results:
//     static std::vector<coco::Value*> expand(coco::Builder&, coco::Operands, const Attributes&);
// An op that takes part in shape arithmetic says what its result holds, for TypeContext::integers:
//     static std::optional<coco::Shape> integers(const coco::TypeContext&, const Attributes&);
//
// T may also have `void on_dispose()`, which runs once, while the op still has its links, and data
// members and a destructor. Such members are scratch: they are not cloned, printed or compared.
template <class T>
class OpOf : public Op {
 public:
  static constexpr char kOperands[] = "";
  static constexpr int kResults = 1;
  static constexpr int kBlocks = 0;
  static constexpr Traits kTraits = kImpure;
  using Attributes = NoAttributes;

  // Valid until the op is destroyed or gets other attributes.
  const auto& attributes() const {
    return internal::AttributeRecordOf<typename T::Attributes>::in(attribute_record());
  }
  template <class Self = T>
  void set_attributes(typename Self::Attributes attributes) {
    set_any_attributes(AnyAttributes::of<T>(std::move(attributes)));
  }
};

namespace internal {

template <class T, class = void>
inline constexpr bool kHasTypeRule = false;
template <class T>
inline constexpr bool kHasTypeRule<T, std::void_t<decltype(&T::infer)>> = true;

template <class T, class = void>
inline constexpr bool kHasDisposeHook = false;
template <class T>
inline constexpr bool kHasDisposeHook<T, std::void_t<decltype(&T::on_dispose)>> = true;

template <class T, class = void>
inline constexpr bool kHasIntegers = false;
template <class T>
inline constexpr bool kHasIntegers<T, std::void_t<decltype(&T::integers)>> = true;

template <class T, class = void>
inline constexpr bool kHasExpansion = false;
template <class T>
inline constexpr bool kHasExpansion<T, std::void_t<decltype(&T::expand)>> = true;

struct MayHoldTensor {
  template <class... Fields>
  auto operator()(const Fields&... /*unused*/) const {
    return std::bool_constant<(may_hold_tensor<Fields>() || ...)>();
  }
};

// Calls rule(first..., attributes), or rule(first...) if that is all it takes.
template <class T, class Rule, class... First>
auto call_rule(Rule rule, const AttributeRecord& record, First&... first) {
  if constexpr (std::is_invocable_v<Rule, First&...>) {
    return rule(first...);
  } else {
    return rule(first..., AttributeRecordOf<typename T::Attributes>::in(record));
  }
}

template <class T>
absl::Status run_type_rule(const TypeContext& context, const AttributeRecord& record,
                           ResultTypes& results) {
  COCO_ASSIGN_OR_RETURN(auto&& inferred, call_rule<T>(&T::infer, record, context));
  if constexpr (std::is_same_v<decltype(inferred), Type&&>) {
    results.push_back(std::move(inferred));
  } else {
    results.assign(inferred.begin(), inferred.end());
  }
  return absl::OkStatus();
}

// Not string_view::find, which GCC cannot evaluate at compile time under -fsanitize=undefined.
constexpr bool has_domain(const char* name) {
  while (*name != '\0' && *name != '.') ++name;
  return *name == '.';
}

template <class T>
constexpr OpKind describe_kind() {
  using A = typename T::Attributes;
  static_assert(std::is_base_of_v<OpOf<T>, T>, "an op type T derives from coco::OpOf<T>");
  static_assert(!std::is_polymorphic_v<T>, "an op type has no virtual functions");
  static_assert(has_domain(T::kName), "an op's kName is \"domain.Name\"");

  constexpr Arity kArity(T::kOperands);
  constexpr bool kInterns = !decltype(with_fields(std::declval<A>(), MayHoldTensor()))::value;
  constexpr bool kIsCompact = kInterns && !kArity.is_variadic && kArity.fixed <= UseLink::kMaxTag &&
                              T::kResults == 1 && T::kBlocks == 0 && sizeof(T) == sizeof(Op) &&
                              std::is_trivially_destructible_v<T> && !kHasDisposeHook<T>;
  OpMechanics mechanics{
      kArity,
      kIsCompact,
      kInterns,
      sizeof(T),
      []() -> AttributeRecord* { return new AttributeRecordOf<A>(kind_of<T>(), A()); },
      [](void* memory) -> Op* { return new (memory) T; },
      [](Op* op) { static_cast<T*>(op)->~T(); },
      nullptr,
      nullptr,
      nullptr,
      nullptr};
  if constexpr (kHasDisposeHook<T>) {
    mechanics.on_dispose = [](Op* op) { static_cast<T*>(op)->on_dispose(); };
  }
  if constexpr (kHasTypeRule<T>) mechanics.infer = run_type_rule<T>;
  if constexpr (kHasIntegers<T>) {
    mechanics.integers = [](const TypeContext& context, const AttributeRecord& record) {
      return call_rule<T>(&T::integers, record, context);
    };
  }
  if constexpr (kHasExpansion<T>) {
    mechanics.expand = [](Builder& builder, Operands operands, const AttributeRecord& record) {
      return call_rule<T>(&T::expand, record, builder, operands);
    };
  }
  return {T::kName, T::kOperands, A::kFieldNames, T::kResults, T::kBlocks, T::kTraits, mechanics};
}

template <class T>
inline constexpr OpKind kKindOf = describe_kind<T>();

}  // namespace internal

template <class T>
constexpr const OpKind& kind_of() {
  return internal::kKindOf<T>;
}

}  // namespace coco

#endif  // COCO_IR_GRAPH_OP_DECLARATION_H_
