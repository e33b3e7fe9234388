#ifndef COCO_IR_TEXT_INTERNAL_LEXING_SOURCE_H_
#define COCO_IR_TEXT_INTERNAL_LEXING_SOURCE_H_

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/core/location.h"
#include "coco/core/status.h"

namespace coco::internal {

// A named UTF-8 text that is being read, and the messages that point into it. Offsets are in bytes
// and columns in characters. For one thread at a time: it indexes its lines on first use.
class Source {
 public:
  // Drops a byte order mark, and refuses UTF-16 and UTF-32.
  static absl::StatusOr<Source> create(std::string name, std::string text);

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }

  // O(log n).
  Location location(size_t offset) const;

  // Three lines, with no final newline:
  //
  //   net.py:2:10: SEVERITY: MESSAGE
  //     return Relu(x)
  //            ^
  std::string diagnostic(size_t offset, absl::string_view severity,
                         absl::string_view message) const;

  template <class... Pieces>
  [[gnu::cold, gnu::noinline]] absl::Status error(size_t offset, const Pieces&... pieces) const {
    return error_with_excerpt(offset, absl::StrCat(pieces...));
  }
  // `status`, followed by a note that points here.
  absl::Status add_note(const absl::Status& status, size_t offset, absl::string_view note) const;

 private:
  Source(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {}
  absl::Status error_with_excerpt(size_t offset, absl::string_view message) const;
  size_t line_index(size_t offset) const;

  std::string name_;
  std::string text_;
  mutable std::vector<size_t> line_starts_;
  mutable std::vector<size_t> continuation_bytes_;  // Those that start no character.
};

}  // namespace coco::internal

#endif  // COCO_IR_TEXT_INTERNAL_LEXING_SOURCE_H_
