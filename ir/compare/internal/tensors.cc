#include "coco/ir/compare/tensors.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "coco/core/status.h"

namespace coco {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// From the bytes, which spares a misaligned weight its copy.
template <class T>
double element_at(const char* bytes, int64_t index) {
  T element;
  std::memcpy(&element, bytes + index * sizeof(T), sizeof(T));
  return static_cast<double>(element);
}

using ElementReader = double (*)(const char*, int64_t);

// Null if the elements are not numbers.
ElementReader reader_for(DType dtype) {
  ElementReader reader = nullptr;
  dispatch<kComputableTypes>(dtype, [&](auto zero) { reader = element_at<decltype(zero)>; });
  return reader;
}

// Goes through a tensor in the row-major order of its transpose.
class TransposedIndex {
 public:
  TransposedIndex(Sizes shape, Sizes permutation) {
    for (const int64_t axis : permutation) {
      const Sizes inner = shape.subspan(axis + 1);
      axes_.push_back({shape[axis], std::accumulate(inner.begin(), inner.end(), int64_t{1},
                                                    std::multiplies<>())});
    }
    if (axes_.empty()) axes_.push_back({std::numeric_limits<int64_t>::max(), 1});
  }

  int64_t next() {
    const int64_t current = index_;
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
      index_ += axis->stride;
      if (++axis->position < axis->size) break;
      index_ -= axis->stride * std::exchange(axis->position, 0);
    }
    return current;
  }

 private:
  struct Axis {
    int64_t size;
    int64_t stride;
    int64_t position = 0;
  };
  std::vector<Axis> axes_;
  int64_t index_ = 0;
};

absl::Status check_shapes(const Tensor& expected, const Tensor& actual, Sizes permutation) {
  std::vector<int64_t> shape(actual.shape().begin(), actual.shape().end());
  if (!permutation.empty()) {
    std::vector<int64_t> axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    if (!std::is_permutation(axes.begin(), axes.end(), permutation.begin(), permutation.end()))
      return error("[", absl::StrJoin(permutation, ","), "] is no permutation of the axes of ",
                   actual.type().to_string());
    for (size_t i = 0; i < shape.size(); ++i) shape[i] = actual.shape()[permutation[i]];
  }
  if (expected.shape() == shape) return absl::OkStatus();
  return error("found ", actual.type().to_string(), ", expected ", expected.type().to_string());
}

void add_pair(int64_t index, double expected, double actual, TensorDifference& total) {
  if (std::isfinite(expected)) {
    total.magnitude = std::max(total.magnitude, std::abs(expected));
    total.signal += expected * expected;
  }
  if (expected == actual ? std::signbit(expected) == std::signbit(actual)
                         : std::isnan(expected) && std::isnan(actual))
    return;
  const double error = std::isnan(expected - actual) ? kInfinity : std::abs(expected - actual);
  total.noise += error * error;
  if (total.num_different++ > 0 && error <= total.largest_error) return;
  total.largest_error = error;
  total.worst_index = index;
  total.expected = expected;
  total.actual = actual;
}

// Doubles cannot tell large 64-bit integers apart.
void add_hidden_pairs(const Tensor& expected, const Tensor& actual, TensorDifference& total) {
  for (int64_t i = 0; i < expected.num_elements(); ++i) {
    if (expected.bytes().substr(8 * i, 8) == actual.bytes().substr(8 * i, 8) ||
        total.num_different++ > 0)
      continue;
    total.largest_error = total.noise = 1;
    total.worst_index = i;
    total.expected = total.actual = reader_for(expected.dtype())(expected.bytes().data(), i);
  }
}

}  // namespace

double rounding_tolerance(DType dtype) {
  switch (dtype) {
    case DType::kF64:
      return 1e-10;
    case DType::kF32:
      return 1e-4;
    case DType::kF16:
      return 1e-2;
    case DType::kBF16:
      return 5e-2;
    default:
      return 0;
  }
}

double TensorDifference::relative_error() const {
  return largest_error == 0 ? 0 : largest_error / magnitude;
}

double TensorDifference::snr() const {
  return noise == 0 ? kInfinity : 10 * std::log10(signal / noise);
}

std::string TensorDifference::to_string() const {
  return num_different == 0
             ? ""
             : absl::StrFormat("element %d is %.9g, expected %.9g", worst_index, actual, expected);
}

absl::StatusOr<TensorDifference> compare_tensors(const Tensor& expected, const Tensor& actual,
                                                 const TensorEncoding& encoding) {
  COCO_CHECK(expected && actual, "compare_tensors", "a tensor is null");
  COCO_RETURN_IF_ERROR(check_shapes(expected, actual, encoding.permutation));
  TensorDifference total;
  const bool is_direct =
      encoding.permutation.empty() && encoding.scale == 1 && encoding.zero_point == 0;
  const ElementReader read_expected = reader_for(expected.dtype());
  const ElementReader read_actual = reader_for(actual.dtype());
  if (!read_expected || !read_actual) {
    if (is_direct && expected == actual) return total;
    return error("the elements of ", expected.type().to_string(), " differ");
  }
  if (expected.num_elements() == 0) return total;

  const char* ours = expected.bytes().data();
  const char* theirs = actual.bytes().data();
  const int64_t count = expected.num_elements();
  const bool is_alike = is_direct && expected.dtype() == actual.dtype();
  if (is_alike && expected.dtype() == DType::kF32) {
    for (int64_t i = 0; i < count; ++i)
      add_pair(i, element_at<float>(ours, i), element_at<float>(theirs, i), total);
    return total;
  }
  TransposedIndex place(actual.shape(), encoding.permutation);
  const auto zero_point = static_cast<double>(encoding.zero_point);
  for (int64_t i = 0; i < count; ++i) {
    add_pair(i, read_expected(ours, i),
             (read_actual(theirs, place.next()) - zero_point) * encoding.scale, total);
  }
  const bool is_wide = expected.dtype() == DType::kI64 || expected.dtype() == DType::kU64;
  if (is_alike && is_wide && total.num_different == 0) add_hidden_pairs(expected, actual, total);
  return total;
}

}  // namespace coco
