#include "coco/ir/graph/permutation.h"

#include <algorithm>
#include <numeric>

namespace coco {

Permutation Permutation::identity(size_t rank) {
  COCO_CHECK(rank <= kMaxRank, "Permutation", "the rank is above kMaxRank");
  Permutation order;
  order.rank_ = static_cast<uint8_t>(rank);
  std::iota(order.axes_.begin(), order.axes_.begin() + rank, 0);
  return order;
}

Permutation Permutation::channels_last(size_t rank) {
  Permutation order = identity(rank);
  auto* axes = order.axes_.data();
  if (rank > 2) std::rotate(axes + 1, axes + 2, axes + rank);
  return order;
}

std::optional<Permutation> Permutation::of(Sizes axes) {
  if (axes.size() > kMaxRank) return std::nullopt;
  Permutation order = identity(axes.size());
  if (!std::is_permutation(axes.begin(), axes.end(), order.axes_.begin())) return std::nullopt;
  std::copy(axes.begin(), axes.end(), order.axes_.begin());
  return order;
}

bool Permutation::is_identity() const {
  return std::is_sorted(axes_.begin(), axes_.begin() + rank_);
}

Permutation Permutation::inverse() const {
  Permutation places = *this;
  for (uint8_t place = 0; place < rank_; ++place) places.axes_[axes_[place]] = place;
  return places;
}

Permutation Permutation::then(const Permutation& next) const {
  COCO_CHECK(next.rank_ == rank_, "Permutation::then", "the ranks differ");
  Permutation both = next;
  for (size_t place = 0; place < rank_; ++place) both.axes_[place] = axes_[next.axes_[place]];
  return both;
}

}  // namespace coco
