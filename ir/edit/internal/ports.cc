#include "coco/ir/edit/ports.h"

#include <utility>

#include "coco/ir/edit/internal/name_index.h"
#include "coco/ir/edit/internal/retyping.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ops/quantization_notes.h"

namespace coco {
namespace {

absl::Status check_free(const char* port, const std::string& name, const Value* holder) {
  if (name.empty()) return error("the name of the ", port, " is empty");
  return holder ? absl::AlreadyExistsError(
                      absl::StrCat("there is an ", port, " ", internal::quote(name), " already"))
                : absl::OkStatus();
}

}  // namespace

absl::Status rename_input(Graph& graph, absl::string_view name, std::string new_name) {
  COCO_ASSIGN_OR_RETURN(const size_t index, internal::index_inputs(graph).find(name));
  if (name != new_name)
    COCO_RETURN_IF_ERROR(check_free("input", new_name, graph.find_input(new_name)));
  graph.input(index)->set_name(std::move(new_name));
  return absl::OkStatus();
}

absl::Status rename_output(Graph& graph, absl::string_view name, std::string new_name) {
  COCO_ASSIGN_OR_RETURN(const size_t index, internal::index_outputs(graph).find(name));
  if (name != new_name)
    COCO_RETURN_IF_ERROR(check_free("output", new_name, graph.find_output(new_name)));
  Value* value = graph.output(index);
  if (value->producer() && value->name() == name) value->set_name(new_name);
  graph.body()->set_output_name(index, std::move(new_name));
  return absl::OkStatus();
}

absl::StatusOr<Value*> add_input(Graph& graph, std::string name, const Type& type) {
  COCO_RETURN_IF_ERROR(check_free("input", name, graph.find_input(name)));
  COCO_RETURN_IF_ERROR(type.validate());
  return graph.add_input(std::move(name), type);
}

absl::Status add_output(Graph& graph, std::string name, Value* value) {
  COCO_RETURN_IF_ERROR(check_free("output", name, graph.find_output(name)));
  if (!value || value->block() != graph.body())
    return error(describe(value), " is not in the graph's body");
  graph.add_output(std::move(name), value);
  return absl::OkStatus();
}

absl::Status remove_input(Graph& graph, absl::string_view name) {
  COCO_ASSIGN_OR_RETURN(const size_t index, internal::index_inputs(graph).find(name));
  const Value* input = graph.input(index);
  if (input->has_uses()) {
    return absl::FailedPreconditionError(
        absl::StrCat(describe(input), " is still used by ", describe(*input->uses().begin())));
  }
  graph.body()->remove_argument(index);
  return absl::OkStatus();
}

absl::Status remove_output(Graph& graph, absl::string_view name) {
  COCO_ASSIGN_OR_RETURN(const size_t index, internal::index_outputs(graph).find(name));
  graph.body()->remove_output(index);
  return absl::OkStatus();
}

size_t freeze_input_defaults(Graph& graph) {
  Builder builder(graph);
  const size_t count = graph.num_inputs();
  for (size_t i = count; i-- > 0;) {
    if (!graph.input_default(i)) continue;
    if (Op* first = graph.body()->front()) builder.move_before(first);
    Value* constant = builder.constant(graph.input_default(i));
    constant->set_name(graph.input(i)->name());
    if (const auto noted = noted_quantization(graph.input(i))) note_quantization(constant, *noted);
    graph.input(i)->replace_all_uses_with(constant);
    graph.body()->remove_argument(i);
  }
  return count - graph.num_inputs();
}

absl::Status set_input_shape(Graph& graph, absl::string_view name, const Shape& shape) {
  COCO_ASSIGN_OR_RETURN(const size_t index, internal::index_inputs(graph).find(name));
  Value* input = graph.input(index);
  if (input->type().is_known() && !input->type().is_tensor())
    return error(describe(input), " is ", input->type().to_string(), ", expected a tensor");
  const Type type(input->type().dtype(), shape);
  COCO_RETURN_IF_ERROR(type.validate());
  COCO_RETURN_IF_ERROR(verify(graph));
  if (type == input->type()) return absl::OkStatus();

  internal::Retyper retyper(graph.manager());
  retyper.set_type(input, type);
  for (Op* op : graph.body()->ops()) COCO_RETURN_IF_ERROR(retyper.update(op));
  return retyper.keep_if(verify(graph));
}

}  // namespace coco
