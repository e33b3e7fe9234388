#ifndef COCO_CORE_PTR_LINK_H_
#define COCO_CORE_PTR_LINK_H_

#include <cstdint>

#include "coco/core/check.h"
#include "coco/core/internal/memory/intrusive_list.h"
#include "coco/core/internal/memory/range.h"

namespace coco {

// The registry of many-to-one edges from `From` objects to `To` objects: op to block, operand to
// value. It answers both ways, and keeps each target's sources in order.
//
// It is stored inside the linked objects, so every change is O(1) at any fan-out. `From` derives
// from Source and `To` from Target, privately if they befriend this class. Nothing else can write
// those bases. The owner of the objects checks the preconditions, and unlinks before destroying.
template <class From, class To>
class PtrLink {
  using Node = internal::ListNode;
  static constexpr uintptr_t kTagMask = 7;

 public:
  static constexpr unsigned kMaxTag = kTagMask;

  class Source : private Node {
   public:
    // `tag` is a number up to kMaxTag that the source keeps for life, in bits that would be wasted.
    explicit Source(unsigned tag = 0) : tagged_target_(tag) {}
    // Takes over the edge and its place in the order, so that sources can live in a vector.
    Source(Source&& other) noexcept : tagged_target_(other.tagged_target_) {
      if (target()) insert(other.prev, other.next);
      other.tagged_target_ &= kTagMask;
    }
    Source& operator=(Source&&) = delete;

   private:
    friend PtrLink;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    To* target() const { return reinterpret_cast<To*>(tagged_target_ & ~kTagMask); }
    void point_at(To* to) {
      tagged_target_ = reinterpret_cast<uintptr_t>(to) | (tagged_target_ & kTagMask);
    }

    uintptr_t tagged_target_;
  };

  class Target : private Node {
   public:
    Target() { make_empty(); }
    Target(const Target&) = delete;
    Target& operator=(const Target&) = delete;

   private:
    friend PtrLink;
  };

  // The target of `from`, or null.
  static To* find(const From* from) { return source(from)->target(); }
  static unsigned tag(const From* from) { return source(from)->tagged_target_ & kTagMask; }

  // The sources of `to`, in order. No link to `to` may change during the walk.
  static auto sources(To* to) { return walk<From>(to); }
  static auto sources(const To* to) { return walk<const From>(to); }
  static bool has_sources(const To* to) { return !head(to)->empty(); }

  // Neighbours in that order, or null. `from` is linked.
  static From* first(const To* to) { return unless_head(head(to)->next, to); }
  static From* last(const To* to) { return unless_head(head(to)->prev, to); }
  static From* next(const From* from) { return unless_head(source(from)->next, find(from)); }
  static From* prev(const From* from) { return unless_head(source(from)->prev, find(from)); }
  // next(), one load sooner, for a caller that knows the target.
  static From* next(const From* from, const To* to) { return unless_head(source(from)->next, to); }

  // Each links `from`, which is not linked, at the place that it names.
  static void link_last(From* from, To* to) { link(from, to, head(to)->prev, head(to)); }
  static void link_first(From* from, To* to) { link(from, to, head(to), head(to)->next); }
  static void link_before(From* from, From* sibling) {
    link(from, find(sibling), source(sibling)->prev, source(sibling));
  }
  static void link_after(From* from, From* sibling) {
    link(from, find(sibling), source(sibling), source(sibling)->next);
  }

  // Does nothing if `from` is not linked.
  static void unlink(From* from) {
    if (!find(from)) return;
    source(from)->remove();
    source(from)->point_at(nullptr);
  }

  // The same for a source that is about to be destroyed, which is left unusable.
  static void unlink_for_good(From* from) {
    if (ABSL_PREDICT_TRUE(find(from))) source(from)->remove();
  }

  // Moves every source of `old_to` to the end of `new_to`'s. O(sources moved).
  static void redirect(To* old_to, To* new_to) {
    if (ABSL_PREDICT_FALSE(old_to == new_to) || ABSL_PREDICT_FALSE(!has_sources(old_to))) return;
    for (From* from : sources(old_to)) source(from)->point_at(new_to);
    head(new_to)->splice(head(old_to));
  }

  // Whether the two directions agree for every source of `to`. O(sources).
  static bool is_consistent(const To* to) {
    const Node* node = head(to);
    do {
      if (node->next->prev != node) return false;
      node = node->next;
    } while (node != head(to) && find(owner(node)) == to);
    return node == head(to);
  }
  // Whether `from` is unlinked, or stands where its neighbours say.
  static bool is_consistent(const From* from) {
    const Node* node = source(from);
    return !find(from) || (node->prev->next == node && node->next->prev == node);
  }

 private:
  template <class Element>
  struct Position {
    Element* get() const { return owner(node); }
    void advance() { node = node->next; }
    bool operator==(const Position& other) const { return node == other.node; }

    const Node* node;
  };

  template <class Element>
  static internal::Range<Position<Element>> walk(const To* to) {
    return {{head(to)->next}, {head(to)}};
  }

  static Source* source(const From* from) { return const_cast<From*>(from); }
  static Node* head(const To* to) { return static_cast<Target*>(const_cast<To*>(to)); }
  static From* owner(const Node* node) {
    return static_cast<From*>(static_cast<Source*>(const_cast<Node*>(node)));
  }
  static From* unless_head(Node* node, const To* to) {
    return node == head(to) ? nullptr : owner(node);
  }
  static void link(From* from, To* to, Node* before, Node* after) {
    source(from)->point_at(to);
    source(from)->insert(before, after);
  }
};

}  // namespace coco

#endif  // COCO_CORE_PTR_LINK_H_
