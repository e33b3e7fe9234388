#ifndef COCO_CORE_INTERNAL_MEMORY_RELEASE_H_
#define COCO_CORE_INTERNAL_MEMORY_RELEASE_H_

#include <memory>
#include <vector>

namespace coco::internal {

// Drops `references`. A destructor that this sets off, and that calls it again, only adds to the
// outermost call's list, so a chain of owners of any length is freed without recursion.
void release_in_a_loop(std::vector<std::shared_ptr<const void>> references);

}  // namespace coco::internal

#endif  // COCO_CORE_INTERNAL_MEMORY_RELEASE_H_
