#include "model_files.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/ops/quantization_notes.h"
#include "kernels.h"
#include "spelling.h"
#include "statements.h"

namespace emit_c {
namespace {

constexpr char kHeader[] = R"(/* Written by emit_c. */
#ifndef MODEL_H_
#define MODEL_H_

/* The arena is all the memory that the model writes. Align it as malloc would. */
#define MODEL_ARENA_BYTES $0

#define MODEL_INPUTS $1
#define MODEL_OUTPUTS $2
$3
#ifdef __cplusplus
extern "C" {
#endif

/* Fill each input, run, and read the outputs. A run overwrites the inputs, and filling them again
 * overwrites the outputs. An index that is out of range gives NULL. */
void* model_input(void* arena, int index);
void model_run(void* arena);
const void* model_output(void* arena, int index);

#ifdef __cplusplus
}
#endif

#endif
)";

constexpr char kSourceTop[] = R"(/* Written by emit_c. */
#include "model.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define AT(type, offset) ((type*)(void*)((unsigned char*)arena + (offset)))
)";

std::string describe_port(const char* side, size_t index, const std::string& name,
                          const coco::Value* value) {
  const std::string prefix = absl::StrCat("#define MODEL_", side, "_", index, "_");
  std::string text =
      absl::StrCat("\n", c_comment(absl::StrCat(value->type().to_string(), " ", name)), "\n",
                   prefix, "BYTES ", value->type().byte_size().value(), "\n");
  if (const std::optional<coco::QuantizationParams> own = coco::noted_quantization(value))
    absl::StrAppend(&text, prefix, "SCALE ", c_float(own->scale), "\n", prefix, "ZERO_POINT (",
                    own->zero_point, ")\n");
  return text;
}

template <class Values>
std::string port_function(const char* head, const Values& values, const coco::MemoryPlan& plan) {
  std::string cases;
  int index = 0;
  for (const coco::Value* value : values)
    cases +=
        absl::Substitute("    case $0: return AT(void, $1);\n", index++, plan.at(value).offset);
  return absl::Substitute(R"(
$0(void* arena, int index) {
  (void)arena;
  switch (index) {
$1    default: return NULL;
  }
}
)",
                          head, cases);
}

}  // namespace

std::string model_header(const coco::Graph& graph, const coco::MemoryPlan& plan) {
  std::string ports;
  for (size_t i = 0; i < graph.num_inputs(); ++i)
    ports += describe_port("INPUT", i, graph.input(i)->name(), graph.input(i));
  for (size_t i = 0; i < graph.num_outputs(); ++i)
    ports += describe_port("OUTPUT", i, graph.output_name(i), graph.output(i));
  return absl::Substitute(kHeader, plan.arena_bytes, graph.num_inputs(), graph.num_outputs(),
                          ports);
}

absl::StatusOr<std::string> model_source(const coco::Graph& graph, const coco::MemoryPlan& plan,
                                         const coco::Backend& backend) {
  Statements statements(graph, plan, backend);
  std::string code;  // Without the comments, in which a name could look like a call.
  std::string body;
  for (const coco::Op* op : graph.body()->ops()) {
    const absl::StatusOr<std::string> own = statements.code_for(op);
    if (!own.ok()) return coco::error_at(op, own.status());
    if (own->empty()) continue;
    code += *own;
    body += indented(absl::StrCat(c_comment(coco::describe(op)), "\n", *own));
  }
  return absl::StrCat(kSourceTop, kernels_for(code), statements.constants(),
                      port_function("void* model_input", graph.body()->arguments(), plan),
                      "\nvoid model_run(void* arena) {\n  (void)arena;\n", body, "}\n",
                      port_function("const void* model_output", graph.body()->outputs(), plan));
}

}  // namespace emit_c
