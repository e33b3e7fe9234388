#include "formulas.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "coco/ir/ir.h"
#include "spelling.h"

namespace emit_c {
namespace {

using coco::DType;
using coco::dyn_cast;
using coco::Integer;
using coco::isa;
using coco::kind_of;
using coco::Op;
using Formula = std::optional<std::string>;

// As in coco's own kernels, each gives a NaN for a NaN.
Formula float_formula(const Op* op) {
  const std::pair<const coco::OpKind&, const char*> formulas[] = {
      {kind_of<coco::Add>(), "a + b"},
      {kind_of<coco::Sub>(), "a - b"},
      {kind_of<coco::Mul>(), "a * b"},
      {kind_of<coco::Div>(), "a / b"},
      {kind_of<coco::Pow>(), "powf(a, b)"},
      {kind_of<coco::Neg>(), "-a"},
      {kind_of<coco::Abs>(), "fabsf(a)"},
      {kind_of<coco::Floor>(), "floorf(a)"},
      {kind_of<coco::Ceil>(), "ceilf(a)"},
      {kind_of<coco::Round>(), "nearbyintf(a)"},
      {kind_of<coco::Sqrt>(), "sqrtf(a)"},
      {kind_of<coco::Exp>(), "expf(a)"},
      {kind_of<coco::Log>(), "logf(a)"},
      {kind_of<coco::Sin>(), "sinf(a)"},
      {kind_of<coco::Cos>(), "cosf(a)"},
      {kind_of<coco::Erf>(), "erff(a)"},
      {kind_of<coco::Tanh>(), "tanhf(a)"},
      {kind_of<coco::Sigmoid>(), "1 / (1 + expf(-a))"},
      {kind_of<coco::ReLU>(), "greater(a, 0)"},
      {kind_of<coco::PReLU>(), "a < 0 ? a * b : a"},
      {kind_of<coco::HardSwish>(), "a * lesser(greater(a / 6 + 0.5f, 0), 1)"},
  };
  for (const auto& [kind, formula] : formulas) {
    if (op->kind() == kind) return formula;
  }
  if (const auto* leaky = dyn_cast<coco::LeakyReLU>(op))
    return "a < 0 ? a * " + c_float(leaky->attributes().alpha) + " : a";
  if (const auto* elu = dyn_cast<coco::Elu>(op))
    return "a < 0 ? expm1f(a) * " + c_float(elu->attributes().alpha) + " : a";
  if (!isa<coco::Clip>(op)) return std::nullopt;
  const std::string raised = op->operand(coco::Clip::kMin) ? "greater(a, b)" : "a";
  return op->operand(coco::Clip::kMax) ? "lesser(" + raised + ", c)" : raised;
}

Formula integer_formula(const Op* op, const coco::IntegerForm& form) {
  const coco::IntegerScaling& scaling = form.scaling;
  if (op->operand(0)->type().dtype() == DType::kF32) {
    const char* round =
        scaling.rounding == coco::IntegerRounding::kToEven ? "nearbyintf" : "roundf";
    return quantized(op, scaling,
                     absl::Substitute("whole($0(a / $1))", round, c_float(scaling.output.scale)));
  }
  if (op->num_operands() != 2 || scaling.rounding != coco::IntegerRounding::kTwice)
    return std::nullopt;
  const std::string a = absl::StrCat("(a - ", scaling.input.zero_point, ")");
  const std::string b = absl::StrCat("(b - ", scaling.other.zero_point, ")");
  if (isa<Integer<coco::Mul>, Integer<coco::PReLU>>(op)) {
    const std::string product = rescaled(a + " * " + b, coco::product_multipliers(scaling)[0]);
    if (isa<Integer<coco::Mul>>(op)) return quantized(op, scaling, product);
    const std::string alone = rescaled(a, coco::ratio_multiplier(scaling));
    return quantized(op, scaling, absl::Substitute("($0 < 0 ? $1 : $2)", a, product, alone));
  }
  const auto by = coco::SumMultipliers::of(form, op->operand(0)->type().dtype());
  std::string sum = absl::StrCat(rescaled(absl::StrCat(a, " * ", by.headroom), by.first),
                                 isa<Integer<coco::Add>>(op) ? " + " : " - ",
                                 rescaled(absl::StrCat(b, " * ", by.headroom), by.second));
  if (isa<Integer<coco::SquaredDifference>>(op)) sum = "square(" + sum + ")";
  return quantized(op, scaling, rescaled(sum, by.result));
}

}  // namespace

Formula formula_of(const Op* op) {
  if (const auto form = coco::IntegerForm::of(op->any_attributes()))
    return integer_formula(op, *form);
  if (isa<coco::DequantizeLinear>(op)) return op->operand(2) ? "(float)(a - c) * b" : "a * b";
  if (isa<coco::QuantizeLinear>(op))
    return quantized(op, {},
                     absl::StrCat("whole(nearbyintf(a / b))", op->operand(2) ? " + c" : ""));
  if (isa<coco::Max, coco::Min>(op) && op->num_operands() == 2)
    return isa<coco::Max>(op) ? "greater(a, b)" : "lesser(a, b)";  // Bytes are exact as floats.
  const auto is_float = [](const coco::Value* x) { return !x || x->type().dtype() == DType::kF32; };
  if (!std::all_of(op->operands().begin(), op->operands().end(), is_float)) return std::nullopt;
  return float_formula(op);
}

std::string quantized(const Op* op, const coco::IntegerScaling& scaling, const std::string& steps) {
  const auto [least, most] = scaling.range(op->result()->type().dtype());
  return absl::Substitute("clamp($0 + $1, $2, $3)", steps, scaling.output.zero_point, least, most);
}

std::string rescaled(const std::string& x, const coco::FixedPointMultiplier& multiplier) {
  return absl::Substitute("rescale($0, $1, $2)", x, multiplier.mantissa, multiplier.exponent);
}

}  // namespace emit_c
