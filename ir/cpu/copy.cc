#include "coco/ir/cpu/copy.h"

#include <cstring>
#include <type_traits>

#include "absl/strings/str_cat.h"

namespace coco::internal {

absl::StatusOr<int64_t> element_size(DType dtype) {
  const int bits = bit_width(dtype);
  if (bits >= 8) return bits / 8;
  return absl::UnimplementedError(
      absl::StrCat("found elements of ", to_string(dtype), ", expected a whole number of bytes"));
}

void copy_run(int64_t element_size, int64_t count, const void* from, int64_t from_step, void* to,
              int64_t to_step) {
  if (count > 0 && from_step == 1 && to_step == 1) {
    std::memcpy(to, from, count * element_size);
    return;
  }
  const auto copy = [=](auto size) {
    for (int64_t i = 0; i < count; ++i) {
      std::memcpy(static_cast<char*>(to) + i * to_step * size,
                  static_cast<const char*>(from) + i * from_step * size, size);
    }
  };
  switch (element_size) {  // A constant size makes each memcpy one move.
    case 1:
      return copy(std::integral_constant<int64_t, 1>());
    case 2:
      return copy(std::integral_constant<int64_t, 2>());
    case 4:
      return copy(std::integral_constant<int64_t, 4>());
    case 8:
      return copy(std::integral_constant<int64_t, 8>());
    default:
      return copy(element_size);
  }
}

void copy_strided(int64_t element_size, Sizes shape, const void* from, const Strides& from_strides,
                  void* to, const Strides& to_strides) {
  for_each_run(shape, {from_strides, to_strides}, [&](const StridedRun& run) {
    copy_run(element_size, run.length,
             static_cast<const char*>(from) + run.offsets[0] * element_size, run.steps[0],
             static_cast<char*>(to) + run.offsets[1] * element_size, run.steps[1]);
  });
}

}  // namespace coco::internal
