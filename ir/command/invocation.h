#ifndef COCO_IR_COMMAND_INVOCATION_H_
#define COCO_IR_COMMAND_INVOCATION_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "coco/core/status.h"
#include "coco/ir/command/command.h"

namespace coco::internal {

// One use of a subcommand: its operands and flags, and where it reads and writes.
class Invocation {
 public:
  Invocation(const CommandOptions& options, const Console& console)
      : options_(options), console_(console) {}

  // `flags` lists those that are allowed besides --help: "output, format".
  absl::Status parse(absl::Span<const std::string> arguments, absl::string_view flags);

  const CommandOptions& options() const { return options_; }
  const Console& console() const { return console_; }
  const std::vector<std::string>& operands() const { return operands_; }

  bool has(absl::string_view flag) const { return !values(flag).empty(); }
  // The last one given.
  std::string value(absl::string_view flag, absl::string_view otherwise = "") const;
  std::vector<std::string> values(absl::string_view flag) const;

  // Says that the model will be shown and not changed, so the shapes that it declares do no harm.
  void set_only_shows() { only_shows_ = true; }
  bool only_shows() const { return only_shows_; }

  // A file, or standard input for "-".
  absl::StatusOr<std::string> read(const std::string& path);
  // Writes to the file that --output names, or else to standard output.
  absl::Status write_output(absl::string_view text) const;

  // An error in the command line, and not in what it names.
  template <class... Pieces>
  absl::Status misuse(const Pieces&... pieces) {
    is_misused_ = true;
    return error(pieces...);
  }
  bool is_misused() const { return is_misused_; }

 private:
  const CommandOptions& options_;
  const Console& console_;
  std::vector<std::string> operands_;
  std::vector<std::pair<absl::string_view, std::string>> flags_;
  bool has_read_input_ = false;
  bool is_misused_ = false;
  bool only_shows_ = false;
};

// A line of help for each of `flags`.
std::string describe_flags(absl::string_view flags);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INVOCATION_H_
