// Which bytes a graph needs, and when.
#ifndef COCO_IR_MEMORY_INTERNAL_PLANNING_LIFETIMES_H_
#define COCO_IR_MEMORY_INTERNAL_PLANNING_LIFETIMES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "coco/ir/graph/symbol_table.h"
#include "coco/ir/memory/packing.h"
#include "coco/ir/memory/rules.h"

namespace coco::memory {

// The bytes of a value and its views, or of an op's scratch.
struct Storage {
  const Value* value;  // The first that it holds, or null.
  BufferRequest buffer;
  bool is_kept = false;  // To the end of its block.
};

struct Step {
  enum class Kind : uint8_t { kOp, kBlockStart, kBlockEnd };

  Kind kind;
  const Op* op;  // Or the one that holds the block, which is null for the graph's body.
  const Block* block = nullptr;
  std::optional<size_t> scratch{};
  // The storages that its result may be written over, if it is the last to read them.
  absl::InlinedVector<size_t, 2> overwritable{};
  size_t result = 0;  // The storage of that result.
};

struct Lifetimes {
  // Fails if a size is not known.
  static absl::StatusOr<Lifetimes> of(const Graph& graph, const MemoryRules& rules,
                                      const SymbolTable* symbols);

  std::vector<Step> steps;
  std::vector<Storage> storages;                        // In the order of their starts.
  std::vector<std::pair<const Value*, size_t>> values;  // Each that is in one of those.
};

}  // namespace coco::memory

#endif  // COCO_IR_MEMORY_INTERNAL_PLANNING_LIFETIMES_H_
