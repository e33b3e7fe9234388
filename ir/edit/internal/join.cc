#include <utility>

#include "absl/container/flat_hash_map.h"
#include "coco/core/located_status.h"
#include "coco/ir/edit/copy.h"
#include "coco/ir/edit/internal/name_index.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/graph/internal/inference/symbol_bindings.h"
#include "coco/ir/graph/internal/structure/copier.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ops/internal/scales.h"
#include "coco/ir/ops/quantization_notes.h"

namespace coco {
namespace {

absl::StatusOr<Metadata> joined_metadata(const Graph& first, const Graph& second) {
  const Op* opaque = nullptr;
  walk(second.body(), [&](const Op* op) { opaque = !opaque && isa<Opaque>(op) ? op : opaque; });
  const absl::flat_hash_map<absl::string_view, absl::string_view> known(first.metadata().begin(),
                                                                        first.metadata().end());
  Metadata metadata = first.metadata();
  for (const auto& [key, value] : second.metadata()) {
    const auto found = known.find(key);
    if (found == known.end()) metadata.emplace_back(key, value);
    if (found == known.end() || found->second == value || !opaque) continue;
    return error_at(opaque, error("its meaning may depend on the metadata ", internal::quote(key),
                                  ", in which the graphs differ; make that the same in both"));
  }
  return metadata;
}

struct Source {
  bool is_output;
  size_t index;
};

internal::NameIndex<Source> index_sources(const Graph& graph) {
  internal::NameIndex<Source> index("output or input");
  for (size_t i = 0; i < graph.num_inputs(); ++i) index.set(graph.input(i)->name(), {false, i});
  for (size_t i = 0; i < graph.num_outputs(); ++i) index.set(graph.output_name(i), {true, i});
  return index;
}

// Gives the copies of the second graph's ops the types that the first one's outputs imply.
absl::Status specialize(Op* op, const internal::Bindings& bindings,
                        internal::SignatureCache& cache) {
  for (Block* block : op->blocks()) {
    for (Value* argument : block->arguments())
      argument->set_type(bindings.apply_bound(argument->type()));
    for (Op* inner : block->ops()) COCO_RETURN_IF_ERROR(specialize(inner, bindings, cache));
  }
  for (Value* result : op->results()) result->set_type(bindings.apply_bound(result->type()));
  const absl::Status status = refine_types(op, cache);
  return status.ok() ? status : error_at(op, status);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Graph>> join_graphs(const Graph& first, const Graph& second,
                                                   absl::Span<const Connection> connections) {
  COCO_RETURN_IF_ERROR(verify(first));
  COCO_RETURN_IF_ERROR(verify(second));
  std::unique_ptr<Graph> joined = first.clone();
  COCO_ASSIGN_OR_RETURN(Metadata metadata, joined_metadata(first, second));
  joined->set_metadata(std::move(metadata));

  const internal::NameIndex<Source> sources = index_sources(first);
  const internal::NameIndex<size_t> inputs = internal::index_inputs(second);
  internal::Copier copier(joined->manager(), nullptr);
  internal::Bindings bindings;
  std::vector<bool> is_connected(first.num_outputs());
  for (const Connection& connection : connections) {
    const absl::StatusOr<Source> from = sources.find(connection.from);
    if (!from.ok()) return with_context(from.status(), "in the first graph");
    const absl::StatusOr<size_t> to = inputs.find(connection.to);
    if (!to.ok()) return with_context(to.status(), "in the second graph");
    Value* source = from->is_output ? joined->output(from->index) : joined->input(from->index);
    const Value* input = second.input(*to);
    if (copier.mapping()[input])
      return error("input ", internal::quote(connection.to), " is connected twice");
    absl::Status fits = bindings.bind(input->type(), source->type());
    const bool is_shape = !fits.ok() && source->type().dtype() == input->type().dtype();
    fits.Update(internal::check_same_quantization(noted_quantization(input),
                                                  internal::known_quantization(source)));
    if (!fits.ok()) {
      return error(internal::quote(connection.from), " cannot feed ",
                   internal::quote(connection.to), ": it ", fits.message(),
                   is_shape ? "; set_input_shape can change what the second graph expects" : "");
    }
    internal::note_known_quantization(source, input);
    copier.redirect(input, source);
    if (from->is_output) is_connected[from->index] = true;
  }
  const internal::NameIndex<size_t> taken = internal::index_inputs(first);
  for (const Value* input : second.body()->arguments()) {
    if (copier.mapping()[input]) continue;
    if (taken.contains(input->name())) {
      return error("both graphs have an input ", internal::quote(input->name()),
                   sources.find(input->name())->is_output ? "; rename one"
                                                          : "; connect the two, or rename one");
    }
    Value* copy = joined->add_input("", {});
    copier.adopt(input, copy);
    copy->set_type(bindings.apply_bound(input->type()));
    joined->set_input_default(copy->index(), second.input_default(input->index()));
  }

  internal::SignatureCache cache;
  for (const Op* op : second.body()->ops()) {
    joined->body()->append(copier.copy(op));
    COCO_RETURN_IF_ERROR(specialize(joined->body()->back(), bindings, cache));
  }
  const std::vector<Value*> old_outputs(joined->body()->outputs().begin(),
                                        joined->body()->outputs().end());
  while (joined->num_outputs() > 0) joined->body()->remove_output(joined->num_outputs() - 1);
  for (size_t i = 0; i < old_outputs.size(); ++i) {
    if (!is_connected[i]) joined->add_output(first.output_name(i), old_outputs[i]);
  }
  for (size_t i = 0; i < second.num_outputs(); ++i)
    joined->add_output(second.output_name(i), copier.mapped(second.output(i)));
  COCO_RETURN_IF_ERROR(verify(*joined));
  return joined;
}

}  // namespace coco
