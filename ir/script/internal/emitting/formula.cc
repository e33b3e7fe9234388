#include "coco/ir/script/internal/emitting/formula.h"

#include <algorithm>

#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/logic.h"

namespace coco::internal::script {

Item Formula::step(absl::FunctionRef<absl::StatusOr<Item>()> compute) {
  if (status_.ok()) status_ = emitter_.check_limits(offset_);
  if (!status_.ok()) return integer(0);
  absl::StatusOr<Item> result = compute();
  status_ = result.status();
  return std::move(result).value_or(integer(0));
}

Item Formula::select(const Item& condition, const Item& a, const Item& b) {
  if (const auto* holds = condition.get<bool>()) return *holds ? a : b;
  return as_number(op<Where>({condition, a, b}));
}

Item Formula::min(const Item& a, const Item& b) {
  if (a.get<int64_t>() && b.get<int64_t>()) return {std::min(*a.get<int64_t>(), *b.get<int64_t>())};
  return as_number(op<Min>({a, b}));
}

Item Formula::max(const Item& a, const Item& b) {
  if (a.get<int64_t>() && b.get<int64_t>()) return {std::max(*a.get<int64_t>(), *b.get<int64_t>())};
  return as_number(op<Max>({a, b}));
}

}  // namespace coco::internal::script
