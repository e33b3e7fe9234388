#include "coco/ir/ops/builtin_ops.h"

#include "coco/ir/ops/internal/op_families.h"

namespace coco {
namespace {

template <class... Types>
void add_all(OpSet& ops, internal::OpList<Types...> /*list*/) {
  ops.add<Types...>();
}

}  // namespace

OpSet builtin_ops() {
  OpSet ops;
  add_all(ops, internal::StructuralOps());
  add_all(ops, internal::DefinedOps());
  add_all(ops, internal::ComputedOps());
  add_all(ops, internal::IntegerOps());
  return ops;
}

}  // namespace coco
