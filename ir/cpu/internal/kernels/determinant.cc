#include "coco/ir/ops/determinant.h"

#include <algorithm>
#include <cmath>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/workspace.h"

namespace coco::internal {
namespace {

// By Gaussian elimination with partial pivoting, which spoils the matrix.
double determinant(double* matrix, int64_t size) {
  const auto row = [&](int64_t index) { return matrix + index * size; };
  double product = 1;
  for (int64_t k = 0; k < size; ++k) {
    int64_t pivot = k;
    for (int64_t i = k + 1; i < size; ++i) {
      if (ranks_above(std::abs(row(i)[k]), std::abs(row(pivot)[k]))) pivot = i;
    }
    if (pivot != k) std::swap_ranges(row(k), row(k + 1), row(pivot));
    product *= pivot == k ? row(k)[k] : -row(k)[k];
    for (int64_t i = k + 1; i < size && row(k)[k] != 0; ++i) {
      const double factor = row(i)[k] / row(k)[k];
      for (int64_t j = k + 1; j < size; ++j) row(i)[j] -= factor * row(k)[j];
    }
  }
  return product;
}

}  // namespace

template <>
absl::Status cpu_kernel<Det>(KernelContext& context) {
  const int64_t size = context.input(0).shape().back();
  const int64_t count = num_elements(context.result_shape());
  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(const double* x, arrays.input<double>(0));
  COCO_ASSIGN_OR_RETURN(double* const result, arrays.result<double>());
  COCO_ASSIGN_OR_RETURN(double* const copies, arrays.zeros<double>(context.input(0).shape()));
  std::copy_n(x, count * size * size, copies);
  for (int64_t i = 0; i < count; ++i) result[i] = determinant(copies + i * size * size, size);
  return arrays.finish();
}

}  // namespace coco::internal
