#ifndef COCO_IR_MEMORY_INTERNAL_TYPE_SIZES_H_
#define COCO_IR_MEMORY_INTERNAL_TYPE_SIZES_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "coco/ir/graph/default_sizes.h"
#include "coco/ir/memory/rules.h"

namespace coco::memory {

// The types of a graph's values, with each symbol at its default size.
class TypeSizes {
 public:
  explicit TypeSizes(const Graph& graph) : defaults_(default_sizes(graph)) {}

  Type type_of(const Value* value) const;
  // Fails, and says how to fix the size, if it is not known or is too large.
  absl::StatusOr<int64_t> bytes_of(const Value* value) const;
  // Whether the two have as many elements, of one width.
  bool are_congruent(const Value* a, const Value* b) const;

 private:
  std::map<std::string, int64_t> defaults_;
};

// Fails, and names the flag that fixes it, if the size of a tensor among the inputs is open and has
// no default.
absl::Status check_input_sizes(const Graph& graph);

// Stops the program if they make no sense.
void check_rules(const MemoryRules& rules);

// What a value's offset must be a multiple of.
int64_t alignment_of(const Value* value, const MemoryRules& rules);

}  // namespace coco::memory

#endif  // COCO_IR_MEMORY_INTERNAL_TYPE_SIZES_H_
