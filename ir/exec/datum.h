#ifndef COCO_IR_EXEC_DATUM_H_
#define COCO_IR_EXEC_DATUM_H_

#include <utility>
#include <vector>

#include "coco/core/internal/memory/ref.h"
#include "coco/ir/graph/tensor.h"

namespace coco {

// What a Value holds while a graph runs: a tensor, a sequence of tensors, or nothing, which stands
// for an absent operand or an empty optional. Immutable and cheap to copy.
class Datum {
 public:
  Datum() = default;
  Datum(Tensor tensor) : tensor_(std::move(tensor)) {}  // NOLINT(google-explicit-constructor)
  // Every element has that `dtype`.
  static Datum sequence(DType dtype, std::vector<Tensor> elements);

  explicit operator bool() const { return is_tensor() || is_sequence(); }
  bool is_tensor() const { return static_cast<bool>(tensor_); }
  bool is_sequence() const { return static_cast<bool>(sequence_); }

  // Null unless it is a tensor.
  const Tensor& tensor() const& { return tensor_; }
  Tensor tensor() && { return std::move(tensor_); }
  // Of a sequence.
  const std::vector<Tensor>& elements() const { return held_sequence().elements; }
  // Of a tensor or a sequence. A sequence's says nothing of its elements' shapes.
  const Type& type() const { return is_tensor() ? tensor_.type() : held_sequence().type; }

  // The sequence with one more element, or one fewer. Each copies it unless this is its only
  // holder.
  Datum inserted(size_t position, Tensor element) &&;
  Datum erased(size_t position) &&;

 private:
  std::vector<Tensor>& own_elements();

  struct Sequence : internal::RefCounted {
    Type type;
    std::vector<Tensor> elements;
  };

  const Sequence& held_sequence() const {
    COCO_CHECK(sequence_, "Datum",
               is_tensor() ? "the datum is not a sequence" : "the datum is empty");
    return *sequence_;
  }

  Tensor tensor_;
  internal::Ref<Sequence> sequence_;
};

}  // namespace coco

#endif  // COCO_IR_EXEC_DATUM_H_
