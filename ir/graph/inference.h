// Running type rules.
#ifndef COCO_IR_GRAPH_INFERENCE_H_
#define COCO_IR_GRAPH_INFERENCE_H_

#include <array>
#include <cstdint>

#include "absl/status/status.h"
#include "coco/core/internal/memory/hash.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/type_context.h"

namespace coco {

class Graph;

// Each gives results the types that their rules infer, in nested blocks too. An op with variadic
// results gains those that it lacks. On failure nothing changes.
absl::Status infer_types(Op* op);
absl::Status infer_types(Graph& graph);

namespace internal {

// Checks the operands against the kind, runs its rule if it has one, and validates the results.
absl::Status infer(const AttributeRecord& attributes, const TypeContext& context,
                   ResultTypes& results);

// What an op's type rule sees, unless it reads values. Networks repeat their layers, and the parts
// are interned, so a few of these save most runs of a rule. For compact ops of one graph only.
struct Signature {
  static constexpr size_t kMaxOperands = 3;

  static bool fits(const Op* op) {
    return Access::is_compact(op) && op->num_operands() <= kMaxOperands;
  }

  Signature() = default;
  explicit Signature(const Op* op)
      : attributes(Access::record(op)), operands{type_at(op, 0), type_at(op, 1), type_at(op, 2)} {}
  bool operator==(const Signature& other) const {
    return attributes == other.attributes && operands[0] == other.operands[0] &&
           operands[1] == other.operands[1] && operands[2] == other.operands[2];
  }

  const AttributeRecord* attributes;
  std::array<const InternedType*, kMaxOperands> operands;

 private:
  static const InternedType* type_at(const Op* op, size_t index) {
    const Value* value = index < op->num_operands() ? Access::inline_operand(op, index) : nullptr;
    return value ? Access::type(value) : nullptr;
  }
};

// Remembers a result type for each of 32 recent signatures. It only ever saves time.
class SignatureCache {
 public:
  struct Entry {
    Signature signature;
    const InternedType* result;
  };

  SignatureCache() {}  // NOLINT(modernize-use-equals-default): the default would zero the entries.

  // Each is null if none is remembered. Layers come round in order, so the search starts after the
  // last one that was found.
  template <class Matches>
  const Entry* find_if(Matches matches) const {
    size_t i = last_found_;
    for (size_t left = size_; left > 0; --left) {
      if (++i >= size_) i = 0;
      if (matches(entries_[i].signature)) return &entries_[last_found_ = i];
    }
    return nullptr;
  }
  const InternedType* find(const Op* op) const {
    if (!Signature::fits(op)) return nullptr;
    const Entry* entry =
        find_if([own = Signature(op)](const Signature& seen) { return seen == own; });
    return entry ? entry->result : nullptr;
  }
  // Runs the op's rule. `is_cacheable` says whether remember() may follow.
  static absl::Status infer(const Op* op, ResultTypes& results, bool& is_cacheable);
  // The op's present result type is right for its signature.
  void remember(const Op* op) {
    // A random entry makes room, since the oldest is the very one that a long cycle needs next.
    random_ = hash_in(random_, 1);
    last_found_ = size_ < kEntries ? size_++ : (random_ >> 32) % kEntries;
    entries_[last_found_] = {Signature(op), Access::type(op->result())};
  }
  void clear() { size_ = 0; }

 private:
  static constexpr size_t kEntries = 32;

  uint64_t random_ = 0;
  size_t size_ = 0;
  mutable size_t last_found_ = 0;
  std::array<Entry, kEntries> entries_;
};

// Fails unless an op can have as many results as its rule gave.
absl::Status check_result_count(const Op* op, size_t inferred, bool may_add);

// Infers and sets the types of one op's results, or changes nothing. The error is not located.
absl::Status assign_types(Op* op, SignatureCache& cache);

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_GRAPH_INFERENCE_H_
