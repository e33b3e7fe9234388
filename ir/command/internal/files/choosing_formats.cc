// The members of Invocation that pick a format for a file.
#include <algorithm>
#include <filesystem>
#include <istream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/command/invocation.h"

namespace coco {
namespace {

using internal::quote;

std::string extension_of(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  return absl::AsciiStrToLower(absl::StripPrefix(extension, "."));
}

// The last of that name that can do it. Null if there is none, and then `known` lists those that
// can.
const FileFormat* find_format(const CommandOptions& options, absl::string_view name, bool to_write,
                              std::string& known) {
  const FileFormat* found = nullptr;
  std::vector<absl::string_view> names;
  for (const FileFormat& format : options.formats) {
    if (to_write ? !format.write : !format.read) continue;
    if (format.name == name) found = &format;
    if (std::find(names.begin(), names.end(), format.name) == names.end())
      names.emplace_back(format.name);
  }
  known = absl::StrJoin(names, ", ");
  return found;
}

}  // namespace

absl::StatusOr<Module> Invocation::read_model(const std::string& path) {
  // An ONNX file starts with the tag of its IR version, which is no printable character.
  constexpr char kOnnxStart = 0x08;
  const auto format_of_pipe = [&] { return console_.in.peek() == kOnnxStart ? "onnx" : "coco"; };
  const std::string name = value("format", path == "-" ? format_of_pipe() : extension_of(path));
  format_read_ = name;
  std::string known;
  if (const FileFormat* format = find_format(options_, name, /*to_write=*/false, known)) {
    return format->read(*this, path);
  }
  if (has("format")) {
    return misuse("there is no format ", quote(name), ", expected one of: ", known);
  }
  return misuse("cannot tell the format of ", quote(path),
                ", expected an extension or a --format that is one of: ", known);
}

absl::Status Invocation::write_model(const Module& module, const std::string& path) {
  const std::string name = value("to", path == "-" ? format_read_ : extension_of(path));
  std::string known;
  if (const FileFormat* format = find_format(options_, name, /*to_write=*/true, known))
    return format->write(*this, module, path);
  if (has("to") || path == "-")
    return misuse("cannot write the format ", quote(name),
                  ", expected a --to that is one of: ", known);
  return misuse("cannot write a model to ", quote(path),
                ", expected an extension that is one of: ", known);
}

}  // namespace coco
