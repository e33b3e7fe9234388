// The one matrix product.
#ifndef COCO_IR_CPU_INTERNAL_LOOPS_MATRIX_PRODUCT_H_
#define COCO_IR_CPU_INTERNAL_LOOPS_MATRIX_PRODUCT_H_

#include <cstdint>

namespace coco::internal {

// Row-major, with rows that start `stride` elements apart.
template <class T>
struct MatrixRows {
  T* data;
  int64_t stride;
};

// c [m, n] += a [m, k] * b [k, n], for float, double, int64_t and uint64_t. Integers wrap around.
template <class T>
void multiply_add(int64_t m, int64_t k, int64_t n, MatrixRows<const T> a, MatrixRows<const T> b,
                  MatrixRows<T> c);

// The same for b [n, k], which is how layers store their weights.
template <class T>
void multiply_add_transposed(int64_t m, int64_t k, int64_t n, MatrixRows<const T> a,
                             MatrixRows<const T> b, MatrixRows<T> c);

// to [columns, rows] = the transpose of from [rows, columns]
template <class T>
void transpose_matrix(int64_t rows, int64_t columns, const T* from, T* to) {
  constexpr int64_t kBand = 16;  // Rows that are read together, to write whole cache lines.
  for (int64_t band = 0; band < rows && columns > 0; band += kBand) {
    const int64_t end = rows - band < kBand ? rows : band + kBand;
    for (int64_t j = 0; j < columns; ++j) {
      for (int64_t i = band; i < end; ++i) to[j * rows + i] = from[i * columns + j];
    }
  }
}

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_LOOPS_MATRIX_PRODUCT_H_
