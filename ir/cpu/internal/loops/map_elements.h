// The loop of every elementwise kernel.
#ifndef COCO_IR_CPU_INTERNAL_LOOPS_MAP_ELEMENTS_H_
#define COCO_IR_CPU_INTERNAL_LOOPS_MAP_ELEMENTS_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/functional/function_ref.h"
#include "coco/ir/cpu/internal/loops/widening.h"

namespace coco::internal {

// Computes `count` consecutive results from as many consecutive elements of each input.
using ChunkFunction =
    absl::FunctionRef<void(absl::Span<const void* const> inputs, void* results, int64_t count)>;

// Makes the result in small chunks. For each it broadcasts the inputs and converts them to `from`,
// and converts what `f` computes from `to`, so that an op needs one plain loop for each wide type.
// An absent input is null.
absl::Status map_chunks(KernelContext& context, DType from, DType to, ChunkFunction f);

template <class T, class F, size_t... Index>
absl::Status map_as(KernelContext& context, F f, std::index_sequence<Index...> /*inputs*/) {
  using R = decltype(f((void(Index), T())...));
  return map_chunks(context, dtype_of<T>(), dtype_of<R>(),
                    [&](absl::Span<const void* const> inputs, void* results, int64_t count) {
                      const T* const x[] = {static_cast<const T*>(inputs[Index])...};
                      R* y = static_cast<R*>(results);
                      for (int64_t i = 0; i < count; ++i) y[i] = f(x[Index][i]...);
                    });
}

// The kernel of an elementwise op whose formula is `f`, which takes and returns widened elements.
template <class Op, class F>
absl::Status map_elements(KernelContext& context, F f) {
  return dispatch_widened<Op::kElementTypes>(context.input(0).dtype(), [&](auto zero) {
    return map_as<decltype(zero)>(context, f,
                                  std::make_index_sequence<Arity(Op::kOperands).fixed>());
  });
}

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_LOOPS_MAP_ELEMENTS_H_
