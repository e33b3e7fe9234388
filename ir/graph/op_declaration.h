// How a type of op is declared, in coco and outside it alike.
#ifndef COCO_IR_GRAPH_OP_DECLARATION_H_
#define COCO_IR_GRAPH_OP_DECLARATION_H_

#include <iterator>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include "coco/ir/graph/any_attributes.h"
#include "coco/ir/graph/internal/declaration/declaration_checks.h"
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
// Facts with data, such as its weights or its work, are the `Interfaces` of interfaces.h.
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

struct MayHoldTensor {
  template <class... Fields>
  auto operator()(const Fields&... /*unused*/) const {
    return std::bool_constant<(may_hold_tensor<Fields>() || ...)>();
  }
};

template <class T>
const typename T::Attributes& attributes_in(const AttributeRecord& record) {
  return AttributeRecordOf<typename T::Attributes>::in(record);
}

template <class T>
absl::Status run_type_rule(const TypeContext& context, const AttributeRecord& record,
                           ResultTypes& results) {
  COCO_ASSIGN_OR_RETURN(auto&& inferred, InferHook<T>::call(0, attributes_in<T>(record), context));
  if constexpr (std::is_same_v<decltype(inferred), Type&&>) {
    results.push_back(std::move(inferred));
  } else {
    results.assign(inferred.begin(), inferred.end());
  }
  return absl::OkStatus();
}

template <class T>
constexpr InterfaceHooks interface_hooks() {
  InterfaceHooks hooks;
  if constexpr (kImplements<T, AxisMap>)
    hooks.axis_map = static_cast<InterfaceHooks::Hook<AxisMap>>(&T::axis_map);
  if constexpr (kImplements<T, SlidingWindow>)
    hooks.sliding_window = static_cast<InterfaceHooks::Hook<SlidingWindow>>(&T::sliding_window);
  if constexpr (kImplements<T, Weights>)
    hooks.weights = static_cast<InterfaceHooks::Hook<Weights>>(&T::weights);
  if constexpr (kImplements<T, Work>)
    hooks.work = static_cast<InterfaceHooks::Hook<Work>>(&T::work);
  return hooks;
}

template <class T>
constexpr OpKind describe_kind() {
  using A = typename T::Attributes;
  constexpr Arity kArity(T::kOperands);
  constexpr bool kInterns = !decltype(with_fields(std::declval<A>(), MayHoldTensor()))::value;
  constexpr bool kIsCompact = kInterns && !kArity.is_variadic && kArity.fixed <= UseLink::kMaxTag &&
                              T::kResults == 1 && T::kBlocks == 0 && sizeof(T) == sizeof(Op) &&
                              std::is_trivially_destructible_v<T> && !kHasDisposeHook<T>;
  OpMechanics mechanics{
      type_id<T>(),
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
      nullptr,
      interface_hooks<T>()};
  if constexpr (kHasDisposeHook<T>) {
    mechanics.on_dispose = [](Op* op) { static_cast<T*>(op)->on_dispose(); };
  }
  if constexpr (kHasTypeRule<T>) mechanics.infer = run_type_rule<T>;
  if constexpr (kHasIntegers<T>) {
    mechanics.integers = [](const TypeContext& context,
                            const AttributeRecord& record) -> std::optional<Shape> {
      return IntegersHook<T>::call(0, attributes_in<T>(record), context);
    };
  }
  if constexpr (kHasExpansion<T>) {
    mechanics.expand = [](Builder& builder, Operands operands, const AttributeRecord& record) {
      return ExpandHook<T>::call(0, attributes_in<T>(record), builder, operands);
    };
  }
  return {T::kName, T::kOperands, A::kFieldNames, T::kResults, T::kBlocks, without_sign(T::kTraits),
          mechanics};
}

// The kind of an op that has been destroyed, and of one whose declaration has been refused.
struct NoOp : OpOf<NoOp> {
  static constexpr char kName[] = "coco.DestroyedOp";
};

template <class T>
inline constexpr OpKind kKindOf = describe_kind<T>();

}  // namespace internal

template <class T>
constexpr const OpKind& kind_of() {
  if constexpr (internal::find_slip<T>() == internal::Slip::kNone) {
    return internal::kKindOf<T>;
  } else {
    static_cast<void>(&internal::refuse_declaration<T>);
    return internal::kKindOf<internal::NoOp>;
  }
}

}  // namespace coco

#endif  // COCO_IR_GRAPH_OP_DECLARATION_H_
