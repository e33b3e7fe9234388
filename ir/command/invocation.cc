#include "coco/ir/command/invocation.h"

#include <istream>
#include <ostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "coco/core/file.h"
#include "coco/core/name_list.h"
#include "coco/core/text.h"

namespace coco::internal {
namespace {

struct Flag {
  absl::string_view name;
  absl::string_view short_form;
  absl::string_view value;  // What help calls it; empty for a switch.
  absl::string_view help;
};

constexpr Flag kFlags[] = {
    {"output", "-o", "PATH", "where to write"},
    {"format", "", "NAME", "the model's format, if its extension does not say"},
    {"method", "", "NAME", "the method or function to use, in place of forward"},
    {"full", "", "", "print every element of large tensors"},
    {"dim", "", "NAME=SIZE", "a size for a symbol; repeatable"},
    {"passes", "", "LIST", "passes and pipelines, with commas (default: default)"},
    {"check", "", "", "run each rewrite before and after, and undo any that differs"},
    {"stats", "", "", "list changes and time by pass and by rule"},
    {"print-before", "", "PASS", "print the graph before that pass, or all; repeatable"},
    {"print-after", "", "PASS", "the same, after it"},
    {"seed", "", "NUMBER", "the seed of random inputs (default 0)"},
    {"help", "-h", "", "show this help"},
};

bool is_allowed(const Flag& flag, absl::string_view flags) {
  return flag.name == "help" || find_name(flags, flag.name);
}

}  // namespace

absl::Status Invocation::parse(absl::Span<const std::string> arguments, absl::string_view flags) {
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
    for (const Flag& flag : kFlags) {
      if (!is_allowed(flag, flags)) continue;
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
    if (value.empty() && !found->value.empty()) return misuse(given, " needs a ", found->value);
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

absl::StatusOr<std::string> Invocation::read(const std::string& path) {
  if (path != "-") return read_file(path);
  if (std::exchange(has_read_input_, true)) return misuse("standard input is named twice");
  std::string bytes;
  for (char piece[1 << 14]; console_.in;) {
    console_.in.read(piece, sizeof piece);
    bytes.append(piece, console_.in.gcount());
  }
  if (console_.in.bad()) return error("cannot read standard input");
  return bytes;
}

absl::Status Invocation::write_output(absl::string_view text) const {
  if (const std::string path = value("output", "-"); path != "-") return write_file(path, text);
  console_.out << text;
  return absl::OkStatus();
}

std::string describe_flags(absl::string_view flags) {
  std::string text;
  for (const Flag& flag : kFlags) {
    if (!is_allowed(flag, flags)) continue;
    const std::string usage = absl::StrCat(flag.short_form, flag.short_form.empty() ? "    " : ", ",
                                           "--", flag.name, " ", flag.value);
    absl::StrAppendFormat(&text, "  %-20s %s\n", usage, flag.help);
  }
  return text;
}

}  // namespace coco::internal
