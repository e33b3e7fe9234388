#include "coco/ir/graph/internal/structure/access.h"

#include <cstddef>

#include "coco/ir/graph/internal/structure/manager_tables.h"

namespace coco::internal {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
constexpr bool Access::has_expected_layout() {
  return offsetof(Op, result_) == kResultOffset && sizeof(Op) == kOpSize;
}
#pragma GCC diagnostic pop
static_assert(Access::has_expected_layout());

Location Access::location(const Op* op) {
  return notes_of(op->manager()).location_copy(op->notes_);
}

absl::string_view Access::name(const Op* op) {
  return notes_of(op->manager()).name_view(op->notes_);
}

absl::string_view Access::name(const Value* value) {
  return notes_of(value->manager()).name_view(value->notes_);
}

const Metadata& Access::metadata(const Op* op) {
  return notes_of(op->live_owner("Op::metadata")).metadata_view(op->notes_);
}

const Metadata& Access::metadata(const Value* value) {
  return notes_of(value->live_owner("Value::metadata")).metadata_view(value->notes_);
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
