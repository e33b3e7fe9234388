// From an Op to its type.
#ifndef COCO_IR_GRAPH_CAST_H_
#define COCO_IR_GRAPH_CAST_H_

#include <type_traits>
#include <utility>

#include "coco/ir/graph/op_declaration.h"

namespace coco {
namespace internal {

[[noreturn, gnu::cold]] void refuse_cast(const Op* op, const OpKind& wanted);

template <class Result, class Closure, class T>
T* parameter_of(Result (Closure::*)(T*) const);
template <class Result, class Closure, class T>
T* parameter_of(Result (Closure::*)(T*));

}  // namespace internal

// Whether `op` is one of the listed types. False for null.
template <class... Types>
bool isa(const Op* op) {
  return op && ((internal::kind_identity(op) == kind_of<Types>().identity()) || ...);
}

// Null if `op` is null or not a T.
template <class T>
T* dyn_cast(Op* op) {
  return isa<T>(op) ? static_cast<T*>(op) : nullptr;
}
template <class T>
const T* dyn_cast(const Op* op) {
  return dyn_cast<T>(const_cast<Op*>(op));
}

// Stops the program if `op` is not a T.
template <class T>
T* cast(Op* op) {
  if (!isa<T>(op)) internal::refuse_cast(op, kind_of<T>());
  return static_cast<T*>(op);
}
template <class T>
const T* cast(const Op* op) {
  return cast<T>(const_cast<Op*>(op));
}

// Calls the first lambda whose parameter is the op's type. The last one is the fallback:
//   visit(op, [](const Conv2D* conv) { return 1; }, [](const Op* other) { return 0; });
template <class AnyOp, class Case, class... Rest>
decltype(auto) visit(AnyOp* op, Case&& first, Rest&&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return first(op);
  } else {
    using T = std::remove_cv_t<std::remove_pointer_t<decltype(internal::parameter_of(
        &std::remove_reference_t<Case>::operator()))>>;
    if (auto* typed = dyn_cast<T>(op)) return first(typed);
    return coco::visit(op, std::forward<Rest>(rest)...);
  }
}

}  // namespace coco

#endif  // COCO_IR_GRAPH_CAST_H_
