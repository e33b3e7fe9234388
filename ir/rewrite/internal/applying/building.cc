#include "coco/ir/rewrite/building.h"

#include <algorithm>
#include <limits>

#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/reshape.h"

namespace coco {

const Value* integers_constant(Rewriter& rewriter, Sizes values) {
  return rewriter.constant(Tensor::of<int64_t>({static_cast<int64_t>(values.size())}, values));
}

const Value* scalar_constant(Rewriter& rewriter, double value, const Value* like) {
  COCO_CHECK(like, "scalar_constant", "the value is null");
  Tensor scalar;
  dispatch<kComputableTypes>(like->type().dtype(), [&](auto zero) {
    using T = decltype(zero);
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_integral_v<T>) {
      if (!(value > static_cast<double>(Limits::min()))) scalar = Tensor::scalar(Limits::min());
      if (value >= static_cast<double>(Limits::max())) scalar = Tensor::scalar(Limits::max());
    }
    if (!scalar) scalar = Tensor::scalar(static_cast<T>(value));
  });
  if (scalar) return rewriter.constant(scalar);
  return rewriter.apply<CastLike>({rewriter.constant(Tensor::scalar(value)), like});
}

std::optional<std::vector<int64_t>> reshape_operand_for(const Type& from, const Shape& shape) {
  std::vector<int64_t> spelled;
  for (const Dim& dim : shape) {
    const size_t axis = spelled.size();
    const bool is_kept =
        from.has_rank() && axis < from.rank() && certainly_equal(dim, from.shape()[axis]);
    spelled.push_back(dim.is_static() ? dim.value() : is_kept ? 0 : -1);
  }
  // Beside a size that turns out to be 0, a -1 has no meaning.
  const auto free_axes = std::count(spelled.begin(), spelled.end(), -1);
  const bool may_be_empty = std::count(spelled.begin(), spelled.end(), 0) > 0;
  if (free_axes > (may_be_empty ? 0 : 1) || product(shape) == 0) return std::nullopt;
  return spelled;
}

const Value* reshape_to(Rewriter& rewriter, const Value* x, const Shape& shape) {
  COCO_CHECK(x, "reshape_to", "the value is null");
  if (certainly_same_shape(x->type(), Type(x->type().dtype(), shape))) return x;
  if (const auto spelled = reshape_operand_for(x->type(), shape))
    return rewriter.apply<Reshape>({x, integers_constant(rewriter, *spelled)});
  rewriter.decline("no constant spells the shape ", to_string(shape));
  return nullptr;
}

bool replace_with_op(Rewriter& rewriter, const AnyAttributes& attributes, Values operands) {
  const auto results = rewriter.create(attributes, operands)->results();
  return rewriter.replace_with(std::vector<const Value*>(results.begin(), results.end()));
}

}  // namespace coco
