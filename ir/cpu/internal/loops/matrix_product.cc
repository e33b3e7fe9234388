// The only file that includes Eigen, whose product is slow to compile.
#include "coco/ir/cpu/internal/loops/matrix_product.h"

#include <type_traits>

// GCC 12 warns of its own AVX-512 header.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include "Eigen/Core"
#pragma GCC diagnostic pop

#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"

namespace coco::internal {

namespace {

template <bool Transposes, class T>
void add_product(int64_t m, int64_t k, int64_t n, MatrixRows<const T> a, MatrixRows<const T> b,
                 MatrixRows<T> c) {
  if (m == 0 || k == 0 || n == 0) return;
  if constexpr (std::is_floating_point_v<T>) {
    using Rows = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    using Right = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic,
                                Transposes ? Eigen::ColMajor : Eigen::RowMajor>;
    using Stride = Eigen::OuterStride<>;
    Eigen::Map<Rows, Eigen::Unaligned, Stride>(c.data, m, n, Stride(c.stride)).noalias() +=
        Eigen::Map<const Rows, Eigen::Unaligned, Stride>(a.data, m, k, Stride(a.stride)) *
        Eigen::Map<const Right, Eigen::Unaligned, Stride>(b.data, k, n, Stride(b.stride));
  } else {
    for (int64_t i = 0; i < m; ++i) {
      T* row = c.data + i * c.stride;
      for (int64_t p = 0; p < k; ++p) {
        const T factor = a.data[i * a.stride + p];
        for (int64_t j = 0; j < n; ++j) {
          const T other = b.data[Transposes ? j * b.stride + p : p * b.stride + j];
          row[j] = wrapping_add(row[j], wrapping_multiply(factor, other));
        }
      }
    }
  }
}

}  // namespace

template <class T>
void multiply_add(int64_t m, int64_t k, int64_t n, MatrixRows<const T> a, MatrixRows<const T> b,
                  MatrixRows<T> c) {
  add_product<false>(m, k, n, a, b, c);
}

template <class T>
void multiply_add_transposed(int64_t m, int64_t k, int64_t n, MatrixRows<const T> a,
                             MatrixRows<const T> b, MatrixRows<T> c) {
  add_product<true>(m, k, n, a, b, c);
}

template <class T>
using MatrixProduct = decltype(multiply_add<T>);
template MatrixProduct<float> multiply_add<float>;
template MatrixProduct<double> multiply_add<double>;
template MatrixProduct<int64_t> multiply_add<int64_t>;
template MatrixProduct<uint64_t> multiply_add<uint64_t>;
template MatrixProduct<float> multiply_add_transposed<float>;
template MatrixProduct<double> multiply_add_transposed<double>;
template MatrixProduct<int64_t> multiply_add_transposed<int64_t>;
template MatrixProduct<uint64_t> multiply_add_transposed<uint64_t>;

}  // namespace coco::internal
