// What a script computes while it is compiled. Errors here have no location.
#ifndef COCO_IR_SCRIPT_INTERNAL_COMPILING_CONSTANT_FUNCTIONS_H_
#define COCO_IR_SCRIPT_INTERNAL_COMPILING_CONSTANT_FUNCTIONS_H_

#include <cstdint>

#include "coco/ir/script/internal/compiling/item.h"

namespace coco::internal::script {

// `a op b` for two numbers, as in Python, except that an integer that overflows is an error.
absl::StatusOr<Item> fold(const Item& a, absl::string_view op, const Item& b);

// tensor(), full() and random(), with what they share in one script.
class TensorMakers {
 public:
  explicit TensorMakers(int64_t max_bytes) : max_bytes_(max_bytes) {}

  absl::StatusOr<Item> call(TensorMaker maker, const Arguments& arguments);

  // Code that is compiled again is to get the same numbers, and its tensors are to count once.
  struct State {
    double bytes = 0;
    uint64_t random = 0;
  };
  State& state() { return state_; }

 private:
  absl::StatusOr<Tensor> allocate(const Item& shape, DType dtype, void** data);
  absl::StatusOr<Tensor> full(const Item& shape, const Item& value, DType dtype);
  absl::StatusOr<Tensor> random(const Item& shape, const Item& scale, DType dtype);
  // Uniform in [-1, 1), and the same on every machine.
  double next_random();

  int64_t max_bytes_;
  State state_;
};

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_COMPILING_CONSTANT_FUNCTIONS_H_
