#ifndef COCO_IR_CPU_INTERNAL_LOOPS_FOURIER_H_
#define COCO_IR_CPU_INTERNAL_LOOPS_FOURIER_H_

#include <complex>
#include <cstdint>

#include "absl/status/statusor.h"
#include "coco/ir/cpu/internal/loops/workspace.h"

namespace coco::internal {

inline constexpr double kFullTurn = 6.283185307179586477;

// Discrete Fourier transforms of one length. Each takes that length times the sum of its prime
// factors in steps.
class Fourier {
 public:
  using Complex = std::complex<double>;

  // The inverse is not divided by the length.
  static absl::StatusOr<Fourier> make(int64_t length, bool is_inverse, Workspace& arrays);

  // The caller fills these before each transform.
  Complex* input() const { return input_; }
  const Complex* transform() const;

 private:
  void transform(const Complex* from, int64_t step, Complex* to) const;

  int64_t length_ = 0;
  Complex* input_ = nullptr;
  Complex* output_ = nullptr;
  Complex* roots_ = nullptr;  // Of unity.
  Complex* spare_ = nullptr;
};

}  // namespace coco::internal

#endif  // COCO_IR_CPU_INTERNAL_LOOPS_FOURIER_H_
