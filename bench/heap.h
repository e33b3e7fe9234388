// Controls and observes glibc's heap, so that every contestant meets the same
// one. The definitions are in heap.cc, which each benchmark binary links.

#ifndef COCO_BENCH_HEAP_H_
#define COCO_BENCH_HEAP_H_

#include <cstddef>
#include <functional>

namespace coco::bench {

// From now on freed memory stays mapped, so reusing it costs no page fault.
// Also merges the free chunks: what ran before does not scatter what follows.
void keep_heap_warm();

// Restores malloc's default limits and gives every free page back to the
// kernel.
void make_heap_cold();

// Bytes that malloc has handed out and not got back, its overhead included.
std::size_t heap_bytes();

// Calls `work`, and returns by how many bytes it raised the memory that is resident, at its peak.
std::size_t peak_resident_growth(const std::function<void()>& work);

// Calls so far, on this thread, to malloc and its siblings, and so to operator
// new. Stays 0 under a sanitizer, which brings its own allocator.
std::size_t heap_allocations();

}  // namespace coco::bench

#endif  // COCO_BENCH_HEAP_H_
