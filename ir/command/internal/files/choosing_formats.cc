// The members of Invocation that pick a format for a file.
#include <algorithm>
#include <filesystem>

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
  const std::string name = value("format", path == "-" ? "coco" : extension_of(path));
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
  std::string known;
  if (const FileFormat* format =
          find_format(options_, extension_of(path), /*to_write=*/true, known)) {
    return format->write(*this, module, path);
  }
  return misuse("cannot write a model to ", quote(path),
                ", expected an extension that is one of: ", known);
}

}  // namespace coco
