#include "coco/ir/graph/internal/structure/access.h"

#include <cstddef>

#include "coco/ir/graph/internal/structure/manager_tables.h"

namespace coco::internal {
namespace {

Tables& tables_of(const Value* value, const char* call) {
  COCO_CHECK(Access::owner(value), call, "the value has been destroyed");
  return Access::tables(*Access::owner(value));
}

}  // namespace

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
constexpr bool Access::has_expected_layout() {
  return offsetof(Op, result_) == kResultOffset && sizeof(Op) == kOpSize;
}
#pragma GCC diagnostic pop
static_assert(Access::has_expected_layout());

const Notes& Access::notes(const Op* op, const char* call) {
  const Tables& table = tables(op->live_owner(call));
  return table.notes(op->notes_);
}

const Notes& Access::notes(const Value* value, const char* call) {
  const Tables& table = tables_of(value, call);
  return table.notes(value->notes_);
}

Notes& Access::edit_notes(Op* op, const char* call) {
  Tables& table = tables(op->live_owner(call));
  op->is_plain_ = false;
  return table.edit_notes(op->notes_);
}

Notes& Access::edit_notes(Value* value, const char* call) {
  Tables& table = tables_of(value, call);
  if (value->is_inline_) value->producer()->is_plain_ = false;
  return table.edit_notes(value->notes_);
}

void Access::drop_results_from(Op* op, size_t count) {
  std::vector<ExtraValue*>& later = op->extras().later_results;
  for (; !later.empty() && later.size() >= count; later.pop_back()) {
    op->owner()->release_value(later.back());
  }
  if (count > 0) return;
  op->result_.set_type(Type());
  op->extras().has_results = false;
}

}  // namespace coco::internal
