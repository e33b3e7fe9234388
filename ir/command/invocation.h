#ifndef COCO_IR_COMMAND_INVOCATION_H_
#define COCO_IR_COMMAND_INVOCATION_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "coco/core/status.h"
#include "coco/ir/command/command.h"
#include "coco/ir/module/module.h"

namespace coco {
class Invocation;

namespace internal {

class Dispatcher;

// What the subcommand does with its model, which the built-in formats make use of.
enum class Purpose : uint8_t {
  kCopy,      // It is read and written faithfully.
  kShow,      // It is only shown, so shapes that the file declares and nothing proves do no harm.
  kOptimize,  // It need not be written as it was read.
  kVerify,    // What breaks the format's rules is an error, even if a runtime would accept it.
};

Purpose& purpose_of(Invocation& invocation);

}  // namespace internal

// One use of a subcommand: its operands and flags, and where it reads and writes.
class Invocation {
 public:
  const CommandOptions& options() const { return options_; }
  const Console& console() const { return console_; }
  const std::vector<std::string>& operands() const { return operands_; }

  // Each takes a flag's name, without the dashes.
  bool has(absl::string_view flag) const { return !values(flag).empty(); }
  // The last one given.
  std::string value(absl::string_view flag, absl::string_view otherwise = "") const;
  std::vector<std::string> values(absl::string_view flag) const;
  // The same, each split at its commas.
  std::vector<std::string> split_values(absl::string_view flag) const;

  // A file, or standard input for "-".
  absl::StatusOr<std::string> read(const std::string& path);
  // Replaces a file all at once, or writes to standard output for "-".
  absl::Status write(const std::string& path, absl::string_view bytes) const;
  // Makes the folder if need be, and replaces no file in it until all have been written.
  struct File {
    std::string name;
    std::string bytes;
  };
  static absl::Status write_folder(const std::string& folder, absl::Span<const File> files);
  // Prints a line to standard error, after the program's name.
  void warn(absl::string_view warning) const;
  // Writes to the file that --output names, or else to standard output.
  absl::Status write_output(absl::string_view text) const {
    return write(value("output", "-"), text);
  }

  // In the format that --format or else the extension names.
  absl::StatusOr<Module> read_model(const std::string& path);
  // In the format that --to or else the extension names. For "-", that is the last one read.
  absl::Status write_model(const Module& module, const std::string& path);
  // For a module that a format makes: the command's backend and hook.
  UnitOptions unit_options() const;

  // An error in the command line, and not in what it names.
  template <class... Pieces>
  absl::Status misuse(const Pieces&... pieces) {
    is_misused_ = true;
    return error(pieces...);
  }

 private:
  friend class internal::Dispatcher;
  friend internal::Purpose& internal::purpose_of(Invocation& invocation);

  Invocation(const CommandOptions& options, const Console& console)
      : options_(options), console_(console) {}
  absl::Status parse(absl::Span<const std::string> arguments, absl::Span<const Flag> flags);

  const CommandOptions& options_;
  const Console& console_;
  std::vector<std::string> operands_;
  std::vector<std::pair<std::string, std::string>> flags_;
  internal::Purpose purpose_ = internal::Purpose::kCopy;
  std::string format_read_;
  bool has_read_input_ = false;
  bool is_misused_ = false;
};

}  // namespace coco

#endif  // COCO_IR_COMMAND_INVOCATION_H_
