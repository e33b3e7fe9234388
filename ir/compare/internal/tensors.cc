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

absl::Status check_shapes(const Tensor& expected, const Tensor& found, Sizes permutation) {
  std::vector<int64_t> shape(found.shape().begin(), found.shape().end());
  if (!permutation.empty()) {
    std::vector<int64_t> axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    if (!std::is_permutation(axes.begin(), axes.end(), permutation.begin(), permutation.end()))
      return error("[", absl::StrJoin(permutation, ","), "] is no permutation of the axes of ",
                   found.type().to_string());
    for (size_t i = 0; i < shape.size(); ++i) shape[i] = found.shape()[permutation[i]];
  }
  if (expected.shape() == shape) return absl::OkStatus();
  return error("found ", found.type().to_string(), ", expected ", expected.type().to_string());
}

void add_pair(int64_t index, double expected, double found, TensorDifference& total) {
  if (std::isfinite(expected)) {
    total.magnitude = std::max(total.magnitude, std::abs(expected));
    total.signal += expected * expected;
  }
  if (expected == found ? std::signbit(expected) == std::signbit(found)
                        : std::isnan(expected) && std::isnan(found))
    return;
  const double error = std::isnan(expected - found) ? kInfinity : std::abs(expected - found);
  total.noise += error * error;
  if (total.unlike++ > 0 && error <= total.largest_error) return;
  total.largest_error = error;
  total.index = index;
  total.expected = expected;
  total.found = found;
}

// Doubles cannot tell large 64-bit integers apart.
void add_hidden_pairs(const Tensor& expected, const Tensor& found, TensorDifference& total) {
  for (int64_t i = 0; i < expected.num_elements(); ++i) {
    if (expected.bytes().substr(8 * i, 8) == found.bytes().substr(8 * i, 8) || total.unlike++ > 0)
      continue;
    total.largest_error = total.noise = 1;
    total.index = i;
    total.expected = total.found = reader_for(expected.dtype())(expected.bytes().data(), i);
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

double TensorDifference::signal_to_noise() const {
  return noise == 0 ? kInfinity : 10 * std::log10(signal / noise);
}

std::string TensorDifference::to_string() const {
  return unlike == 0 ? ""
                     : absl::StrFormat("element %d is %.9g, expected %.9g", index, found, expected);
}

absl::StatusOr<TensorDifference> compare_tensors(const Tensor& expected, const Tensor& found,
                                                 const Correspondence& correspondence) {
  COCO_CHECK(expected && found, "compare_tensors", "a tensor is null");
  COCO_RETURN_IF_ERROR(check_shapes(expected, found, correspondence.permutation));
  TensorDifference total;
  const bool is_direct = correspondence.permutation.empty() && correspondence.scale == 1 &&
                         correspondence.zero_point == 0;
  const ElementReader read_expected = reader_for(expected.dtype());
  const ElementReader read_found = reader_for(found.dtype());
  if (!read_expected || !read_found) {
    if (is_direct && expected == found) return total;
    return error("the elements of ", expected.type().to_string(), " differ");
  }
  if (expected.num_elements() == 0) return total;

  const char* ours = expected.bytes().data();
  const char* theirs = found.bytes().data();
  const int64_t count = expected.num_elements();
  const bool is_alike = is_direct && expected.dtype() == found.dtype();
  if (is_alike && expected.dtype() == DType::kF32) {
    for (int64_t i = 0; i < count; ++i)
      add_pair(i, element_at<float>(ours, i), element_at<float>(theirs, i), total);
    return total;
  }
  TransposedIndex place(found.shape(), correspondence.permutation);
  const auto zero_point = static_cast<double>(correspondence.zero_point);
  for (int64_t i = 0; i < count; ++i) {
    add_pair(i, read_expected(ours, i),
             (read_found(theirs, place.next()) - zero_point) * correspondence.scale, total);
  }
  const bool is_wide = expected.dtype() == DType::kI64 || expected.dtype() == DType::kU64;
  if (is_alike && is_wide && total.unlike == 0) add_hidden_pairs(expected, found, total);
  return total;
}

}  // namespace coco
