#include "coco/ir/passes/internal/rules/building.h"

#include <algorithm>

#include "coco/ir/graph/known_values.h"

namespace coco::builtin {

bool replace_with_integers(Rewriter& rewriter, const Type& type, const Integers& numbers) {
  Tensor tensor;
  dispatch<kComputableTypes>(type.dtype(), [&](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_integral_v<T>) {
      const absl::InlinedVector<T, 8> values(numbers.begin(), numbers.end());
      if (std::equal(values.begin(), values.end(), numbers.begin(),
                     [](int64_t a, int64_t b) { return a == b; })) {
        tensor = Tensor::of<T>(*as_static(type.shape()), values);
      }
    }
  });
  return tensor ? rewriter.replace_with(rewriter.constant(tensor))
                : rewriter.decline("its result overflows");
}

}  // namespace coco::builtin
