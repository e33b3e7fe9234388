#include "coco/ir/tflite/internal/file/tensor_data.h"

#include <algorithm>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/known_values.h"

namespace coco::internal::tflite {
namespace {

// One level of a sparse tensor, as an axis of the dense one.
struct LevelAxis {
  int64_t size;
  int64_t stride;
};

// Nothing unless the format suits that shape, which is not empty.
std::optional<std::vector<LevelAxis>> level_axes(const Sparsity& sparsity, Sizes shape) {
  const size_t rank = shape.size();
  const std::optional<Permutation> order = Permutation::of(
      std::vector<int64_t>(sparsity.traversal_order.begin(), sparsity.traversal_order.end()));
  if (!order || order->rank() != rank + sparsity.block_map.size() ||
      order->rank() != sparsity.levels.size())
    return std::nullopt;
  std::vector<LevelAxis> axes(order->rank());
  int64_t stride = 1;
  for (size_t axis = rank; axis-- > 0; stride *= shape[axis]) axes[axis] = {shape[axis], stride};
  for (size_t block = 0; block < sparsity.block_map.size(); ++block) {
    const auto axis = static_cast<size_t>(sparsity.block_map[block]);
    const int32_t size = sparsity.levels[order->inverse()[rank + block]].dense_size;
    if (axis >= rank || size < 1 || axes[axis].size % size != 0) return std::nullopt;
    axes[rank + block] = {size, axes[axis].stride};
    axes[axis] = {axes[axis].size / size, axes[axis].stride * size};
  }
  return stride > 0 ? std::optional(order->apply(axes)) : std::nullopt;
}

// Copies the stored elements to their places. It recurses once for each level.
struct Densifier {
  // `position` counts the entries of the level before. False if the levels do not fit each other.
  bool visit(size_t depth, size_t position, int64_t offset) {
    if (depth == axes.size()) {
      if (stored.size() < width) return false;
      std::memcpy(dense + offset * width, stored.data(), width);
      stored.remove_prefix(width);
      return true;
    }
    const Sparsity::Level& level = sparsity.levels[depth];
    const LevelAxis& axis = axes[depth];
    if (level.is_sparse && position + 1 >= level.segments.size()) return false;
    const int64_t first =
        level.is_sparse ? level.segments[position] : static_cast<int64_t>(position) * axis.size;
    const int64_t end = level.is_sparse ? level.segments[position + 1] : first + axis.size;
    if (level.is_sparse &&
        (first < 0 || end < first || static_cast<size_t>(end) > level.indices.size()))
      return false;
    for (int64_t at = first; at < end; ++at) {
      const int64_t index = level.is_sparse ? level.indices[at] : at - first;
      if (index < 0 || index >= axis.size || !visit(depth + 1, at, offset + index * axis.stride))
        return false;
    }
    return true;
  }

  const Sparsity& sparsity;
  const std::vector<LevelAxis>& axes;
  size_t width;
  absl::string_view stored;
  char* dense;
};

// The other way round. It writes each entry of a sparse level, and takes back one of zeros.
struct Sparsifier {
  // Says whether any element is not zero.
  bool visit(size_t depth, int64_t offset) {
    if (depth == axes.size()) {
      const absl::string_view element = dense.substr(offset * width, width);
      stored.append(element.data(), width);
      return element.find_first_not_of('\0') != absl::string_view::npos;
    }
    Sparsity::Level& level = sparsity.levels[depth];
    const auto next_sparse = std::find_if(
        sparsity.levels.begin() + static_cast<ptrdiff_t>(depth) + 1, sparsity.levels.end(),
        [](const Sparsity::Level& other) { return other.is_sparse; });
    const bool is_last = next_sparse == sparsity.levels.end();
    bool has_any = false;
    for (int32_t index = 0; index < axes[depth].size; ++index) {
      const size_t mark = is_last ? stored.size() : next_sparse->segments.size();
      if (visit(depth + 1, offset + index * axes[depth].stride)) {
        has_any = true;
        if (level.is_sparse) level.indices.push_back(index);
      } else if (level.is_sparse) {
        is_last ? stored.resize(mark) : next_sparse->segments.resize(mark);
      }
    }
    if (level.is_sparse) level.segments.push_back(static_cast<int32_t>(level.indices.size()));
    return has_any;
  }

  Sparsity& sparsity;
  const std::vector<LevelAxis>& axes;
  size_t width;
  absl::string_view dense;
  std::string stored{};
};

absl::StatusOr<Tensor> read_sparse(const TensorEntry& entry, DType dtype, Sizes shape) {
  const auto axes = level_axes(*entry.sparsity, shape);
  if (!axes || bit_width(dtype) < 8) return error("its sparse format does not suit its type");
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor tensor, Tensor::allocate(dtype, shape, &data));
  std::memset(data, 0, tensor.bytes().size());
  Densifier densifier{*entry.sparsity, *axes, static_cast<size_t>(bit_width(dtype) / 8), entry.data,
                      static_cast<char*>(data)};
  if (!densifier.visit(0, 0, 0))
    return error("its sparse indices do not fit its shape and its buffer");
  return tensor;
}

// A count, the offset of each string and of the end, and then the bytes.
absl::StatusOr<Tensor> read_strings(absl::string_view data, Sizes shape, int64_t count) {
  const auto number = [&](size_t index) {
    uint32_t value = 0;
    std::memcpy(&value, data.data() + index * sizeof value, sizeof value);
    return value;
  };
  if (count > 0 &&
      (static_cast<int64_t>(data.size() / sizeof(uint32_t)) - 2 < count || number(0) != count))
    return error("its buffer does not hold ", count_of(count, "string"));
  std::vector<std::string> strings(count);
  for (size_t i = 0; i < strings.size(); ++i) {
    if (number(i + 1) > number(i + 2) || number(i + 2) > data.size())
      return error("string ", i, " lies outside its buffer");
    strings[i] = std::string(data.substr(number(i + 1), number(i + 2) - number(i + 1)));
  }
  return Tensor::of_strings(shape, strings);
}

std::optional<std::vector<int32_t>> parse_integers(absl::string_view text) {
  std::vector<int32_t> numbers;
  for (const absl::string_view item : absl::StrSplit(text, ',', absl::SkipEmpty())) {
    if (!absl::SimpleAtoi(item, &numbers.emplace_back())) return std::nullopt;
  }
  return numbers;
}

}  // namespace

absl::StatusOr<Tensor> read_constant(const Model& model, const TensorEntry& entry, DType dtype,
                                     int64_t& budget) {
  const std::vector<int64_t> shape(entry.shape.begin(), entry.shape.end());
  const Type type(dtype, Shape(shape.begin(), shape.end()));
  COCO_RETURN_IF_ERROR(type.validate());
  const auto stored = static_cast<int64_t>(entry.data.size());
  const int64_t size = dtype == DType::kString ? stored : type.byte_size().value();
  if (dtype == DType::kString || dtype == DType::kBool || entry.sparsity) {
    if (size > budget) return error("unpacked, the constants take too many times the file's size");
    budget -= size;
  }
  if (dtype == DType::kString) return read_strings(entry.data, shape, type.num_elements().value());
  if (!entry.sparsity && size > stored)
    return error("its buffer has ", count_of(stored, "byte"), ", but ", type.to_string(), " takes ",
                 size);
  COCO_ASSIGN_OR_RETURN(Tensor tensor,
                        entry.sparsity
                            ? read_sparse(entry, dtype, shape)
                            : Tensor::borrow(dtype, shape, entry.data.substr(0, size), model.file));
  if (dtype == DType::kBool &&
      tensor.bytes().find_first_not_of(absl::string_view("\0\1", 2)) != absl::string_view::npos)
    return error("it has a bool that is neither 0 nor 1");
  return tensor;
}

absl::string_view write_constant(Model& model, const Tensor& tensor) {
  if (tensor.dtype() != DType::kString) return model.keep(tensor);
  const std::vector<absl::string_view> strings = tensor.strings();
  std::vector<uint32_t> head = {static_cast<uint32_t>(strings.size()),
                                static_cast<uint32_t>((strings.size() + 2) * sizeof(uint32_t))};
  head.reserve(strings.size() + 2);
  for (const absl::string_view text : strings) head.push_back(head.back() + text.size());
  return model.keep(absl::StrCat(
      absl::string_view(reinterpret_cast<const char*>(head.data()), head.size() * sizeof(uint32_t)),
      absl::StrJoin(strings, "")));
}

std::string sparse_format(const Sparsity& sparsity) {
  const auto add_level = [](std::string* out, const Sparsity::Level& level) {
    absl::StrAppend(out, level.is_sparse ? -1 : level.dense_size);
  };
  return absl::StrCat(absl::StrJoin(sparsity.traversal_order, ","), ";",
                      absl::StrJoin(sparsity.block_map, ","), ";",
                      absl::StrJoin(sparsity.levels, ",", add_level));
}

bool write_sparse(Model& model, const Tensor& tensor, absl::string_view format,
                  TensorEntry& entry) {
  std::vector<absl::string_view> parts = absl::StrSplit(format, ';');
  parts.resize(3);
  const auto order = parse_integers(parts[0]);
  const auto block_map = parse_integers(parts[1]);
  const auto sizes = parse_integers(parts[2]);
  if (!order || !block_map || !sizes || bit_width(tensor.dtype()) < 8) return false;
  Sparsity sparsity{*order, *block_map, {}};
  for (const int32_t size : *sizes)
    sparsity.levels.push_back(size < 0 ? Sparsity::Level{true, 0, {0}}
                                       : Sparsity::Level{false, size});
  const auto axes = level_axes(sparsity, tensor.shape());
  if (!axes) return false;
  for (size_t depth = 0; depth < axes->size(); ++depth) {
    if ((*sizes)[depth] >= 0 && (*sizes)[depth] != (*axes)[depth].size) return false;
  }
  Sparsifier sparsifier{sparsity, *axes, static_cast<size_t>(bit_width(tensor.dtype()) / 8),
                        tensor.bytes()};
  // A runtime would take a buffer of no bytes for no constant.
  if (!sparsifier.visit(0, 0)) return false;
  entry.data = model.keep(sparsifier.stored);
  entry.sparsity = std::move(sparsity);
  return true;
}

Tensor transpose_constant(const Tensor& tensor, const Permutation& order) {
  static const Kernel& kernel = *new Kernel(*cpu::backend().find(kind_of<Transpose>()));
  const auto results =
      run_kernel(kernel, AnyAttributes::of<Transpose>({order.to_vector()}), {tensor});
  COCO_CHECK(results.ok(), "transpose_constant", std::string(results.status().message()));
  return (*results)[0].tensor();
}

}  // namespace coco::internal::tflite
