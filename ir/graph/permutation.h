// An order of axes.
#ifndef COCO_IR_GRAPH_PERMUTATION_H_
#define COCO_IR_GRAPH_PERMUTATION_H_

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "coco/core/check.h"
#include "coco/ir/graph/tensor.h"

namespace coco {

// As in Transpose: place i holds the axis (*this)[i] of the original.
class Permutation {
 public:
  Permutation() = default;  // Of no axes.
  static Permutation identity(size_t rank);
  // Moves the second axis to the end, as from NCHW to NHWC. Below rank 3 it moves none.
  static Permutation channels_last(size_t rank);
  // Nothing unless `axes` has each number below its length once.
  static std::optional<Permutation> of(Sizes axes);

  size_t rank() const { return rank_; }
  size_t operator[](size_t place) const {
    COCO_CHECK(place < rank(), "Permutation::operator[]", "there is no such place");
    return axes_[place];
  }
  std::vector<int64_t> to_vector() const { return {axes_.begin(), axes_.begin() + rank_}; }
  bool is_identity() const;

  Permutation inverse() const;
  // This one, and then `next`.
  Permutation then(const Permutation& next) const;
  // Reorders a list with an entry for each axis, such as a shape.
  template <class List>
  List apply(const List& list) const {
    COCO_CHECK(list.size() == rank(), "Permutation::apply", "the list has another length");
    List reordered = list;
    for (size_t place = 0; place < rank(); ++place) reordered[place] = list[axes_[place]];
    return reordered;
  }

  friend bool operator==(const Permutation& a, const Permutation& b) {
    return a.rank_ == b.rank_ && a.axes_ == b.axes_;
  }
  friend bool operator!=(const Permutation& a, const Permutation& b) { return !(a == b); }

 private:
  std::array<uint8_t, kMaxRank> axes_{};  // Zeros beyond the rank.
  uint8_t rank_ = 0;
};

}  // namespace coco

#endif  // COCO_IR_GRAPH_PERMUTATION_H_
