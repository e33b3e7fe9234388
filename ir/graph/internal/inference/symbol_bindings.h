#ifndef COCO_IR_GRAPH_INTERNAL_INFERENCE_SYMBOL_BINDINGS_H_
#define COCO_IR_GRAPH_INTERNAL_INFERENCE_SYMBOL_BINDINGS_H_

#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "coco/ir/graph/type.h"

namespace coco::internal {

// What a callee's symbols stand for at one call. The declared types must outlive it.
class Bindings {
 public:
  // Binds each dimension of `declared` that is a symbol. Fails with "is FOUND, expected WANTED" if
  // `actual` certainly is not a `declared`.
  absl::Status bind(const Type& declared, const Type& actual);

  // `declared` in the caller's terms. A symbol that is not bound becomes unknown.
  Type apply(const Type& declared) const;
  // The same, but a symbol that is not bound stays.
  Type apply_bound(const Type& declared) const;

 private:
  bool matches(const Type& declared, const Type& actual);
  Dim value_of(absl::string_view symbol) const;

  absl::InlinedVector<std::pair<absl::string_view, Dim>, 4> bound_;
};

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_INFERENCE_SYMBOL_BINDINGS_H_
