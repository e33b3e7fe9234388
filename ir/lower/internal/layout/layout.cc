#include "coco/ir/lower/layout.h"

#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/expansion.h"
#include "coco/ir/graph/layout_notes.h"
#include "coco/ir/lower/internal/layout/lay_out.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/quantization_notes.h"

namespace coco {
namespace {

absl::StatusOr<Permutation> order_for(const Value* port, const Permutation& noted) {
  if (!port->type().has_rank() || port->type().rank() < 3)
    return error("it is ", port->type().to_string(),
                 ", expected a batch, channels and at least one more axis");
  if (!noted.is_identity()) return error("it has been laid out anew already");
  return Permutation::channels_last(port->type().rank());
}

void copy_scale(const Value* from, Value* to) {
  if (const auto noted = noted_quantization(from)) note_quantization(to, *noted);
}

absl::Status move_input(Graph& graph, size_t index) {
  Value* input = graph.input(index);
  if (graph.input_default(index)) return error("it has a default, which has its channels first");
  COCO_ASSIGN_OR_RETURN(const Permutation order,
                        order_for(input, noted_input_layout(graph, index)));
  const Type type = input->type();
  input->set_type(Type(type.dtype(), order.apply(type.shape())));
  auto* back = graph.manager().create<Transpose>({input}, {order.inverse().to_vector()}, type);
  graph.body()->prepend(back);
  copy_scale(input, back->result());
  input->replace_all_uses_except(back->result(), back);
  note_input_layout(graph, index, order);
  return absl::OkStatus();
}

absl::Status move_output(Graph& graph, size_t index) {
  Value* output = graph.output(index);
  COCO_ASSIGN_OR_RETURN(const Permutation order,
                        order_for(output, noted_output_layout(graph, index)));
  Value* moved = Builder(graph).apply<Transpose>({output}, {order.to_vector()});
  copy_scale(output, moved);
  graph.body()->set_output(index, moved);
  note_output_layout(graph, index, order);
  return absl::OkStatus();
}

}  // namespace

Pass channels_last_pass() {
  return {"channels-last",
          [](Graph& graph, PassContext& context) {
            const auto& accepts = context.options().accepts;
            lowering::lay_out(
                graph, context, /*moves_channels=*/[](const Op* /*op*/) { return true; },
                [&](const Op* op, const Op* twin) {
                  return !accepts || accepts(twin) || !accepts(op);
                });
            return absl::OkStatus();
          },
          {},
          Contract::kRounding};
}

Pass channels_first_pass() {
  return {"channels-first",
          [](Graph& graph, PassContext& context) {
            COCO_RETURN_IF_ERROR(expand_composites(graph, [&](const Op* op) {
              const bool is_last = with_channels_first(op->any_attributes()).has_value();
              context.tally("channels-first").changes += is_last ? 1 : 0;
              return is_last;
            }));
            lowering::lay_out(
                graph, context, /*moves_channels=*/[](const Op* /*op*/) { return false; },
                /*allows=*/[](const Op* /*op*/, const Op* /*twin*/) { return true; });
            return absl::OkStatus();
          },
          {},
          Contract::kRounding};
}

absl::Status move_channels_last(Graph& graph, absl::string_view name) {
  const std::string quoted = absl::StrCat("\"", absl::Utf8SafeCEscape(name), "\"");
  if (const Value* input = graph.find_input(name))
    return with_context(move_input(graph, input->index()), "input " + quoted);
  for (size_t i = 0; i < graph.num_outputs(); ++i) {
    if (graph.output_name(i) == name)
      return with_context(move_output(graph, i), "output " + quoted);
  }
  return absl::NotFoundError("there is no input or output " + quoted);
}

}  // namespace coco
