#include "coco/ir/compare/internal/divergence.h"

#include <algorithm>
#include <vector>

#include "coco/ir/compare/internal/pairing.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/graph/side_table.h"

namespace coco::internal {
namespace {

class DivergenceFinder {
 public:
  DivergenceFinder(const Graph& a, const Graph& b, absl::Span<const ValuePair> pairs,
                   absl::Span<const ValueComparison> comparisons)
      : a_(a),
        b_(b),
        pairs_(pairs),
        comparisons_(comparisons),
        places_(a),
        inputs_(match_inputs(a, b)) {
    for (size_t i = 0; i < pairs.size(); ++i) places_[pairs[i].a] = i;
  }

  // In a deep model, rounding alone can drift past the tolerance. So this is the first pair that
  // disagrees because its error jumps, and only if there is none, the first that has drifted.
  std::optional<Divergence> find() {
    const ValueMap<bool> spreads = find_spreading();
    find_drifted();
    std::optional<size_t> first_drifted;
    for (size_t i = 0; i < pairs_.size(); ++i) {
      const ValuePair& pair = pairs_[i];
      if (comparisons_[i].agrees() || !spreads.contains(pair.a)) continue;
      if (!is_near_[i])
        return Divergence{i, suspects_of(pair.a->producer()), is_same_op(pair.a, pair.b, 0)};
      first_drifted = first_drifted.value_or(i);
    }
    if (!first_drifted) return std::nullopt;
    return Divergence{*first_drifted, suspects_of(pairs_[*first_drifted].a->producer()),
                      /*only_magnifies=*/true};
  }

 private:
  // A pair is near if it agrees, or if its error is only a few times that of near pairs before it,
  // and of the tolerance.
  void find_drifted() {
    constexpr double kFew = 8;
    ValueMap<double> errors(a_);
    for (const Op* op : a_.body()->ops()) {
      double inherited = 0;
      for (const Value* value : values_read_by(op)) inherited = std::max(inherited, errors[value]);
      for (const Value* result : op->results()) {
        const size_t* place = places_.find(result);
        errors[result] = place ? 0 : inherited;
        if (!place || !comparisons_[*place].difference.ok()) continue;
        const ValueComparison& comparison = comparisons_[*place];
        const double error = comparison.difference->relative_error();
        is_near_[*place] =
            comparison.agrees() || error <= kFew * std::min(inherited, comparison.tolerance);
        if (is_near_[*place]) errors[result] = error;
      }
    }
  }

  // Each is false for a value with no partner.
  bool is_near(const Value* value) const {
    return places_.contains(value) && is_near_[places_.at(value)];
  }
  bool agrees(const Value* value) const {
    const size_t* place = places_.find(value);
    return place && comparisons_[*place].agrees();
  }

  // The values from which the next pair on some path, or an output, disagrees. A pair that
  // disagrees alone was no true pair, as when another tool has reused a name.
  ValueMap<bool> find_spreading() const {
    ValueMap<bool> spreads(a_);
    for (const Value* output : a_.body()->outputs()) spreads[output] = true;
    const auto passes_it_on = [&](const Value* result) {
      return places_.contains(result) ? !agrees(result) : spreads.contains(result);
    };
    for (const Op* op = a_.body()->back(); op; op = op->prev()) {
      const auto results = op->results();
      if (std::none_of(results.begin(), results.end(), passes_it_on)) continue;
      for (const Value* value : values_read_by(op)) spreads[value] = true;
    }
    return spreads;
  }

  std::vector<OpSummary> suspects_of(const Op* last) const {
    OpMap<bool> is_suspect(a_);
    is_suspect[last] = true;
    std::vector<OpSummary> suspects;
    for (const Op* op = last; op; op = op->prev()) {
      if (!is_suspect.contains(op) || (isa<Constant>(op) && op != last)) continue;
      suspects.push_back(OpSummary::of(op));
      for (const Value* value : values_read_by(op)) {
        if (value->producer() && !is_near(value)) is_suspect[value->producer()] = true;
      }
    }
    std::reverse(suspects.begin(), suspects.end());
    return suspects;
  }

  // Whether the two are made alike, from values that agree.
  bool is_same_op(const Value* ours, const Value* theirs, int depth) const {
    constexpr int kDeepest = 3;  // Enough for a weight that is dequantised and transposed.
    const Op* a = ours->producer();
    const Op* b = theirs->producer();
    if (!a || !b) {
      return !a && !b && inputs_[ours->index()] == theirs->index() &&
             a_.input_default(ours->index()) == b_.input_default(theirs->index());
    }
    const auto is_same_operand = [&](const Value* x, const Value* y) {
      if (!x || !y) return x == y;
      return (is_near(x) && pairs_[places_.at(x)].b == y) ||
             (depth < kDeepest && is_same_op(x, y, depth + 1));
    };
    return a->num_blocks() == 0 && a->kind().has(kPure) && ours->index() == theirs->index() &&
           a->any_attributes() == b->any_attributes() &&
           std::equal(a->operands().begin(), a->operands().end(), b->operands().begin(),
                      b->operands().end(), is_same_operand);
  }

  const Graph& a_;
  const Graph& b_;
  absl::Span<const ValuePair> pairs_;
  absl::Span<const ValueComparison> comparisons_;
  ValueMap<size_t> places_;  // Among those.
  std::vector<std::optional<size_t>> inputs_;
  std::vector<bool> is_near_ = std::vector<bool>(pairs_.size());
};

}  // namespace

std::optional<Divergence> find_divergence(const Graph& a, const Graph& b,
                                          absl::Span<const ValuePair> pairs,
                                          absl::Span<const ValueComparison> comparisons) {
  return DivergenceFinder(a, b, pairs, comparisons).find();
}

}  // namespace coco::internal
