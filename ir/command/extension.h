// What a program adds to the command: subcommands, their flags, and formats of file.
#ifndef COCO_IR_COMMAND_EXTENSION_H_
#define COCO_IR_COMMAND_EXTENSION_H_

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace coco {

class Invocation;  // In invocation.h.
class Module;

struct Flag {
  // Those that Invocation and EntryPoint read. They know them by name, so yours need other names.
  static Flag output();
  static Flag format();
  static Flag method();
  static Flag dim();
  static Flag input_shape();
  static Flag inputs();
  static Flag outputs();
  static Flag to();
  static Flag channels_last();
  static Flag allow_lossy();
  static Flag data();  // For read_dataset().

  std::string name;   // "budget", for --budget.
  std::string value;  // What help calls its value. It is empty for a switch.
  std::string help;
  std::string short_form{};  // "-b".
};

struct Subcommand {
  std::string name;
  std::string operands;  // As help shows them: "MODEL".
  std::string summary;
  std::vector<Flag> flags;  // It has --help too.
  // An error is printed, and gives the exit status 1, or 2 if it came from Invocation::misuse.
  std::function<absl::Status(Invocation&)> run;
  size_t min_operands = 1;
  size_t max_operands = 1;
};

struct FileFormat {
  std::string name;  // Also its extension, in lower case and with no dot.
  // Either may be empty. The path is "-" for standard input or output, which Invocation::read and
  // Invocation::write know.
  std::function<absl::StatusOr<Module>(Invocation&, const std::string& path)> read{};
  std::function<absl::Status(Invocation&, const Module&, const std::string& path)> write{};
};

std::vector<Subcommand> builtin_subcommands();
std::vector<FileFormat> builtin_formats();

}  // namespace coco

#endif  // COCO_IR_COMMAND_EXTENSION_H_
