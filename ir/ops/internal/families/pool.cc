#include "coco/ir/ops/pool.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/internal/operands/axes.h"

namespace coco {

absl::StatusOr<Type> internal::infer_pool(const TypeContext& context, DTypeSet allowed,
                                          Sizes window, const Sliding& sliding) {
  COCO_RETURN_IF_ERROR(sliding.validate());
  COCO_RETURN_IF_ERROR(check_at_least("window", window, 1));
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(allowed));
  COCO_ASSIGN_OR_RETURN(Shape shape, context.shape(0, sliding.rank() + 2));
  for (size_t axis = 0; axis < sliding.rank(); ++axis) {
    COCO_ASSIGN_OR_RETURN(shape[axis + 2], sliding.positions(axis, shape[axis + 2], window[axis]));
  }
  return Type(dtype, std::move(shape));
}

absl::Status internal::check_norm_order(int64_t p) {
  return p >= 1 ? absl::OkStatus() : error("p is ", p, ", expected at least 1");
}

absl::StatusOr<Type> GlobalAvgPool::infer(const TypeContext& context) {
  COCO_ASSIGN_OR_RETURN(const DType dtype, context.dtype(kFloatTypes));
  if (!context.type(0).has_rank()) return Type::unranked(dtype);
  Shape shape = context.type(0).shape();
  if (shape.size() < 2) return context.mismatch(0, "rank 2 or more");
  std::fill(shape.begin() + 2, shape.end(), 1);
  return Type(dtype, std::move(shape));
}

absl::StatusOr<Type> GlobalMaxPool::infer(const TypeContext& context) {
  return GlobalAvgPool::infer(context);
}

absl::StatusOr<Type> GlobalLpPool::infer(const TypeContext& context, const Attributes& attributes) {
  COCO_RETURN_IF_ERROR(internal::check_norm_order(attributes.p));
  return GlobalAvgPool::infer(context);
}

namespace {

template <class Pool>
SlidingWindow pool_window(const Pool* pool, std::optional<double> pad_value) {
  const auto& attributes = pool->attributes();
  const Shape size(attributes.window.begin(), attributes.window.end());
  SlidingWindow window = internal::Sliding(attributes, attributes.ceil_mode).describe(size);
  window.pad_value = pad_value;
  return window;
}

Work pool_work(const Op* pool, Sizes window) {
  return {0, pool->result()->type().num_elements() * product(Shape(window.begin(), window.end()))};
}

std::optional<AxisMap> pool_axes(const Op* pool) {
  return AxisMap::aligned(pool, 1, internal::axes_from(pool, 2));
}

}  // namespace

template <size_t Rank>
std::optional<AxisMap> AvgPool<Rank>::axis_map() const {
  return pool_axes(this);
}

template <size_t Rank>
std::optional<SlidingWindow> AvgPool<Rank>::sliding_window() const {
  const bool counts_padding = this->attributes().divisor == Divisor::kPaddingIncluded;
  return pool_window(this, counts_padding ? std::optional(0.0) : std::nullopt);
}

template <size_t Rank>
std::optional<Work> AvgPool<Rank>::work() const {
  return pool_work(this, this->attributes().window);
}

template <size_t Rank>
std::optional<AxisMap> MaxPool<Rank>::axis_map() const {
  return pool_axes(this);
}

template <size_t Rank>
std::optional<SlidingWindow> MaxPool<Rank>::sliding_window() const {
  return pool_window(this, -std::numeric_limits<double>::infinity());
}

template <size_t Rank>
std::optional<Work> MaxPool<Rank>::work() const {
  return pool_work(this, this->attributes().window);
}

template <size_t Rank>
std::optional<SlidingWindow> MaxPoolIndices<Rank>::sliding_window() const {
  return pool_window(this, std::nullopt);
}

template <size_t Rank>
std::optional<Work> MaxPoolIndices<Rank>::work() const {
  return pool_work(this, this->attributes().window);
}

template <size_t Rank>
std::optional<AxisMap> LpPool<Rank>::axis_map() const {
  return pool_axes(this);
}

template <size_t Rank>
std::optional<SlidingWindow> LpPool<Rank>::sliding_window() const {
  return pool_window(this, 0.0);
}

template <size_t Rank>
std::optional<Work> LpPool<Rank>::work() const {
  return pool_work(this, this->attributes().window);
}

template struct AvgPool<1>;
template struct AvgPool<2>;
template struct AvgPool<3>;
template struct MaxPool<1>;
template struct MaxPool<2>;
template struct MaxPool<3>;
template struct MaxPoolIndices<1>;
template struct MaxPoolIndices<2>;
template struct MaxPoolIndices<3>;
template struct LpPool<1>;
template struct LpPool<2>;
template struct LpPool<3>;

std::optional<AxisMap> GlobalAvgPool::axis_map() const { return pool_axes(this); }

std::optional<AxisMap> GlobalMaxPool::axis_map() const { return pool_axes(this); }

std::optional<AxisMap> GlobalLpPool::axis_map() const { return pool_axes(this); }

}  // namespace coco
