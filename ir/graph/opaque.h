#ifndef COCO_IR_GRAPH_OPAQUE_H_
#define COCO_IR_GRAPH_OPAQUE_H_

#include <string>

#include "coco/ir/graph/op_declaration.h"

namespace coco {

// An op that coco does not model, carried intact with its declared types. It is impure, so nothing
// merges, folds or removes it.
struct Opaque : OpOf<Opaque> {
  static constexpr char kName[] = "coco.Opaque";
  static constexpr char kOperands[] = "inputs?...";
  static constexpr int kResults = kVariadic;
  static constexpr int kBlocks = kVariadic;
  static constexpr Traits kTraits = kAnyOperandType;
  // A key of its metadata, which says why it is opaque if coco does have such an op.
  static constexpr char kReasonKey[] = "coco.why_opaque";
  struct Attributes {
    std::string name;  // "domain.Name"
    NamedAttributes values;
    COCO_ATTRIBUTES(name, values);
  };
};

namespace internal {

// The op's kind as text shows it. For an Opaque that is the name that it carries, in quotes unless
// it is a dotted name outside coco's domain.
std::string printed_kind(const Op* op);

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_GRAPH_OPAQUE_H_
