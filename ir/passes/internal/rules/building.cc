#include "coco/ir/passes/internal/rules/building.h"

#include <algorithm>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/reshape.h"

namespace coco::builtin {

const Value* integers_constant(Rewriter& rewriter, const Integers& values) {
  return rewriter.constant(Tensor::of<int64_t>({static_cast<int64_t>(values.size())}, values));
}

const Value* reshape_to(Rewriter& rewriter, const Value* x, const Shape& shape) {
  const Type& type = x->type();
  if (same_shape(type, Type(type.dtype(), shape))) return x;
  Integers spelled;
  for (const Dim& dim : shape) {
    const size_t axis = spelled.size();
    const bool is_kept =
        type.has_rank() && axis < type.rank() && certainly_equal(dim, type.shape()[axis]);
    spelled.push_back(dim.is_static() ? dim.value() : is_kept ? 0 : -1);
  }
  // Beside a size that turns out to be 0, a -1 has no meaning.
  const auto free_axes = std::count(spelled.begin(), spelled.end(), -1);
  const bool may_be_empty = std::count(spelled.begin(), spelled.end(), 0) > 0;
  if (free_axes > (may_be_empty ? 0 : 1) || product(shape) == 0) {
    rewriter.decline("no constant spells the shape ", to_string(shape));
    return nullptr;
  }
  return rewriter.apply<Reshape>({x, integers_constant(rewriter, spelled)});
}

bool replace_with_integers(Rewriter& rewriter, const Type& type, const Integers& numbers) {
  Tensor tensor;
  dispatch<kComputableTypes>(type.dtype(), [&](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_integral_v<T>) {
      const absl::InlinedVector<T, 8> values(numbers.begin(), numbers.end());
      if (std::equal(values.begin(), values.end(), numbers.begin(),
                     [](int64_t a, int64_t b) { return a == b; })) {
        tensor = Tensor::of<T>(*as_numbers(type.shape()), values);
      }
    }
  });
  return tensor ? rewriter.replace_with(rewriter.constant(tensor))
                : rewriter.decline("its result overflows");
}

bool replace_with_op(Rewriter& rewriter, const AnyAttributes& attributes, Values operands) {
  const auto results = rewriter.create(attributes, operands)->results();
  return rewriter.replace_with(std::vector<const Value*>(results.begin(), results.end()));
}

}  // namespace coco::builtin
