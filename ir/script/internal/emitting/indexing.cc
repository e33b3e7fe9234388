#include "coco/ir/script/internal/emitting/indexing.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "coco/ir/ops/creation.h"
#include "coco/ir/ops/indexing.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/ops/slicing.h"
#include "coco/ir/script/internal/emitting/formula.h"

namespace coco::internal::script {
namespace {

constexpr int64_t kBeforeAll = std::numeric_limits<int64_t>::min();
constexpr int64_t kAfterAll = std::numeric_limits<int64_t>::max();

// A negative axis counts from the end, and is only for a tensor that has no rank.
std::optional<int64_t> fixed_size(const Item& tensor, int64_t axis) {
  const Type& type = tensor.type();
  if (!type.has_rank() || !type.shape()[axis].is_static()) return std::nullopt;
  return type.shape()[axis].value();
}

Item size_of(Formula& f, const Item& tensor, int64_t axis) {
  if (const std::optional<int64_t> size = fixed_size(tensor, axis)) return integer(*size);
  return as_number(f.op<Gather>({f.op<ShapeOf>({tensor}), integer(axis)}));
}

// With integers or Numbers for its parts. Only the start and the stop may stay None.
absl::StatusOr<Index> checked_slice(Emitter& emitter, Index slice) {
  if (slice.step.is_none()) slice.step = integer(1);
  for (Item* part : {&slice.item, &slice.stop, &slice.step}) {
    if (part->is_none()) continue;
    COCO_ASSIGN_OR_RETURN(*part, to_integer(emitter, *part, "a part of the slice", slice.offset));
  }
  if (identical(slice.step, integer(0)))
    return emitter.source().error(slice.offset, "the step of a slice cannot be 0");
  return slice;
}

absl::StatusOr<Item> slice_group(Emitter& emitter, const Item& whole, const Index& unchecked) {
  COCO_ASSIGN_OR_RETURN(const Index slice, checked_slice(emitter, unchecked));
  if (slice.item.get<Number>() || slice.stop.get<Number>() || slice.step.get<Number>()) {
    return emitter.source().error(
        slice.offset, "the slice is known only when the function runs, expected constants for ",
        whole.describe());
  }
  const std::vector<Item>& items = whole.group()->items;
  const auto size = static_cast<int64_t>(items.size());
  const int64_t step = std::clamp(*slice.step.get<int64_t>(), -size - 1, size + 1);
  const int64_t lowest = step < 0 ? -1 : 0;
  const auto resolve = [&](const Item& bound, bool is_high) {
    if (bound.is_none()) return is_high ? lowest + size : lowest;
    const int64_t given = *bound.get<int64_t>();
    return std::clamp(given < 0 ? given + size : given, lowest, lowest + size);
  };
  const int64_t stop = resolve(slice.stop, step > 0);
  std::vector<Item> taken;
  for (int64_t i = resolve(slice.item, step < 0); step < 0 ? i > stop : i < stop; i += step)
    taken.push_back(items[i]);
  return Group::make(std::move(taken), whole.group()->is_list);
}

absl::StatusOr<Item> index_group(Emitter& emitter, const Item& whole, const Index& index) {
  if (index.kind == Index::kSlice) return slice_group(emitter, whole, index);
  const std::vector<Item>& items = whole.group()->items;
  const auto size = static_cast<int64_t>(items.size());
  if (const auto* position = index.item.get<int64_t>();
      position && *position >= -size && *position < size)
    return items[*position < 0 ? *position + size : *position];

  emitter.batch().budget().charge(whole);
  const DType dtype = adaptable_dtype(whole);
  const bool has_numbers = size > 0 && whole.group()->depth == 1 && dtype != DType::kUnknown;
  if (!has_numbers || !index.item.run_time_value()) {
    return emitter.source().error(index.offset, "the index is ", index.item.describe(),
                                  ", expected a constant integer within ", whole.describe());
  }
  COCO_ASSIGN_OR_RETURN(const Item position,
                        to_integer(emitter, index.item, "the index", index.offset));
  COCO_ASSIGN_OR_RETURN(
      Value * table, emitter.to_value(whole, dtype == DType::kF32 ? DType::kF64 : dtype, "the list",
                                      index.offset));
  COCO_ASSIGN_OR_RETURN(const Item element, emitter.apply(AnyAttributes::of<Gather>({}),
                                                          {Item{table}, position}, index.offset));
  return dtype == DType::kBool ? element : as_number(element);
}

absl::StatusOr<Item> slice_axis(Emitter& emitter, const Item& x, int64_t axis,
                                const Index& unchecked) {
  COCO_ASSIGN_OR_RETURN(const Index slice, checked_slice(emitter, unchecked));
  if (slice.item.is_none() && slice.stop.is_none() && identical(slice.step, integer(1))) return x;
  Formula f(emitter, slice.offset);
  const Item is_backward = f(slice.step, "<", integer(0));
  const Item start =
      slice.item.is_none() ? f.select(is_backward, integer(-1), integer(0)) : slice.item;
  Item stop = slice.stop.is_none() ? f.select(is_backward, integer(kBeforeAll), integer(kAfterAll))
                                   : slice.stop;
  if (!identical(is_backward, {false})) {
    emitter.note_spare_ops();
    const Item size = size_of(f, x, axis);
    // Runtimes disagree about a backward slice that stops at the largest int32 or int64.
    if (!slice.stop.is_none() && (stop.get<Number>() || stop.number() >= INT32_MAX))
      stop = f.min(stop, size);
    // Backwards from before the first element, Python takes nothing, but Slice starts there.
    if (!slice.item.is_none() && (start.get<Number>() || start.number() < -1)) {
      const Item is_before = f(start, "<", f(integer(0), "-", size));
      stop = f.select(is_backward, f.select(is_before, integer(0), stop), stop);
    }
  }
  const Item steps = identical(slice.step, integer(1)) ? Item() : f.list({slice.step});
  return f.finish(
      f.op<Slice>({x, f.list({start}), f.list({stop}), f.list({integer(axis)}), steps}));
}

absl::StatusOr<Item> gather_axis(Emitter& emitter, const Item& x, int64_t axis,
                                 const Index& index) {
  const std::optional<int64_t> size = fixed_size(x, axis);
  if (const auto* position = index.item.get<int64_t>();
      position && size && (*position < -*size || *position >= *size) && emitter.bad_index().ok()) {
    emitter.bad_index() = emitter.source().error(index.offset, "the index ", *position,
                                                 " is out of range for an axis of size ", *size);
  }
  return emitter.apply(AnyAttributes::of<Gather>({axis}), {x, index.item}, index.offset);
}

bool adds_axis(const Index& index) { return index.kind == Index::kItem && index.item.is_none(); }
bool takes_axis(const Index& index) { return index.kind != Index::kEllipsis && !adds_axis(index); }
bool gathers(const Index& index) { return index.kind == Index::kItem && !adds_axis(index); }
bool drops_axis(const Index& index) {
  const Item& item = index.item;
  if (!gathers(index) || item.group() || item.get<SizeList>()) return false;
  return !item.is_tensor() || (item.type().has_rank() && item.type().rank() == 0);
}

absl::Status check_indices(const Source& source, const Item& x, absl::Span<const Index> indices,
                           size_t offset) {
  const size_t taken = std::count_if(indices.begin(), indices.end(), takes_axis);
  const bool has_rank = x.type().has_rank();
  if (taken > (has_rank ? x.type().rank() : kMaxRank) || indices.size() - taken > kMaxRank + 1)
    return source.error(offset, "too many indices for ", x.describe(), ": found ", indices.size());
  bool has_ellipsis = false;
  size_t arrays = 0;
  size_t runs = 0;  // Of indices that gather, side by side.
  for (const Index& index : indices) {
    if (index.kind == Index::kEllipsis && std::exchange(has_ellipsis, true))
      return source.error(index.offset, "an index can have only one '...'");
    if (!gathers(index)) continue;
    const DType dtype =
        index.item.is_tensor() ? index.item.type().dtype() : adaptable_dtype(index.item);
    if (dtype == DType::kBool)
      return source.error(index.offset, "script has no indexing by a mask; use Where or Compress");
    const bool is_untyped =
        dtype == DType::kUnknown && (index.item.is_tensor() || index.item.group());
    if (dtype != DType::kI64 && dtype != DType::kI32 && !is_untyped) {
      return source.error(index.offset, "the index is ", index.item.describe(),
                          ", expected an integer, a slice, None, '...' or a tensor of i32 or i64");
    }
    arrays += drops_axis(index) ? 0 : 1;
    runs += &index == indices.data() || !gathers(*(&index - 1)) ? 1 : 0;
    // NumPy pairs the elements of two such, and moves axes in a way that PyTorch does not.
    if (arrays > 1 || (arrays == 1 && runs > 1)) {
      return source.error(index.offset,
                          "script has no indexing by two tensors that may have axes, or by one "
                          "that stands apart from an integer; index twice, or use GatherND");
    }
  }
  return absl::OkStatus();
}

// Applies the indices on one side of the ellipsis, which are listed from the tensor's edge inwards.
// The innermost goes first, so that none moves the axis of another that is still to come.
absl::StatusOr<Item> index_side(Emitter& emitter, Item x, std::vector<Index> side, bool is_end) {
  // Integers first, since they leave less to copy.
  for (const bool drops : {true, false}) {
    for (size_t i = side.size(); i-- > 0;) {
      if (drops_axis(side[i]) != drops) continue;
      const Index index = std::move(side[i]);
      side.erase(side.begin() + i);
      int64_t axis = std::count_if(side.begin(), side.begin() + i, takes_axis);
      if (is_end) axis = -1 - axis;
      if (adds_axis(index)) {
        Formula f(emitter, index.offset);
        COCO_ASSIGN_OR_RETURN(x, f.finish(f.op<Unsqueeze>({x, f.list({integer(axis)})})));
        continue;
      }
      if (is_end && x.type().has_rank()) axis += static_cast<int64_t>(x.type().rank());
      COCO_ASSIGN_OR_RETURN(x, gathers(index) ? gather_axis(emitter, x, axis, index)
                                              : slice_axis(emitter, x, axis, index));
    }
  }
  return x;
}

absl::StatusOr<Item> index_tensor(Emitter& emitter, const Item& x, absl::Span<const Index> indices,
                                  size_t offset) {
  COCO_RETURN_IF_ERROR(check_indices(emitter.source(), x, indices, offset));
  const Index* ellipsis = std::find_if(indices.begin(), indices.end(), [](const Index& index) {
    return index.kind == Index::kEllipsis;
  });
  COCO_ASSIGN_OR_RETURN(Item result,
                        index_side(emitter, x, {indices.begin(), ellipsis}, /*is_end=*/false));
  if (ellipsis == indices.end()) return result;
  return index_side(emitter, std::move(result),
                    {indices.rbegin(), std::make_reverse_iterator(ellipsis + 1)}, /*is_end=*/true);
}

}  // namespace

absl::StatusOr<Item> shape_of(Emitter& emitter, const Item& tensor, size_t offset) {
  Formula f(emitter, offset);
  const Type& type = tensor.type();
  if (!type.is_static()) emitter.note_spare_ops();
  COCO_ASSIGN_OR_RETURN(const Item shape,
                        f.finish(type.is_static() ? Item() : f.op<ShapeOf>({tensor})));
  if (!type.has_rank()) return Item{SizeList{shape.graph_value()}};
  std::vector<Item> sizes;
  for (const Dim& size : type.shape()) {
    const Item axis = integer(static_cast<int64_t>(sizes.size()));
    sizes.push_back(size.is_static() ? integer(size.value())
                                     : as_number(f.op<Gather>({shape, axis})));
  }
  COCO_ASSIGN_OR_RETURN(Item tuple, Group::make(std::move(sizes), /*is_list=*/false));
  return f.finish(std::move(tuple));
}

absl::StatusOr<Item> length_of(Emitter& emitter, const Item& x, size_t offset) {
  if (x.group()) return integer(static_cast<int64_t>(x.group()->items.size()));
  const bool has_axis =
      (x.is_tensor() || x.get<SizeList>()) && (!x.type().has_rank() || x.type().rank() > 0);
  if (!has_axis) {
    return emitter.source().error(offset, "found ", x.describe(),
                                  ", expected a tuple, a list, a range or a tensor with an axis");
  }
  Formula f(emitter, offset);
  return f.finish(size_of(f, x, 0));
}

absl::StatusOr<Item> subscript(Emitter& emitter, const Item& x, absl::Span<const Index> indices,
                               size_t offset) {
  if (x.is_tensor()) return index_tensor(emitter, x, indices, offset);
  if (!x.group() && !x.get<SizeList>())
    return emitter.source().error(offset, "cannot index ", x.describe(),
                                  ", only a tensor, a tuple or a list");
  if (indices[0].kind == Index::kEllipsis)
    return emitter.source().error(offset, "the index is '...', expected an integer or a slice for ",
                                  x.describe());
  Index index = indices[0];
  if (x.group()) return index_group(emitter, x, index);

  const Item sizes{x.run_time_value()};
  if (index.kind == Index::kSlice) {
    COCO_ASSIGN_OR_RETURN(const Item part, slice_axis(emitter, sizes, 0, index));
    return x.with_value(part.graph_value());
  }
  COCO_ASSIGN_OR_RETURN(index.item, to_integer(emitter, index.item, "the index", index.offset));
  COCO_ASSIGN_OR_RETURN(const Item size, gather_axis(emitter, sizes, 0, index));
  return as_number(size);
}

}  // namespace coco::internal::script
