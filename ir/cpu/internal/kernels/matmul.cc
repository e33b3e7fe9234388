#include "coco/ir/ops/matmul.h"

#include <algorithm>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/matrix_product.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/widening.h"

namespace coco::internal {
namespace {

template <class T>
absl::Status gemm(const KernelContext& context, const Arrays<T>& arrays) {
  const auto& attributes = context.attributes<Gemm>();
  const T alpha = convert_element<T>(attributes.alpha);
  const T beta = convert_element<T>(attributes.beta);
  if (std::is_integral_v<T> && (static_cast<float>(alpha) != attributes.alpha ||
                                static_cast<float>(beta) != attributes.beta)) {
    return absl::UnimplementedError(absl::StrCat("alpha is ", attributes.alpha, " and beta is ",
                                                 attributes.beta, ", expected values of ",
                                                 to_string(context.result_type().dtype())));
  }
  const T* a = arrays.input(Gemm::kA);
  Tensor owner;
  if (attributes.trans_a) {
    const Sizes stored = context.input(Gemm::kA).shape();
    COCO_ASSIGN_OR_RETURN(T* const copy, scratch<T>(context, stored, owner));
    transpose_matrix(stored[0], stored[1], a, copy);
    a = copy;
  }
  const auto shape = context.result_shape();
  const int64_t m = shape[0];
  const int64_t k = context.input(Gemm::kA).shape()[attributes.trans_a ? 0 : 1];
  const int64_t n = shape[1];
  std::fill_n(arrays.result, m * n, 0);
  const auto multiply = attributes.trans_b ? multiply_add_transposed<T> : multiply_add<T>;
  multiply(m, k, n, {a, k}, {arrays.input(Gemm::kB), attributes.trans_b ? k : n},
           {arrays.result, n});

  // As in BLAS, c is not read if beta is 0.
  const T* c = beta == 0 ? nullptr : arrays.input(Gemm::kC);
  const Strides strides = broadcast_strides(c ? context.input(Gemm::kC).shape() : Sizes(), 2);
  for (int64_t i = 0; i < m; ++i) {
    for (int64_t j = 0; j < n; ++j) {
      T& y = arrays.result[i * n + j];
      y = wrapping_multiply(alpha, y);
      if (c) y = wrapping_add(y, wrapping_multiply(beta, c[i * strides[0] + j * strides[1]]));
    }
  }
  return absl::OkStatus();
}

// The result is not empty.
template <class T>
void matmul(const KernelContext& context, const T* a, const T* b, T* result) {
  const Sizes a_shape = context.input(0).shape();
  const Sizes b_shape = context.input(1).shape();
  const auto shape = context.result_shape();
  const int64_t k = a_shape.back();
  const int64_t n = b_shape.size() > 1 ? b_shape.back() : 1;
  std::fill_n(result, num_elements(shape), 0);
  if (b_shape.size() <= 2) {  // All of a's matrices are the rows of one.
    return multiply_add<T>(num_elements(shape) / n, k, n, {a, k}, {b, n}, {result, n});
  }
  const int64_t m = a_shape.size() > 1 ? a_shape[a_shape.size() - 2] : 1;
  const size_t rank = std::max(a_shape.size(), b_shape.size()) - 2;
  const auto batch_strides = [&](Sizes of) {
    return broadcast_strides(of.first(std::max<size_t>(of.size(), 2) - 2), rank);
  };
  for_each_run(Sizes(shape).first(rank), {batch_strides(a_shape), batch_strides(b_shape)},
               [&](const StridedRun& run) {
                 for (int64_t i = 0; i < run.length; ++i) {
                   multiply_add<T>(m, k, n, {a + (run.offsets[0] + i * run.steps[0]) * m * k, k},
                                   {b + (run.offsets[1] + i * run.steps[1]) * k * n, n},
                                   {result + (run.position + i) * m * n, n});
                 }
               });
}

// One of MatMulInteger's matrices, less its zero point.
absl::StatusOr<double*> centered(const KernelContext& context, size_t matrix, Tensor& owner) {
  const Tensor& input = context.input(matrix);
  COCO_ASSIGN_OR_RETURN(double* const x, scratch<double>(context, input.shape(), owner));
  COCO_ASSIGN_OR_RETURN(const Converter convert, converter(input.dtype(), DType::kF64));
  convert(aligned_elements(input), 1, input.num_elements(), x);
  const size_t operand = matrix + MatMulInteger::kAZeroPoint;
  if (!context.has(operand)) return x;

  COCO_ASSIGN_OR_RETURN(const Tensor zero_point,
                        converted(context, context.input(operand), DType::kF64));
  Strides shape(zero_point.shape().begin(), zero_point.shape().end());
  if (matrix == MatMulInteger::kA && input.rank() > 1 && shape.size() == 1) shape.push_back(1);
  for_each_run(input.shape(), {broadcast_strides(shape, input.rank())}, [&](const StridedRun& run) {
    const double* zero = zero_point.values<double>().data() + run.offsets[0];
    for (int64_t i = 0; i < run.length; ++i) x[run.position + i] -= zero[i * run.steps[0]];
  });
  return x;
}

}  // namespace

template <>
absl::Status cpu_kernel<Gemm>(KernelContext& context) {
  return compute_widened<kNumberTypes>(context, [&](auto arrays) { return gemm(context, arrays); });
}

template <>
absl::Status cpu_kernel<MatMul>(KernelContext& context) {
  return compute_widened<kNumberTypes>(context, [&](auto arrays) {
    matmul(context, arrays.input(0), arrays.input(1), arrays.result);
  });
}

// Goes through the product of doubles, which is fast, and exact for fewer than 2^37 terms.
template <>
absl::Status cpu_kernel<MatMulInteger>(KernelContext& context) {
  COCO_ASSIGN_OR_RETURN(int32_t* result, context.allocate<int32_t>());
  const auto shape = context.result_shape();
  if (num_elements(shape) == 0) return absl::OkStatus();
  Tensor owners[3];
  COCO_ASSIGN_OR_RETURN(const double* a, centered(context, MatMulInteger::kA, owners[0]));
  COCO_ASSIGN_OR_RETURN(const double* b, centered(context, MatMulInteger::kB, owners[1]));
  COCO_ASSIGN_OR_RETURN(double* sums, scratch<double>(context, shape, owners[2]));
  matmul(context, a, b, sums);
  std::transform(sums, sums + num_elements(shape), result,
                 [](double sum) { return static_cast<int32_t>(static_cast<int64_t>(sum)); });
  return absl::OkStatus();
}

}  // namespace coco::internal
