#ifndef COCO_IR_GRAPH_TYPE_CONTEXT_H_
#define COCO_IR_GRAPH_TYPE_CONTEXT_H_

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "coco/core/status.h"
#include "coco/ir/graph/op.h"

namespace coco {
class SizeAnalysis;
namespace internal {
class SignatureCache;
}

// What a type rule sees of an op's operands. Before the rule runs, every required operand is known
// to be present, and to be a tensor unless the op has kAnyOperandType. An element type, a rank or
// a dimension may still be unknown: a rule then says what it can, and fails only on a certain
// fault.
class TypeContext {
 public:
  // For an op in a graph, whose operands have these types. Null stands for an absent one.
  TypeContext(const Op* op, absl::Span<const Type* const> types)
      : kind_(op->kind()), types_(types), op_(op) {}
  // For operands whose values are known, where `tensors` is not null.
  TypeContext(const OpKind& kind, absl::Span<const Type* const> types,
              absl::Span<const Tensor* const> tensors)
      : kind_(kind), types_(types), tensors_(tensors) {}

  size_t num_operands() const { return types_.size(); }
  bool has(size_t index) const { return index < types_.size() && types_[index]; }
  const Type& type(size_t index) const {
    if (ABSL_PREDICT_FALSE(!has(index))) refuse_absent(index);
    return *types_[index];
  }

  // The element type that the listed operands share, or all of them if none are listed. Absent ones
  // are skipped. Fails if they differ, or it is not allowed.
  absl::StatusOr<DType> dtype(DTypeSet allowed, std::initializer_list<size_t> operands = {}) const;
  // The operand's shape, with unknown dimensions if it has no rank. Fails for another rank.
  absl::StatusOr<Shape> shape(size_t index, size_t rank) const;

  // The operand's value, or null if that is not known.
  const Tensor* constant(size_t index) const;
  // The elements of an operand of integers or bools, of rank 0 or 1, if their number is known. Each
  // may be symbolic or unknown. It follows shape arithmetic up the graph, for a bounded distance.
  std::optional<Shape> integers(size_t index) const;
  // The same, but also for a small matrix, row by row.
  std::optional<Shape> matrix_integers(size_t index) const;

  // Of an op that has nested blocks.
  const Block* block(size_t index) const;

  // "weight", or "inputs[2]".
  std::string name(size_t index) const;
  // "weight is f32[8,3], expected " and then the pieces.
  template <class... Pieces>
  absl::Status mismatch(size_t index, const Pieces&... expected) const {
    return error(name(index), " is ", type(index).to_string(), ", expected ", expected...);
  }

 private:
  friend class internal::SignatureCache;
  friend class SizeAnalysis;
  std::optional<Shape> integers_of(const Op* producer) const;

  [[noreturn, gnu::cold]] void refuse_absent(size_t index) const;

  const OpKind& kind_;
  absl::Span<const Type* const> types_;
  absl::Span<const Tensor* const> tensors_;
  const Op* op_ = nullptr;
  mutable bool has_read_values_ = false;  // Whether the rule has looked at more than types.
  bool types_only_ = false;               // Keeps integers() from following producers.
  int* producers_left_ = nullptr;         // Shared by the contexts of one call to integers().
  const SizeAnalysis* sizes_ = nullptr;   // If it is set, it has followed the producers already.
};

// The shape of an elementwise result, by NumPy's rules. A symbol may turn out to be 1, so two
// different symbols give an unknown dimension.
absl::StatusOr<Shape> broadcast(absl::Span<const Dim> a, absl::Span<const Dim> b);

// `axis` counted from the front, where -1 is the last of `rank` axes.
absl::StatusOr<size_t> resolve_axis(int64_t axis, size_t rank);

// The better known of two dimensions that must be equal, or nothing if they never are.
std::optional<Dim> unify(const Dim& a, const Dim& b);

}  // namespace coco

#endif  // COCO_IR_GRAPH_TYPE_CONTEXT_H_
