// Views for range-for loops. They own nothing.
#ifndef COCO_CORE_INTERNAL_MEMORY_RANGE_H_
#define COCO_CORE_INTERNAL_MEMORY_RANGE_H_

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace coco::internal {

// Makes a standard iterator from a `Position` that has get(), advance() and ==.
template <class Position>
class Iterator {
 public:
  // NOLINTBEGIN(readability-identifier-naming): the standard library's names.
  using iterator_category = std::forward_iterator_tag;
  using value_type = decltype(std::declval<const Position&>().get());
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = value_type;
  // NOLINTEND(readability-identifier-naming)

  Iterator() = default;
  explicit Iterator(Position position) : position_(position) {}

  value_type operator*() const { return position_.get(); }
  Iterator& operator++() {
    position_.advance();
    return *this;
  }
  Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
  bool operator==(const Iterator& other) const { return position_ == other.position_; }
  bool operator!=(const Iterator& other) const { return !(*this == other); }

 private:
  Position position_;
};

template <class Position>
class Range {
 public:
  // NOLINTBEGIN(readability-identifier-naming): the standard library's names.
  using const_iterator = Iterator<Position>;
  using value_type = typename const_iterator::value_type;
  // NOLINTEND(readability-identifier-naming)

  Range(Position begin, Position end) : begin_(begin), end_(end) {}

  const_iterator begin() const { return begin_; }
  const_iterator end() const { return end_; }
  bool empty() const { return begin_ == end_; }
  // O(n).
  size_t size() const { return std::distance(begin_, end_); }

 private:
  const_iterator begin_;
  const_iterator end_;
};

// Walks the elements that a getter such as `Value* Op::result(size_t)` gives, from index 0 up. The
// Element is const exactly when the Owner is.
template <class Owner, class Element, auto Getter>
struct IndexPosition {
  Element* get() const { return (const_cast<std::remove_const_t<Owner>*>(owner)->*Getter)(index); }
  void advance() { ++index; }
  bool operator==(const IndexPosition& other) const { return index == other.index; }

  Owner* owner;
  size_t index;
};

template <class Owner, class Element>
using ConstLike = std::conditional_t<std::is_const_v<Owner>, const Element, Element>;

template <class Class, class Element, Element* (Class::*Getter)(size_t), class Owner>
Range<IndexPosition<Owner, ConstLike<Owner, Element>, Getter>> indexed(Owner* owner, size_t count) {
  return {{owner, 0}, {owner, count}};
}

}  // namespace coco::internal

#endif  // COCO_CORE_INTERNAL_MEMORY_RANGE_H_
