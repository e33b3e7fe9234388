// Reading FlatBuffers tables, with every offset checked before it is followed.
#ifndef COCO_IR_TFLITE_INTERNAL_FILE_TABLE_H_
#define COCO_IR_TFLITE_INTERNAL_FILE_TABLE_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "coco/core/status.h"
#include "coco/ir/tflite/internal/file/schema.h"
#include "flatbuffers/flatbuffers.h"

namespace coco::internal::tflite {

class Table;

// A file being read. It keeps the first error, and after one every table of it reads as empty.
class TableSource {
 public:
  explicit TableSource(absl::string_view bytes);

  Table root();
  absl::string_view bytes() const { return bytes_; }
  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }
  template <class... Pieces>
  void fail(const Pieces&... pieces) {
    if (ok()) status_ = error(pieces...);
  }
  // Puts "WHAT INDEX: " before an error.
  void add_context(const char* what, size_t index);
  // Any number of offsets may lead to one part of a file, so what is read of it is counted.
  bool spend(size_t bytes);

 private:
  friend class Table;

  absl::string_view bytes_;
  flatbuffers::Verifier verifier_;
  size_t budget_;
  absl::Status status_;
};

// It may be absent, and then has no fields.
class Table {
 public:
  explicit operator bool() const { return start_ != 0 && source_->ok(); }

  template <class T>
  T scalar(Field field, T otherwise = T()) const {
    const absl::string_view bytes = inline_bytes(field, sizeof(T));
    if (!bytes.empty()) std::memcpy(&otherwise, bytes.data(), sizeof(T));
    return otherwise;
  }
  // The elements of a vector, in place. They may be misaligned.
  absl::string_view elements(Field field, size_t width = 1) const;
  std::string copy(Field field, size_t width = 1) const;
  template <class T>
  std::vector<T> list(Field field) const {
    const absl::string_view bytes = elements(field, sizeof(T));
    if (bytes.empty() || !source_->spend(bytes.size())) return {};
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }
  Table table(Field field) const { return {source_, follow(place_of(field), field), field}; }

  // What read(table) gives for each of a vector of tables. An error says "WHAT INDEX".
  template <class Read>
  auto map(Field field, const char* what, Read read) const {
    const absl::string_view offsets = elements(field, sizeof(uint32_t));
    std::vector<decltype(read(*this))> results;
    for (size_t at = 0; at < offsets.size() && source_->ok(); at += sizeof(uint32_t)) {
      const size_t place = offsets.data() + at - source_->bytes_.data();
      results.push_back(read(Table(source_, follow(place, field), field)));
      source_->add_context(what, results.size() - 1);
    }
    return results;
  }

  // For a table of an unknown type.
  struct Slot {
    uint16_t id;
    uint8_t width;  // At least that of the field. The rest is padding.
    bool may_be_offset;
  };
  std::vector<Slot> slots() const;
  absl::string_view inline_bytes(Field field, size_t size) const;

 private:
  friend class TableSource;

  Table(TableSource* source, size_t start, Field parent);
  const flatbuffers::Table& raw() const;
  // Each is 0 if there is no such thing.
  size_t place_of(Field field) const;
  size_t follow(size_t place, Field field) const;
  void fail_at(size_t place, Field field) const;

  TableSource* source_;
  size_t start_;
};

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_FILE_TABLE_H_
