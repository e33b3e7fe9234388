#ifndef COCO_IR_GRAPH_OP_H_
#define COCO_IR_GRAPH_OP_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "coco/core/location.h"
#include "coco/core/ptr_link.h"
#include "coco/ir/graph/any_attributes.h"
#include "coco/ir/graph/op_kind.h"
#include "coco/ir/graph/value.h"

namespace coco {

namespace internal {

using ParentLink = PtrLink<Op, Block>;

// Follows, in its slot, each op that is not compact. A compact op is followed by its uses instead.
struct OpExtras {
  absl::InlinedVector<WideUse, 3> operands;
  std::vector<ExtraValue*> later_results;
  std::vector<Block*> blocks;
  Ref<AttributeRecord> own_attributes;  // If they are not interned.
  bool has_results = false;
  bool is_disposed = false;
};

// Walks an array of Use or of WideUse alike.
template <class Element>
struct OperandPosition {
  Element* get() const { return reinterpret_cast<Use*>(use)->value(); }
  void advance() { use += stride; }
  bool operator==(const OperandPosition& other) const { return use == other.use; }

  char* use;
  size_t stride;
};
template <class Element>
using OperandRange = Range<OperandPosition<Element>>;

inline uint64_t kind_identity(const Op* op);

}  // namespace internal

// One operation. An OpManager creates and destroys it, and a Block orders it. To declare a type of
// op, see OpOf. No setter re-infers types: see infer_types().
class Op : private internal::ParentLink::Source {
 public:
  Op(const Op&) = delete;
  Op& operator=(const Op&) = delete;

  const OpKind& kind() const { return *attributes_->kind; }
  OpManager& manager() { return live_owner("Op::manager"); }
  const OpManager& manager() const { return live_owner("Op::manager"); }

  // Null while detached.
  Block* parent() { return internal::ParentLink::find(this); }
  const Block* parent() const { return internal::ParentLink::find(this); }
  // Its neighbours in the block. Null at either end, and while detached.
  Op* next();
  const Op* next() const { return const_cast<Op*>(this)->next(); }
  Op* prev();
  const Op* prev() const { return const_cast<Op*>(this)->prev(); }

  // Every declared operand has a position, and is null while it is absent.
  size_t num_operands() const { return is_compact() ? inline_operands_ : extras().operands.size(); }
  Value* operand(size_t index) {
    check_index("Op::operand", index, num_operands());
    return use(index).value();
  }
  const Value* operand(size_t index) const { return const_cast<Op*>(this)->operand(index); }
  internal::OperandRange<Value> operands() { return operand_range<Value>(); }
  internal::OperandRange<const Value> operands() const { return operand_range<const Value>(); }
  void set_operand(size_t index, Value* value);
  // Replaces them all. This is how a variadic op gains or loses some.
  void set_operands(Operands operands);

  size_t num_results() const {
    return is_compact() ? 1 : extras().later_results.size() + (extras().has_results ? 1 : 0);
  }
  ABSL_ATTRIBUTE_ALWAYS_INLINE Value* result(size_t index = 0) {
    check_index("Op::result", index, num_results());
    return index == 0 ? &result_ : extras().later_results[index - 1];
  }
  ABSL_ATTRIBUTE_ALWAYS_INLINE const Value* result(size_t index = 0) const {
    return const_cast<Op*>(this)->result(index);
  }
  auto results() { return internal::indexed<Op, Value, &Op::result>(this, num_results()); }
  auto results() const { return internal::indexed<Op, Value, &Op::result>(this, num_results()); }
  // Only if the kind's results are kVariadic. Such an op starts with none.
  Value* add_result(const Type& type);
  // Whether any result is used.
  bool has_uses() const { return is_compact() ? result_.has_uses() : has_any_used_result(); }

  // Nested blocks read the values around the op, and die with it.
  size_t num_blocks() const { return is_compact() ? 0 : extras().blocks.size(); }
  Block* block(size_t index) {
    check_index("Op::block", index, num_blocks());
    return extras().blocks[index];
  }
  const Block* block(size_t index) const { return const_cast<Op*>(this)->block(index); }
  auto blocks() { return internal::indexed<Op, Block, &Op::block>(this, num_blocks()); }
  auto blocks() const { return internal::indexed<Op, Block, &Op::block>(this, num_blocks()); }
  // Only if the kind's blocks are kVariadic.
  Block* add_block();

  // A typed op also has attributes() and set_attributes(), which take its own struct.
  AnyAttributes any_attributes() const { return AnyAttributes(&attribute_record()); }
  // They must be of this op's kind.
  void set_any_attributes(const AnyAttributes& attributes);

  // Its notes. Rewrites carry them to the ops that replace it. has_notes() is a quick test, which
  // is false only if all three are empty.
  bool has_notes() const { return notes_ != 0; }
  const Location& location() const;
  void set_location(Location location);
  const std::string& name() const;
  void set_name(std::string name);
  const Metadata& metadata() const;
  void set_metadata(Metadata metadata);

  // Prints the op to standard error, for use from a debugger.
  void dump() const;

 protected:
  Op() = default;
  const internal::AttributeRecord& attribute_record() const {
    live_owner("Op::attributes");
    return *attributes_;
  }

 private:
  friend internal::ParentLink;
  friend class Block;
  friend class OpManager;
  friend struct internal::Access;
  friend uint64_t internal::kind_identity(const Op* op);

  OpManager* owner() const { return result_.owner(); }
  OpManager& live_owner(const char* call) const {
    COCO_CHECK(owner(), call, "the op has been destroyed");
    return *owner();
  }

  bool has_any_used_result() const;

  bool is_compact() const { return ABSL_PREDICT_TRUE(extras_offset_ == 0); }
  char* bytes_at(size_t offset) const {
    return reinterpret_cast<char*>(const_cast<Op*>(this)) + offset;
  }
  internal::OpExtras& extras() const {
    return *reinterpret_cast<internal::OpExtras*>(bytes_at(extras_offset_));
  }
  Use* inline_uses() const { return reinterpret_cast<Use*>(bytes_at(sizeof(Op))); }
  Use& use(size_t index) const {
    return is_compact() ? inline_uses()[index] : extras().operands[index];
  }

  template <class Element>
  internal::OperandRange<Element> operand_range() const {
    const size_t stride = is_compact() ? sizeof(Use) : sizeof(internal::WideUse);
    char* first = reinterpret_cast<char*>(is_compact() ? inline_uses() : extras().operands.data());
    return {{first, stride}, {first + num_operands() * stride, stride}};
  }

  void check_index(const char* call, size_t index, size_t count) const {
    if (ABSL_PREDICT_FALSE(index >= count)) refuse_index(call, index, count);
  }
  [[noreturn, gnu::cold]] void refuse_index(const char* call, size_t index, size_t count) const;

  const internal::AttributeRecord* attributes_ = nullptr;
  Value result_{/*is_inline=*/true};  // Holds the owner even if the op has no results.
  uint32_t notes_ = 0;
  uint16_t extras_offset_ = 0;
  uint8_t inline_operands_ = 0;
  // Compact, and neither it nor its result has notes: unlinking is all that destroying it takes.
  bool is_plain_ = true;
};

inline uint64_t internal::kind_identity(const Op* op) { return op->attributes_->kind_identity; }

// Whether one op computes what the other does: the same kind, attributes, operands and number of
// results, and no blocks. Only pure ops may be merged for that.
bool equivalent(const Op* a, const Op* b);
// Equal for equivalent ops.
uint64_t equivalence_hash(const Op* op);

}  // namespace coco

#endif  // COCO_IR_GRAPH_OP_H_
