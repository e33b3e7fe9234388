#include "coco/ir/script/internal/compiling/rounding.h"

#include <algorithm>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/ops/call.h"
#include "coco/ir/ops/elementwise.h"

namespace coco::internal::script {

bool is_i64_scalar(const Value* value) {
  return value && value->type().dtype() == DType::kI64 && value->type().has_rank() &&
         value->type().rank() == 0;
}

std::pair<int, int> Roundings::place_of(const Op* op) {
  const auto places = op->location().places();
  return places.empty() ? std::pair(0, 0) : std::pair(places[0].line, places[0].column);
}

bool Roundings::has(const Op* op) const {
  return (isa<Div>(op) || isa<Pow>(op)) && kIntegerTypes.contains(op->result()->type().dtype()) &&
         places_.contains(place_of(op));
}

const Op* Roundings::behind(Operands values, const CompilationUnit& unit) const {
  constexpr size_t kMostValues = 64;
  if (places_.empty()) return nullptr;
  std::vector<const Value*> seen(values.begin(), values.end());
  const auto follow = [&](const Value* value) {
    if (is_i64_scalar(value) && std::find(seen.begin(), seen.end(), value) == seen.end())
      seen.push_back(value);
  };
  for (size_t i = 0; i < std::min(seen.size(), kMostValues); ++i) {
    const Op* op = seen[i]->producer();
    if (!op) continue;
    if (has(op)) return op;
    const size_t index = seen[i]->index();
    for (size_t k = 0; k < std::min(op->num_operands(), kMostValues); ++k) follow(op->operand(k));
    for (const Block* block : op->blocks())
      follow(block->output(block->num_outputs() - op->num_results() + index));
    if (const auto* call = dyn_cast<Call>(op)) {
      if (const auto callee = unit.graph_of(call->attributes().callee); callee.ok())
        follow((*callee)->body()->output(index));
    }
  }
  return nullptr;
}

}  // namespace coco::internal::script
