// Taking a piece of a split tensor without making the sequence of them all.
#include <cstdint>
#include <numeric>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/indexing.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/ops/sequence.h"
#include "coco/ir/ops/slicing.h"
#include "coco/ir/passes/internal/builtin_rules.h"
#include "coco/ir/passes/internal/rules/building.h"

namespace coco::builtin {
namespace {

// How a SplitToSequence cuts its axis.
struct Pieces {
  int64_t count = 0;
  Integers listed{};   // Their sizes, or else:
  int64_t size = 0;    // that of each but the last,
  int64_t length = 0;  // which ends here.

  int64_t start(int64_t index) const {
    if (!listed.empty()) return std::accumulate(listed.begin(), listed.begin() + index, int64_t{0});
    return index == count ? length : index * size;
  }
};

// Nothing unless they are fixed.
std::optional<Pieces> pieces_of(const SplitToSequence* split) {
  constexpr int64_t kLongestList = 1024;  // It is read again for each piece.
  const Value* sizes = split->operand(SplitToSequence::kSplit);
  if (sizes && !(sizes->type().is_static() &&
                 always_at_most(product(sizes->type().shape()), kLongestList))) {
    return std::nullopt;
  }
  const std::optional<Integers> numbers =
      sizes ? as_static(operand_integers(split, SplitToSequence::kSplit)) : Integers{1};
  if (!numbers) return std::nullopt;
  if (sizes && sizes->type().rank() == 1) {
    const bool overflows = std::accumulate(numbers->begin(), numbers->end(), Dim(0)).is_overflow();
    return overflows ? std::nullopt
                     : std::optional(Pieces{static_cast<int64_t>(numbers->size()), *numbers});
  }

  // ONNX Runtime, unlike the specification, drops the axis for a scalar size too.
  if (sizes && !split->attributes().keepdims) return std::nullopt;
  const Type& type = split->operand(0)->type();
  const int64_t size = numbers->front();
  if (!type.has_rank() || size <= 0) return std::nullopt;
  const Dim& length = type.shape()[*resolve_axis(split->attributes().axis, type.rank())];
  if (!length.is_static()) return std::nullopt;
  return Pieces{ceil_div(length, size).value(), {}, size, length.value()};
}

// fold-sequence-at:
//        SequenceAt(SplitToSequence(x, [2,3]), 1)
//     => the second result of Split(x, [2,3])
// Among few pieces each SequenceAt makes a Split of its own, and those are then merged as equal
// ops. That is quadratic, so among many it takes just its piece.
bool fold_sequence_at(const SequenceAt* op, Rewriter& rewriter) {
  constexpr int64_t kWidestSplit = 32;
  const auto* split = rewriter.shared_producer<SplitToSequence>(op->operand(0));
  if (!split) return false;
  const std::optional<Integers> position = as_static(operand_integers(op, 1));
  const std::optional<Pieces> pieces = pieces_of(split);
  if (!position || position->size() != 1 || !pieces)
    return rewriter.decline("the position or the sizes are not fixed");
  const absl::StatusOr<size_t> resolved = resolve_axis(position->front(), pieces->count);
  if (!resolved.ok()) return rewriter.decline("the position is out of range");

  const auto index = static_cast<int64_t>(*resolved);
  const Value* x = split->operand(0);
  const int64_t axis = split->attributes().axis;
  const bool drops_axis = !split->operand(SplitToSequence::kSplit) && !split->attributes().keepdims;
  const auto list = [&](int64_t number) { return integers_constant(rewriter, {number}); };
  if (pieces->count > kWidestSplit) {
    return rewriter.replace_with(
        drops_axis ? rewriter.apply<Gather>({x, rewriter.constant(Tensor::scalar(index))}, {axis})
                   : rewriter.apply<Slice>({x, list(pieces->start(index)),
                                            list(pieces->start(index + 1)), list(axis)}));
  }
  Integers sizes(pieces->count);
  for (int64_t i = 0; i < pieces->count; ++i) sizes[i] = pieces->start(i + 1) - pieces->start(i);
  Split::Attributes attributes;
  attributes.axis = axis;
  const Value* piece =
      rewriter.create<Split>({x, integers_constant(rewriter, sizes)}, attributes)->result(index);
  return rewriter.replace_with(drops_axis ? rewriter.apply<Squeeze>({piece, list(axis)}) : piece);
}

}  // namespace

Rule sequence_at_rule() { return Rule::of("fold-sequence-at", Contract::kExact, fold_sequence_at); }

}  // namespace coco::builtin
