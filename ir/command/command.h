// The `coco` command as a library, for building it with your own ops, passes, backend,
// subcommands, formats and targets.
#ifndef COCO_IR_COMMAND_COMMAND_H_
#define COCO_IR_COMMAND_COMMAND_H_

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "coco/ir/command/extension.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/graph/symbol_table.h"
#include "coco/ir/lower/target.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/tflite/custom.h"

namespace coco {

namespace internal {
PassManager command_passes();
}

struct CommandOptions {
  // What help and messages call the program.
  std::string name = "coco";
  OpSet ops = builtin_ops();
  Backend backend = cpu::backend();
  // For `opt`, which runs the pipeline "default" unless told otherwise. They are builtin_passes(),
  // "channels-last" and "channels-first".
  PassManager passes = internal::command_passes();
  // Edits a copy of each graph before it is compiled to run.
  std::function<absl::Status(Graph&, const SymbolTable&)> pre_optimize;
  // In each, a later one hides an earlier one of the same name. If there is one subcommand, and it
  // has no name, it is the whole program.
  std::vector<Subcommand> subcommands = builtin_subcommands();
  std::vector<FileFormat> formats = builtin_formats();
  // For `lower`, besides "cpu", which is what `backend` runs, "tflite", "tflite-micro", and
  // "onnx:13" and the like.
  std::vector<Target> targets{};
  // For reading and writing .tflite files.
  TfliteCustomOperators tflite_custom_operators{};
};

// The whole of main(). Returns 0 for success, 1 for bad input and 2 for bad usage.
int command_main(int argc, const char* const* argv, const CommandOptions& options = {});

struct Console {
  std::istream& in;
  std::ostream& out;
  std::ostream& err;
  bool colors_errors = false;
  bool shows_progress = false;
};

// The same on any streams. `arguments` are those after the program's name.
int run_command(absl::Span<const std::string> arguments, const Console& console,
                const CommandOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_COMMAND_COMMAND_H_
