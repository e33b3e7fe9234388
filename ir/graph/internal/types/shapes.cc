#include "coco/ir/graph/shapes.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "coco/ir/graph/type_context.h"

namespace coco {

bool certainly_same_shape(const Type& a, const Type& b) {
  return a.has_rank() && b.has_rank() &&
         std::equal(a.shape().begin(), a.shape().end(), b.shape().begin(), b.shape().end(),
                    certainly_equal);
}

bool broadcasts_to(const Type& from, const Type& to) {
  if (!from.has_rank()) return false;
  if (from.rank() == 0) return true;
  return to.has_rank() && from.rank() <= to.rank() &&
         std::equal(from.shape().rbegin(), from.shape().rend(), to.shape().rbegin(),
                    [](const Dim& a, const Dim& b) { return a == 1 || certainly_equal(a, b); });
}

absl::StatusOr<Axes> resolve_axes(absl::string_view name, Sizes listed, size_t rank) {
  Axes axes;
  for (const int64_t entry : listed) {
    COCO_ASSIGN_OR_RETURN(const size_t axis, resolve_axis(entry, rank));
    if (std::find(axes.begin(), axes.end(), axis) != axes.end()) {
      return error(name, " is [", absl::StrJoin(listed, ","), "], expected no axis twice");
    }
    axes.push_back(axis);
  }
  return axes;
}

}  // namespace coco
