// Finds the hooks that an op type declares, and refuses a wrong declaration with one line.
#ifndef COCO_IR_GRAPH_INTERNAL_DECLARATION_DECLARATION_CHECKS_H_
#define COCO_IR_GRAPH_INTERNAL_DECLARATION_DECLARATION_CHECKS_H_

#include <type_traits>
#include <utility>
#include <vector>

#include "coco/ir/graph/any_attributes.h"
#include "coco/ir/graph/internal/declaration/type_names.h"
#include "coco/ir/graph/op.h"
#include "coco/ir/graph/op_kind.h"

namespace coco {

template <class T>
class OpOf;

namespace internal {

#define COCO_INTERNAL_DETECT(name, ...) \
  template <class T, class = void>      \
  inline constexpr bool name = false;   \
  template <class T>                    \
  inline constexpr bool name<T, std::void_t<decltype(__VA_ARGS__)>> = true

// A static hook is found by calling it, so that it may be overloaded or a template. It takes the
// attributes last if it can.
#define COCO_INTERNAL_STATIC_HOOK(Hook, member)                                          \
  template <class T>                                                                     \
  struct Hook {                                                                          \
    template <class A, class... First, class U = T>                                      \
    static auto call(int, const A& attributes, First&... first)                          \
        -> decltype(U::member(first..., attributes)) {                                   \
      return U::member(first..., attributes);                                            \
    }                                                                                    \
    template <class A, class... First, class U = T>                                      \
    static auto call(long, const A&, First&... first) -> decltype(U::member(first...)) { \
      return U::member(first...);                                                        \
    }                                                                                    \
  }

COCO_INTERNAL_STATIC_HOOK(InferHook, infer);
COCO_INTERNAL_STATIC_HOOK(IntegersHook, integers);
COCO_INTERNAL_STATIC_HOOK(ExpandHook, expand);

template <class T>
T& any_lvalue();
template <template <class> class Hook, class T, class... First>
using ResultOf =
    decltype(Hook<T>::call(0, any_lvalue<const typename T::Attributes>(), any_lvalue<First>()...));

template <class T, class = void>
inline constexpr bool kHasTypeRule = false;
template <class T>
inline constexpr bool kHasTypeRule<T, std::void_t<ResultOf<InferHook, T, const TypeContext>>> =
    kIsA<ResultOf<InferHook, T, const TypeContext>, absl::StatusOr>;

COCO_INTERNAL_DETECT(kHasIntegers,
                     any_lvalue<std::optional<Shape>>() =
                         std::declval<ResultOf<IntegersHook, T, const TypeContext>>());
COCO_INTERNAL_DETECT(kHasExpansion, any_lvalue<std::vector<Value*>>() =
                                        std::declval<ResultOf<ExpandHook, T, Builder, Operands>>());
COCO_INTERNAL_DETECT(kHasDisposeHook, any_lvalue<T>().on_dispose());

COCO_INTERNAL_DETECT(kHasName, any_lvalue<const char*>() = T::kName);
COCO_INTERNAL_DETECT(kHasOperandList, any_lvalue<const char*>() = T::kOperands);
COCO_INTERNAL_DETECT(kListsFields, T::Attributes::kFieldNames);
COCO_INTERNAL_DETECT(kNamesInfer, &T::infer);
COCO_INTERNAL_DETECT(kNamesIntegers, &T::integers);
COCO_INTERNAL_DETECT(kNamesExpand, &T::expand);
COCO_INTERNAL_DETECT(kHasConstantEnumNames,
                     std::integral_constant<size_t, count_names(enum_names(T()))>());

// Even a private or overloaded `infer` makes the name ambiguous beside another.
struct OtherInfer {
  int infer;
};
template <class T>
struct BesideOtherInfer : T, OtherInfer {};

template <class T>
constexpr bool has_unusable_infer() {
  if constexpr (kHasTypeRule<T>) {
    return false;
  } else if constexpr (std::is_final_v<T>) {
    return kNamesInfer<T>;
  } else {
    return !kNamesInfer<BesideOtherInfer<T>>;
  }
}

// Whether enum_names() leaves out enumerators, as it does for `enum { kLow = 1, kHigh = 4 }` and
// "low, high". A list that pads the gaps is right.
template <class Field>
constexpr bool has_misnamed_enum() {
  if constexpr (kIsA<Field, std::vector> || kIsA<Field, std::optional>) {
    return has_misnamed_enum<typename Field::value_type>();
  } else if constexpr (std::is_enum_v<Field> && !std::is_same_v<Field, DType>) {
    if constexpr (kHasConstantEnumNames<Field>) {
      // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): only its type is used.
      constexpr int kCount = count_names(enum_names(Field()));
      if constexpr (count_enumerators<Field, 0>(std::make_integer_sequence<int, kCount>()) <
                    kCount) {
        return !kIsEnumerator<Field, kCount - 1> ||
               count_enumerators<Field, kCount>(std::make_integer_sequence<int, 64>()) > 0;
      }
    }
  }
  return false;
}

struct HasMisnamedEnum {
  template <class... Fields>
  auto operator()(const Fields&... /*unused*/) const {
    return std::bool_constant<(has_misnamed_enum<Fields>() || ...)>();
  }
};

// A member named Interfaces that is no Implements<...> is the op's own business.
template <class Interface, class... Listed>
constexpr bool is_listed(const Implements<Listed...>* /*list*/) {
  return (std::is_same_v<Interface, Listed> || ...);
}
template <class T, class Interface, class = void>
inline constexpr bool kImplements = false;
template <class T, class Interface>
inline constexpr bool
    kImplements<T, Interface, std::enable_if_t<kIsA<typename T::Interfaces, Implements>>> =
        is_listed<Interface>(static_cast<const typename T::Interfaces*>(nullptr));

COCO_INTERNAL_DETECT(kHasAxisMap, static_cast<InterfaceHooks::Hook<AxisMap>>(&T::axis_map));
COCO_INTERNAL_DETECT(kHasWindow,
                     static_cast<InterfaceHooks::Hook<SlidingWindow>>(&T::sliding_window));
COCO_INTERNAL_DETECT(kHasWeights, static_cast<InterfaceHooks::Hook<Weights>>(&T::weights));
COCO_INTERNAL_DETECT(kHasWork, static_cast<InterfaceHooks::Hook<Work>>(&T::work));

#undef COCO_INTERNAL_DETECT
#undef COCO_INTERNAL_STATIC_HOOK

enum class Slip : uint8_t {
  kNone,
  kBase,
  kVirtual,
  kConstructor,
  kName,
  kOperands,
  kCounts,
  kFieldList,
  kFieldType,
  kEnum,
  kInfer,
  kIntegers,
  kExpand,
  kInterface,
};

// The first thing that is wrong with the declaration of T.
template <class T>
constexpr Slip find_slip() {
  // clang-format off
  // NOLINTBEGIN(bugprone-branch-clone): a check must not compile until the one before it holds.
  if constexpr (!std::is_convertible_v<T*, OpOf<T>*>) return Slip::kBase;
  else if constexpr (std::is_polymorphic_v<T>) return Slip::kVirtual;
  else if constexpr (!kHasName<T>) return Slip::kName;
  else if constexpr (!contains_text(T::kName, ".")) return Slip::kName;
  else if constexpr (!kHasOperandList<T>) return Slip::kOperands;
  else if constexpr (!Arity(T::kOperands).is_valid) return Slip::kOperands;
  else if constexpr (T::kResults < kVariadic || T::kBlocks < kVariadic) return Slip::kCounts;
  else if constexpr (!kListsFields<T>) return Slip::kFieldList;
  else if constexpr (!kHasValidFields<typename T::Attributes>) return Slip::kFieldType;
  else if constexpr (!std::is_default_constructible_v<T>) return Slip::kConstructor;
  else if constexpr (decltype(with_fields(any_lvalue<typename T::Attributes>(), HasMisnamedEnum()))::value) return Slip::kEnum;
  else if constexpr (has_unusable_infer<T>()) return Slip::kInfer;
  else if constexpr (kNamesIntegers<T> && !kHasIntegers<T>) return Slip::kIntegers;
  else if constexpr (kNamesExpand<T> && !kHasExpansion<T>) return Slip::kExpand;
  // clang-format on
  else {
    const bool lacks_hook = (kImplements<T, AxisMap> && !kHasAxisMap<T>) ||
                            (kImplements<T, SlidingWindow> && !kHasWindow<T>) ||
                            (kImplements<T, Weights> && !kHasWeights<T>) ||
                            (kImplements<T, Work> && !kHasWork<T>);
    return lacks_hook ? Slip::kInterface : Slip::kNone;
  }
  // NOLINTEND(bugprone-branch-clone)
}

// A function, since after a failed assertion in a class, clang reports each use of that too.
template <class T, Slip Found = find_slip<T>()>
void refuse_declaration() {
  static_assert(Found != Slip::kBase, "an op type T derives publicly from coco::OpOf<T>");
  static_assert(Found != Slip::kVirtual, "an op type has no virtual functions");
  static_assert(Found != Slip::kConstructor, "an op type is made with no arguments");
  static_assert(Found != Slip::kName,
                "an op needs a public constexpr char kName[] = \"domain.Name\"");
  static_assert(Found != Slip::kOperands,
                "kOperands is a constexpr char[], where only the last name may have '...', and "
                "only the first 32 '?'");
  static_assert(Found != Slip::kCounts, "kResults and kBlocks are at least 0, or kVariadic");
  static_assert(Found != Slip::kFieldList, "Attributes must list its fields in COCO_ATTRIBUTES");
  static_assert(Found != Slip::kFieldType,
                "an attribute is a bool, int64_t, float, std::string, Tensor, Type or enum with "
                "enum_names(), or an optional, vector or PerAxis of those");
  static_assert(Found != Slip::kEnum,
                "an attribute's enum counts 0, 1, 2 and so on, in the order of its enum_names()");
  static_assert(Found != Slip::kInfer,
                "infer is public and static, takes (const TypeContext&[, const Attributes&]), and "
                "returns an absl::StatusOr of a Type or of a vector of them");
  static_assert(Found != Slip::kIntegers,
                "integers is static, takes (const TypeContext&[, const Attributes&]), and returns "
                "std::optional<Shape>");
  static_assert(Found != Slip::kExpand,
                "expand is static, takes (Builder&, Operands[, const Attributes&]), and returns "
                "std::vector<Value*>");
  static_assert(Found != Slip::kInterface,
                "each of an op's Interfaces needs its public const member, such as "
                "std::optional<Work> work() const");
}

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_GRAPH_INTERNAL_DECLARATION_DECLARATION_CHECKS_H_
