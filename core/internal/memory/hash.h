#ifndef COCO_CORE_INTERNAL_MEMORY_HASH_H_
#define COCO_CORE_INTERNAL_MEMORY_HASH_H_

#include <cstdint>

namespace coco::internal {

// Folds a word into a running hash in two instructions. The hash table scrambles the result.
constexpr uint64_t hash_in(uint64_t hash, uint64_t word) {
  return hash * 0x9E3779B97F4A7C15U + word;
}

}  // namespace coco::internal

#endif  // COCO_CORE_INTERNAL_MEMORY_HASH_H_
