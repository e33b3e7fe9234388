#ifndef COCO_IR_GRAPH_BUILDER_H_
#define COCO_IR_GRAPH_BUILDER_H_

#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/inference.h"

namespace coco {

// Creates ops, inserts them and infers their types. It keeps the first error, so a frontend checks
// once at the end. A bad op is still made, with results of unknown type, so no call returns null.
// It must not outlive the graph.
class Builder {
 public:
  // Fills a nested block. The builder is at the end of that block during the call.
  using BlockBody = absl::FunctionRef<void(Builder&)>;

  // Each starts at the end of the block.
  explicit Builder(Graph& graph) : Builder(graph.body()) {}
  explicit Builder(Block* block);

  template <class T>
  T* create(Operands operands = {}, const typename T::Attributes& attributes = {}) {
    constexpr const OpKind& kKind = kind_of<T>();
    if constexpr (kKind.mechanics.is_compact) {
      if (Op* op = repeat(kKind.identity(), &attributes, operands)) return static_cast<T*>(op);
    } else if (kKind.mechanics.arity.has_room_for(operands.size())) {
      T* op = ops_->create<T>(operands, attributes);
      insert(op);
      return op;
    }
    return static_cast<T*>(create(internal::Access::intern<T>(*ops_, attributes), operands));
  }
  // For an op with nested blocks, one body for each.
  template <class T>
  T* create(Operands operands, const typename T::Attributes& attributes,
            absl::Span<const BlockBody> bodies) {
    return static_cast<T*>(create(AnyAttributes::of<T>(attributes), operands, bodies));
  }
  Op* create(const AnyAttributes& attributes, Operands operands = {},
             absl::Span<const BlockBody> bodies = {});

  // create(), for when only the first result matters. An Opaque op gets one, of unknown type.
  template <class T>
  Value* apply(Operands operands, const typename T::Attributes& attributes = {}) {
    Op* op = create<T>(operands, attributes);
    return T::kResults == kVariadic ? first_result(op) : op->result();
  }
  Value* constant(Tensor value);

  // Attaches an op that was made by hand, as create() would, and infers its types.
  void insert(Op* op);

  // New ops go to the end of `block`, or before `op`, in this builder's graph.
  void move_to_end(Block* block);
  void move_before(Op* op);
  // The block that new ops go to.
  Block* block() const;
  OpManager& manager() const { return *ops_; }

  // New ops get this location, unless they have one.
  const Location& location() const { return location_; }
  void set_location(Location location) { location_ = std::move(location); }

  // The first error, with its location.
  const absl::Status& status() const { return status_; }
  // Records an error of the caller's own, if it is the first. OK is ignored.
  void fail(const absl::Status& status) { status_.Update(status); }

 private:
  friend struct internal::Access;

  // Where new ops go: the end of the body, or else before an op, or else the end of a nested block.
  struct Place {
    Block* body = nullptr;
    Handle<Op> before{};
    Handle<Block> nested{};
  };

  // Makes and attaches an op like a recent one, with no look-up and no type rule. Null if there was
  // none of that kind, with those attributes and types of operands.
  Op* repeat(uint64_t kind_identity, const void* attributes, Operands operands);
  Op* position() const;
  void attach(Op* op);
  void attach_inside(Op* op);
  void infer(Op* op);
  Value* first_result(Op* op);

  OpManager* ops_;
  Place place_;
  Location location_;
  absl::Status status_;
  internal::SignatureCache cache_;
};

}  // namespace coco

#endif  // COCO_IR_GRAPH_BUILDER_H_
