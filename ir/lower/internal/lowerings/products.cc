// Gemm, MatMul and a convolution of one tap, as one another.
#include <algorithm>
#include <cmath>
#include <vector>

#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::lowering {
namespace {

bool has_whole_factors(const Gemm* op, Rewriter& rewriter) {
  return kFloatTypes.contains(op->result()->type().dtype()) ||
         (op->attributes().alpha == 1 && op->attributes().beta == 1) ||
         rewriter.decline("it scales integers");
}

const Value* transposed_if(Rewriter& rewriter, const Value* matrix, bool is_wanted) {
  return is_wanted ? rewriter.apply<Transpose>({matrix}, {{1, 0}}) : matrix;
}

const Value* scaled_addend(Rewriter& rewriter, const Gemm* op) {
  const Value* c = op->operand(Gemm::kC);
  return c && op->attributes().beta != 0 ? times(rewriter, c, op->attributes().beta) : nullptr;
}

// [..., K] as [rows, K].
const Value* as_matrix(Rewriter& rewriter, const Value* x) {
  const absl::Span<const Dim> shape = x->type().shape();
  if (shape.size() == 2) return x;
  if (shape.back().is_static())
    return reshaped(rewriter, x, {product(shape.first(shape.size() - 1)), shape.back()});
  return rewriter.apply<Flatten>({x}, {static_cast<int64_t>(shape.size()) - 1});
}

// plain-gemm:
//        Gemm(a, b, c, alpha=2, beta=3, trans_a=true)
//     => Gemm(Transpose(a) * 2, b, c * 3)
bool plain_gemm(const Gemm* op, Rewriter& rewriter) {
  const Gemm::Attributes& old = op->attributes();
  if ((old.alpha == 1 && old.beta == 1 && !old.trans_a) || !has_whole_factors(op, rewriter))
    return false;
  const Value* a = transposed_if(rewriter, op->operand(Gemm::kA), old.trans_a);
  Gemm::Attributes plain;
  plain.trans_b = old.trans_b;
  return rewriter.replace_with(rewriter.apply<Gemm>(
      {times(rewriter, a, old.alpha), op->operand(Gemm::kB), scaled_addend(rewriter, op)}, plain));
}

// turn-gemm-weight:
//        Gemm(a, b)
//     => Gemm(a, Transpose(b), trans_b=true)
bool turn_gemm_weight(const Gemm* op, Rewriter& rewriter) {
  Gemm::Attributes turned = op->attributes();
  turned.trans_b = !turned.trans_b;
  const Value* b = transposed_if(rewriter, op->operand(Gemm::kB), true);
  return rewriter.replace_with(
      rewriter.apply<Gemm>({op->operand(Gemm::kA), b, op->operand(Gemm::kC)}, turned));
}

// gemm-as-matmul:
//        Gemm(a, b, c, trans_b=true)
//     => MatMul(a, Transpose(b)) + c
bool gemm_as_matmul(const Gemm* op, Rewriter& rewriter) {
  if (!has_whole_factors(op, rewriter)) return false;
  const Gemm::Attributes& attributes = op->attributes();
  const Value* a = transposed_if(rewriter, op->operand(Gemm::kA), attributes.trans_a);
  const Value* b = transposed_if(rewriter, op->operand(Gemm::kB), attributes.trans_b);
  // A small factor comes first, since the product may overflow without it.
  const Value* y = std::abs(attributes.alpha) < 1
                       ? rewriter.apply<MatMul>({times(rewriter, a, attributes.alpha), b})
                       : times(rewriter, rewriter.apply<MatMul>({a, b}), attributes.alpha);
  const Value* c = scaled_addend(rewriter, op);
  return rewriter.replace_with(c ? rewriter.apply<Add>({y, c}) : y);
}

// matmul-as-gemm:
//        MatMul(a: [2,5,K], b: [K,N])
//     => Reshape(Gemm(Reshape(a, [10,K]), b), [2,5,N])
bool matmul_as_gemm(const MatMul* op, Rewriter& rewriter) {
  if (!has_ranks(op, rewriter)) return false;
  const Value* b = op->operand(1);
  if (b->type().rank() > 2) return rewriter.decline("its second operand is a batch of matrices");
  if (b->type().rank() == 1) b = rewriter.apply<Unsqueeze>({b, integers_constant(rewriter, {1})});
  const Value* a = as_matrix(rewriter, op->operand(0));
  if (!a) return false;
  const Value* y = rewriter.apply<Gemm>({a, b});
  if (a == op->operand(0) && b == op->operand(1)) return rewriter.replace_with(y);
  return replace_if_made(rewriter,
                         reshaped(rewriter, y, op->result()->type().shape(), op->operand(0)));
}

// split-batches:
//        MatMul(a: [2,M,K], b: [2,K,N])
//     => Reshape(Concat(MatMul(a0, b0), MatMul(a1, b1)), [2,M,N])
bool split_batches(const MatMul* op, Rewriter& rewriter, UnrollBudget& budget) {
  if (!has_ranks(op, rewriter) || op->operand(1)->type().rank() < 3 ||
      op->operand(0)->type().rank() < 2)
    return false;
  const Shape& shape = op->result()->type().shape();
  const auto batch_of = [](const Value* x) {
    return product(absl::MakeSpan(x->type().shape()).first(x->type().rank() - 2));
  };
  const Dim batches = batch_of(op->result());
  if (!batches.is_static() || batches == 0 || batches.value() > Split::kMaxOutputs)
    return rewriter.decline("the number of matrices is not fixed, or is too large");
  if (!budget.spend(batches, rewriter)) return false;
  std::vector<const Value*> sides[2];
  for (const size_t side : {0, 1}) {
    const Value* x = op->operand(side);
    if (batch_of(x) != batches && batch_of(x) != 1)
      return rewriter.decline("it broadcasts some of its batch");
    const Value* rows = as_matrix(rewriter, x);
    if (!rows) return false;
    sides[side] = split(rewriter, rows, 0, batch_of(x).value());
    sides[side].resize(batches.value(), rows);
  }
  std::vector<const Value*> products(sides[0].size());
  for (size_t i = 0; i < products.size(); ++i)
    products[i] = rewriter.apply<MatMul>({sides[0][i], sides[1][i]});
  return replace_if_made(rewriter,
                         reshaped(rewriter, joined(rewriter, products, 0), shape, op->operand(0)));
}

// gemm-as-conv:
//        Gemm(a: [M,K], b: [N,K], c: [N], trans_b=true)
//     => Reshape(Conv2D(Reshape(a, [M,K,1,1]), Reshape(b, [N,K,1,1]), c), [M,N])
bool gemm_as_conv(const Gemm* op, Rewriter& rewriter) {
  const Gemm::Attributes& attributes = op->attributes();
  if (!has_floats(op, rewriter) || !has_ranks(op, rewriter)) return false;
  const auto as_image = [&](const Value* matrix) {
    return reshaped(rewriter, matrix, {matrix->type().shape()[0], matrix->type().shape()[1], 1, 1});
  };
  const Value* a = transposed_if(rewriter, op->operand(Gemm::kA), attributes.trans_a);
  const Value* input = as_image(times(rewriter, a, attributes.alpha));
  const Value* weight =
      as_image(transposed_if(rewriter, op->operand(Gemm::kB), !attributes.trans_b));
  if (!input || !weight) return false;

  const Shape& shape = op->result()->type().shape();
  const Value* c = scaled_addend(rewriter, op);
  const bool is_bias = c && c->type().rank() > 0 &&
                       certainly_equal(c->type().shape().back(), shape[1]) &&
                       c->type().num_elements() == shape[1];
  const Value* bias = is_bias ? reshaped(rewriter, c, {shape[1]}) : nullptr;
  const Value* y = reshaped(rewriter, rewriter.apply<Conv2D>({input, weight, bias}), shape);
  return y && rewriter.replace_with(c && !bias ? rewriter.apply<Add>({y, c}) : y);
}

// conv-as-gemm:
//        Conv2D(x, w: [O,C,1,1], b)
//     => Gemm(a row for each pixel of x, Reshape(w, [O,C]), b, trans_b=true), as an image again
bool conv_as_gemm(const Op* op, Rewriter& rewriter) {
  const std::optional<SlidingWindow> window = SlidingWindow::of(op);
  if (!window || !has_ranks(op, rewriter)) return false;
  const size_t rank = window->size.size();
  if (product(window->size) != 1 || window->stride != Integers(rank, 1) ||
      (!window->padding.empty() && window->padding != Integers(2 * rank)) ||
      op->any_attributes().find("group") != 1)
    return rewriter.decline("it has more than one tap, a stride, padding or groups");
  const Permutation to_last = Permutation::channels_last(rank + 2);
  const Value* pixels = transposed(rewriter, op->operand(Conv2D::kInput), to_last);
  const Value* rows = as_matrix(rewriter, pixels);
  const Shape& filters = op->operand(Conv2D::kWeight)->type().shape();
  const Value* weight = reshaped(rewriter, op->operand(Conv2D::kWeight), {filters[0], filters[1]});
  if (!rows || !weight) return false;
  Gemm::Attributes attributes;
  attributes.trans_b = true;
  const Value* y = rewriter.apply<Gemm>({rows, weight, op->operand(Conv2D::kBias)}, attributes);
  y = reshaped(rewriter, y, to_last.apply(op->result()->type().shape()), pixels);
  return y && rewriter.replace_with(transposed(rewriter, y, to_last.inverse()));
}

}  // namespace

std::vector<Rule> product_rules(UnrollBudget& budget) {
  constexpr Contract kRounding = Contract::kRounding;
  return {
      Rule::of("plain-gemm", kRounding, plain_gemm),
      Rule::of("turn-gemm-weight", kRounding, turn_gemm_weight),
      Rule::of("gemm-as-matmul", kRounding, gemm_as_matmul),
      Rule::of("matmul-as-gemm", kRounding, matmul_as_gemm),
      Rule::of("gemm-as-conv", kRounding, gemm_as_conv),
      Rule::of_any<Conv1D, Conv2D, Conv3D>("conv-as-gemm", kRounding, conv_as_gemm),
      budgeted_rule("split-batches", kRounding, budget, split_batches),
  };
}

}  // namespace coco::lowering
