// A transformer's layers, from products and arithmetic.
#include "coco/ir/ops/attention.h"

#include <cmath>
#include <limits>
#include <vector>

#include "coco/ir/graph/shapes.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::lowering {
namespace {

constexpr double kUnseen = -std::numeric_limits<double>::infinity();

// [N, sequence, heads * size] as [N, sequence, heads, size], and back.
const Value* parted_heads(Rewriter& rewriter, const Value* x, int64_t heads) {
  const Dim size = floor_div(x->type().shape()[2], heads);
  return rewriter.apply<Reshape>(
      {x, integers_constant(rewriter, {0, 0, heads, size.is_static() ? size.value() : -1})});
}

const Value* joined_heads(Rewriter& rewriter, const Value* x, const Dim& size) {
  return rewriter.apply<Reshape>(
      {x, integers_constant(rewriter, {0, 0, size.is_static() ? size.value() : -1})});
}

const Value* heads_and_sequence_swapped(Rewriter& rewriter, const Value* x) {
  return rewriter.apply<Transpose>({x}, {{0, 2, 1, 3}});
}

// It folds where the size is fixed.
const Value* size_of(Rewriter& rewriter, const Value* x, int64_t axis) {
  const Dim size = x->type().has_rank() ? x->type().shape()[axis] : Dim();
  if (size.is_static()) return rewriter.constant(Tensor::scalar(size.value()));
  return rewriter.apply<Gather>(
      {rewriter.apply<ShapeOf>({x}), rewriter.constant(Tensor::scalar(axis))});
}

// [queries, keys]: whether the key comes after the query.
const Value* is_in_future(Rewriter& rewriter, const Value* scores, const Value* past) {
  const auto number = [&](int64_t value) { return rewriter.constant(Tensor::scalar(value)); };
  const auto places = [&](int64_t axis) {
    return rewriter.apply<Range>({number(0), size_of(rewriter, scores, axis), number(1)});
  };
  const Value* queries = rewriter.apply<Unsqueeze>({places(2), integers_constant(rewriter, {1})});
  if (past) queries = rewriter.apply<Add>({queries, size_of(rewriter, past, 2)});
  return rewriter.apply<Greater>({places(3), queries});
}

const Value* weights_of(Rewriter& rewriter, const Attention* op, const Value* scores) {
  const Attention::Attributes& attributes = op->attributes();
  if (attributes.softcap > 0)
    scores = times(rewriter,
                   rewriter.apply<Tanh>({with_number<Div>(rewriter, scores, attributes.softcap)}),
                   attributes.softcap);
  const Value* unseen = scalar_constant(rewriter, kUnseen, scores);
  const Value* mask = op->operand(Attention::kMask);
  if (mask && mask->type().dtype() == DType::kBool) {
    scores = rewriter.apply<Where>({mask, scores, unseen});
  } else if (mask) {
    scores = rewriter.apply<Add>({scores, cast_to(rewriter, mask, scores->type().dtype())});
  }
  if (attributes.is_causal)
    scores = rewriter.apply<Where>(
        {is_in_future(rewriter, scores, op->operand(Attention::kPastKey)), unseen, scores});
  const Value* weights = rewriter.apply<Softmax>({scores});
  if (!mask) return weights;
  const Value* best = rewriter.apply<ReduceMax>({scores, integers_constant(rewriter, {-1})});
  return rewriter.apply<Where>(
      {rewriter.apply<Equal>({best, unseen}), scalar_constant(rewriter, 0, weights), weights});
}

// attention-as-products:
//        Attention(query, key, value, mask)
//     => MatMul(Softmax(MatMul(query, Transpose(key)) * scale + mask), value)
bool attention_as_products(const Attention* op, Rewriter& rewriter) {
  const Attention::Attributes& attributes = op->attributes();
  if (!has_ranks(op, rewriter) || !has_floats(op, rewriter)) return false;
  if (op->operand(Attention::kKeyLengths) || attributes.left_window_size >= 0 ||
      attributes.right_window_size >= 0 || op->result(3)->has_uses())
    return rewriter.decline("it has lengths or a window, or gives its scores");
  const Dim& all_keys = op->result(1)->type().shape()[2];
  if (const Value* mask = op->operand(Attention::kMask)) {
    const Dim masked = mask->type().rank() > 0 ? mask->type().shape().back() : Dim(1);
    if (masked.is_static() ? masked != all_keys : never_equal(masked, all_keys))
      return rewriter.decline("its mask may be shorter than its keys");
    if (!certainly_equal(masked, all_keys))
      rewriter.warn("an Attention's mask is taken to be as long as its keys");
  }

  const bool is_flat = op->operand(Attention::kQuery)->type().rank() == 3;
  const auto with_heads = [&](size_t index, int64_t heads, const Value* past) {
    const Value* x = op->operand(index);
    if (is_flat) x = heads_and_sequence_swapped(rewriter, parted_heads(rewriter, x, heads));
    return past ? joined(rewriter, {past, x}, 2) : x;
  };
  const Value* query = with_heads(Attention::kQuery, attributes.q_num_heads, nullptr);
  const Value* keys =
      with_heads(Attention::kKey, attributes.kv_num_heads, op->operand(Attention::kPastKey));
  const Value* values =
      with_heads(Attention::kValue, attributes.kv_num_heads, op->operand(Attention::kPastValue));
  if (!query->type().has_rank() || !keys->type().has_rank()) return false;
  const Dim heads = query->type().shape()[1];
  const Dim shared = keys->type().shape()[1];
  const Dim size = query->type().shape()[3];
  if (!heads.is_static() || !shared.is_static() || shared == 0 ||
      heads.value() > Split::kMaxOutputs || (!attributes.scale && !size.is_static()))
    return rewriter.decline("its heads are not fixed");
  const auto for_each_head = [&](const Value* x) {
    Integers owners = axes_between(0, heads.value());
    for (int64_t& owner : owners) owner /= heads.value() / shared.value();
    return heads == shared ? x
                           : rewriter.apply<Gather>({x, integers_constant(rewriter, owners)}, {1});
  };

  const double scale =
      attributes.scale ? *attributes.scale : 1 / std::sqrt(static_cast<double>(size.value()));
  const Value* columns =
      rewriter.apply<Transpose>({at_least_f32(rewriter, for_each_head(keys))}, {{0, 1, 3, 2}});
  const Value* scores =
      times(rewriter, rewriter.apply<MatMul>({at_least_f32(rewriter, query), columns}), scale);
  const Value* weights = weights_of(rewriter, op, scores);
  const Value* y = rewriter.apply<MatMul>(
      {weights, cast_to(rewriter, for_each_head(values), weights->type().dtype())});
  if (is_flat)
    y = joined_heads(rewriter, heads_and_sequence_swapped(rewriter, y),
                     op->result()->type().shape()[2]);
  return rewriter.replace_with({y, keys, values, nullptr});
}

// rotary-as-arithmetic:
//        RotaryEmbedding(Concat(a, b), cos, sin)
//     => Concat(a * cos - b * sin, a * sin + b * cos)
bool rotary_as_arithmetic(const RotaryEmbedding* op, Rewriter& rewriter) {
  const RotaryEmbedding::Attributes& attributes = op->attributes();
  if (!has_ranks(op, rewriter)) return false;
  const Value* x = op->operand(RotaryEmbedding::kX);
  const bool is_flat = x->type().rank() == 3;
  if (is_flat) x = parted_heads(rewriter, x, attributes.num_heads);
  const Dim size = x->type().has_rank() ? x->type().shape()[3] : Dim();
  if (!size.is_static() || size.value() > Split::kMaxOutputs)
    return rewriter.decline("the size of its heads is not fixed");
  const int64_t rotated =
      attributes.rotary_embedding_dim > 0 ? attributes.rotary_embedding_dim : size.value();
  const auto angles = [&](size_t index) {
    const Value* positions = op->operand(RotaryEmbedding::kPositions);
    const Value* rows =
        positions ? rewriter.apply<Gather>({op->operand(index), positions}) : op->operand(index);
    return rewriter.apply<Unsqueeze>({rows, integers_constant(rewriter, {is_flat ? 2 : 1})});
  };
  const auto half = [&](int64_t which) {
    const auto list = [&](int64_t number) { return integers_constant(rewriter, {number}); };
    if (!attributes.interleaved)
      return sliced(rewriter, x, 3, which * rotated / 2, (which + 1) * rotated / 2);
    return rewriter.apply<Slice>({x, list(which), list(rotated), list(3), list(2)});
  };
  const Value* cos = angles(RotaryEmbedding::kCos);
  const Value* sin = angles(RotaryEmbedding::kSin);
  const Value* a = half(0);
  const Value* b = half(1);
  const auto mul = [&](const Value* part, const Value* factor) {
    return rewriter.apply<Mul>({part, factor});
  };
  std::vector<const Value*> parts = {rewriter.apply<Sub>({mul(a, cos), mul(b, sin)}),
                                     rewriter.apply<Add>({mul(a, sin), mul(b, cos)})};
  if (rotated < size.value()) parts.push_back(sliced(rewriter, x, 3, rotated, size.value()));
  const Value* y = joined(rewriter, parts, 3);
  if (attributes.interleaved) {
    Integers places = axes_between(0, size.value());
    for (int64_t i = 0; i < rotated; ++i) places[i] = i / 2 + i % 2 * rotated / 2;
    y = rewriter.apply<Gather>({y, integers_constant(rewriter, places)}, {3});
  }
  return rewriter.replace_with(is_flat ? joined_heads(rewriter, y, op->result()->type().shape()[2])
                                       : y);
}

}  // namespace

std::vector<Rule> attention_rules() {
  return {
      Rule::of("attention-as-products", Contract::kRounding, attention_as_products),
      Rule::of("rotary-as-arithmetic", Contract::kRounding, rotary_as_arithmetic),
  };
}

}  // namespace coco::lowering
