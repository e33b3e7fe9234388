#include "coco/ir/command/command.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "coco/core/text.h"
#include "coco/ir/command/invocation.h"
#include "coco/ir/command/subcommands.h"
#include "coco/ir/text/module_text.h"

namespace coco {
namespace {

using internal::Invocation;
using internal::Subcommand;

constexpr char kVersion[] = "0.1.0";

std::string general_help(const std::string& program) {
  std::string text = absl::StrCat("usage: ", program, " COMMAND MODEL [OPTIONS]\n\n");
  for (const Subcommand& subcommand : internal::subcommands()) {
    absl::StrAppendFormat(&text, "  %-8s %s\n", subcommand.name, subcommand.summary);
  }
  return absl::StrCat(text, "\nA model's format follows its extension, and - is standard input.\n",
                      "For a command's options, run '", program, " COMMAND --help'.\n");
}

std::string help(const std::string& program, const Subcommand& subcommand) {
  return absl::StrCat("usage: ", program, " ", subcommand.name, " ", subcommand.operands,
                      " [OPTIONS]\n\n", subcommand.summary, "\n\n",
                      internal::describe_flags(subcommand.flags));
}

absl::Status dispatch(absl::Span<const std::string> arguments, Invocation& invocation) {
  const std::string& program = invocation.options().name;
  std::ostream& out = invocation.console().out;
  if (arguments.empty()) return invocation.misuse("no command is given");
  const std::string& name = arguments[0];
  if (name == "--help" || name == "-h" || name == "help") {
    out << general_help(program);
    return absl::OkStatus();
  }
  if (name == "--version") {
    out << "coco " << kVersion << ", format version " << kFormatVersion << '\n';
    return absl::OkStatus();
  }

  std::vector<std::string> names;
  for (const Subcommand& subcommand : internal::subcommands()) {
    names.emplace_back(subcommand.name);
    if (name != subcommand.name) continue;
    COCO_RETURN_IF_ERROR(invocation.parse(arguments.subspan(1), subcommand.flags));
    if (invocation.has("help")) {
      out << help(program, subcommand);
      return absl::OkStatus();
    }
    const size_t count = invocation.operands().size();
    if (count == 0 || (count > 1 && !absl::StrContains(subcommand.operands, "..."))) {
      return invocation.misuse("found ", internal::count_of(count, "file"), ", expected ",
                               subcommand.operands);
    }
    return subcommand.run(invocation);
  }
  return invocation.misuse("there is no command ", internal::quote(name),
                           internal::did_you_mean(name, names));
}

// A message that points into a source has its own "PLACE: error:".
std::string error_text(const std::string& program, absl::string_view message, bool has_color) {
  constexpr absl::string_view kMark = ": error: ";
  const bool is_marked = absl::StrContains(message.substr(0, message.find('\n')), kMark);
  std::string text = absl::StrCat(is_marked ? "" : program, is_marked ? "" : kMark, message, "\n");
  if (has_color) text.replace(text.find(kMark.data()), kMark.size(), ": \033[1;31merror:\033[0m ");
  return text;
}

}  // namespace

int run_command(absl::Span<const std::string> arguments, const Console& console,
                const CommandOptions& options) {
  Invocation invocation(options, console);
  absl::Status status = dispatch(arguments, invocation);
  if (!console.out.flush()) status.Update(error("cannot write to standard output"));
  if (status.ok()) return 0;
  console.err << error_text(options.name, status.message(), console.colors_errors);
  if (!invocation.is_misused()) return 1;
  console.err << "For usage, run '" << options.name << " --help'.\n";
  return 2;
}

int command_main(int argc, const char* const* argv, const CommandOptions& options) {
  const auto variable = [](const char* name) {
    return absl::NullSafeStringView(std::getenv(name));
  };
  const bool is_terminal = isatty(STDERR_FILENO) != 0 && variable("TERM") != "dumb";
  const bool has_color = is_terminal && variable("NO_COLOR").empty();
  const std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  return run_command(arguments, {std::cin, std::cout, std::cerr, has_color, is_terminal}, options);
}

}  // namespace coco
