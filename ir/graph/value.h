// Values and their uses: the edges of the graph.
#ifndef COCO_IR_GRAPH_VALUE_H_
#define COCO_IR_GRAPH_VALUE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/attributes.h"
#include "coco/core/ptr_link.h"
#include "coco/ir/graph/type.h"

// Marks a check that reads a freed slot. Without noipa, GCC at -O2 moves the read into the caller,
// where AddressSanitizer sees it.
#if defined(__SANITIZE_ADDRESS__) && !defined(__clang__)
#define COCO_INTERNAL_READS_POISON [[gnu::no_sanitize_address, gnu::noipa]]
#else
#define COCO_INTERNAL_READS_POISON ABSL_ATTRIBUTE_NO_SANITIZE_ADDRESS
#endif

namespace coco {

class Block;
class Op;
class OpManager;
class Use;
class Value;

// Keys and values that coco carries for its users, in order.
using Metadata = std::vector<std::pair<std::string, std::string>>;

namespace internal {

struct Access;
using UseLink = PtrLink<Use, Value>;

// Types are interned per manager, so a value's type also says whose it is. A destroyed value
// points at kNobody, and one comparison tells a good value from a foreign or destroyed one.
struct Ownership {
  OpManager* manager;
};
[[gnu::visibility("default")]] inline constexpr Ownership kNobody{nullptr};

struct InternedType : Ownership {
  Type type;
  uint32_t index;  // Dense within the manager.
};

}  // namespace internal

// A place that reads a value: an operand of an op, or an output of a block.
class Use : private internal::UseLink::Source {
 public:
  // Null for an absent operand.
  Value* value() { return internal::UseLink::find(this); }
  const Value* value() const { return internal::UseLink::find(this); }

  // The op whose operand this is, or null for a block's output.
  Op* user();
  const Op* user() const { return const_cast<Use*>(this)->user(); }
  // The block whose output this is, or null for an operand.
  Block* output_of();
  const Block* output_of() const { return const_cast<Use*>(this)->output_of(); }
  // Its position among those operands or outputs.
  size_t index() const;

 protected:
  // A use that follows its op in memory is tagged with its index, which is enough to find the op.
  static constexpr unsigned kWideTag = internal::UseLink::kMaxTag;
  explicit Use(unsigned tag) : Source(tag) {}

 private:
  friend internal::UseLink;
  friend class OpManager;

  bool is_wide() const { return internal::UseLink::tag(this) == kWideTag; }
};

namespace internal {

// Walks the uses that a value had at the start. It looks one ahead, so the current use may go.
struct UsePosition {
  Use* get() const { return use; }
  inline void advance();
  bool operator==(const UsePosition& other) const { return use == other.use; }

  Use* use;
  Use* next;
  const Use* last;
  const Value* value;
};

}  // namespace internal

// A result of an op, or an argument of a block. It lives as long as they do.
class Value : private internal::UseLink::Target {
 public:
  const Type& type() const { return interned_type()->type; }
  // Re-infers nothing: see infer_types().
  void set_type(const Type& type);

  OpManager& manager() { return live_owner("Value::manager"); }
  const OpManager& manager() const { return live_owner("Value::manager"); }

  // The op whose result this is, or null for a block's argument.
  Op* producer();
  const Op* producer() const { return const_cast<Value*>(this)->producer(); }
  // The block whose argument this is, or null for a result.
  Block* argument_of();
  const Block* argument_of() const { return const_cast<Value*>(this)->argument_of(); }
  // The block that defines it either way. Null if its producer is detached.
  Block* block();
  const Block* block() const { return const_cast<Value*>(this)->block(); }
  // Its position among those results or arguments.
  size_t index() const;

  // Its uses, oldest first. During the walk the current use may be redirected or erased, and new
  // ones are not visited. To change others, walk users().
  internal::Range<internal::UsePosition> uses() {
    internal::UsePosition first{nullptr, internal::UseLink::first(this),
                                internal::UseLink::last(this), this};
    first.advance();
    return {first, {}};
  }
  // None may be added or removed during this walk.
  auto uses() const { return internal::UseLink::sources(this); }
  bool has_uses() const { return internal::UseLink::has_sources(this); }
  bool has_one_use() const {
    return has_uses() && internal::UseLink::first(this) == internal::UseLink::last(this);
  }
  // The op of each use that is an operand: a copy, so the graph may change while it is walked.
  std::vector<Op*> users();
  std::vector<const Op*> users() const;

  // Redirects every use, block outputs included. O(uses).
  //   %b = F(%a); return %a    a->replace_all_uses_with(c)    %b = F(%c); return %c
  void replace_all_uses_with(Value* replacement) {
    check_replacement(replacement);
    internal::UseLink::redirect(this, replacement);
  }
  // The same, but `kept` goes on reading this value: for putting a new op after an old one.
  void replace_all_uses_except(Value* replacement, const Op* kept);

  // A quick test, which is false only if it has no name and no metadata.
  bool has_notes() const { return notes_ != 0; }
  // Names need not be unique, except among a graph's inputs.
  const std::string& name() const;
  void set_name(std::string name);
  const Metadata& metadata() const;
  void set_metadata(Metadata metadata);

 protected:
  explicit Value(bool is_inline) : is_inline_(is_inline) {}

 private:
  friend internal::UseLink;
  friend class Op;
  friend class OpManager;
  friend struct internal::Access;

  // Null once destroyed. The checks must be able to read this from a poisoned slot.
  COCO_INTERNAL_READS_POISON OpManager* owner() const { return type_->manager; }
  OpManager& live_owner(const char* call) const {
    COCO_CHECK(owner(), call, "the value has been destroyed");
    return *owner();
  }
  const internal::InternedType* interned_type() const {
    COCO_CHECK(type_ != &internal::kNobody, "Value::type", "the value has been destroyed");
    return static_cast<const internal::InternedType*>(type_);
  }
  void check_replacement(const Value* replacement) const {
    if (!replacement || !owner() || replacement->owner() != owner())
      refuse_replacement(replacement);
  }
  [[noreturn, gnu::cold]] void refuse_replacement(const Value* replacement) const;

  const internal::Ownership* type_ = &internal::kNobody;
  uint32_t notes_ = 0;
  uint32_t is_inline_;  // Whether it is an op's first result, which is stored in the op.
};

namespace internal {

// Op's layout, which access.cc asserts.
inline constexpr size_t kResultOffset = 4 * sizeof(void*);
inline constexpr size_t kOpSize = kResultOffset + sizeof(Value) + 8;

// A use that is not stored right after its op.
struct WideUse : Use {
  WideUse(Op* op, Block* block, size_t position)
      : Use(kWideTag), op(op), block(block), position(position) {}

  Op* op;
  Block* block;
  size_t position;
};

// A value that is not stored in its op.
struct ExtraValue : Value {
  ExtraValue(Op* op, Block* block, size_t position)
      : Value(/*is_inline=*/false), op(op), block(block), position(position) {}

  Op* op;
  Block* block;
  size_t position;
};

void UsePosition::advance() {
  use = next;
  if (!use) return;
  COCO_CHECK(use->value() == value && UseLink::is_consistent(use), "Value::uses",
             "a later use was changed during the walk; walk users(), which is a copy");
  next = use == last ? nullptr : UseLink::next(use);
}

}  // namespace internal

inline Op* Use::user() {
  if (is_wide()) return static_cast<internal::WideUse*>(this)->op;
  return reinterpret_cast<Op*>(reinterpret_cast<char*>(this - index()) - internal::kOpSize);
}

inline Block* Use::output_of() {
  return is_wide() ? static_cast<internal::WideUse*>(this)->block : nullptr;
}

inline size_t Use::index() const {
  return is_wide() ? static_cast<const internal::WideUse*>(this)->position
                   : internal::UseLink::tag(this);
}

inline Op* Value::producer() {
  if (!is_inline_) return static_cast<internal::ExtraValue*>(this)->op;
  return reinterpret_cast<Op*>(reinterpret_cast<char*>(this) - internal::kResultOffset);
}

inline Block* Value::argument_of() {
  return is_inline_ ? nullptr : static_cast<internal::ExtraValue*>(this)->block;
}

inline size_t Value::index() const {
  return is_inline_ ? 0 : static_cast<const internal::ExtraValue*>(this)->position;
}

}  // namespace coco

#endif  // COCO_IR_GRAPH_VALUE_H_
