#ifndef COCO_IR_GRAPH_OP_MANAGER_H_
#define COCO_IR_GRAPH_OP_MANAGER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

#include "absl/base/attributes.h"
#include "absl/status/status.h"
#include "coco/core/handle.h"
#include "coco/core/ptr_manager.h"
#include "coco/ir/graph/block.h"
#include "coco/ir/graph/op_declaration.h"

namespace coco {
namespace internal {

class Tables;

// A PtrManager whose holder creates and destroys.
template <class T>
struct Pool : PtrManager<T> {
  using PtrManager<T>::take;
  using PtrManager<T>::release_bytes;
  using PtrManager<T>::slots;
  using PtrManager<T>::handle;
};

}  // namespace internal

// A Type, or the attributes of op type T, already looked up in one manager. See OpManager::prepare.
template <class T>
class Prepared {
  friend class OpManager;
  using Entry = std::conditional_t<std::is_same_v<T, Type>, internal::InternedType,
                                   internal::AttributeRecord>;
  Prepared(const Entry* entry, uint64_t nonce) : entry_(entry), nonce_(nonce) {}

  const Entry* entry_;
  uint64_t nonce_;
};

// What OpManager::audit found.
struct Audit {
  // Ops in no block. They are no fault, but a finished graph usually has none.
  std::vector<const Op*> detached;
  // Not OK if the two directions of any link disagree, which means that memory was overwritten.
  absl::Status links;
};

// Creates and destroys ops. It stands alone, and every Graph owns one. From PtrManager it has
// size() and enumeration with a range-for.
//
// Misuse stops the program, in every build mode, with a message that names the call and the op.
// A pointer to a destroyed op is caught until a new op takes its slot. A Handle is always checked.
class OpManager : public PtrManager<Op> {
 public:
  OpManager();
  // Runs every on_dispose hook, then every destructor, and frees the slabs.
  ~OpManager();

  // Each makes a detached op. Operands that are left out are absent. `type` is the first result's.
  // Nothing is inferred or verified: a Builder does that.
  template <class T>
  T* create(Operands operands = {}, const typename T::Attributes& attributes = {},
            const Type& type = {}) {
    if constexpr (kind_of<T>().mechanics.is_compact) {
      return make<T>(operands, intern<T>(attributes), intern(type));
    } else {
      static_assert(sizeof(T) + sizeof(internal::OpExtras) <= max_bytes() && alignof(T) <= 8,
                    "an op's own members take too much room: hold them by pointer");
      return static_cast<T*>(create(AnyAttributes::of<T>(attributes), operands, type));
    }
  }
  template <class T>
  ABSL_ATTRIBUTE_ALWAYS_INLINE T* create(Operands operands, const Prepared<T>& attributes,
                                         const Prepared<Type>& type) {
    COCO_CHECK(attributes.nonce_ == nonce() && type.nonce_ == nonce(), "OpManager::create",
               "the attributes or the type were prepared by another manager");
    return make<T>(operands, attributes.entry_, type.entry_);
  }
  Op* create(const AnyAttributes& attributes, Operands operands = {}, const Type& type = {});

  // Equal types and attributes are stored once, until the manager dies. Preparing them does that
  // look-up ahead, for a loop that creates many alike ops.
  Prepared<Type> prepare(const Type& type) { return {intern(type), nonce()}; }
  template <class T>
  Prepared<T> prepare(const typename T::Attributes& attributes = {}) {
    static_assert(kind_of<T>().mechanics.interns_attributes, "tensors are never interned");
    return {intern<T>(attributes), nonce()};
  }

  // Disposes of `op`, which drops its links, and then releases it, with all that its blocks hold.
  // It must be detached and unused.
  ABSL_ATTRIBUTE_ALWAYS_INLINE void destroy(Op* op) {
    if (is_plain_and_unused(op) && ABSL_PREDICT_TRUE(!op->parent())) return release_plain(op);
    destroy_slowly("OpManager::destroy", op, /*detach=*/false);
  }
  // The same, but an op that cannot be destroyed is left as it was, with a status that names the
  // block or the users in the way.
  absl::Status try_destroy(Op* op);
  // Detaches `op` if it is attached, and destroys it.
  ABSL_ATTRIBUTE_ALWAYS_INLINE void erase(Op* op) {
    if (!is_plain_and_unused(op)) return destroy_slowly("OpManager::erase", op, /*detach=*/true);
    if (Block* block = op->parent(); ABSL_PREDICT_TRUE(block)) block->remove_op(op);
    release_plain(op);
  }
  // Destroys `op`, then each producer that only it used, and so on up. A producer that is attached
  // goes only if it is free of effects, since its block would still have run it.
  void destroy_all(Op* op);

  // A checked reference to an op, a value or a block of this manager.
  template <class T>
  Handle<T> handle(T* object) const {
    if constexpr (std::is_base_of_v<Op, T>) {
      check_owns("OpManager::handle", object);
      return PtrManager::handle(object);
    } else {
      COCO_CHECK(object && object->owner() == this, "OpManager::handle",
                 "it is null, destroyed, or of another graph");
      if constexpr (std::is_base_of_v<Block, T>) {
        return blocks_.handle(object);
      } else {
        if (!object->is_inline_) return values_.handle(object);
        return {object, nonce(), internal::Slot::of(object->producer()).generation};
      }
    }
  }
  // What `handle` refers to, or null if that is gone or was never this manager's.
  template <class T>
  T* get(const Handle<T>& handle) {
    if constexpr (std::is_base_of_v<Op, T>) {
      return PtrManager::get(handle);
    } else if constexpr (std::is_base_of_v<Block, T>) {
      return handle.object_ ? blocks_.get(handle) : nullptr;
    } else {
      if (!handle.object_) return nullptr;
      if (handle.nonce_ != nonce()) return values_.get(handle);
      const char* op = reinterpret_cast<const char*>(handle.object_) - internal::kResultOffset;
      return internal::Slot::of(op).generation == handle.generation_ ? handle.object_ : nullptr;
    }
  }
  template <class T>
  const T* get(const Handle<T>& handle) const {
    return const_cast<OpManager*>(this)->get(handle);
  }

  // O(ops + uses).
  Audit audit() const;

 private:
  friend class Block;
  friend class Op;
  friend class Value;
  friend struct internal::Access;

  bool owns(const Op* op) const {
    return ABSL_PREDICT_TRUE(op) && ABSL_PREDICT_TRUE(op->owner() == this);
  }
  void check_owns(const char* call, const Op* op) const {
    if (ABSL_PREDICT_FALSE(!owns(op))) refuse_op(call, op);
  }
  // `value` may be null. `user` is the kind of op that would read it, or null for a block.
  void check_linkable(const char* call, const OpKind* user, size_t index,
                      const Value* value) const {
    if (ABSL_PREDICT_TRUE(value) && value->owner() != this) refuse_link(call, user, index, value);
  }
  ABSL_ATTRIBUTE_ALWAYS_INLINE void check_operands(const char* call, const OpKind& kind,
                                                   Operands operands) const {
    if (!kind.mechanics.arity.has_room_for(operands.size()))
      refuse_count(call, kind, operands.size());
#pragma GCC unroll 4
    for (size_t i = 0; i < operands.size(); ++i) check_linkable(call, &kind, i, operands[i]);
  }
  [[noreturn, gnu::cold]] static void refuse_op(const char* call, const Op* op);
  [[noreturn, gnu::cold]] static void refuse_count(const char* call, const OpKind& kind,
                                                   size_t count);
  [[noreturn, gnu::cold]] static void refuse_link(const char* call, const OpKind* user,
                                                  size_t index, const Value* value);

  const internal::InternedType* intern(const Type& type) {
    return type.is_known() ? intern_known(type) : &unknown_type_;
  }
  const internal::InternedType* intern_known(const Type& type);
  const internal::AttributeRecord* intern(const internal::AttributeRecord* record);
  const internal::AttributeRecord* find_interned(uint64_t kind_identity, uint64_t hash,
                                                 const void* attributes) const;
  template <class T>
  const internal::AttributeRecord* intern(const typename T::Attributes& attributes) {
    const auto* found =
        find_interned(kind_of<T>().identity(), internal::hash_fields(attributes), &attributes);
    return found ? found : intern(AnyAttributes::of<T>(attributes).record_.get());
  }

  static constexpr size_t compact_size(size_t operands) {
    return sizeof(Op) + operands * sizeof(Use);
  }

  template <class T>
  ABSL_ATTRIBUTE_ALWAYS_INLINE T* make(Operands operands,
                                       const internal::AttributeRecord* attributes,
                                       const internal::InternedType* type) {
    constexpr const OpKind& kKind = kind_of<T>();
    check_operands("OpManager::create", kKind, operands);
    if constexpr (kKind.mechanics.is_compact) {
      constexpr size_t kCount = kKind.mechanics.arity.fixed;
      T* op = new (take_bytes(compact_size(kCount))) T;
      fill_compact(op, attributes, type, kCount,
                   [&](size_t i) { return i < operands.size() ? operands[i] : nullptr; });
      return op;
    } else {
      return static_cast<T*>(make_with_extras(attributes, operands, type));
    }
  }
  template <class OperandAt>
  ABSL_ATTRIBUTE_ALWAYS_INLINE static void fill_compact(Op* op,
                                                        const internal::AttributeRecord* attributes,
                                                        const internal::Ownership* type,
                                                        size_t count, OperandAt operand_at) {
    op->attributes_ = attributes;
    op->result_.type_ = type;
    op->inline_operands_ = static_cast<uint8_t>(count);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) {
      Use* use = new (op->inline_uses() + i) Use(static_cast<unsigned>(i));
      if (Value* value = operand_at(i); ABSL_PREDICT_TRUE(value))
        internal::UseLink::link_last(use, value);
    }
  }
  // For a kind that is known only at run time. `attributes` are interned if their kind's are.
  template <class OperandAt>
  Op* make_compact(const internal::AttributeRecord* attributes, const internal::Ownership* type,
                   size_t count, OperandAt operand_at) {
    Op* op = new (take_bytes(compact_size(count))) Op;
    fill_compact(op, attributes, type, count, operand_at);
    return op;
  }
  Op* make_with_extras(const internal::AttributeRecord* attributes, Operands operands,
                       const internal::Ownership* type);
  internal::ExtraValue* make_value(Op* op, Block* block, size_t index, const Type& type);
  Block* make_block(Op* parent) { return blocks_.take(this, parent); }

  ABSL_ATTRIBUTE_ALWAYS_INLINE bool is_plain_and_unused(const Op* op) const {
    return owns(op) && ABSL_PREDICT_TRUE(op->is_plain_) &&
           ABSL_PREDICT_TRUE(!op->result_.has_uses());
  }
  ABSL_ATTRIBUTE_ALWAYS_INLINE void release_plain(Op* op) {
    // A branch for the commonest counts lets the processor run ahead without waiting for the load.
    const size_t count = op->inline_operands_;
    if (ABSL_PREDICT_TRUE(count == 1)) return release_plain(op, 1);
    if (count == 2) return release_plain(op, 2);
    if (count == 3) return release_plain(op, 3);
    release_plain(op, count);
  }
  ABSL_ATTRIBUTE_ALWAYS_INLINE void release_plain(Op* op, size_t operands) {
#pragma GCC unroll 3
    for (size_t i = 0; i < operands; ++i) internal::UseLink::unlink_for_good(op->inline_uses() + i);
    op->result_.type_ = &internal::kNobody;
    release_bytes(op, compact_size(operands));
  }

  // The slow half of destroying, in op_destruction.cc.
  void destroy_slowly(const char* call, Op* op, bool detach);
  absl::Status find_obstacle(const Op* op, bool may_be_attached) const;
  void run_hooks(Op* root);
  static bool run_hook(Op* op);
  void release_op(Op* op);
  void release_block(Block* block);
  void release_value(internal::ExtraValue* value);

  size_t ops_with_extras_ = 0;
  internal::InternedType unknown_type_{{this}, {}, 0};
  internal::Pool<internal::ExtraValue> values_;
  internal::Pool<Block> blocks_;
  std::unique_ptr<internal::Tables> tables_;
};

// Whether `op` is pure, and so is every op inside it.
bool is_free_of_effects(const Op* op);

}  // namespace coco

#endif  // COCO_IR_GRAPH_OP_MANAGER_H_
