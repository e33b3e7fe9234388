#include "files.h"

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "child.h"
#include "coco/core/internal/file.h"
#include "coco/core/status.h"
#include "coco/ir/onnx/internal/proto/wire.h"
#include "coco/test/support/folder.h"

namespace coco::test {

std::string repeat(absl::string_view text, int count) {
  std::string repeated;
  for (int i = 0; i < count; ++i) {
    repeated +=
        absl::StrReplaceAll(text, {{"$this", absl::StrCat(i)}, {"$next", absl::StrCat(i + 1)}});
  }
  return repeated;
}

std::string field(int number, int64_t value) {
  internal::onnx::Output output;
  output.add_integer(number, value);
  return output.to_string();
}

std::string field(int number, const std::string& bytes) {
  internal::onnx::Output output;
  output.add_bytes(number, bytes);
  return output.to_string();
}

std::string onnx_model(const std::string& graph) {
  return field(1, 10) + field(7, graph) + field(8, field(2, 21)) +
         field(8, field(1, "f") + field(2, 1));
}

std::string npy_header(absl::string_view shape) {
  const std::string text =
      absl::StrCat("{'descr': '<f4', 'fortran_order': True, 'shape': (", shape, ")}\n");
  std::string header("\x93NUMPY\2\0", 8);
  for (int shift = 0; shift < 32; shift += 8) header += static_cast<char>(text.size() >> shift);
  return header + text;
}

std::string try_file(const std::string& name, absl::string_view contents,
                     absl::string_view arguments, uint64_t memory) {
  const Folder folder;
  const auto run = [&] {
    std::filesystem::current_path(folder / ".");
    COCO_RETURN_IF_ERROR(internal::write_file("any.coco", "graph(%x: ?) { return %x }"));
    COCO_RETURN_IF_ERROR(internal::write_file(name, contents));
    return command(absl::StrReplaceAll(arguments, {{"$", name}}));
  };
  return in_child(run, memory);
}

}  // namespace coco::test
