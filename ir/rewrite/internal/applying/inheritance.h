// Carrying names, locations and metadata from the ops that a rewrite replaces to those that it
// makes.
#ifndef COCO_IR_REWRITE_INTERNAL_APPLYING_INHERITANCE_H_
#define COCO_IR_REWRITE_INTERNAL_APPLYING_INHERITANCE_H_

#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "coco/ir/graph/op_manager.h"

namespace coco::internal {

// Those of the ops that a rule looked at, producers first, and then that of its root.
Location fused_location(const Op* root, absl::Span<const Op* const> seen);

// Copies the notes before the ops are erased, and hands them out once it is known which were.
class Inheritance {
 public:
  Inheritance(const Op* root, absl::Span<const Op* const> seen,
              absl::Span<const Value* const> replacements);

  // Every new op gets the fused location. One that is the same kind as an erased op takes its name
  // and its metadata, and otherwise the one that gives the root's result takes the root's name.
  // Metadata that they still lack comes from the root, and then from the other erased ops.
  void hand_to(absl::Span<const Handle<Op>> created, OpManager& ops,
               absl::Span<const std::string> boundary_keys);

 private:
  struct Source {
    Handle<const Op> op;
    const OpKind* kind;
    std::string name;
    Metadata metadata;
    bool has_heir = false;
  };

  void hand_to(Op* heir, absl::Span<const std::string> boundary_keys);

  Location location_;
  std::vector<Source> sources_;               // The root is first.
  absl::InlinedVector<const Op*, 1> givers_;  // Of the replacements.
};

}  // namespace coco::internal

#endif  // COCO_IR_REWRITE_INTERNAL_APPLYING_INHERITANCE_H_
