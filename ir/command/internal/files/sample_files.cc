#include "coco/ir/command/internal/files/sample_files.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <limits>
#include <memory>
#include <utility>

#include "absl/strings/match.h"
#include "coco/core/internal/file.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/command/internal/files/npy.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/permutation.h"

namespace coco::internal {
namespace {

namespace fs = std::filesystem;

// Hidden files, such as those that macOS leaves beside each real one, are not samples.
absl::StatusOr<std::vector<std::string>> npy_files_in(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code problem;
  for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end;
       entry.increment(problem)) {
    const std::string name = entry->path().filename().string();
    std::error_code ignored;
    if (absl::EndsWithIgnoreCase(name, ".npy") && name[0] != '.' && !entry->is_directory(ignored))
      paths.push_back(entry->path().string());
  }
  if (problem) return error("cannot read ", quote(folder), ": ", problem.message());
  if (paths.empty())
    return error(quote(folder), " has no .npy files; folders inside it are not searched");
  std::sort(paths.begin(), paths.end());
  return paths;
}

absl::StatusOr<Tensor> map_npy(const std::string& path) {
  COCO_ASSIGN_OR_RETURN(SharedBytes bytes, map_file(path));
  absl::StatusOr<Tensor> tensor = parse_npy(std::move(bytes));
  return tensor.ok() ? tensor : with_context(tensor.status(), quote(path));
}

// The bytes may lie at any alignment, and a bool's may be any number.
template <class T>
T element_at(const Tensor& tensor, int64_t index) {
  std::conditional_t<std::is_same_v<T, bool>, uint8_t, T> stored;
  std::memcpy(&stored, tensor.bytes().data() + index * sizeof stored, sizeof stored);
  return static_cast<T>(stored);
}

// NOLINTBEGIN(bugprone-signed-char-misuse): an i8 is a number.
template <class To, class From>
bool holds(From value) {
  const auto converted = static_cast<To>(value);
  if constexpr (std::is_integral_v<To>) {
    return static_cast<From>(converted) == value &&
           (static_cast<double>(converted) < 0) == (static_cast<double>(value) < 0);
  } else {
    return !std::isfinite(static_cast<double>(value)) ||
           std::isfinite(static_cast<double>(converted));
  }
}

template <class To, class From>
absl::Status convert_as(const Tensor& from, int64_t first, int64_t count, void*& out) {
  auto* next = static_cast<To*>(out);
  for (int64_t i = first; i < first + count; ++i) {
    using Read = std::conditional_t<std::is_integral_v<From>, From, double>;
    const auto value = static_cast<Read>(element_at<From>(from, i));
    if (std::isnan(static_cast<double>(value))) return error("element ", i, " is NaN");
    if (!holds<To>(value))
      return error("element ", i, " is ", +value, ", which ", to_string(dtype_of<To>()),
                   " cannot hold");
    *next++ = static_cast<To>(value);
  }
  out = next;
  return absl::OkStatus();
}

// NOLINTEND(bugprone-signed-char-misuse)

// Appends `count` elements of `from`, starting at `first`, to `out` as elements of `dtype`. Both
// types are floats, or neither is.
absl::Status convert_elements(const Tensor& from, int64_t first, int64_t count, DType dtype,
                              void*& out) {
  absl::Status status;
  dispatch<kComputableTypes>(from.dtype(), [&](auto stored) {
    using From = decltype(stored);
    dispatch<kComputableTypes>(dtype, [&](auto wanted) {
      using To = decltype(wanted);
      if constexpr (std::is_integral_v<To> == std::is_integral_v<From>)
        status = convert_as<To, From>(from, first, count, out);
    });
  });
  return status;
}

}  // namespace

absl::StatusOr<SampleFiles> SampleFiles::open(const std::string& path, const std::string& input,
                                              const Type& type) {
  SampleFiles samples;
  samples.path_ = path;
  samples.input_ = absl::StrCat("input ", quote(input), " is ", type.to_string());
  samples.type_ = type;
  if (!kComputableTypes.contains(type.dtype()))
    return error(samples.input_, ", which a .npy file cannot hold");
  std::vector<std::string> paths = {path};
  if (std::error_code ignored; fs::is_directory(path, ignored)) {
    COCO_ASSIGN_OR_RETURN(paths, npy_files_in(path));
  }
  for (const std::string& file : paths) COCO_RETURN_IF_ERROR(samples.add(file));
  if (samples.parts_ % samples.parts_of_a_sample_ != 0) {
    return error(quote(path), " has ", count_of(samples.parts_, "row"), ", but ", samples.input_,
                 ", so expected a multiple of ", samples.parts_of_a_sample_);
  }
  return samples;
}

absl::Status SampleFiles::add(const std::string& path) {
  COCO_ASSIGN_OR_RETURN(const Tensor tensor, map_npy(path));
  File file{path, tensor.type(), {}, 1, parts_};
  COCO_RETURN_IF_ERROR(with_context(check_dtype(tensor.dtype()), quote(path)));
  COCO_RETURN_IF_ERROR(with_context(find_parts(file), quote(path)));
  const bool has_no_rows = file.part_shape.size() > 1 && file.part_shape[0] == 0;
  if (file.parts == 0 || has_no_rows || (tensor.num_elements() == 0 && file.parts > 1))
    return error(quote(path), ": it holds no samples");
  if (files_.empty()) file.tensor = tensor;
  if (files_.size() == 1) files_[0].tensor = {};
  parts_ += file.parts;
  files_.push_back(std::move(file));
  return absl::OkStatus();
}

// Integers for an input of floats are likely to be pixels that have not been scaled.
absl::Status SampleFiles::check_dtype(DType stored) const {
  const bool wants_floats = kFloatTypes.contains(type_.dtype());
  if (kComputableTypes.contains(stored) && kFloatTypes.contains(stored) == wants_floats)
    return absl::OkStatus();
  return error("it holds ", to_string(stored), ", but ", input_,
               wants_floats && kIntegerTypes.contains(stored)
                   ? "; save it as floats, scaled as the model expects"
                   : "");
}

// Whether `shape` may be that of the input's axes from `first_axis` on.
bool SampleFiles::fits(Sizes shape, size_t first_axis) const {
  if (shape.size() + first_axis != type_.rank()) return false;
  return std::equal(shape.begin(), shape.end(), type_.shape().begin() + first_axis,
                    [](int64_t size, const Dim& dim) { return !dim.is_static() || dim == size; });
}

absl::Status SampleFiles::find_parts(File& file) {
  const std::vector<int64_t> shape = *as_static(file.type.shape());
  const Sizes rest = Sizes(shape).subspan(shape.empty() ? 0 : 1);
  file.part_shape = shape;
  if (!type_.has_rank()) return absl::OkStatus();
  const bool has_batch = type_.rank() > 0;
  const int64_t batch = has_batch && type_.shape()[0].is_static() ? type_.shape()[0].value() : 1;
  const auto as_rows = [&](Sizes row, int64_t count) {
    file.part_shape.assign(1, 1);
    file.part_shape.insert(file.part_shape.end(), row.begin(), row.end());
    file.parts = count;
  };
  parts_of_a_sample_ = std::max<int64_t>(batch, 1);
  const bool is_stacked = !shape.empty() && fits(rest, 0);
  if (batch > 1 && is_stacked) {
    as_rows(rest.subspan(1), shape[0] * batch);
  } else if (is_stacked) {
    file.part_shape.erase(file.part_shape.begin());
    file.parts = shape[0];
  } else if (batch <= 1 && fits(shape, 0)) {
    return absl::OkStatus();
  } else if (has_batch && batch > 0 && !shape.empty() && fits(rest, 1)) {
    as_rows(rest, shape[0]);
  } else if (has_batch && batch > 0 && fits(shape, 1)) {
    as_rows(shape, 1);
  } else {
    return wrong_shape(file.type);
  }
  if (parts_ % parts_of_a_sample_ != 0 && files_.back().part_shape != file.part_shape)
    return error("its rows have another shape than those of ", quote(files_.back().path),
                 ", so they make no batch");
  return absl::OkStatus();
}

absl::Status SampleFiles::wrong_shape(const Type& found) const {
  const char* hint = "";
  if (type_.rank() > 2 && found.rank() + 1 >= type_.rank()) {
    const std::vector<int64_t> shape = *as_static(found.shape());
    std::vector<int64_t> row(shape.end() - static_cast<ptrdiff_t>(type_.rank() - 1), shape.end());
    row.insert(row.begin(), 1);
    const auto fits_as = [&](const Permutation& order) {
      return fits(Sizes(order.apply(row)).subspan(1), 1);
    };
    const Permutation to_last = Permutation::channels_last(row.size());
    if (fits_as(to_last)) hint = "; it seems to have its channels first, so transpose it";
    if (fits_as(to_last.inverse())) hint = "; it seems to have its channels last, so transpose it";
  }
  return error("it is ", found.to_string(), ", but ", input_, hint);
}

size_t SampleFiles::size_if_split() const {
  const bool may_split = parts_ == 1 && type_.has_rank() && type_.rank() > 1 &&
                         !type_.shape()[0].is_static() && files_[0].type.num_elements() != 0;
  return may_split ? static_cast<size_t>(files_[0].part_shape[0]) : size();
}

void SampleFiles::split() {
  if (size_if_split() != size())
    parts_ = files_[0].parts = std::exchange(files_[0].part_shape[0], 1);
}

const SampleFiles::File& SampleFiles::file_of(int64_t part) const {
  return *std::prev(std::partition_point(
      files_.begin(), files_.end(), [&](const File& file) { return file.first_part <= part; }));
}

absl::StatusOr<Tensor> SampleFiles::read(size_t index) const {
  const int64_t first_part = static_cast<int64_t>(index) * parts_of_a_sample_;
  std::vector<int64_t> shape = file_of(first_part).part_shape;
  if (parts_of_a_sample_ > 1) shape[0] = parts_of_a_sample_;
  void* out = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor sample, Tensor::allocate(type_.dtype(), shape, &out));
  const int64_t part_size = sample.num_elements() / parts_of_a_sample_;
  for (int64_t part = first_part, end = first_part + parts_of_a_sample_; part < end;) {
    const File& file = file_of(part);
    COCO_ASSIGN_OR_RETURN(const Tensor stored, file.tensor ? file.tensor : map_npy(file.path));
    if (stored.type() != file.type) return error(quote(file.path), ": it has changed");
    const int64_t count = std::min(end, file.first_part + file.parts) - part;
    COCO_RETURN_IF_ERROR(with_context(convert_elements(stored, (part - file.first_part) * part_size,
                                                       count * part_size, type_.dtype(), out),
                                      quote(file.path)));
    part += count;
  }
  return sample;
}

}  // namespace coco::internal
