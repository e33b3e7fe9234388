#ifndef COCO_IR_SCRIPT_INTERNAL_COMPILING_ROUNDING_H_
#define COCO_IR_SCRIPT_INTERNAL_COMPILING_ROUNDING_H_

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "coco/ir/module/compilation_unit.h"

namespace coco::internal::script {

constexpr char kIntegerDivision[] =
    "'/' on integers would round towards zero; write Div(a, b) for that, or Cast first";

bool is_i64_scalar(const Value* value);

// The `/` and `**` of a script that round on integer tensors where Python gives a fraction, as in
// k ** -1. They are known by their locations, which inlining keeps.
class Roundings {
 public:
  void add(const Op* op) { places_.insert(place_of(op)); }
  // Whether it is one of them, and has turned out to give integers.
  bool has(const Op* op) const;
  // One that an i64[] comes from, or null. It looks at a fixed number of values.
  const Op* behind(Operands values, const CompilationUnit& unit) const;

 private:
  static std::pair<int, int> place_of(const Op* op);

  absl::flat_hash_set<std::pair<int, int>> places_;
};

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_COMPILING_ROUNDING_H_
