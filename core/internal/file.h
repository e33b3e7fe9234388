// Reading, mapping and replacing files. Each error names the file and the system's reason.
#ifndef COCO_CORE_INTERNAL_FILE_H_
#define COCO_CORE_INTERNAL_FILE_H_

#include <cstdio>
#include <memory>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace coco::internal {

// Bytes that stay valid while a copy of `owner` lives.
struct SharedBytes {
  absl::string_view bytes;
  std::shared_ptr<const void> owner;
};

// Also reads pipes and devices.
absl::StatusOr<std::string> read_file(const std::string& path);

// Maps a regular file, read-only, at a page boundary. The bytes survive the file being removed or
// replaced by a FileWriter, but not being changed in place.
absl::StatusOr<SharedBytes> map_file(const std::string& path);

// `path` after following symbolic links, even to a file that does not exist yet.
std::string follow_links(const std::string& path);

// Replaces a file all at once: until commit() succeeds, whatever was there stays as it was, even if
// the process is killed. It keeps the file's permissions, and any link to it. A pipe or a device is
// written directly.
class FileWriter {
 public:
  static absl::StatusOr<std::unique_ptr<FileWriter>> open(const std::string& path);
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  // Discards what has not been committed.
  ~FileWriter();

  absl::Status write(absl::string_view bytes);
  // Puts the bytes on disk, and gives back the descriptor. It is optional.
  absl::Status close();
  // Call it once, and only if all before it succeeded.
  absl::Status commit();

 private:
  explicit FileWriter(std::string path) : path_(std::move(path)) {}

  std::string path_;
  std::string target_;     // Where path_ leads.
  std::string temporary_;  // Empty if there is nothing to rename.
  std::FILE* file_ = nullptr;
  bool is_closed_ = false;  // And not yet committed.
};

// Makes the folder if need be, and has `write` fill the file of each name, given its index. No file
// is replaced until all are written, so a full disk changes nothing. One is open at a time.
absl::Status write_files(const std::string& folder, absl::Span<const std::string> names,
                         absl::FunctionRef<absl::Status(size_t, FileWriter&)> write);

// One FileWriter, from start to finish.
absl::Status write_file(const std::string& path, absl::string_view bytes);

}  // namespace coco::internal

#endif  // COCO_CORE_INTERNAL_FILE_H_
