#include "coco/ir/graph/type_context.h"

#include <algorithm>

#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/internal/inference/tracked_integers.h"
#include "coco/ir/graph/size_analysis.h"

namespace coco {
namespace {

// Bounds the time and the stack that one look at shape arithmetic takes.
constexpr int kMostProducersFollowed = 96;

// Whether `a` and `b` broadcast to `a` if they do at all, because `a` is 1 only if `b` is. That
// holds of seq and min(seq,512).
bool prevails(const Dim& a, const Dim& b) {
  if (const std::optional<absl::string_view> symbol = a.symbol_name()) {
    return b.substitute([&](auto name) { return name == *symbol ? 1 : Dim::symbol(name); }) == 1;
  }
  return never_equal(a, 1) || (always_at_most(b, a) && always_at_most(min_of(a, 1), b));
}

}  // namespace

absl::StatusOr<DType> TypeContext::dtype(DTypeSet allowed,
                                         std::initializer_list<size_t> operands) const {
  std::optional<size_t> first;
  for (size_t i = 0; i < num_operands(); ++i) {
    const bool is_listed =
        operands.size() == 0 || std::find(operands.begin(), operands.end(), i) != operands.end();
    if (!is_listed || !has(i) || type(i).dtype() == DType::kUnknown) continue;
    if (!first) {
      if (!allowed.contains(type(i).dtype()))
        return mismatch(i, "elements of ", allowed.to_string());
      first = i;
    } else if (const DType shared = type(*first).dtype(); type(i).dtype() != shared) {
      return mismatch(i, "elements of ", to_string(shared), " like ", name(*first));
    }
  }
  return first ? type(*first).dtype() : DType::kUnknown;
}

absl::StatusOr<Shape> TypeContext::shape(size_t index, size_t rank) const {
  if (!type(index).has_rank()) return Shape(rank);
  if (type(index).rank() != rank) return mismatch(index, "rank ", rank);
  return type(index).shape();
}

const Tensor* TypeContext::constant(size_t index) const {
  if (!has(index)) return nullptr;
  has_read_values_ = true;
  return op_ ? constant_of(op_->operand(index)) : tensors_[index];
}

std::optional<Shape> TypeContext::matrix_integers(size_t index) const {
  if (!has(index) || !type(index).is_static()) return std::nullopt;
  const Type& own = type(index);
  const bool is_tracked = internal::is_tracked(own);
  if (own.rank() > 1 && !is_tracked) return std::nullopt;
  constexpr int64_t kLongestUnknownList = 1024;
  constexpr int64_t kLongestList = 1 << 16;  // No op takes a longer one.
  const int64_t count = product(own.shape()).value();
  if (count > kLongestList) return std::nullopt;

  std::optional<Shape> elements;
  if (const Tensor* tensor = constant(index)) {
    dispatch<internal::kTrackedTypes>(tensor->dtype(), [&](auto zero) {
      const auto values = tensor->values<decltype(zero)>();
      elements.emplace(values.begin(), values.end());
    });
  }
  if (elements) return elements;
  if (count < 0 || count > kLongestUnknownList) return std::nullopt;
  if (sizes_) {
    const Shape* known = sizes_->integers(op_->operand(index));
    return known ? *known : Shape(count);
  }
  if (op_ && !types_only_ && is_tracked && op_->operand(index)->index() == 0)
    elements = integers_of(op_->operand(index)->producer());
  if (!elements || elements->size() != static_cast<size_t>(count)) return Shape(count);
  for (Dim& element : *elements) {
    if (internal::may_wrap(own.dtype(), element)) element = Dim();
  }
  return elements;
}

std::optional<Shape> TypeContext::integers(size_t index) const {
  if (!has(index) || !type(index).has_rank() || type(index).rank() > 1) return std::nullopt;
  return matrix_integers(index);
}

std::optional<Shape> TypeContext::integers_of(const Op* producer) const {
  int budget = kMostProducersFollowed;
  int* producers_left = producers_left_ ? producers_left_ : &budget;
  if (!producer || !producer->kind().mechanics.integers || --*producers_left < 0)
    return std::nullopt;

  absl::InlinedVector<const Type*, 4> types;
  for (const Value* value : producer->operands()) types.push_back(value ? &value->type() : nullptr);
  TypeContext context(producer, types);
  context.producers_left_ = producers_left;
  // The producer may not have been verified, and its hook relies on that.
  const internal::AttributeRecord& attributes = *internal::Access::record(producer);
  context.types_only_ = true;
  internal::ResultTypes ignored;
  if (!internal::infer(attributes, context, ignored).ok()) return std::nullopt;
  context.types_only_ = false;
  return producer->kind().mechanics.integers(context, attributes);
}

const Block* TypeContext::block(size_t index) const {
  COCO_CHECK(op_, "TypeContext::block", "there are no blocks outside a graph");
  return op_->block(index);
}

std::string TypeContext::name(size_t index) const {
  const size_t fixed = kind_.mechanics.arity.fixed;
  if (index < fixed) return std::string(kind_.operand_name(index));
  return absl::StrCat(kind_.operand_name(index), "[", index - fixed, "]");
}

absl::StatusOr<Shape> broadcast(absl::Span<const Dim> a, absl::Span<const Dim> b) {
  const auto longer = a.size() >= b.size() ? a : b;
  const auto shorter = a.size() >= b.size() ? b : a;
  Shape result(longer.begin(), longer.end());
  for (size_t i = 0; i < shorter.size(); ++i) {
    const Dim& other = shorter[i];
    Dim& dim = result[result.size() - shorter.size() + i];
    if (other == 1 || other == dim) continue;
    if (dim != 1 && dim.is_static() && other.is_static()) {
      return error("shapes ", to_string(a), " and ", to_string(b),
                   " do not broadcast, expected each pair of dimensions to be equal or 1");
    }
    if (dim == 1 || other.is_static()) {
      dim = other;
    } else if (!dim.is_static() && !prevails(dim, other)) {
      dim = prevails(other, dim) ? other : Dim();
    }
  }
  return result;
}

absl::StatusOr<size_t> resolve_axis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (count == 0) return error("axis is ", axis, ", but a scalar has no axes");
  if (axis < -count || axis >= count) {
    return error("axis is ", axis, ", expected ", -count, " to ", count - 1);
  }
  return axis < 0 ? axis + count : axis;
}

std::optional<Dim> unify(const Dim& a, const Dim& b) {
  if (never_equal(a, b)) return std::nullopt;
  return b.is_static() || !a.is_known() ? b : a;
}

void TypeContext::refuse_absent(size_t index) const {
  internal::die("TypeContext::type", name(index) + " is absent");
}

}  // namespace coco
