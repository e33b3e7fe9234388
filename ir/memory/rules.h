// What a runtime's kernels allow of a plan of memory. See docs/memory.md.
#ifndef COCO_IR_MEMORY_RULES_H_
#define COCO_IR_MEMORY_RULES_H_

#include <cstdint>
#include <functional>
#include <optional>

#include "coco/ir/graph/op.h"

namespace coco {

// An empty function stands for "never" or "none": rules.runs_in_place = nullptr.
struct MemoryRules {
  // Of every offset, and sizes are rounded up to it. It is a power of two. A tensor is also aligned
  // for its elements.
  int64_t alignment = 16;
  // Whether the op's one result may be the very bytes of its first operand, so that it has nothing
  // to do. It is asked only if the two have as many elements, of one width.
  std::function<bool(const Op*)> is_view = [](const Op* op) {
    return op->kind().has(kPure | kView);
  };
  // Whether it may write its one result over any such operand that nothing reads later.
  std::function<bool(const Op*)> runs_in_place = [](const Op* op) {
    return op->kind().has(kPure | kElementwise);
  };
  // Room that it needs only while it runs.
  std::function<int64_t(const Op*)> scratch_bytes{};
  // Where a value must lie, as for a DMA engine. No view or result in place then shares its bytes.
  std::function<std::optional<int64_t>(const Value*)> fixed_offset{};
  // Whether the graph's inputs must still be there after a run.
  bool keeps_inputs = false;
};

}  // namespace coco

#endif  // COCO_IR_MEMORY_RULES_H_
