// A node of a circular doubly linked list. The list's head is a node too, so nothing branches.
#ifndef COCO_CORE_INTRUSIVE_LIST_H_
#define COCO_CORE_INTRUSIVE_LIST_H_

namespace coco::internal {

struct ListNode {
  void make_empty() { prev = next = this; }
  bool empty() const { return next == this; }

  // Puts this node between two neighbours.
  void insert(ListNode* before, ListNode* after) {
    prev = before;
    next = after;
    before->next = this;
    after->prev = this;
  }

  // Leaves this node's own pointers stale.
  void remove() const {
    ListNode* before = prev;
    ListNode* after = next;
    before->next = after;
    after->prev = before;
  }

  // Moves every node of the list headed by `other`, which is not empty, to the end of this one.
  void splice(ListNode* other) {
    other->next->prev = prev;
    prev->next = other->next;
    other->prev->next = this;
    prev = other->prev;
    other->make_empty();
  }

  ListNode* prev;
  ListNode* next;
};

}  // namespace coco::internal

#endif  // COCO_CORE_INTRUSIVE_LIST_H_
