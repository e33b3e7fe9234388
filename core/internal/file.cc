#include "coco/core/internal/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <system_error>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "coco/core/check.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/status.h"

namespace coco::internal {
namespace {

absl::Status failure(absl::string_view verb, const std::string& path, int number = errno) {
  return {absl::ErrnoToStatusCode(number), absl::StrCat("cannot ", verb, " ", quote(path), ": ",
                                                        std::generic_category().message(number))};
}

class Descriptor {
 public:
  Descriptor(const std::string& path, int flags) : fd_(::open(path.c_str(), flags | O_CLOEXEC)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  int get() const { return fd_; }

 private:
  int fd_;
};

std::filesystem::path folder_of(const std::string& path) {
  return std::filesystem::path(path).parent_path() / ".";
}

}  // namespace

absl::StatusOr<std::string> read_file(const std::string& path) {
  const Descriptor file(path, O_RDONLY);
  struct stat info{};
  if (file.get() < 0 || fstat(file.get(), &info) != 0) return failure("read", path);
  std::string bytes(S_ISREG(info.st_mode) ? info.st_size + 1 : 4096, '\0');
  for (size_t size = 0;;) {
    if (size == bytes.size()) bytes.resize(2 * size);
    const ssize_t count = read(file.get(), &bytes[size], bytes.size() - size);
    if (count < 0 && errno != EINTR) return failure("read", path);
    if (count > 0) size += count;
    if (count == 0) {
      bytes.resize(size);
      return bytes;
    }
  }
}

absl::StatusOr<SharedBytes> map_file(const std::string& path) {
  const Descriptor file(path, O_RDONLY | O_NONBLOCK);  // Opening a pipe would wait.
  struct stat info{};
  if (file.get() < 0 || fstat(file.get(), &info) != 0) return failure("read", path);
  if (!S_ISREG(info.st_mode)) return error("cannot map ", quote(path), ": not a regular file");
  const auto size = static_cast<size_t>(info.st_size);
  if (size == 0) return SharedBytes{"", nullptr};
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (data == MAP_FAILED) return failure("map", path);
  return SharedBytes{{static_cast<const char*>(data), size},
                     {data, [size](void* mapped) { munmap(mapped, size); }}};
}

std::string follow_links(const std::string& path) {
  constexpr int kMostLinks = 40;  // After that, opening it reports the loop.
  std::filesystem::path target = path;
  std::error_code not_a_link;
  for (int i = 0; i < kMostLinks; ++i) {
    const std::filesystem::path next = std::filesystem::read_symlink(target, not_a_link);
    if (not_a_link) break;
    target = target.parent_path() / next;
  }
  return target;
}

absl::StatusOr<std::unique_ptr<FileWriter>> FileWriter::open(const std::string& path) {
  std::unique_ptr<FileWriter> writer(new FileWriter(path));
  struct stat info{};
  const bool exists = stat(path.c_str(), &info) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) return failure("write", path);
  if (exists && !S_ISREG(info.st_mode)) {
    writer->file_ = std::fopen(path.c_str(), "we");
    if (!writer->file_) return failure("write", path);
    return writer;
  }

  writer->target_ = follow_links(path);
  for (auto number = static_cast<uint32_t>(std::hash<std::string>()(path)); !writer->file_;
       ++number) {
    const std::string temporary = folder_of(writer->target_) /
                                  absl::StrCat(".coco-", getpid(), "-", absl::Hex(number), ".tmp");
    writer->file_ = std::fopen(temporary.c_str(), "wxe");
    if (!writer->file_ && errno != EEXIST) return failure("write", path);
    if (writer->file_) writer->temporary_ = temporary;
  }
  if (exists) {  // Only root can give a file away, and some file systems have no permissions.
    std::ignore = fchown(fileno(writer->file_), info.st_uid, info.st_gid);
    fchmod(fileno(writer->file_), info.st_mode & 0777);
  }
  return writer;
}

FileWriter::~FileWriter() {
  if (file_) std::fclose(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

absl::Status FileWriter::write(absl::string_view bytes) {
  COCO_CHECK(file_, "FileWriter::write", "the file has been committed");
  // Flushing shows a full disk now, before the caller has committed any other file.
  const bool is_written =
      bytes.empty() || (std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size() &&
                        std::fflush(file_) == 0);
  return is_written ? absl::OkStatus() : failure("write", path_);
}

absl::Status FileWriter::close() {
  COCO_CHECK(file_ && !std::ferror(file_), "FileWriter::close",
             "the file has been committed, or a write has failed");
  is_closed_ = (temporary_.empty() || fsync(fileno(file_)) == 0) &&
               std::fclose(std::exchange(file_, nullptr)) == 0;
  return is_closed_ ? absl::OkStatus() : failure("write", path_);
}

absl::Status FileWriter::commit() {
  if (!is_closed_) COCO_RETURN_IF_ERROR(close());
  is_closed_ = false;
  if (temporary_.empty()) return absl::OkStatus();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) return failure("write", path_);
  temporary_.clear();
  // Puts the rename on disk before any later one, where the file system can.
  const Descriptor folder(folder_of(target_), O_RDONLY);
  if (folder.get() >= 0) fsync(folder.get());
  return absl::OkStatus();
}

absl::Status write_files(const std::string& folder, absl::Span<const std::string> names,
                         absl::FunctionRef<absl::Status(size_t, FileWriter&)> write) {
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem) return error("cannot make the folder ", quote(folder), ": ", problem.message());
  std::vector<std::unique_ptr<FileWriter>> files(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    COCO_ASSIGN_OR_RETURN(files[i], FileWriter::open(std::filesystem::path(folder) / names[i]));
    COCO_RETURN_IF_ERROR(write(i, *files[i]));
    COCO_RETURN_IF_ERROR(files[i]->close());
  }
  for (const std::unique_ptr<FileWriter>& file : files) COCO_RETURN_IF_ERROR(file->commit());
  return absl::OkStatus();
}

absl::Status write_file(const std::string& path, absl::string_view bytes) {
  COCO_ASSIGN_OR_RETURN(const std::unique_ptr<FileWriter> writer, FileWriter::open(path));
  COCO_RETURN_IF_ERROR(writer->write(bytes));
  return writer->commit();
}

}  // namespace coco::internal
