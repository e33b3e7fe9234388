#include "coco/ir/graph/internal/structure/visibility.h"

#include <cstdint>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "coco/ir/graph/side_table.h"

namespace coco::internal {
namespace {

// Whether `producer` is among the nearest few ops that `reader` depends on.
bool is_near_ancestor(const Op* producer, const Op* reader) {
  constexpr size_t kMostOps = 48;
  absl::InlinedVector<const Op*, kMostOps> ancestors = {reader};
  for (size_t i = 0; i < ancestors.size(); ++i) {
    for (const Value* operand : ancestors[i]->operands()) {
      if (!operand || !operand->producer()) continue;
      if (operand->producer() == producer) return true;
      if (ancestors.size() == kMostOps) return false;
      ancestors.push_back(operand->producer());
    }
  }
  return false;
}

// Whether `a` is before `b` in their block, or nothing if `steps` reaches `most_steps` first. It
// looks both ways from `a`, until it meets `b` or an end.
std::optional<bool> search_order(const Op* a, const Op* b, size_t& steps, size_t most_steps) {
  for (const Op *back = a, *ahead = a->next(); steps < most_steps; ++steps) {
    if (back == b || !ahead) return false;
    if (ahead == b || !back) return true;
    back = back->prev();
    ahead = ahead->next();
  }
  return std::nullopt;
}

}  // namespace

class Visibility::Numbering {
 public:
  explicit Numbering(const OpManager& ops) : numbers_(ops) {}

  // The two are in one block.
  bool is_before(const Op* a, const Op* b) {
    number_of(b);  // Numbering one op may change the other's number.
    const uint64_t number = number_of(a);
    return number < number_of(b);
  }

 private:
  uint64_t number_of(const Op* op);

  OpMap<uint64_t> numbers_;
};

Visibility::Visibility() = default;
Visibility::~Visibility() = default;

bool Visibility::allows(const Value* value, const Block* block, const Op* position) {
  const Op* producer = value->producer();
  const Block* home = value->block();
  while (block && block != home) {
    position = block->parent();
    block = position ? position->parent() : nullptr;
  }
  if (!block) return false;
  if (!producer || !position || is_near_ancestor(producer, position)) return true;
  // Searches may add up to what numbering would cost.
  if (const auto found = search_order(producer, position, steps_, producer->manager().size()))
    return *found;
  if (!numbering_) numbering_ = std::make_unique<Numbering>(producer->manager());
  return numbering_->is_before(producer, position);
}

// Spreads the run of unnumbered ops around `op` between its neighbours. If they leave no room, the
// whole block is numbered again.
uint64_t Visibility::Numbering::number_of(const Op* op) {
  if (const uint64_t* number = numbers_.find(op)) return *number;
  const Op* first = op;
  while (first->prev() && !numbers_.contains(first->prev())) first = first->prev();
  const Op* end = first;
  uint64_t count = 0;
  for (; end && !numbers_.contains(end); end = end->next()) ++count;

  constexpr uint64_t kSpacing = uint64_t{1} << 32;
  uint64_t number = first->prev() ? numbers_.at(first->prev()) : 0;
  uint64_t step = end ? (numbers_.at(end) - number) / (count + 1) : kSpacing;
  if (step == 0) {
    first = op->parent()->front();
    end = nullptr;
    number = 0;
    step = kSpacing;
  }
  for (; first != end; first = first->next()) numbers_[first] = number += step;
  return numbers_.at(op);
}

}  // namespace coco::internal
