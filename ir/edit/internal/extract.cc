#include <algorithm>
#include <utility>

#include "coco/ir/edit/copy.h"
#include "coco/ir/edit/internal/name_index.h"
#include "coco/ir/edit/internal/retyping.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/structure/copier.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ops/internal/scales.h"

namespace coco {
namespace {

absl::StatusOr<std::vector<const Value*>> find_in_body(
    const Graph& graph, const internal::NameIndex<const Value*>& index,
    absl::Span<const std::string> names) {
  std::vector<const Value*> values;
  for (const std::string& name : names) {
    COCO_ASSIGN_OR_RETURN(const Value* value, index.find(name));
    if (value->block() != graph.body())
      return error(describe(value), " is visible only in ", describe(value->block()));
    values.push_back(value);
  }
  return values;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Graph>> extract_subgraph(const Graph& graph,
                                                        absl::Span<const std::string> inputs,
                                                        absl::Span<const std::string> outputs) {
  COCO_RETURN_IF_ERROR(verify(graph));
  if (outputs.empty()) return error("no outputs are named");
  const internal::NameIndex<const Value*> index = internal::index_values(graph);
  COCO_ASSIGN_OR_RETURN(const auto sources, find_in_body(graph, index, inputs));
  COCO_ASSIGN_OR_RETURN(const auto sinks, find_in_body(graph, index, outputs));

  auto part = std::make_unique<Graph>(graph.name());
  part->set_metadata(graph.metadata());
  internal::Copier copier(part->manager(), nullptr);
  ValueMap<Value*> input_for(graph);
  const auto add_input_for = [&](const Value* value, const std::string& name) {
    Value* input = input_for[value] = part->add_input("", {});
    copier.adopt(value, input);
    input->set_name(name);
    internal::note_known_quantization(input, value);
    if (!value->producer())
      part->set_input_default(input->index(), graph.input_default(value->index()));
  };
  for (size_t i = 0; i < sources.size(); ++i) {
    if (input_for.contains(sources[i]))
      return error(describe(sources[i]), " is among the inputs twice");
    add_input_for(sources[i], inputs[i]);
  }

  ValueMap<bool> is_needed(graph);
  for (const Value* sink : sinks) is_needed[sink] = true;
  const auto must_be_made = [&](const Value* value) {
    return is_needed.contains(value) && !input_for.contains(value);
  };
  std::vector<const Op*> ops;
  for (const Op* op = graph.body()->back(); op; op = op->prev()) {
    if (std::none_of(op->results().begin(), op->results().end(), must_be_made)) continue;
    ops.push_back(op);
    for (const Value* value : values_read_by(op)) is_needed[value] = true;
  }
  for (const Value* source : sources) {
    if (source->producer() && !is_needed.contains(source))
      return error(describe(source),
                   " is among the inputs, but no output needs it; is the cut the wrong way round?");
  }
  for (const Value* input : graph.body()->arguments()) {
    if (must_be_made(input)) add_input_for(input, input->name());
  }

  for (auto op = ops.rbegin(); op != ops.rend(); ++op) {
    part->body()->append(copier.copy(*op));
    // An op may be needed for one result, although another is given.
    for (const Value* result : (*op)->results()) {
      if (Value* const* input = input_for.find(result)) copier.redirect(result, *input);
    }
  }
  for (size_t i = 0; i < sinks.size(); ++i) {
    part->add_output(outputs[i], copier.mapped(sinks[i]));
    internal::note_known_quantization(part->output(i), sinks[i]);
  }
  // Types may have been inferred from elements that are now the caller's to choose.
  internal::Retyper retyper(part->manager());
  for (const Value* source : sources) {
    const bool may_be_sizes = source->producer() && !kFloatTypes.contains(source->type().dtype());
    if (may_be_sizes || constant_of(source)) retyper.mark(input_for[source]);
  }
  for (Op* op : part->body()->ops()) COCO_RETURN_IF_ERROR(retyper.update(op));
  COCO_RETURN_IF_ERROR(retyper.keep_if(verify(*part)));
  return part;
}

}  // namespace coco
