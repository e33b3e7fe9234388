#ifndef COCO_IR_GRAPH_INTERNAL_INFERENCE_SYMBOL_BINDINGS_H_
#define COCO_IR_GRAPH_INTERNAL_INFERENCE_SYMBOL_BINDINGS_H_

#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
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

  // Its place in bound_, or the end.
  size_t find(absl::string_view symbol) const;
  void add(absl::string_view symbol, const Dim& size);

  static constexpr size_t kMostUnindexed = 16;
  absl::InlinedVector<std::pair<absl::string_view, Dim>, 4> bound_;
  // The places of all but the first few.
  std::optional<absl::flat_hash_map<absl::string_view, size_t>> index_;
};

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_INFERENCE_SYMBOL_BINDINGS_H_
