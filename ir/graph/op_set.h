#ifndef COCO_IR_GRAPH_OP_SET_H_
#define COCO_IR_GRAPH_OP_SET_H_

#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "coco/ir/graph/op_declaration.h"

namespace coco {

// The kinds of op that a reader of text, script or a model knows by name. Building and running
// graphs from C++ needs none. Start from builtin_ops(), and add your own.
class OpSet {
 public:
  template <class... Types>
  OpSet& add() {
    (add(kind_of<Types>()), ...);
    return *this;
  }
  // No other kind in the set may have its name.
  OpSet& add(const OpKind& kind);

  // By "domain.Name", or by "Name" alone in coco's own domain. Null if there is none. O(log n).
  const OpKind* find(absl::string_view name) const;
  // Sorted by short name.
  absl::Span<const OpKind* const> kinds() const { return kinds_; }

 private:
  std::vector<const OpKind*> kinds_;
  std::vector<absl::string_view> short_names_;  // Theirs, so that a search touches no kind.
};

}  // namespace coco

#endif  // COCO_IR_GRAPH_OP_SET_H_
