#include "coco/ir/compare/diff.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/compare/internal/divergence.h"
#include "coco/ir/compare/internal/pairing.h"
#include "coco/ir/exec/internal/interpreter.h"
#include "coco/ir/exec/internal/linker.h"
#include "coco/ir/exec/watch.h"
#include "coco/ir/graph/expansion.h"
#include "coco/ir/graph/layout_notes.h"
#include "coco/ir/graph/mapping.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ops/internal/scales.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/quantization_notes.h"

namespace coco {
namespace {

// A copy of a graph whose ops are its code's instructions, one for one.
struct Side {
  std::unique_ptr<Graph> graph;
  std::shared_ptr<const Code> code;
};

// Points `which` of each pair into the copy.
absl::StatusOr<Side> prepare_side(const Graph& graph, const Backend& backend,
                                  const SymbolTable* symbols, std::vector<ValuePair>& pairs,
                                  const Value* ValuePair::* which) {
  COCO_RETURN_IF_ERROR(verify(graph));
  IrMapping mapping;
  Side side{pairs.empty() ? graph.clone() : graph.clone(mapping), nullptr};
  Block* body = side.graph->body();
  // As outputs, they follow the ops that are expanded.
  for (const ValuePair& pair : pairs) {
    Value* value = mapping[pair.*which];
    if (!value || value->block() != body)
      return error("a pair has a value that is not in the graph's body");
    body->add_output(value);
  }
  COCO_RETURN_IF_ERROR(
      expand_composites(*side.graph, [&](const Op* op) { return !backend.find(op->kind()); }));
  for (auto pair = pairs.rbegin(); pair != pairs.rend(); ++pair) {
    (*pair).*which = body->output(body->num_outputs() - 1);
    body->remove_output(body->num_outputs() - 1);
  }
  COCO_ASSIGN_OR_RETURN(side.code, internal::compile_with_callees(*side.graph, backend, symbols));
  return side;
}

void add_difference(const TensorDifference& part, TensorDifference& total) {
  TensorDifference sum =
      total.num_different > 0 && total.largest_error >= part.largest_error ? total : part;
  sum.magnitude = std::max(part.magnitude, total.magnitude);
  sum.signal = part.signal + total.signal;
  sum.noise = part.noise + total.noise;
  sum.num_different = part.num_different + total.num_different;
  total = sum;
}

absl::StatusOr<TensorDifference> compare_data(const Datum& a, const Datum& b,
                                              const TensorEncoding& encoding) {
  if (a.is_tensor() && b.is_tensor()) return compare_tensors(a.tensor(), b.tensor(), encoding);
  TensorDifference total;
  if (!a && !b) return total;
  if (!a.is_sequence() || !b.is_sequence() || a.elements().size() != b.elements().size())
    return error("it is not the same sort of value, or not as long");
  for (size_t i = 0; i < a.elements().size(); ++i) {
    COCO_ASSIGN_OR_RETURN(const TensorDifference part,
                          compare_tensors(a.elements()[i], b.elements()[i], encoding));
    add_difference(part, total);
  }
  return total;
}

ValueComparison make_comparison(OpSummary layer, const Datum& a, const Datum& b,
                                const TensorEncoding& encoding, const DiffOptions& options) {
  const auto rounding_of = [](const Datum& datum) {
    return datum ? rounding_tolerance(datum.is_tensor() ? datum.type().dtype()
                                                        : datum.type().element().dtype())
                 : 0;
  };
  const double rounding = std::max(rounding_of(a), rounding_of(b));
  const bool is_exact = rounding == 0 && encoding.scale == 1;
  return {std::move(layer), compare_data(a, b, encoding),
          is_exact ? 0 : options.tolerance.value_or(rounding)};
}

// Holds each of the wanted values from when it is made until it has been taken as often as wanted.
class Tap {
 public:
  Tap(const Side& side, absl::Span<const Datum> inputs, RunOptions limits)
      : next_(side.graph->body()->front()),
        positions_(*side.graph),
        held_(*side.graph),
        run_(*side.code, inputs, {limits.max_tensor_bytes, limits.max_steps, &watcher_}) {
    size_t position = 0;
    for (const Op* op : std::as_const(*side.graph).body()->ops()) positions_[op] = position++;
  }

  void want(const Value* value) { ++held_[value].takers; }

  absl::StatusOr<Datum> take(const Value* value) {
    COCO_RETURN_IF_ERROR(run_.run_first(positions_.at(value->producer()) + 1));
    Held& held = held_[value];
    return --held.takers == 0 ? std::exchange(held.datum, {}) : held.datum;
  }

  absl::StatusOr<std::vector<Datum>> finish() && { return std::move(run_).finish(); }

 private:
  struct Held {
    int takers = 0;
    Datum datum;
  };

  const Watcher watcher_ = [this](const WatchedOp& done) {
    if (done.depth > 0) return absl::OkStatus();
    for (const Value* result : std::exchange(next_, next_->next())->results()) {
      if (Held* held = held_.find(result)) held->datum = done.results[result->index()].datum;
    }
    return absl::OkStatus();
  };
  const Op* next_;
  OpMap<size_t> positions_;
  ValueMap<Held> held_;
  internal::PausedRun run_;
};

absl::StatusOr<std::vector<Datum>> inputs_for_second(const Graph& a, const Graph& b,
                                                     const Backend& backend,
                                                     absl::Span<const Datum> inputs) {
  const std::vector<std::optional<size_t>> matches = internal::match_inputs(a, b);
  std::vector<Datum> matched(b.num_inputs());
  for (size_t i = 0; i < matches.size(); ++i) {
    const Datum given = i < inputs.size() ? inputs[i] : Datum();
    if (given && !matches[i])
      return error("it has no input for ", internal::quote(a.input(i)->name()));
    if (!matches[i]) continue;
    // Each has its own default, since those are weights.
    if (!given && b.input_default(*matches[i])) continue;
    const absl::Status scale = internal::check_same_quantization(
        noted_quantization(a.input(i)), noted_quantization(b.input(*matches[i])));
    if (!scale.ok())
      return error("its input ", internal::quote(a.input(i)->name()), " ", scale.message());
    Datum& input = matched[*matches[i]];
    input = given ? given : a.input_default(i);
    const TensorEncoding layout =
        internal::between(noted_input_layout(b, *matches[i]), noted_input_layout(a, i));
    const Kernel* transpose = backend.find(kind_of<Transpose>());
    if (!input || layout.permutation.empty() || !transpose) continue;
    COCO_ASSIGN_OR_RETURN(
        const std::vector<Datum> moved,
        run_kernel(*transpose, AnyAttributes::of<Transpose>({layout.permutation}), {input}));
    input = moved[0];
  }
  return matched;
}

template <class T>
absl::StatusOr<T> in_model(const char* which, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return with_context(result.status(), absl::StrCat("the ", which, " model"));
}

std::vector<ValueComparison> compare_outputs(const Graph& a, const Graph& b,
                                             const std::vector<Datum>& ours,
                                             const std::vector<Datum>& theirs,
                                             const std::vector<ValuePair>& given,
                                             const DiffOptions& options) {
  ValueMap<const ValuePair*> given_for(a);
  for (const ValuePair& pair : given) given_for[pair.a] = &pair;
  const std::vector<std::optional<size_t>> matches = internal::match_outputs(a, b);
  std::vector<ValueComparison> outputs;
  for (size_t i = 0; i < matches.size(); ++i) {
    OpSummary layer{"output", a.output_name(i).empty() ? absl::StrCat(i) : a.output_name(i), {}};
    if (!matches[i]) {
      outputs.push_back({std::move(layer), error("the second model has no such output")});
      continue;
    }
    const ValuePair* pair = given_for[a.output(i)];
    const bool is_given = pair && pair->b == b.output(*matches[i]);
    const absl::Status scale = internal::check_same_quantization(
        noted_quantization(a.output(i)), noted_quantization(b.output(*matches[i])));
    if (!is_given && !scale.ok()) {
      outputs.push_back({std::move(layer), error("it ", scale.message())});
      continue;
    }
    outputs.push_back(make_comparison(
        std::move(layer), ours[i], theirs[*matches[i]],
        is_given ? pair->encoding : internal::between_outputs(a, i, b, *matches[i]), options));
  }
  return outputs;
}

}  // namespace

OpSummary OpSummary::of(const Op* op) {
  COCO_CHECK(op, "OpSummary::of", "the op is null");
  const bool has_own_name = !op->name().empty() || op->num_results() == 0;
  return {internal::printed_kind(op), has_own_name ? op->name() : op->result()->name(),
          op->location()};
}

absl::StatusOr<Diff> diff_graphs(const Graph& a, const Graph& b, const Backend& backend,
                                 absl::Span<const Datum> inputs, const DiffOptions& options) {
  if (options.tolerance && !(*options.tolerance >= 0))
    return error("the tolerance is ", *options.tolerance, ", expected at least 0");
  std::vector<ValuePair> given = options.pairs;
  COCO_ASSIGN_OR_RETURN(
      const Side first,
      in_model("first", prepare_side(a, backend, options.symbols_of_a, given, &ValuePair::a)));
  COCO_ASSIGN_OR_RETURN(
      const Side second,
      in_model("second", prepare_side(b, backend, options.symbols_of_b, given, &ValuePair::b)));
  COCO_ASSIGN_OR_RETURN(const std::vector<Datum> other_inputs,
                        options.inputs_of_b
                            ? *options.inputs_of_b
                            : in_model("second", inputs_for_second(a, b, backend, inputs)));

  Tap ours(first, inputs, options.run);
  Tap theirs(second, other_inputs, options.run);
  const std::vector<ValuePair> candidates =
      internal::pair_values(*first.graph, *second.graph, given);
  for (const ValuePair& pair : candidates) {
    ours.want(pair.a);
    theirs.want(pair.b);
  }
  ValueMap<bool> is_certain(*first.graph);
  for (const ValuePair& pair : given) is_certain[pair.a] = true;
  for (const Value* output : first.graph->body()->outputs()) is_certain[output] = true;

  Diff diff;
  std::vector<ValuePair> pairs;
  for (const ValuePair& pair : candidates) {
    COCO_ASSIGN_OR_RETURN(const Datum expected, in_model("first", ours.take(pair.a)));
    COCO_ASSIGN_OR_RETURN(const Datum found, in_model("second", theirs.take(pair.b)));
    ValueComparison comparison =
        make_comparison(OpSummary::of(pair.a->producer()), expected, found, pair.encoding, options);
    // Values of different shapes only shared a name or a place.
    if (!comparison.difference.ok() && !is_certain.contains(pair.a)) continue;
    diff.layers.push_back(std::move(comparison));
    pairs.push_back(pair);
  }
  COCO_ASSIGN_OR_RETURN(const std::vector<Datum> expected,
                        in_model("first", std::move(ours).finish()));
  COCO_ASSIGN_OR_RETURN(const std::vector<Datum> found,
                        in_model("second", std::move(theirs).finish()));
  diff.outputs = compare_outputs(*first.graph, *second.graph, expected, found, given, options);
  diff.divergence = internal::find_divergence(*first.graph, *second.graph, pairs, diff.layers);
  return diff;
}

}  // namespace coco
