#include "coco/core/internal/memory/release.h"

#include <iterator>
#include <utility>

namespace coco::internal {

void release_in_a_loop(std::vector<std::shared_ptr<const void>> references) {
  thread_local std::vector<std::shared_ptr<const void>>* outermost = nullptr;
  if (outermost) {
    std::move(references.begin(), references.end(), std::back_inserter(*outermost));
    return;
  }
  outermost = &references;
  while (!references.empty()) {
    const std::shared_ptr<const void> last = std::move(references.back());
    references.pop_back();
  }
  outermost = nullptr;
}

}  // namespace coco::internal
