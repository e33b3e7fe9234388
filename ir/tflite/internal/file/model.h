// What a .tflite file holds, as plain structs. The reader and the writer share them.
#ifndef COCO_IR_TFLITE_INTERNAL_FILE_MODEL_H_
#define COCO_IR_TFLITE_INTERNAL_FILE_MODEL_H_

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/tflite/internal/file/schema.h"

namespace coco::internal::tflite {

inline constexpr int32_t kAbsent = -1;  // In the place of a tensor's index.

// QuantizationParameters.
struct Scales {
  static Scales of(const QuantizationParams& single);

  explicit operator bool() const { return static_cast<bool>(scales); }
  // Nothing unless there is one scale.
  std::optional<QuantizationParams> single() const;
  friend bool operator==(const Scales& a, const Scales& b) {
    return a.scales == b.scales && a.zero_points == b.zero_points && a.axis == b.axis;
  }

  Tensor scales{};       // A list of f32 that is not empty, or null.
  Tensor zero_points{};  // A list of i64.
  int32_t axis = 0;
};

// SparsityParameters. There is a level for each axis, and then for each axis of a block.
struct Sparsity {
  struct Level {
    bool is_sparse = false;
    int32_t dense_size = 0;
    std::vector<int32_t> segments{};
    std::vector<int32_t> indices{};
  };

  std::vector<int32_t> traversal_order;
  std::vector<int32_t> block_map;
  std::vector<Level> levels;
};

struct TensorEntry {
  std::string name;
  int8_t type = 0;
  std::vector<int32_t> shape{};
  std::vector<int32_t> shape_signature{};
  bool has_rank = false;
  bool is_variable = false;
  Scales scales{};
  std::optional<Sparsity> sparsity{};
  absl::string_view data{};
};

// A table of builtin options, field by field, so that one of any type can be carried.
struct Options {
  struct Entry {
    uint16_t id;
    uint8_t width;  // Of a scalar, which may include padding, in bytes. It is 0 for a list.
    uint64_t bits;
    std::string elements{};
  };

  template <class T>
  T get(uint16_t id, T otherwise = T()) const {
    const Entry* entry = find(id);
    if (!entry) return otherwise;
    if constexpr (std::is_same_v<T, bool>) return (entry->bits & 0xff) != 0;
    std::memcpy(&otherwise, &entry->bits, sizeof(T));
    return otherwise;
  }
  std::vector<int64_t> integers(uint16_t id) const;  // From a list of i32.

  // Each adds a field that it does not have yet.
  template <class T>
  void set(uint16_t id, T value) {
    std::memcpy(&entries.emplace_back(Entry{id, sizeof(T), 0}).bits, &value, sizeof(T));
  }
  void set_integers(uint16_t id, Sizes values);

  const Entry* find(uint16_t id) const;

  int type = 0;
  std::vector<Entry> entries{};
};

struct OperatorEntry {
  Code code;
  std::string custom_code{};
  int32_t version = 1;
  std::vector<int32_t> inputs{};
  std::vector<int32_t> outputs{};
  std::vector<int32_t> intermediates{};
  std::vector<uint8_t> mutating_inputs{};
  Options options{};
  absl::string_view custom_options{};
  int8_t custom_options_format = 0;
  bool is_opaque = false;  // Export sets it where coco does not know what the operator does.
};

struct Subgraph {
  std::string name;
  std::vector<TensorEntry> tensors{};
  std::vector<int32_t> inputs{};
  std::vector<int32_t> outputs{};
  std::vector<OperatorEntry> operators{};
};

struct Signature {
  using Ports = std::vector<std::pair<std::string, int32_t>>;  // A name for a tensor.

  std::string key;
  uint32_t subgraph = 0;
  Ports inputs{};
  Ports outputs{};
};

// Every index in it is in range.
struct Model {
  // Each gives a view that lasts as long as the model.
  absl::string_view keep(Tensor tensor) { return kept.emplace_back(std::move(tensor)).bytes(); }
  absl::string_view keep(absl::string_view bytes);

  std::string description;
  std::vector<Subgraph> subgraphs;
  std::vector<std::pair<std::string, absl::string_view>> metadata;
  std::vector<absl::string_view> unnamed_metadata;
  std::vector<Signature> signatures;
  absl::string_view archive;  // A zip file at the end, with labels and the like.

  std::shared_ptr<const void> file;  // What the other views point into.
  std::vector<Tensor> kept;
};

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_FILE_MODEL_H_
