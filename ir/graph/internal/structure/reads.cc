#include "coco/ir/graph/reads.h"

#include "absl/container/flat_hash_set.h"

namespace coco {

std::vector<const Value*> values_read_by(const Op* op) {
  COCO_CHECK(op, "values_read_by", "the op is null");
  absl::flat_hash_set<const Value*> met;  // Those listed, and those defined inside.
  std::vector<const Op*> readers = {op};
  for (const Block* block : op->blocks())
    walk(block, [&](const Op* inner) { readers.push_back(inner); });
  for (const Op* reader : readers) {
    if (reader != op) met.insert(reader->results().begin(), reader->results().end());
    for (const Block* block : reader->blocks())
      met.insert(block->arguments().begin(), block->arguments().end());
  }
  std::vector<const Value*> values;
  const auto add = [&](const Value* value) {
    if (value && met.insert(value).second) values.push_back(value);
  };
  for (const Op* reader : readers) {
    for (const Value* operand : reader->operands()) add(operand);
    for (const Block* block : reader->blocks()) {
      for (const Value* output : block->outputs()) add(output);
    }
  }
  return values;
}

std::vector<Value*> values_read_by(Op* op) {
  std::vector<Value*> values;
  for (const Value* value : values_read_by(static_cast<const Op*>(op)))
    values.push_back(const_cast<Value*>(value));
  return values;
}

}  // namespace coco
