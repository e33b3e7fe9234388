// Two steps of arithmetic with constants that one can stand for. Sums are not among them, since
// (x + c) - c is a way to round x.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/creation.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/math.h"
#include "coco/ir/ops/resize.h"
#include "coco/ir/passes/internal/builtin_rules.h"
#include "coco/ir/passes/internal/rules/affine.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::builtin {
namespace {

// The side of an op's one operand that is no constant, if it has two and may be read either way.
size_t variable_side(const Op* op) {
  return op->num_operands() == 2 && !isa<Div, Clip>(op) && constant_of(op->operand(0)) ? 1 : 0;
}

// An op that holds `x` between two numbers.
struct Clamp {
  const Value* x;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

std::optional<Clamp> clamp_of(const Op* op) {
  if (isa<Min, Max>(op) && op->num_operands() != 2) return std::nullopt;
  const size_t side = variable_side(op);
  Clamp clamp{op->operand(side)};
  if (isa<ReLU>(op)) clamp.least = 0;
  for (size_t i = 0; i < op->num_operands(); ++i) {
    if (i == side || !op->operand(i)) continue;
    const Tensor* bound = constant_of(op->operand(i));
    if (!bound || bound->num_elements() != 1 || !broadcasts_to(bound->type(), clamp.x->type()))
      return std::nullopt;
    const bool is_least = isa<Clip>(op) ? i == Clip::kMin : isa<Max>(op);
    (is_least ? clamp.least : clamp.most) = to_doubles(*bound)[0];
  }
  return clamp.least <= clamp.most ? std::optional(clamp) : std::nullopt;
}

// merge-clamps, for ReLU, Clip, Min and Max:
//        Max(Min(x, 6), 0)
//     => Clip(x, 0, 6)
bool merge_clamps(const Op* op, Rewriter& rewriter) {
  const DType dtype = op->result()->type().dtype();
  if (dtype != DType::kF32 && dtype != DType::kF16)
    return rewriter.decline("runtimes may lack a Clip for its element type");
  const Op* first = rewriter.any_producer<ReLU, Clip, Min, Max>(op->operand(variable_side(op)));
  if (!first) return false;
  const std::optional<Clamp> inner = clamp_of(first);
  const std::optional<Clamp> outer = clamp_of(op);
  if (!inner || !outer) return rewriter.decline("the bounds are not scalar constants in order");
  const Tensor least =
      from_doubles(dtype, {}, {std::clamp(inner->least, outer->least, outer->most)});
  const Tensor most = from_doubles(dtype, {}, {std::clamp(inner->most, outer->least, outer->most)});
  // For a bound that it lacks, a Clip may use the largest finite number.
  if (!least || !most) return rewriter.decline("one side has no bound");
  return rewriter.replace_with(
      rewriter.apply<Clip>({inner->x, rewriter.constant(least), rewriter.constant(most)}));
}

// What a Mul or a Div multiplies by. Empty if one is so far from 1 that the order of the products
// might decide whether they overflow.
std::vector<double> factors_of(const Op* op, const Tensor& constant) {
  std::vector<double> factors = to_doubles(constant);
  for (double& factor : factors) {
    if (!std::isnormal(factor) || std::abs(std::log2(std::abs(factor))) > 20) return {};
    if (isa<Div>(op)) factor = 1 / factor;
  }
  return factors;
}

// Whether one of the next few ops makes a jump of a small error in `op`, as in ceil(n * 3 / 10).
// That is how models compute sizes and indices.
bool leads_to_whole_numbers(const Op* op) {
  constexpr size_t kMostUses = 64;
  std::vector<const Op*> reached = {op};
  for (size_t next = 0; next < reached.size(); ++next) {
    if (Work::is_declared_by(reached[next]->kind())) continue;
    for (const Value* result : reached[next]->results()) {
      for (const Use* use : result->uses()) {
        const Op* user = use->user();
        if (!user || isa<ShapeOf, Size>(user)) continue;
        if (isa<Floor, Ceil, Round, Mod, Range>(user) || (isa<Resize>(user) && use->index() > 0) ||
            (user->kind().has(kElementwise) &&
             !kFloatTypes.contains(user->result()->type().dtype()))) {
          return true;
        }
        if (reached.size() == kMostUses) return false;
        reached.push_back(user);
      }
    }
  }
  return false;
}

// merge-factors:
//        x * [1,2,3] / 4
//     => x * [0.25,0.5,0.75]
bool merge_factors(const Op* op, Rewriter& rewriter) {
  const DType dtype = op->result()->type().dtype();
  if (!kPreciseTypes.contains(dtype)) return rewriter.decline("it is not of f32 or f64");
  const Value* outer = op->operand(1 - variable_side(op));
  const Tensor* b = rewriter.constant_of(outer);
  const Op* first = b ? rewriter.any_producer<Mul, Div>(op->operand(variable_side(op))) : nullptr;
  const Value* inner = first ? first->operand(1 - variable_side(first)) : nullptr;
  const Tensor* a = inner ? rewriter.constant_of(inner) : nullptr;
  if (!a) return false;
  if (leads_to_whole_numbers(op)) return rewriter.decline("its result is rounded or compared");
  const bool is_a_wider = broadcasts_to(b->type(), a->type());
  const Tensor& wide = is_a_wider ? *a : *b;
  const Tensor& narrow = is_a_wider ? *b : *a;
  if (!broadcasts_to(narrow.type(), wide.type()) ||
      (narrow.num_elements() != 1 && narrow.num_elements() != wide.num_elements())) {
    return rewriter.decline("the constants vary along different axes");
  }
  if (!rewriter.may_add_weights(static_cast<int64_t>(wide.bytes().size()), {inner, outer}))
    return false;
  std::vector<double> product = factors_of(is_a_wider ? first : op, wide);
  const std::vector<double> others = factors_of(is_a_wider ? op : first, narrow);
  if (product.empty() || others.empty()) return rewriter.decline("a factor is far from 1");
  for (size_t i = 0; i < product.size(); ++i) product[i] *= others[i % others.size()];
  return rewriter.replace_with(
      rewriter.apply<Mul>({first->operand(variable_side(first)),
                           rewriter.constant(from_doubles(dtype, wide.shape(), product))}));
}

}  // namespace

std::vector<Rule> arithmetic_rules() {
  return {
      // Not exact, since zeros may change their signs.
      Rule::of_any<ReLU, Clip, Min, Max>("merge-clamps", Contract::kRounding, merge_clamps),
      Rule::of_any<Mul, Div>("merge-factors", Contract::kRounding, merge_factors),
  };
}

}  // namespace coco::builtin
