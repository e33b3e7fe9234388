#include "coco/ir/graph/shapes.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "coco/ir/graph/type_context.h"

namespace coco {

bool same_shape(const Type& a, const Type& b) {
  return a.has_rank() && b.has_rank() &&
         std::equal(a.shape().begin(), a.shape().end(), b.shape().begin(), b.shape().end(),
                    certainly_equal);
}

bool stretches_to(const Type& other, const Type& type) {
  if (!other.has_rank()) return false;
  if (other.rank() == 0) return true;
  return type.has_rank() && other.rank() <= type.rank() &&
         std::equal(
             other.shape().rbegin(), other.shape().rend(), type.shape().rbegin(),
             [](const Dim& from, const Dim& to) { return from == 1 || certainly_equal(from, to); });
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
