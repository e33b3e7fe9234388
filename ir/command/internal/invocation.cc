#include "coco/ir/command/invocation.h"

#include <istream>
#include <memory>
#include <ostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "coco/core/internal/file.h"
#include "coco/core/internal/text/quoting.h"

namespace coco {

using internal::did_you_mean;
using internal::quote;

Flag Flag::output() { return {"output", "PATH", "where to write", "-o"}; }
Flag Flag::format() {
  return {"format", "NAME", "the model's format, if its extension does not say"};
}
Flag Flag::method() {
  return {"method", "NAME", "the method or function to use, in place of forward"};
}
Flag Flag::dim() { return {"dim", "NAME=SIZE", "a size for a symbol; repeatable"}; }
Flag Flag::input_shape() {
  return {"input-shape", "NAME=SIZES", "the shape of an input, as in x=1,3,48,192; repeatable"};
}
Flag Flag::inputs() {
  return {"inputs", "NAMES", "cut the model, so that it starts at these values"};
}
Flag Flag::outputs() {
  return {"outputs", "NAMES", "cut the model, so that it ends at these values"};
}
Flag Flag::to() { return {"to", "NAME", "the format to write, if the extension does not say"}; }

Flag Flag::channels_last() {
  return {"channels-last", "NAME", "give that input or output its channels last; repeatable"};
}
Flag Flag::allow_lossy() {
  return {"allow-lossy", "", "run the passes and rules that may change the numbers"};
}
Flag Flag::data() {
  return {"data", "[NAME=]FOLDER", "real samples of an input, as .npy files; repeatable"};
}

absl::Status Invocation::parse(absl::Span<const std::string> arguments,
                               absl::Span<const Flag> flags) {
  bool only_operands = false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    if (only_operands || argument.size() < 2 || argument[0] != '-') {
      operands_.push_back(argument);
      continue;
    }
    only_operands = argument == "--";
    if (only_operands) continue;

    const size_t equals = argument.find('=');
    const std::string given = argument.substr(0, equals);
    const Flag* found = nullptr;
    std::vector<std::string> spellings;
    for (const Flag& flag : flags) {
      spellings.push_back(absl::StrCat("--", flag.name));
      if (given == spellings.back() || given == flag.short_form) found = &flag;
    }
    if (!found) return misuse("there is no option ", quote(given), did_you_mean(given, spellings));

    std::string value;
    if (equals != std::string::npos) {
      if (found->value.empty()) return misuse(given, " takes no value");
      value = argument.substr(equals + 1);
    } else if (!found->value.empty() && i + 1 < arguments.size()) {
      value = arguments[++i];
    }
    if (value.empty() && !found->value.empty())
      return misuse(given, " needs a value: ", found->value);
    flags_.emplace_back(found->name, std::move(value));
  }
  return absl::OkStatus();
}

std::string Invocation::value(absl::string_view flag, absl::string_view otherwise) const {
  return has(flag) ? values(flag).back() : std::string(otherwise);
}

std::vector<std::string> Invocation::values(absl::string_view flag) const {
  std::vector<std::string> found;
  for (const auto& [name, value] : flags_) {
    if (name == flag) found.push_back(value);
  }
  return found;
}

std::vector<std::string> Invocation::split_values(absl::string_view flag) const {
  std::vector<std::string> items;
  for (const std::string& list : values(flag)) {
    for (const absl::string_view item : absl::StrSplit(list, ',', absl::SkipWhitespace()))
      items.emplace_back(absl::StripAsciiWhitespace(item));
  }
  return items;
}

internal::Purpose& internal::purpose_of(Invocation& invocation) { return invocation.purpose_; }

absl::StatusOr<std::string> Invocation::read(const std::string& path) {
  if (path != "-") return internal::read_file(path);
  if (std::exchange(has_read_input_, true)) return misuse("standard input is named twice");
  std::string bytes;
  for (char piece[1 << 14]; console_.in;) {
    console_.in.read(piece, sizeof piece);
    bytes.append(piece, console_.in.gcount());
  }
  if (console_.in.bad()) return error("cannot read standard input");
  return bytes;
}

absl::Status Invocation::write(const std::string& path, absl::string_view bytes) const {
  if (path != "-") return internal::write_file(path, bytes);
  console_.out << bytes;
  return absl::OkStatus();
}

absl::Status Invocation::write_folder(const std::string& folder, absl::Span<const File> files) {
  std::vector<std::string> names;
  for (const File& file : files) names.push_back(file.name);
  return internal::write_files(folder, names, [&](size_t i, internal::FileWriter& file) {
    return file.write(files[i].bytes);
  });
}

void Invocation::warn(absl::string_view warning) const {
  console_.err << options_.name << ": warning: " << warning << '\n';
}

UnitOptions Invocation::unit_options() const {
  return {std::make_shared<Backend>(options_.backend), options_.pre_optimize};
}

}  // namespace coco
