#include "coco/ir/ops/sequence.h"

#include <utility>
#include <vector>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/rearrange.h"
#include "coco/ir/ops/movement.h"

namespace coco::internal {
namespace {

// Empty tensors take no bytes, so the limit on those does not bound their number.
constexpr int64_t kMaxPieces = 1 << 20;

absl::Status set_sequence(KernelContext& context, std::vector<Tensor> elements) {
  context.set_result(0,
                     Datum::sequence(context.result_type().element().dtype(), std::move(elements)));
  return absl::OkStatus();
}

// The position that an input gives in the first, by default the last one that is allowed.
absl::StatusOr<int64_t> position(const KernelContext& context, size_t index, bool allows_end) {
  const auto length = static_cast<int64_t>(context.datum(0).elements().size());
  const int64_t last = allows_end ? length : length - 1;
  COCO_ASSIGN_OR_RETURN(const Integers given, integers_in(context, index));
  const int64_t wanted = given.empty() ? last : given[0];
  if (wanted < -length || wanted > last) {
    return error("position is ", wanted, ", expected one in a sequence of length ", length);
  }
  return wanted < 0 ? wanted + length : wanted;
}

}  // namespace

template <>
absl::Status cpu_kernel<SequenceEmpty>(KernelContext& context) {
  return set_sequence(context, {});
}

template <>
absl::Status cpu_kernel<SequenceConstruct>(KernelContext& context) {
  std::vector<Tensor> elements(context.num_inputs());
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = context.input(i);
  return set_sequence(context, std::move(elements));
}

template <>
absl::Status cpu_kernel<SplitToSequence>(KernelContext& context) {
  const Tensor& x = context.input(SplitToSequence::kX);
  const auto [axis, keepdims] = context.attributes<SplitToSequence>();
  const size_t along = from_front(axis, x.rank());
  const bool has_split = context.has(SplitToSequence::kSplit);
  COCO_ASSIGN_OR_RETURN(Integers sizes, integers_in(context, SplitToSequence::kSplit));
  if (!has_split || context.input(SplitToSequence::kSplit).rank() == 0) {
    const int64_t total = x.shape()[along];
    const int64_t each = has_split ? sizes[0] : 1;
    if (total / each > kMaxPieces) {
      return absl::ResourceExhaustedError(
          absl::StrCat("found ", total / each, " pieces, expected at most ", kMaxPieces));
    }
    sizes.assign(total / each, each);
    if (total % each != 0) sizes.push_back(total % each);
  }
  COCO_ASSIGN_OR_RETURN(std::vector<Tensor> pieces, cut(context, x, axis, sizes));
  if (!has_split && !keepdims) {
    Strides shape(x.shape().begin(), x.shape().end());
    shape.erase(shape.begin() + along);
    for (Tensor& piece : pieces) {
      COCO_ASSIGN_OR_RETURN(piece, piece.reshape(shape));
    }
  }
  return set_sequence(context, std::move(pieces));
}

template <>
absl::Status cpu_kernel<ConcatFromSequence>(KernelContext& context) {
  const auto [axis, new_axis] = context.attributes<ConcatFromSequence>();
  std::vector<Tensor> parts = context.datum(0).elements();
  if (parts.empty()) return error("the sequence is empty, expected a tensor to join");
  std::vector<const Type*> types;
  for (Tensor& part : parts) {
    if (new_axis) {
      Strides shape(part.shape().begin(), part.shape().end());
      COCO_ASSIGN_OR_RETURN(const size_t along, resolve_axis(axis, shape.size() + 1));
      shape.insert(shape.begin() + along, 1);
      COCO_ASSIGN_OR_RETURN(part, part.reshape(shape));
    }
    types.push_back(&part.type());
  }
  // A sequence's type does not say whether its elements fit together.
  Concat::Attributes concat;
  concat.axis = axis;
  const std::vector<const Tensor*> no_values(types.size());
  COCO_ASSIGN_OR_RETURN(const Type joined,
                        Concat::infer(TypeContext(kind_of<Concat>(), types, no_values), concat));
  COCO_RETURN_IF_ERROR(joined.validate());
  Strides shape;
  for (const Dim& dim : joined.shape()) shape.push_back(dim.value());
  return set_result_joined(context, parts, axis, shape);
}

template <>
absl::Status cpu_kernel<SequenceLength>(KernelContext& context) {
  context.set_result(0, Tensor::scalar(static_cast<int64_t>(context.datum(0).elements().size())));
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<SequenceAt>(KernelContext& context) {
  COCO_ASSIGN_OR_RETURN(const int64_t index, position(context, 1, /*allows_end=*/false));
  context.set_result(0, context.datum(0).elements()[index]);
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<SequenceInsert>(KernelContext& context) {
  COCO_ASSIGN_OR_RETURN(const int64_t index, position(context, 2, /*allows_end=*/true));
  context.set_result(0, context.take(0).inserted(index, context.input(1)));
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<SequenceErase>(KernelContext& context) {
  COCO_ASSIGN_OR_RETURN(const int64_t index, position(context, 1, /*allows_end=*/false));
  context.set_result(0, context.take(0).erased(index));
  return absl::OkStatus();
}

}  // namespace coco::internal
