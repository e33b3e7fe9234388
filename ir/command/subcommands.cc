#include "coco/ir/command/subcommands.h"

#include <cstdint>
#include <limits>
#include <string>

#include "coco/ir/command/dims.h"
#include "coco/ir/command/entry.h"
#include "coco/ir/command/formats.h"
#include "coco/ir/text/graphviz.h"
#include "coco/ir/text/module_text.h"

namespace coco::internal {
namespace {

absl::Status print_command(Invocation& invocation) {
  const std::string path = invocation.value("output", "-");
  if (path != "-" && invocation.has("full")) {
    return invocation.misuse("--full is for standard output: a file always keeps every element");
  }
  if (path == "-" && !invocation.has("full")) invocation.set_only_shows();
  COCO_ASSIGN_OR_RETURN(const Module module, read_model(invocation));
  if (path != "-") return write_model(invocation, module, path);
  PrintOptions options;
  if (invocation.has("full")) options.max_elements = std::numeric_limits<int64_t>::max();
  COCO_ASSIGN_OR_RETURN(const std::string text, print_module(module, options));
  return invocation.write_output(text);
}

// Reading a model defines its functions, and defining one verifies it.
absl::Status verify_command(Invocation& invocation) { return read_model(invocation).status(); }

absl::Status convert_command(Invocation& invocation) {
  if (!invocation.has("output")) return invocation.misuse("found no -o, expected a file to write");
  if (!invocation.has("dim")) {
    COCO_ASSIGN_OR_RETURN(const Module module, read_model(invocation));
    return write_model(invocation, module, invocation.value("output"));
  }
  COCO_ASSIGN_OR_RETURN(Entry entry, Entry::read(invocation));
  COCO_RETURN_IF_ERROR(entry.edit(
      [&](Graph& graph, const SymbolTable& /*symbols*/) { return bind_dims(invocation, graph); }));
  return write_model(invocation, entry.module(), invocation.value("output"));
}

absl::Status dot_command(Invocation& invocation) {
  invocation.set_only_shows();
  COCO_ASSIGN_OR_RETURN(const Entry entry, Entry::read(invocation));
  COCO_ASSIGN_OR_RETURN(const auto graph, entry.flat_graph());
  COCO_RETURN_IF_ERROR(bind_dims(invocation, *graph));
  return invocation.write_output(to_dot(*graph));
}

constexpr Subcommand kSubcommands[] = {
    {"print", "MODEL", "output, format, full", "Print the model as text, or save it with -o.",
     print_command},
    {"convert", "MODEL", "output, format, method, dim", "Write it to -o, as .coco or .onnx.",
     convert_command},
    {"opt", "MODEL", "output, format, method, dim, passes, check, stats, print-before, print-after",
     "Optimise it, and write it to -o.", opt_command},
    {"verify", "MODEL", "format", "Check the model, and say nothing if it is valid.",
     verify_command},
    {"stats", "MODEL", "output, format, method, dim", "Count its ops and weights.", stats_command},
    {"dot", "MODEL", "output, format, method, dim", "Draw it, for Graphviz.", dot_command},
    {"run", "MODEL [[NAME=]FILE...]", "output, format, method, dim, seed",
     "Run it on .npy or .pb files, or random inputs. With -o, write its outputs to that folder.",
     run_model_command},
};

}  // namespace

absl::Span<const Subcommand> subcommands() { return kSubcommands; }

}  // namespace coco::internal
