// The subcommands that only look at a model: print, verify and dot.
#include <cstdint>
#include <limits>
#include <string>

#include "coco/ir/command/entry_point.h"
#include "coco/ir/command/internal/subcommands/subcommands.h"
#include "coco/ir/text/graphviz.h"
#include "coco/ir/text/module_text.h"

namespace coco::internal {

absl::Status print_command(Invocation& invocation) {
  const std::string path = invocation.value("output", "-");
  if (path != "-" && invocation.has("full")) {
    return invocation.misuse("--full is for standard output: a file always keeps every element");
  }
  if (path == "-" && !invocation.has("full")) purpose_of(invocation) = Purpose::kShow;
  COCO_ASSIGN_OR_RETURN(const Module module, invocation.read_model(invocation.operands()[0]));
  if (path != "-") return invocation.write_model(module, path);
  PrintOptions options;
  options.notes = invocation.has("notes") || invocation.has("full");
  if (invocation.has("full")) options.max_elements = std::numeric_limits<int64_t>::max();
  COCO_ASSIGN_OR_RETURN(const std::string text, print_module(module, options));
  return invocation.write_output(text);
}

// Reading a model defines its functions, and defining one verifies it.
absl::Status verify_command(Invocation& invocation) {
  purpose_of(invocation) = Purpose::kVerify;
  return invocation.read_model(invocation.operands()[0]).status();
}

absl::Status dot_command(Invocation& invocation) {
  purpose_of(invocation) = Purpose::kShow;
  COCO_ASSIGN_OR_RETURN(const EntryPoint entry, EntryPoint::read(invocation));
  COCO_ASSIGN_OR_RETURN(const auto graph, entry.flat_graph());
  COCO_RETURN_IF_ERROR(apply_shape_flags(invocation, *graph));
  return invocation.write_output(to_dot(*graph));
}

}  // namespace coco::internal
