#include "coco/ir/lower/internal/shared/building.h"

#include <algorithm>
#include <numeric>

#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::lowering {
namespace {

std::optional<int64_t> axis_of_size(const Value* value, const Dim& size) {
  if (!value || !value->type().has_rank() || !size.is_known()) return std::nullopt;
  const Shape& shape = value->type().shape();
  const auto* found = std::find(shape.begin(), shape.end(), size);
  return found == shape.end() ? std::nullopt : std::optional(found - shape.begin());
}

}  // namespace

const Value* times(Rewriter& rewriter, const Value* x, double factor) {
  return factor == 1 ? x : with_number<Mul>(rewriter, x, factor);
}

const Value* cast_to(Rewriter& rewriter, const Value* x, DType dtype) {
  return x->type().dtype() == dtype ? x : rewriter.apply<Cast>({x}, {dtype});
}

const Value* at_least_f32(Rewriter& rewriter, const Value* x) {
  return bit_width(x->type().dtype()) == 16 ? cast_to(rewriter, x, DType::kF32) : x;
}

const Value* transposed(Rewriter& rewriter, const Value* x, const Permutation& order) {
  return order.is_identity() ? x : rewriter.apply<Transpose>({x}, {order.to_vector()});
}

std::vector<const Value*> split(Rewriter& rewriter, const Value* x, int64_t axis, int64_t count) {
  if (count == 1) return {x};
  const auto pieces = rewriter.create<Split>({x}, {axis, count})->results();
  std::vector<const Value*> values(pieces.begin(), pieces.end());
  values.resize(count, x);  // A Split that is not valid has none, and the rewrite is undone.
  return values;
}

const Value* joined(Rewriter& rewriter, Values pieces, int64_t axis) {
  return pieces.size() == 1 ? pieces[0] : rewriter.apply<Concat>(pieces, {axis});
}

const Value* sliced(Rewriter& rewriter, const Value* x, int64_t axis, int64_t start, int64_t end) {
  return rewriter.apply<Slice>({x, integers_constant(rewriter, {start}),
                                integers_constant(rewriter, {end}),
                                integers_constant(rewriter, {axis})});
}

const Value* padded(Rewriter& rewriter, const Value* x, size_t first_axis, Sizes before,
                    Sizes after, double pad_value) {
  if (!x->type().has_rank()) return x;  // An earlier op is not valid, so the rewrite is undone.
  const size_t rank = x->type().rank();
  Integers amounts(2 * rank);
  std::copy(before.begin(), before.end(), &amounts[first_axis]);
  std::copy(after.begin(), after.end(), &amounts[rank + first_axis]);
  if (amounts == Integers(2 * rank)) return x;
  return rewriter.apply<Pad>({x, integers_constant(rewriter, amounts),
                              pad_value == 0 ? nullptr : scalar_constant(rewriter, pad_value, x)});
}

const Value* reshaped(Rewriter& rewriter, const Value* x, const Shape& shape, const Value* source) {
  if (!x) return nullptr;
  const Type& from = x->type();
  if (rewriter.options().exact || product(shape) == 0 || reshape_operand_for(from, shape))
    return reshape_to(rewriter, x, shape);
  Integers spelled;
  std::vector<size_t> open;
  for (const Dim& size : shape) {
    const size_t axis = spelled.size();
    const bool is_kept =
        from.has_rank() && axis < from.rank() && certainly_equal(size, from.shape()[axis]);
    spelled.push_back(size.is_static() ? size.value() : is_kept ? 0 : -1);
    if (spelled.back() == -1) open.push_back(axis);
  }
  if (open.size() <= 1) return rewriter.apply<Reshape>({x, integers_constant(rewriter, spelled)});

  if (!source) source = x;
  const auto is_unread = [&](size_t axis) { return !axis_of_size(source, shape[axis]); };
  if (std::count_if(open.begin(), open.end(), is_unread) > 1) {
    rewriter.decline("too little is known of the sizes ", to_string(shape));
    return nullptr;
  }
  std::vector<const Value*> sizes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const auto read = spelled[axis] == -1 ? axis_of_size(source, shape[axis]) : std::nullopt;
    sizes.push_back(read ? rewriter.apply<ShapeOf>({source}, {*read, *read + 1})
                         : integers_constant(rewriter, {spelled[axis]}));
  }
  return rewriter.apply<Reshape>({x, joined(rewriter, sizes, 0)});
}

bool has_ranks(const Op* op, Rewriter& rewriter) {
  const auto has_rank = [](const Value* value) { return !value || value->type().has_rank(); };
  return (std::all_of(op->operands().begin(), op->operands().end(), has_rank) &&
          std::all_of(op->results().begin(), op->results().end(), has_rank)) ||
         rewriter.decline("a rank is not known");
}

bool has_floats(const Op* op, Rewriter& rewriter) {
  return kFloatTypes.contains(op->operand(0)->type().dtype()) ||
         rewriter.decline("it is not of floats");
}

Integers integers_in(const AnyAttributes& attributes, absl::string_view name) {
  const Attribute list = *attributes.find(name);
  Integers numbers;
  for (const Attribute& entry : *list.get<Attribute::List>())
    numbers.push_back(*entry.get<int64_t>());
  return numbers;
}

Integers axes_between(size_t first, size_t end) {
  Integers axes(end - first);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

}  // namespace coco::lowering
