#include "coco/ir/command/command.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/command/invocation.h"
#include "coco/ir/lower/layout.h"
#include "coco/ir/text/module_text.h"

namespace coco {
namespace {

constexpr char kVersion[] = "0.1.0";

// Those that no later one hides, in the order of their names' first appearance.
std::vector<const Subcommand*> visible_subcommands(const CommandOptions& options) {
  std::vector<const Subcommand*> visible;
  for (const Subcommand& subcommand : options.subcommands) {
    const auto is_namesake = [&](const Subcommand* other) {
      return other->name == subcommand.name;
    };
    const auto hidden = std::find_if(visible.begin(), visible.end(), is_namesake);
    (hidden == visible.end() ? visible.emplace_back() : *hidden) = &subcommand;
  }
  return visible;
}

std::string general_help(const CommandOptions& options) {
  std::string text = absl::StrCat("usage: ", options.name, " COMMAND MODEL [OPTIONS]\n\n");
  for (const Subcommand* subcommand : visible_subcommands(options)) {
    absl::StrAppendFormat(&text, "  %-8s %s\n", subcommand->name, subcommand->summary);
  }
  return absl::StrCat(
      text, "\nA model's format follows its extension, and - is standard input or output.\n",
      "For a command's options, run '", options.name, " COMMAND --help'.\n");
}

std::string help(const std::string& program, const Subcommand& subcommand,
                 absl::Span<const Flag> flags) {
  std::string text =
      absl::StrCat("usage: ", program, subcommand.name.empty() ? "" : " ", subcommand.name, " ",
                   subcommand.operands, " [OPTIONS]\n\n", subcommand.summary, "\n\n");
  for (const Flag& flag : flags) {
    const std::string usage = absl::StrCat(flag.short_form, flag.short_form.empty() ? "    " : ", ",
                                           "--", flag.name, " ", flag.value);
    absl::StrAppendFormat(&text, "  %-28s %s\n", usage, flag.help);
  }
  return text;
}

// An error that points into a source has its own "PLACE: error:".
std::string error_text(const std::string& program, const absl::Status& status, bool has_color) {
  constexpr absl::string_view kMark = ": error: ";
  const std::string place = location_of(status).to_string();
  std::string text = absl::StrCat(status.message(), "\n");
  size_t mark = place.empty() ? text.npos : text.find(absl::StrCat(place, kMark));
  if (mark == text.npos) {
    text = absl::StrCat(program, kMark, text);
    mark = program.size();
  } else {
    mark += place.size();
  }
  if (has_color) text.replace(mark, kMark.size(), ": \033[1;31merror:\033[0m ");
  return text;
}

}  // namespace

class internal::Dispatcher {
 public:
  Dispatcher(const CommandOptions& options, const Console& console)
      : invocation_(options, console) {}

  absl::Status run(absl::Span<const std::string> arguments) {
    std::ostream& out = invocation_.console().out;
    const std::vector<Subcommand>& all = invocation_.options().subcommands;
    if (all.size() == 1 && all[0].name.empty()) return run(all[0], arguments);
    if (arguments.empty()) return invocation_.misuse("no command is given");
    const std::string& name = arguments[0];
    if (name == "--help" || name == "-h" || name == "help") {
      out << general_help(invocation_.options());
      return absl::OkStatus();
    }
    if (name == "--version") {
      out << "coco " << kVersion << ", format version " << kFormatVersion << '\n';
      return absl::OkStatus();
    }
    std::vector<std::string> names;
    for (const Subcommand* subcommand : visible_subcommands(invocation_.options())) {
      if (name == subcommand->name) return run(*subcommand, arguments.subspan(1));
      names.push_back(subcommand->name);
    }
    return invocation_.misuse("there is no command ", quote(name), did_you_mean(name, names));
  }

  bool is_misused() const { return invocation_.is_misused_; }

 private:
  absl::Status run(const Subcommand& subcommand, absl::Span<const std::string> arguments) {
    COCO_CHECK(subcommand.run, "Subcommand", subcommand.name + " has no function");
    std::vector<Flag> flags = subcommand.flags;
    flags.push_back({"help", "", "show this help", "-h"});
    COCO_RETURN_IF_ERROR(invocation_.parse(arguments, flags));
    if (invocation_.has("help")) {
      invocation_.console().out << help(invocation_.options().name, subcommand, flags);
      return absl::OkStatus();
    }
    const size_t count = invocation_.operands().size();
    if (count < subcommand.min_operands || count > subcommand.max_operands)
      return invocation_.misuse("found ", count_of(count, "file"), ", expected ",
                                subcommand.operands.empty() ? "none" : subcommand.operands);
    return subcommand.run(invocation_);
  }

  Invocation invocation_;
};

PassManager internal::command_passes() {
  return builtin_passes().add(channels_last_pass()).add(channels_first_pass());
}

int run_command(absl::Span<const std::string> arguments, const Console& console,
                const CommandOptions& options) {
  internal::Dispatcher dispatcher(options, console);
  absl::Status status = dispatcher.run(arguments);
  if (!console.out.flush()) status.Update(error("cannot write to standard output"));
  if (status.ok()) return 0;
  console.err << error_text(options.name, status, console.colors_errors);
  if (!dispatcher.is_misused()) return 1;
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
