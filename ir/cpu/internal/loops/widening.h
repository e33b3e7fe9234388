// Kernels compute in four types only, and round or wrap once, to the result's type.
#ifndef COCO_IR_CPU_INTERNAL_LOOPS_WIDENING_H_
#define COCO_IR_CPU_INTERNAL_LOOPS_WIDENING_H_

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "absl/functional/function_ref.h"
#include "coco/ir/exec/kernel.h"

namespace coco::internal {

// f32 for the 16-bit floats, i64 for signed integers, and u64 for unsigned ones and bool.
constexpr DType widened(DType dtype) {
  if (kSignedTypes.contains(dtype)) return DType::kI64;
  if (kUnsignedTypes.contains(dtype) || dtype == DType::kBool) return DType::kU64;
  return dtype == DType::kF16 || dtype == DType::kBF16 ? DType::kF32 : dtype;
}

absl::Status no_kernel_for(DType dtype);

// Returns f(T()), where T is the C++ type of widened(dtype), which is among `Allowed`.
template <const DTypeSet& Allowed, class F>
absl::Status dispatch_widened(DType dtype, F f) {
  const DType wide = widened(dtype);
  if constexpr (Allowed.contains(DType::kF32)) {
    if (wide == DType::kF32) return f(float());
    if (wide == DType::kF64) return f(double());
  }
  if constexpr (Allowed.contains(DType::kI64)) {
    if (wide == DType::kI64) return f(int64_t());
  }
  if constexpr (Allowed.contains(DType::kU64) || Allowed.contains(DType::kBool)) {
    if (wide == DType::kU64) return f(uint64_t());
  }
  return no_kernel_for(dtype);
}

// The elements of a kernel's inputs and of its first result, all as T.
template <class T>
struct Arrays {
  // Null if it is absent.
  const T* input(size_t index) const {
    return index < inputs.size() ? static_cast<const T*>(inputs[index]) : nullptr;
  }

  absl::Span<const void* const> inputs;
  T* result;
};

absl::Status compute_in(KernelContext& context, DType dtype,
                        absl::FunctionRef<absl::Status(const Arrays<void>&)> fill);

// Makes the first result, which fill(Arrays<T>) computes unless it is empty. T is the C++ type of
// widened(dtype), by default the first input's. `fill` returns a Status or nothing.
template <const DTypeSet& Allowed, class F>
absl::Status compute_widened(KernelContext& context, DType dtype, F fill) {
  return dispatch_widened<Allowed>(dtype, [&](auto zero) {
    using T = decltype(zero);
    return compute_in(context, dtype_of<T>(), [&](const Arrays<void>& untyped) {
      const Arrays<T> arrays{untyped.inputs, static_cast<T*>(untyped.result)};
      if constexpr (std::is_void_v<decltype(fill(arrays))>) {
        fill(arrays);
        return absl::OkStatus();
      } else {
        return fill(arrays);
      }
    });
  });
}
template <const DTypeSet& Allowed, class F>
absl::Status compute_widened(KernelContext& context, F fill) {
  return compute_widened<Allowed>(context, context.input(0).dtype(), fill);
}

// Uninitialised elements, which live as long as `owner`.
template <class T>
absl::StatusOr<T*> scratch(const KernelContext& context, Sizes shape, Tensor& owner) {
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(owner, context.allocate_scratch(dtype_of<T>(), shape, &data));
  return static_cast<T*>(data);
}

// The same for about as many elements as some input has, which the run's limit need not bound
// again. Unlike a std::vector, it reports a lack of memory.
template <class T>
absl::StatusOr<T*> scratch(int64_t count, Tensor& owner) {
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(owner, Tensor::allocate(dtype_of<T>(), {count}, &data));
  return static_cast<T*>(data);
}

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_LOOPS_WIDENING_H_
