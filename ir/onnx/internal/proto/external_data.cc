#include "coco/ir/onnx/internal/proto/external_data.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "absl/strings/numbers.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/core/status.h"
#include "coco/ir/onnx/internal/proto/fields.h"

namespace coco::internal::onnx {
namespace {

namespace fs = std::filesystem;

constexpr size_t kPage = 4096;

fs::path resolved(const fs::path& path) {
  std::error_code ignored;  // The path is then empty, which is inside nothing.
  return fs::weakly_canonical(path, ignored);
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace

absl::StatusOr<SharedBytes> ExternalReader::map(absl::string_view location) {
  if (const auto found = files_.find(location); found != files_.end()) return found->second;
  if (model_path_.empty())
    return error("its data is in ", quote(location), ", but the model was not read from a file");
  const fs::path relative = std::string(location);
  const fs::path folder = fs::path(model_path_).parent_path();
  const fs::path path = folder / relative;
  // Download caches link both the model and its data into one other folder.
  const bool stays = relative.is_relative() && location.find('\0') == location.npos &&
                     is_inside(relative.lexically_normal(), ".") &&
                     (is_inside(resolved(path), resolved(folder / ".")) ||
                      is_inside(resolved(path), resolved(model_path_).parent_path()));
  if (!stays) {
    return error("its data is in ", quote(location), ", expected a file inside the model's folder");
  }
  absl::StatusOr<SharedBytes> file = map_file(path);
  if (!file.ok()) return with_context(file.status(), "its external data is missing");
  return files_[std::string(location)] = *std::move(file);
}

absl::StatusOr<SharedBytes> ExternalReader::read(const Message& tensor, size_t size) {
  absl::string_view location;
  size_t offset = 0;
  for (const Field& field : tensor) {
    if (field.number != InTensor::kExternalData) continue;
    COCO_ASSIGN_OR_RETURN(const Message entry, Message::parse(field.bytes));
    const absl::string_view key = entry.bytes(InEntry::kKey);
    const absl::string_view value = entry.bytes(InEntry::kValue);
    if (key == "location") location = value;
    size_t* number = key == "offset" ? &offset : key == "length" ? &size : nullptr;
    if (number && !absl::SimpleAtoi(value, number))
      return error("its ", key, " is ", quote(value), ", expected a number of bytes");
  }
  COCO_ASSIGN_OR_RETURN(SharedBytes file, map(location));
  if (offset > file.bytes.size() || size > file.bytes.size() - offset) {
    return error("its data is ", count_of(size, "byte"), " at offset ", offset, " of ",
                 quote(location), ", which has only ", file.bytes.size());
  }
  file.bytes = file.bytes.substr(offset, size);
  return file;
}

void ExternalWriter::add(const Tensor& tensor, Output& proto) {
  const absl::string_view bytes = tensor.bytes();
  const size_t alignment = bytes.size() < kPage ? 64 : kPage;
  const auto [place, is_new] = offsets_.try_emplace(
      {bytes.data(), bytes.size()}, (size_ + alignment - 1) / alignment * alignment);
  if (is_new) {
    tensors_.emplace_back(place->second, tensor);
    size_ = place->second + bytes.size();
  }
  const auto add_entry = [&](absl::string_view key, absl::string_view value) {
    Output entry;
    entry.add_bytes(InEntry::kKey, key);
    entry.add_bytes(InEntry::kValue, value);
    proto.add_message(InTensor::kExternalData, entry);
  };
  add_entry("location", location_);
  add_entry("offset", absl::StrCat(place->second));
  add_entry("length", absl::StrCat(bytes.size()));
  proto.add_integer(InTensor::kDataLocation, 1);
}

absl::Status ExternalWriter::write(Sink sink) const {
  size_t written = 0;
  for (const auto& [offset, tensor] : tensors_) {
    COCO_RETURN_IF_ERROR(sink(std::string(offset - written, '\0')));
    COCO_RETURN_IF_ERROR(sink(tensor.bytes()));
    written = offset + tensor.bytes().size();
  }
  return absl::OkStatus();
}

}  // namespace coco::internal::onnx
