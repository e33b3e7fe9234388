#include "coco/ir/rewrite/internal/checking/pass_check.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "coco/ir/compare/diff.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/internal/structure/copier.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/ops/call.h"
#include "coco/ir/rewrite/internal/checking/region.h"

namespace coco::internal {
namespace {

// A clone shares its tensors, so their addresses serve for their elements.
std::string fingerprint(const Graph& graph) {
  PrintOptions options;
  options.notes = false;
  options.large_tensor = [](const Tensor& tensor) {
    return absl::StrCat(reinterpret_cast<uintptr_t>(tensor.bytes().data()));
  };
  return to_string(graph, options);
}

// Running such an op would repeat its effect, and it need not give the same numbers twice.
const Op* first_effect_in(const Graph& graph) {
  const Op* found = nullptr;
  walk(graph.body(), [&](const Op* op) {
    if (!found && !op->kind().has(kPure) && !isa<Call>(op)) found = op;
  });
  return found;
}

// `graph` keeps its inputs, which are those of `before`.
void restore_graph(const Graph& before, Graph& graph) {
  Block* body = graph.body();
  while (body->num_outputs() > 0) body->remove_output(body->num_outputs() - 1);
  for (Op* op : graph.manager()) {
    op->set_operands({});
    for (Block* block : op->blocks()) {
      while (block->num_outputs() > 0) block->remove_output(block->num_outputs() - 1);
    }
  }
  while (!body->empty()) graph.manager().erase(body->back());

  Copier copier(graph.manager(), nullptr);
  for (size_t i = 0; i < before.num_inputs(); ++i) copier.adopt(before.input(i), graph.input(i));
  for (const Op* op : before.body()->ops()) body->append(copier.copy(op));
  for (size_t i = 0; i < before.num_outputs(); ++i)
    graph.add_output(before.output_name(i), copier.mapped(before.output(i)));
  graph.set_name(before.name());
  graph.set_metadata(before.metadata());
}

std::string last_few(absl::Span<const OpSummary> layers) {
  constexpr size_t kMost = 6;
  const auto append = [](std::string* out, const OpSummary& layer) {
    *out += OpSummary{layer.kind, layer.name, {}}.to_string();
  };
  return absl::StrJoin(layers.last(std::min(layers.size(), kMost)), " or ", append) +
         (layers.size() > kMost ? ", or before those" : "");
}

Diagnostic blame(const Pass& pass, const Graph& before, const Graph& after, const Verdict& verdict,
                 const PassOptions& options) {
  DiffOptions how;
  how.symbols_of_a = how.symbols_of_b = options.symbols;
  const absl::StatusOr<Diff> diff =
      diff_graphs(before, after, *options.backend, inputs_of(verdict), how);
  Diagnostic blamed{{}, absl::StrCat("the pass ", pass.name, " changes the numbers")};
  if (diff.ok() && diff->divergence) {
    blamed.location = diff->layers[diff->divergence->layer].layer.location;
    absl::StrAppend(&blamed.message, " at ", last_few(diff->divergence->suspects));
  }
  absl::StrAppend(&blamed.message, ": in an output, ", verdict.difference);
  return blamed;
}

}  // namespace

Verdict::Kind check_pass(const Pass& pass, const Graph& before, Graph& graph,
                         PassContext& context) {
  if (fingerprint(before) == fingerprint(graph)) return Verdict::kUnchecked;
  const auto unchecked = [&](absl::string_view reason) {
    context.warn(absl::StrCat("the pass ", pass.name, " is not checked, since ", reason));
    return Verdict::kUnchecked;
  };
  if (const Op* effect = first_effect_in(before))
    return unchecked(absl::StrCat(effect->kind().short_name(), " is impure"));
  std::unique_ptr<Graph> both = side_by_side(before, graph);
  if (!both) return unchecked("it changes the inputs or their defaults");
  const PassOptions& options = context.options();
  Verdict verdict = check(std::move(both), pass.contract.value_or(Contract::kRounding), options);
  if (options.after_check) options.after_check(pass.name);
  if (verdict.kind == Verdict::kUnchecked) return unchecked(verdict.why_unchecked);
  if (verdict.kind == Verdict::kAgrees) return verdict.kind;
  Diagnostic blamed = blame(pass, before, graph, verdict, options);
  if (!pass.contract) {
    context.warn(blamed.message + "; it states no contract, so it is not undone");
    if (options.allow_lossy) ++context.report().lossy_changes;
    return Verdict::kUnchecked;
  }
  context.report().mismatches.push_back({pass.name, std::move(blamed), verdict.reproducer});
  restore_graph(before, graph);
  return verdict.kind;
}

}  // namespace coco::internal
