#include "coco/ir/cpu/internal/loops/strided_copy.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <type_traits>

#include "absl/strings/str_cat.h"

namespace coco::internal {
namespace {

// Lines of a strip may all fall in one set of the cache, which usually has room for 8.
constexpr int64_t kStrip = 8;
constexpr int64_t kTileRows = 256;

// A constant size makes each memcpy of an element one move.
template <class F>
void with_constant_size(int64_t size, F f) {
  switch (size) {
    case 1:
      return f(std::integral_constant<int64_t, 1>());
    case 2:
      return f(std::integral_constant<int64_t, 2>());
    case 4:
      return f(std::integral_constant<int64_t, 4>());
    case 8:
      return f(std::integral_constant<int64_t, 8>());
    default:
      return f(size);
  }
}

// An axis of at least a strip's length whose elements are adjacent, or the rank if there is none.
size_t dense_axis(Sizes shape, const Strides& strides) {
  size_t axis = 0;
  while (axis < shape.size() && (strides[axis] != 1 || shape[axis] < kStrip)) ++axis;
  return axis;
}

// to[row][column] = from[column][row], for at least a strip of columns. It goes a tile at a time,
// so that each cache line is fetched once.
template <class Size>
void transpose(Size size, int64_t rows, int64_t columns, const char* from, int64_t from_stride,
               char* to, int64_t to_stride) {
  for (int64_t top = 0; top < rows; top += kTileRows) {
    const int64_t bottom = std::min(top + kTileRows, rows);
    for (int64_t next = 0; next < columns; next += kStrip) {
      const int64_t left = std::min(next, columns - kStrip);  // The last strip may overlap.
      for (int64_t row = top; row < bottom; ++row) {
        const char* source = from + (left * from_stride + row) * size;
        char* target = to + (row * to_stride + left) * size;
#pragma GCC unroll 8
        for (int64_t i = 0; i < kStrip; ++i)
          std::memcpy(target + i * size, source + i * from_stride * size, size);
      }
    }
  }
}

}  // namespace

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
  with_constant_size(element_size, [=](auto size) {
    for (int64_t i = 0; i < count; ++i) {
      std::memcpy(static_cast<char*>(to) + i * to_step * size,
                  static_cast<const char*>(from) + i * from_step * size, size);
    }
  });
}

void copy_strided(int64_t element_size, Sizes shape, const void* from, const Strides& from_strides,
                  void* to, const Strides& to_strides) {
  const auto* source = static_cast<const char*>(from);
  auto* target = static_cast<char*>(to);
  const size_t across = dense_axis(shape, from_strides);
  const size_t along = dense_axis(shape, to_strides);
  if (across == along || std::max(across, along) == shape.size()) {
    return for_each_run(shape, {from_strides, to_strides}, [&](const StridedRun& run) {
      copy_run(element_size, run.length, source + run.offsets[0] * element_size, run.steps[0],
               target + run.offsets[1] * element_size, run.steps[1]);
    });
  }
  Strides planes(shape.begin(), shape.end());
  planes[across] = planes[along] = 1;
  for_each_index(planes, [&](Sizes index) {
    const auto offset = [&](const Strides& strides) {
      return std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0});
    };
    with_constant_size(element_size, [&](auto size) {
      transpose(size, shape[across], shape[along], source + offset(from_strides) * size,
                from_strides[along], target + offset(to_strides) * size, to_strides[across]);
    });
  });
}

}  // namespace coco::internal
