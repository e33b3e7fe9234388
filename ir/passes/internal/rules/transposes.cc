// Rules that leave fewer Transposes.
#include <algorithm>
#include <numeric>

#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/permutation.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/graph/type_context.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/normalization.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/passes/internal/builtin_rules.h"
#include "coco/ir/passes/internal/rules/building.h"

namespace coco::builtin {
namespace {

// Replaces `op` by `x` after the permutation `inner` and then its own.
bool replace_with_both(const Transpose* op, const Value* x, const std::optional<Permutation>& inner,
                       Rewriter& rewriter) {
  const std::optional<Permutation> outer = op->permutation();
  if (!inner || !outer || inner->rank() != outer->rank())
    return rewriter.decline("the rank is not known");
  const Permutation both = inner->then(*outer);
  return rewriter.replace_with(
      both.is_identity() ? x : rewriter.apply<Transpose>({x}, {both.to_vector()}));
}

// merge-transposes:
//        Transpose(Transpose(x, perm=[1,0,2]), perm=[0,2,1])
//     => Transpose(x, perm=[1,2,0])
bool merge_transposes(const Transpose* op, Rewriter& rewriter) {
  const auto* first = rewriter.shared_producer<Transpose>(op->operand(0));
  return first && replace_with_both(op, first->operand(0), first->permutation(), rewriter);
}

// Whether the attribute `axis` is all that ties its ops to an order of axes.
bool works_along_one_axis(const OpKind& kind) {
  return kind == kind_of<Softmax>() || kind == kind_of<LogSoftmax>() ||
         kind == kind_of<Hardmax>() || kind == kind_of<Concat>();
}

// The attributes that `op` would have for operands that are not yet permuted by `perm`.
AnyAttributes before_permuting(const Op* op, const Permutation& perm) {
  AnyAttributes attributes = op->any_attributes();
  if (!works_along_one_axis(op->kind())) return attributes;
  const int64_t axis = *attributes.list().front().second.get<int64_t>();
  return *attributes.with({{"axis", static_cast<int64_t>(perm[*resolve_axis(axis, perm.rank())])}});
}

// merge-transposes-around, for any elementwise op, and for Softmax, its like and Concat:
//        Transpose(ReLU(Transpose(x, perm=[0,2,1])), perm=[0,2,1])
//     => ReLU(x)
bool merge_transposes_around(const Transpose* op, Rewriter& rewriter) {
  const Op* between = rewriter.producer_if(op->operand(0), [](const OpKind& kind) {
    return (kind.has(kPure | kElementwise) && kind.num_blocks == 0) || works_along_one_axis(kind);
  });
  if (!between) return false;
  const bool broadcasts = between->kind().has(kElementwise);
  std::optional<Permutation> inner;
  std::vector<const Value*> operands(between->operands().begin(), between->operands().end());
  for (const Value*& operand : operands) {
    if (!operand || (broadcasts && operand->type().num_elements() == 1)) continue;
    const auto* first = rewriter.producer<Transpose>(operand);
    if (!first) return false;
    const std::optional<Permutation> perm = first->permutation();
    if (!perm || (inner && perm != inner))
      return rewriter.decline("the operands are not transposed alike");
    inner = perm;
    operand = first->operand(0);
  }
  if (!inner) return rewriter.decline("no operand is transposed");
  const Op* moved = rewriter.create(before_permuting(between, *inner), operands);
  if (!moved->result()->type().is_known()) return rewriter.decline("the op has no type rule");
  return replace_with_both(op, moved->result(), inner, rewriter);
}

// Whether the operand `wanted` reshapes `from` to `to`, where no size is 0. A -1 takes what is
// left.
bool spells(const Shape& wanted, const Shape& from, const Shape& to) {
  if (wanted.size() != to.size()) return false;
  for (size_t axis = 0; axis < to.size(); ++axis) {
    const Dim& size = wanted[axis] == 0 && axis < from.size() ? from[axis] : wanted[axis];
    if (size != -1 && !certainly_equal(size, to[axis])) return false;
  }
  return true;
}

// What `op` makes of `from`, with each symbol at `size_of` it. Nothing if it fails.
std::optional<Shape> reshaped(const Reshape* op, const Shape& from, Shape wanted,
                              absl::FunctionRef<Dim(absl::string_view)> size_of) {
  for (Dim& size : wanted) size = size.substitute(size_of);
  const std::optional<Integers> numbers = as_static(wanted);
  if (!numbers) return std::nullopt;
  const Tensor shape = Tensor::of<int64_t>({static_cast<int64_t>(numbers->size())}, *numbers);
  const Type x(DType::kF32, from);
  const auto type = Reshape::infer(
      TypeContext(kind_of<Reshape>(), {&x, &shape.type()}, {nullptr, &shape}), op->attributes());
  return type.ok() ? std::optional(type->shape()) : std::nullopt;
}

// batched-transpose:
//        Reshape(Transpose(Reshape(x: [N,3,T,4], [-1,T,4]), perm=[0,2,1]), [N,3,4,T])
//     => Transpose(x, perm=[0,1,3,2])
bool batched_transpose(const Reshape* part, Rewriter& rewriter) {
  const auto* transpose = rewriter.producer<Transpose>(part->operand(Reshape::kX));
  const auto* join = transpose ? rewriter.shared_producer<Reshape>(transpose->operand(0)) : nullptr;
  if (!join) return false;
  const Value* x = join->operand(Reshape::kX);
  const Integers& inner = transpose->attributes().perm;
  if (inner.empty() || inner[0] != 0 || !x->type().has_rank() || x->type().rank() < inner.size())
    return rewriter.decline("it does not transpose a batch of the input's last axes");

  const Shape shape = rewriter.sizes().type(x).shape();
  const auto batch_axes = static_cast<int64_t>(shape.size() - inner.size()) + 1;
  Integers perm(batch_axes);
  std::iota(perm.begin(), perm.end(), 0);
  for (size_t i = 1; i < inner.size(); ++i) perm.push_back(inner[i] + batch_axes - 1);
  const std::optional<Permutation> of_batch = Permutation::of(inner);
  const std::optional<Permutation> of_whole = Permutation::of(perm);
  Shape joined(shape.begin() + batch_axes - 1, shape.end());
  joined[0] = product(absl::MakeConstSpan(shape).first(batch_axes));
  const auto operand_of = [&](const Reshape* op) {
    const Shape* followed = rewriter.sizes().integers(op->operand(Reshape::kShape));
    return followed ? *followed : operand_integers(op, Reshape::kShape).value_or(Shape());
  };
  const Shape first = operand_of(join);
  const Shape second = operand_of(part);
  if (!spells(first, shape, joined) ||
      !spells(second, of_batch->apply(joined), of_whole->apply(shape)))
    return rewriter.decline("the Reshapes do not join and part the same leading axes");

  // A size of 0 means something else to a Reshape, so each choice of empty axes is tried.
  constexpr size_t kMostSymbols = 5;
  constexpr int64_t kDistinctSizes[kMostSymbols] = {101, 103, 107, 109, 113};
  std::vector<std::string> symbols;
  for (const Dim& size : shape) {
    // Such as max(0,9-N), which trying N at 0 and at a large size need not make 0.
    const Dim if_none_is_0 = size.substitute([](auto name) { return Dim::symbol(name) + 1; });
    if (!always_at_most(1, if_none_is_0))
      return rewriter.decline("a size may be 0 when no symbol is");
    size.substitute([&](absl::string_view name) {
      if (std::count(symbols.begin(), symbols.end(), name) == 0) symbols.emplace_back(name);
      return Dim();
    });
  }
  if (symbols.size() > kMostSymbols) return rewriter.decline("too many sizes may be 0");
  for (size_t empty = 0; empty < size_t{1} << symbols.size(); ++empty) {
    const auto size_of = [&](absl::string_view name) {
      const size_t i = std::find(symbols.begin(), symbols.end(), name) - symbols.begin();
      return i == symbols.size() ? Dim() : (empty >> i & 1) != 0 ? 0 : kDistinctSizes[i];
    };
    const Shape input = Type(DType::kF32, shape).substitute(size_of).shape();
    const std::optional<Shape> batch = reshaped(join, input, first, size_of);
    const auto result = batch ? reshaped(part, of_batch->apply(*batch), second, size_of) : batch;
    if (result && *result != of_whole->apply(input))
      return rewriter.decline("an empty input would get another shape");
  }
  return rewriter.replace_with(rewriter.apply<Transpose>({x}, {perm}));
}

}  // namespace

std::vector<Rule> transpose_rules() {
  constexpr Contract kExact = Contract::kExact;
  return {
      Rule::of("merge-transposes", kExact, merge_transposes),
      Rule::of("merge-transposes-around", kExact, merge_transposes_around),
  };
}

Rule batched_transpose_rule() {
  return Rule::of("batched-transpose", Contract::kExact, batched_transpose);
}

}  // namespace coco::builtin
