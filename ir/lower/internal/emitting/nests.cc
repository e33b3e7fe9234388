#include "coco/ir/lower/internal/emitting/nests.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "coco/ir/graph/known_values.h"

namespace coco::lowering {

Integers sizes_of(const Value* value) { return *as_static(value->type().shape()); }

Access dense_access(const Value* value, const Integers& sizes) {
  Access access{value, 0, Integers(sizes.size())};
  int64_t stride = std::count(sizes.begin(), sizes.end(), 0) > 0 ? 0 : 1;
  for (size_t axis = sizes.size(); axis-- > 0; stride *= sizes[axis])
    access.strides[axis] = sizes[axis] == 1 ? 0 : stride;
  return access;
}

Access access_to(const Value* value, size_t rank) {
  Integers sizes = value ? sizes_of(value) : Integers();
  sizes.insert(sizes.begin(), rank, 1);
  return dense_access(value, Integers(sizes.end() - static_cast<ptrdiff_t>(rank), sizes.end()));
}

LoopNest nest_over(const Value* shaped, const Value* result, const Value* operand) {
  const size_t rank = shaped->type().rank();
  return {sizes_of(shaped), access_to(result, rank), {access_to(operand, rank)}};
}

LoopNest merged(LoopNest nest) {
  std::vector<Access*> accesses = {&nest.result};
  for (Access& operand : nest.operands) accesses.push_back(&operand);
  const bool is_empty = std::count(nest.sizes.begin(), nest.sizes.end(), 0) > 0;
  size_t kept = 0;
  for (size_t loop = 0; loop < nest.sizes.size(); ++loop) {
    const int64_t size = is_empty ? 0 : nest.sizes[loop];
    if (size == 1) continue;
    const auto continues = [&](const Access* access) {
      return is_empty || access->strides[kept - 1] == access->strides[loop] * size;
    };
    if (kept > 0 && std::all_of(accesses.begin(), accesses.end(), continues)) {
      nest.sizes[kept - 1] *= size;
    } else {
      nest.sizes[kept++] = size;
    }
    for (Access* access : accesses) access->strides[kept - 1] = access->strides[loop];
  }
  nest.sizes.resize(kept);
  for (Access* access : accesses) access->strides.resize(kept);
  return nest;
}

absl::StatusOr<Integers> parameter(const Op* op, size_t index, Integers otherwise) {
  if (!op->operand(index)) return otherwise;
  if (std::optional<Integers> numbers = as_static(operand_integers(op, index)))
    return *std::move(numbers);
  return error("its operand ", op->kind().operand_name(index), " is not a constant");
}

absl::StatusOr<Axes> axes_in(const Op* op, size_t index, size_t count) {
  COCO_ASSIGN_OR_RETURN(const Integers axes, parameter(op, index, axes_between(0, count)));
  return resolve_axes("axes", axes, op->operand(0)->type().rank());
}

}  // namespace coco::lowering
