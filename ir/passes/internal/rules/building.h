// What several built-in rules build, beyond ir/rewrite/building.h.
#ifndef COCO_IR_PASSES_INTERNAL_RULES_BUILDING_H_
#define COCO_IR_PASSES_INTERNAL_RULES_BUILDING_H_

#include <cstdint>
#include <vector>

#include "coco/ir/rewrite/building.h"

namespace coco::builtin {

using Integers = std::vector<int64_t>;

// Replaces the root by a constant of that static type, unless a number does not fit it.
bool replace_with_integers(Rewriter& rewriter, const Type& type, const Integers& numbers);

// A view that may be dropped.
inline bool is_pure_view(const OpKind& kind) { return kind.has(kPure | kView); }

}  // namespace coco::builtin

#endif  // COCO_IR_PASSES_INTERNAL_RULES_BUILDING_H_
