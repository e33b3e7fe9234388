// A whole compiler, from a float or int8 model to plain C. See docs/emitting.md.
//
//   emit_c model.tflite -o generated
#include <memory>
#include <ostream>
#include <string>
#include <utility>

#include "c_target.h"
#include "coco/ir/command/compiling.h"
#include "coco/ir/lower/integer_rules.h"
#include "coco/ir/memory/order.h"
#include "coco/ir/memory/plan.h"
#include "model_files.h"

namespace {

absl::Status compile(coco::Invocation& invocation) {
  if (!invocation.has("output")) return invocation.misuse("found no -o, expected a folder");
  COCO_ASSIGN_OR_RETURN(const auto entry, coco::EntryPoint::read(invocation));
  COCO_ASSIGN_OR_RETURN(auto graph, coco::static_graph(invocation, entry));

  const coco::Target target = emit_c::target_for(*graph);
  COCO_ASSIGN_OR_RETURN(graph, coco::simplify_and_lower(invocation, std::move(graph), target));
  if (const auto floats = coco::describe_float_fallbacks(*graph)) invocation.warn(*floats);

  coco::MemoryReport report;
  COCO_RETURN_IF_ERROR(coco::order_for_memory(*graph, target.memory_rules()).status());
  COCO_ASSIGN_OR_RETURN(const auto plan,
                        coco::plan_memory(*graph, {target.memory_rules()}, &report));

  COCO_ASSIGN_OR_RETURN(std::string source,
                        emit_c::model_source(*graph, plan, invocation.options().backend));
  COCO_RETURN_IF_ERROR(coco::Invocation::write_folder(
      invocation.value("output"),
      {{"model.h", emit_c::model_header(*graph, plan)}, {"model.c", std::move(source)}}));
  invocation.console().out << report.to_string();
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  using coco::Flag;
  coco::CommandOptions options;
  options.name = "emit_c";
  options.subcommands = {
      {"",
       "MODEL",
       "Compile it to model.h and model.c, in the folder that -o names.",
       {Flag::output(), Flag::format(), Flag::method(), Flag::dim(), Flag::input_shape(),
        Flag::inputs(), Flag::outputs(), Flag::channels_last(), Flag::allow_lossy()},
       compile}};
  return coco::command_main(argc, argv, options);
}
