// The ops around a matrix product, moved into it.
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/matmul.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/passes/internal/builtin_rules.h"
#include "coco/ir/passes/internal/rules/building.h"
#include "coco/ir/rewrite/match.h"

namespace coco::builtin {
namespace {

bool is_matrix(const Value* value) { return value->type().has_rank() && value->type().rank() == 2; }

// matmul-add-to-gemm:
//        MatMul(a, b) + c
//     => Gemm(a, b, c)
bool matmul_add_to_gemm(const Add* op, Rewriter& rewriter) {
  const Value* a = nullptr;
  const Value* b = nullptr;
  const Value* c = nullptr;
  const MatMul* product = nullptr;
  if (!rewriter.matches(match::either_order<Add>(
          match::op<MatMul>(match::any(a), match::any(b)).as(product), match::any(c)))) {
    return false;
  }
  // Runtimes have Gemm for floats only.
  if (!is_matrix(a) || !is_matrix(b) || !kFloatTypes.contains(op->result()->type().dtype())) {
    return rewriter.decline("the factors are not matrices of floats");
  }
  if (!broadcasts_to(c->type(), product->result()->type()))
    return rewriter.decline("the sum may broadcast the product");
  return rewriter.replace_with(rewriter.apply<Gemm>({a, b, c}));
}

// transpose-into-gemm:
//        Gemm(a, Transpose(b))
//     => Gemm(a, b, trans_b=true)
bool transpose_into_gemm(const Gemm* op, Rewriter& rewriter) {
  for (const size_t side : {Gemm::kA, Gemm::kB}) {
    const auto* transpose = rewriter.shared_producer<Transpose>(op->operand(side));
    if (!transpose || transpose->attributes().perm == Integers{0, 1}) continue;
    Gemm::Attributes attributes = op->attributes();
    bool& is_transposed = side == Gemm::kA ? attributes.trans_a : attributes.trans_b;
    is_transposed = !is_transposed;
    std::vector<const Value*> operands(op->operands().begin(), op->operands().end());
    operands[side] = transpose->operand(0);
    return rewriter.replace_with(rewriter.apply<Gemm>(operands, attributes));
  }
  return rewriter.decline("neither factor is transposed");
}

// flattened-gemm-to-matmul:
//        Reshape(Gemm(Reshape(x: [B,T,K], [-1,K]), w, c), [B,T,N])
//     => MatMul(x, w) + c
// Flattening the leading axes for a Gemm and restoring them is what MatMul does by itself.
bool flattened_gemm_to_matmul(const Op* op, Rewriter& rewriter) {
  const auto* gemm = rewriter.producer<Gemm>(op->operand(0));
  const Op* flatten = gemm ? rewriter.producer_if(gemm->operand(Gemm::kA), is_pure_view) : nullptr;
  if (!flatten) return false;
  const Gemm::Attributes& attributes = gemm->attributes();
  const Value* b = gemm->operand(Gemm::kB);
  const Value* c = gemm->operand(Gemm::kC);
  if (attributes.trans_a || attributes.alpha != 1 || attributes.beta != 1 ||
      (attributes.trans_b && !constant_of(b))) {
    return rewriter.decline("the Gemm scales or transposes");
  }
  const Type& source = flatten->operand(0)->type();
  const Type& result = op->result()->type();
  if (!source.has_rank() || source.rank() < 3 || !is_matrix(b))
    return rewriter.decline("no leading axes are flattened");

  const Shape& weight = b->type().shape();
  Shape expected = source.shape();
  const bool keeps_rows =
      expected.back().is_static() && expected.back() == weight[attributes.trans_b ? 1 : 0];
  expected.back() = weight[attributes.trans_b ? 0 : 1];
  if (!keeps_rows || !certainly_same_shape(result, Type(result.dtype(), expected)) ||
      (c && !broadcasts_to(c->type(), Type(result.dtype(), {1, expected.back()})))) {
    return rewriter.decline("the leading axes are not restored, or the bias varies along them");
  }
  if (attributes.trans_b && !b->has_one_use())
    return rewriter.decline("the weight is shared, so it would need a copy");
  if (attributes.trans_b) b = rewriter.apply<Transpose>({b});
  const Value* product = rewriter.apply<MatMul>({flatten->operand(0), b});
  return rewriter.replace_with(c ? rewriter.apply<Add>({product, c}) : product);
}

}  // namespace

std::vector<Rule> matrix_rules() {
  return {
      Rule::of("matmul-add-to-gemm", Contract::kRounding, matmul_add_to_gemm),
      Rule::of("transpose-into-gemm", Contract::kRounding, transpose_into_gemm),
      Rule::of_kinds("flattened-gemm-to-matmul", Contract::kRounding, is_pure_view,
                     flattened_gemm_to_matmul),
  };
}

}  // namespace coco::builtin
