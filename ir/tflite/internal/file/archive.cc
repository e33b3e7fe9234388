#include "coco/ir/tflite/internal/file/archive.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

namespace coco::internal::tflite {
namespace {

template <class T>
T number_at(absl::string_view bytes, size_t place) {
  T number = 0;
  std::memcpy(&number, bytes.data() + place, sizeof number);
  return number;
}

struct Directory {
  size_t start;                 // Of the first member.
  uint32_t stated_start;        // What the offsets call that place.
  std::vector<size_t> offsets;  // The places that hold one.
};

// The layouts are those of sections 4.3.12 and 4.3.16 of the zip specification.
std::optional<Directory> read_directory(absl::string_view bytes) {
  constexpr size_t kEndRecord = 22;
  constexpr size_t kMemberRecord = 46;
  const size_t tail = bytes.size() - std::min<size_t>(bytes.size(), kEndRecord + 0xffff);
  const size_t found = bytes.substr(tail).rfind("PK\5\6");
  const size_t end = tail + found;
  if (found == absl::string_view::npos || end + kEndRecord > bytes.size() ||
      end + kEndRecord + number_at<uint16_t>(bytes, end + 20) != bytes.size() ||
      number_at<uint32_t>(bytes, end + 12) > end)
    return std::nullopt;
  const size_t first_record = end - number_at<uint32_t>(bytes, end + 12);
  const auto stated = number_at<uint32_t>(bytes, end + 16);
  Directory directory{0, stated, {end + 16}};
  for (size_t at = first_record; at < end;) {
    if (at + kMemberRecord > end || bytes.substr(at, 4) != "PK\1\2") return std::nullopt;
    directory.offsets.push_back(at + 42);
    directory.stated_start = std::min(directory.stated_start, number_at<uint32_t>(bytes, at + 42));
    at += kMemberRecord + number_at<uint16_t>(bytes, at + 28) +
          number_at<uint16_t>(bytes, at + 30) + number_at<uint16_t>(bytes, at + 32);
  }
  if (stated - directory.stated_start > first_record) return std::nullopt;
  directory.start = first_record - (stated - directory.stated_start);
  return directory;
}

}  // namespace

absl::string_view find_archive(absl::string_view file) {
  const std::optional<Directory> directory = read_directory(file);
  return directory ? file.substr(directory->start) : "";
}

std::string archive_at(absl::string_view archive, size_t start) {
  std::string moved(archive);
  const std::optional<Directory> directory = read_directory(archive);
  if (!directory) return moved;
  for (const size_t place : directory->offsets) {
    const auto offset = static_cast<uint32_t>(number_at<uint32_t>(archive, place) -
                                              directory->stated_start + directory->start + start);
    std::memcpy(&moved[place], &offset, sizeof offset);
  }
  return moved;
}

}  // namespace coco::internal::tflite
