// A node of a circular doubly linked list. The list's head is a node too, so nothing branches.
#ifndef COCO_CORE_INTERNAL_MEMORY_INTRUSIVE_LIST_H_
#define COCO_CORE_INTERNAL_MEMORY_INTRUSIVE_LIST_H_

namespace coco::internal {

struct ListNode {
  void make_empty() { prev = next = this; }
  bool empty() const { return next == this; }

  // Puts this node between two neighbours. In this order the compiler cannot merge two of the
  // stores into a vector one, from which the next load of a pointer would be slow.
  void insert(ListNode* before, ListNode* after) {
    next = after;
    before->next = this;
    after->prev = this;
    prev = before;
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
    ListNode* first = other->next;
    ListNode* last = other->prev;
    ListNode* tail = prev;
    first->prev = tail;
    tail->next = first;
    last->next = this;
    prev = last;
    other->make_empty();
  }

  ListNode* prev;
  ListNode* next;
};

}  // namespace coco::internal

#endif  // COCO_CORE_INTERNAL_MEMORY_INTRUSIVE_LIST_H_
