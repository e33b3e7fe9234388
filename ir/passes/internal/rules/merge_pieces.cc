// Several pieces that are cut from one tensor.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/slicing.h"
#include "coco/ir/passes/internal/builtin_rules.h"
#include "coco/ir/passes/internal/rules/building.h"

namespace coco::builtin {
namespace {

// Bounds how many of a tensor's users, and of a Split's results, are read for each piece.
constexpr size_t kMostPieces = 64;
constexpr int64_t kToTheEnd = INT64_MAX;

// The indices that a piece takes of one axis, counted from the front.
struct Stretch {
  bool operator==(const Stretch& other) const {
    return start == other.start && end == other.end && step == other.step;
  }

  int64_t start = 0;
  int64_t end = kToTheEnd;
  int64_t step = 1;
};

// One for each axis.
using Piece = absl::InlinedVector<Stretch, 4>;

std::optional<Stretch> stretch_of(const Dim& size, int64_t start, int64_t end, int64_t step) {
  if (step < 1) return std::nullopt;
  if (size.is_static()) {
    const auto place = [&](int64_t index) {
      return std::clamp<int64_t>(index < 0 ? index + size.value() : index, 0, size.value());
    };
    start = place(start);
    end = place(end) == size ? kToTheEnd : place(end);
  }
  return 0 <= start && start <= end ? std::optional(Stretch{start, end, step}) : std::nullopt;
}

std::optional<Piece> piece_of(const Slice* op, const Shape& shape) {
  const auto list = [&](size_t index) { return as_static(operand_integers(op, index)); };
  const std::optional<Integers> starts = list(Slice::kStarts);
  const std::optional<Integers> ends = list(Slice::kEnds);
  const std::optional<Integers> axes = list(Slice::kAxes);
  const std::optional<Integers> steps = list(Slice::kSteps);
  if (!starts || !ends || (op->operand(Slice::kAxes) && !axes) ||
      (op->operand(Slice::kSteps) && !steps)) {
    return std::nullopt;
  }
  Piece piece(shape.size());
  for (size_t i = 0; i < starts->size(); ++i) {
    const size_t axis = axes ? *resolve_axis((*axes)[i], shape.size()) : i;
    const auto stretch = stretch_of(shape[axis], (*starts)[i], (*ends)[i], steps ? (*steps)[i] : 1);
    if (!stretch) return std::nullopt;
    piece[axis] = *stretch;
  }
  return piece;
}

std::optional<Piece> piece_of(const Split* op, size_t index, const Shape& shape) {
  if (op->num_results() > kMostPieces) return std::nullopt;
  const size_t axis = *resolve_axis(op->attributes().axis, shape.size());
  Dim start;
  Dim end = 0;
  for (size_t i = 0; i <= index; ++i) {
    start = end;
    end = start + op->result(i)->type().shape()[axis];
  }
  if (!end.is_static()) return std::nullopt;
  Piece piece(shape.size());
  piece[axis] = {start.value(), index + 1 == op->num_results() ? kToTheEnd : end.value()};
  return piece;
}

// What a result of a Slice or a Split takes of that op's operand, if that is fixed.
std::optional<Piece> piece_of(const Value* value) {
  const Op* op = value->producer();
  const Type& type = op->operand(0)->type();
  if (!type.has_rank() || !value->type().has_rank()) return std::nullopt;
  return isa<Slice>(op) ? piece_of(cast<Slice>(op), type.shape())
                        : piece_of(cast<Split>(op), value->index(), type.shape());
}

// The piece's stretch of `axis`, if it has no gaps and every other axis is whole.
std::optional<Stretch> slab_along(const std::optional<Piece>& piece, size_t axis) {
  if (!piece || (*piece)[axis].step != 1) return std::nullopt;
  Piece slab(piece->size());
  slab[axis] = (*piece)[axis];
  return slab == *piece ? std::optional(slab[axis]) : std::nullopt;
}

// The one tensor that each of the op's operands is cut from, or null.
const Value* common_source(const Concat* op, Rewriter& rewriter) {
  const Value* source = nullptr;
  for (const Value* operand : op->operands()) {
    const Op* cut = rewriter.any_shared_producer<Slice, Split>(operand);
    if (!cut) return nullptr;
    if (source && cut->operand(0) != source) {
      rewriter.decline("the operands are cut from different tensors");
      return nullptr;
    }
    source = cut->operand(0);
  }
  return source->type().has_rank() ? source : nullptr;
}

// join-pieces, for Slice and Split:
//        Concat(Slice(x, [1], [3]), Slice(x, [3], [4]))
//     => Slice(x, [1], [4])
bool join_pieces(const Concat* op, Rewriter& rewriter) {
  const Value* x = common_source(op, rewriter);
  if (!x) return false;
  const size_t axis = *resolve_axis(op->attributes().axis, x->type().rank());
  std::optional<Stretch> joined;
  for (const Value* operand : op->operands()) {
    const std::optional<Stretch> slab = slab_along(piece_of(operand), axis);
    if (!slab || (joined && joined->end != slab->start))
      return rewriter.decline("the pieces do not follow each other along the axis");
    joined = Stretch{joined.value_or(*slab).start, slab->end};
  }
  if (*joined == Stretch()) return rewriter.replace_with(x);
  const auto list = [&](int64_t number) { return integers_constant(rewriter, {number}); };
  return rewriter.replace_with(rewriter.apply<Slice>(
      {x, list(joined->start), list(joined->end), list(static_cast<int64_t>(axis))}));
}

// slices-to-space-to-depth:
//        Concat(x[:,:,0::2,0::2], x[:,:,0::2,1::2], x[:,:,1::2,0::2], x[:,:,1::2,1::2], axis=1)
//     => SpaceToDepth(x, blocksize=2)
bool slices_to_space_to_depth(const Concat* op, Rewriter& rewriter) {
  const auto count = static_cast<int64_t>(op->num_operands());
  const int64_t block = std::lround(std::sqrt(count));
  const Value* x = block > 1 && block * block == count ? common_source(op, rewriter) : nullptr;
  if (!x) return false;
  if (x->type().rank() != 4 || *resolve_axis(op->attributes().axis, 4) != 1)
    return rewriter.decline("it does not join the channels of images");
  if (x->type().dtype() != DType::kF32)
    return rewriter.decline("runtimes may lack a SpaceToDepth for its element type");
  for (int64_t i = 0; i < count; ++i) {
    const Piece wanted = {{}, {}, {i / block, kToTheEnd, block}, {i % block, kToTheEnd, block}};
    if (piece_of(op->operand(i)) != wanted)
      return rewriter.decline("the pieces are not the places of a block, row by row");
  }
  return rewriter.replace_with(rewriter.apply<SpaceToDepth>({x}, {block}));
}

// The first few ops of type T in the block of `root` that cut the same tensor.
template <class T>
std::vector<const T*> siblings_of(const Slice* root) {
  std::vector<const T*> siblings;
  size_t seen = 0;
  for (const Use* use : root->operand(0)->uses()) {
    if (++seen > kMostPieces) return {};
    if (use->index() == 0 && isa<T>(use->user()) && use->user()->parent() == root->parent())
      siblings.push_back(cast<T>(use->user()));
  }
  return siblings;
}

// The result of an earlier Split that is the same piece as `op` gives, or null.
const Value* split_already(const Slice* op, const Piece& piece, Rewriter& rewriter) {
  for (const Split* split : siblings_of<Split>(op)) {
    for (const Value* result : split->results()) {
      if (piece_of(result) == piece && rewriter.is_visible(result) &&
          rewriter.shared_producer<Split>(result)) {
        return result;
      }
    }
  }
  return nullptr;
}

// Splits the operand as `op` and later Slices cut it, and gives the piece of `op`. Null unless they
// cover `axis` once.
const Value* split_along(const Slice* op, size_t axis, const Stretch& own, Rewriter& rewriter) {
  const Dim& size = op->operand(0)->type().shape()[axis];
  if (!size.is_static()) return nullptr;
  std::vector<Stretch> slabs;
  for (const Slice* slice : siblings_of<Slice>(op)) {
    if (find_metadata(slice->metadata(), kPinnedKey)) continue;
    const std::optional<Stretch> slab = slab_along(piece_of(slice->result()), axis);
    if (slab && (slice == op || !rewriter.is_visible(slice->result()))) slabs.push_back(*slab);
  }
  std::sort(slabs.begin(), slabs.end(),
            [](const Stretch& a, const Stretch& b) { return a.start < b.start; });
  Integers sizes;
  int64_t reached = 0;
  for (const Stretch& slab : slabs) {
    if (slab.start != reached || slab.start == slab.end) return nullptr;
    sizes.push_back(std::min(slab.end, size.value()) - slab.start);
    reached = slab.end;
  }
  if (sizes.size() < 2 || reached != kToTheEnd) return nullptr;
  Split::Attributes attributes;
  attributes.axis = static_cast<int64_t>(axis);
  return rewriter.create<Split>({op->operand(0), integers_constant(rewriter, sizes)}, attributes)
      ->result(std::find(slabs.begin(), slabs.end(), own) - slabs.begin());
}

// slices-to-split:
//        Slice(x: [5], [0], [2]), Slice(x, [2], [5])
//     => Split(x, [2,3])
// The first Slice makes the Split, and each of the others then finds its piece there.
bool slices_to_split(const Slice* op, Rewriter& rewriter) {
  if (op->operand(0)->has_one_use()) return rewriter.decline("nothing else cuts its operand");
  const std::optional<Piece> piece = piece_of(op->result());
  const Value* found = piece ? split_already(op, *piece, rewriter) : nullptr;
  for (size_t axis = 0; piece && !found && axis < piece->size(); ++axis) {
    const std::optional<Stretch> slab = slab_along(piece, axis);
    if (slab) found = split_along(op, axis, *slab, rewriter);
  }
  return found ? rewriter.replace_with(found)
               : rewriter.decline("the Slices of its operand do not cover one axis once");
}

}  // namespace

std::vector<Rule> piece_rules() {
  constexpr Contract kExact = Contract::kExact;
  return {
      Rule::of("join-pieces", kExact, join_pieces),
      Rule::of("slices-to-space-to-depth", kExact, slices_to_space_to_depth),
      Rule::of("slices-to-split", kExact, slices_to_split),
  };
}

}  // namespace coco::builtin
