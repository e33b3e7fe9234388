// What can go wrong in 16 bits, as far as the graph alone shows it.
#include <algorithm>
#include <cmath>
#include <optional>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/shapes.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/lower/internal/precision/choices.h"
#include "coco/ir/lower/internal/shared/retyping.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::lowering {
namespace {

// What a value has taken on from an op that stays f32.
enum class Taint : uint8_t {
  kNone,
  kFine,  // Small or exact numbers, which matter until they meet ordinary data.
  kHuge,  // Numbers that would overflow, until an op bounds them.
};

bool bounds_its_result(const Op* op) {
  return isa<Softmax, FlatSoftmax, Hardmax, Sigmoid, HardSigmoid, Tanh, Softsign, Erf, Exp, Log,
             Sin, Cos, Sign, LayerNorm, RMSNorm, InstanceNorm, GroupNorm, LpNorm, MeanVarianceNorm>(
      op);
}

// Of ordinary activations, these give what f16 often cannot hold.
bool grows_fast(const Op* op) {
  return isa<Pow, Exp, Sinh, Cosh, ReduceSumSquare, ReduceProd, CumProd>(op) ||
         (isa<Mul>(op) && op->operand(0) == op->operand(1));
}

bool has_vanishing_element(const Tensor& tensor, const NormalRange& range) {
  const absl::Span<const float> values = tensor.values<float>();
  return std::any_of(values.begin(), values.end(),
                     [&](float value) { return value != 0 && std::abs(value) < range.least; });
}

class HazardFinder {
 public:
  HazardFinder(const Graph& graph, DType dtype, bool has_data)
      : graph_(graph),
        dtype_(dtype),
        name_(to_string(dtype)),
        range_(dtype),
        has_data_(has_data),
        taints_(graph),
        magnitudes_(graph) {}

  void visit(Choice& choice) {
    const Op* op = choice.op;
    Taint taint = own_taint(choice);
    taint = std::max(taint, inherited_taint(choice));
    for (const Value* result : op->results()) {
      if (is_f32(result) && taint != Taint::kNone) taints_[result] = taint;
    }
  }

 private:
  // The default of an input is a weight too.
  const Tensor* weight_of(const Value* value) const {
    if (value->argument_of() != graph_.body()) return constant_of(value);
    const Tensor& tensor = graph_.input_default(value->index());
    return tensor ? &tensor : nullptr;
  }

  Taint taint_of_constant(Choice& choice, const Tensor& tensor, double magnitude,
                          size_t index) const {
    const Op* op = choice.op;
    const bool is_divisor = isa<Div>(op) && index == 1;
    if (magnitude > range_.most) {
      choice.keep(absl::StrCat("a constant would overflow ", name_));
      if (isa<Clip, Min, Max>(op) || bounds_its_result(op)) return Taint::kNone;
      return is_divisor ? Taint::kFine : Taint::kHuge;
    }
    const bool all_vanish = magnitude != 0 && magnitude < range_.least;
    // A weight or a bias may have a few tiny elements, and they are lost in the sum. A factor's are
    // not.
    const bool is_factor =
        isa<Mul>(op) || is_divisor || (isa<BatchNorm>(op) && index == BatchNorm::kVariance);
    if (!all_vanish && !(is_factor && has_vanishing_element(tensor, range_))) return Taint::kNone;
    if (Weights::is_declared_by(op->kind()) && !is_factor && index != 1) return Taint::kNone;
    choice.keep(absl::StrCat("a constant would vanish in ", name_));
    return !all_vanish ? Taint::kNone : is_divisor ? Taint::kHuge : Taint::kFine;
  }

  Taint own_taint(Choice& choice) {
    const Op* op = choice.op;
    Taint taint = Taint::kNone;
    for (size_t i = 0; i < op->num_operands(); ++i) {
      const Value* operand = op->operand(i);
      const Tensor* tensor = is_f32(operand) ? weight_of(operand) : nullptr;
      const bool is_data = choice.operands.empty() ||
                           std::binary_search(choice.operands.begin(), choice.operands.end(), i);
      if (!tensor || !is_data || op->num_blocks() > 0) continue;
      if (!magnitudes_.contains(operand)) magnitudes_[operand] = magnitude_of(*tensor);
      taint = std::max(taint, taint_of_constant(choice, *tensor, magnitudes_[operand], i));
    }
    if (const auto* filled = dyn_cast<ConstantOfShape>(op);
        filled && filled->attributes().value && is_f32(op->result()))
      return taint_of_constant(choice, filled->attributes().value,
                               magnitude_of(filled->attributes().value), 0);
    const DType from = isa<Cast>(op) ? op->operand(0)->type().dtype() : DType::kUnknown;
    if (kIntegerTypes.contains(from) && !holds_all_of(dtype_, from)) return Taint::kFine;
    if (has_data_ || dtype_ != DType::kF16 || !grows_fast(op)) return taint;
    choice.keep("it may overflow f16, and there is no data to show otherwise");
    return std::max(taint, Taint::kFine);
  }

  Taint inherited_taint(Choice& choice) const {
    const Op* op = choice.op;
    Taint worst = Taint::kNone;
    bool meets_ordinary_data = false;
    for (size_t i = 0; i < op->num_operands(); ++i) {
      const Value* operand = op->operand(i);
      if (!is_f32(operand) || weight_of(operand)) continue;
      const Taint* taint = taints_.find(operand);
      meets_ordinary_data |= !taint;
      if (taint) worst = std::max(worst, isa<Div>(op) && i == 1 ? Taint::kFine : *taint);
    }
    if (worst == Taint::kNone || isa<ShapeOf, Size>(op) ||
        (worst == Taint::kFine && is_product(op)))
      return Taint::kNone;
    choice.keep(absl::StrCat("it follows an op whose results are too ",
                             worst == Taint::kHuge ? "large" : "small or too exact", " for ",
                             name_));
    return bounds_its_result(op) || (worst == Taint::kFine && meets_ordinary_data) ? Taint::kNone
                                                                                   : worst;
  }

  const Graph& graph_;
  const DType dtype_;
  const absl::string_view name_;
  const NormalRange range_;
  const bool has_data_;
  ValueMap<Taint> taints_;
  ValueMap<double> magnitudes_;  // Of weights.
};

}  // namespace

double magnitude_of(const Tensor& tensor) {
  float magnitude = 0;
  for (const float value : tensor.values<float>()) {
    if (std::isfinite(value)) magnitude = std::max(magnitude, std::abs(value));
  }
  return magnitude;
}

bool is_product(const Op* op) {
  const std::optional<Work> work = Work::of(op);
  // An outer product, as of positions and frequencies, sums nothing.
  return work && work->multiply_adds != 0 &&
         (SlidingWindow::is_declared_by(op->kind()) ||
          !certainly_equal(work->multiply_adds, op->result()->type().num_elements()));
}

void keep_by_constants(const Graph& graph, DType dtype, bool has_data,
                       std::vector<Choice>& choices) {
  HazardFinder finder(graph, dtype, has_data);
  for (Choice& choice : choices) finder.visit(choice);
}

}  // namespace coco::lowering
