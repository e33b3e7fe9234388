// The only file that includes Eigen, whose product is slow to compile.
#include "coco/ir/cpu/internal/loops/matrix_product.h"

#include <type_traits>

#include "Eigen/Core"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"

namespace coco::internal {

template <class T>
void multiply_add(int64_t m, int64_t k, int64_t n, MatrixRows<const T> a, MatrixRows<const T> b,
                  MatrixRows<T> c) {
  if (m == 0 || k == 0 || n == 0) return;
  if constexpr (std::is_floating_point_v<T>) {
    using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    using Stride = Eigen::OuterStride<>;
    using Input = Eigen::Map<const Matrix, Eigen::Unaligned, Stride>;
    Eigen::Map<Matrix, Eigen::Unaligned, Stride>(c.data, m, n, Stride(c.stride)).noalias() +=
        Input(a.data, m, k, Stride(a.stride)) * Input(b.data, k, n, Stride(b.stride));
  } else {
    for (int64_t i = 0; i < m; ++i) {
      T* row = c.data + i * c.stride;
      for (int64_t p = 0; p < k; ++p) {
        const T factor = a.data[i * a.stride + p];
        for (int64_t j = 0; j < n; ++j) {
          row[j] = wrapping_add(row[j], wrapping_multiply(factor, b.data[p * b.stride + j]));
        }
      }
    }
  }
}

template void multiply_add(int64_t, int64_t, int64_t, MatrixRows<const float>,
                           MatrixRows<const float>, MatrixRows<float>);
template void multiply_add(int64_t, int64_t, int64_t, MatrixRows<const double>,
                           MatrixRows<const double>, MatrixRows<double>);
template void multiply_add(int64_t, int64_t, int64_t, MatrixRows<const int64_t>,
                           MatrixRows<const int64_t>, MatrixRows<int64_t>);
template void multiply_add(int64_t, int64_t, int64_t, MatrixRows<const uint64_t>,
                           MatrixRows<const uint64_t>, MatrixRows<uint64_t>);

}  // namespace coco::internal
