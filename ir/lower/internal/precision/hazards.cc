// What can go wrong in 16 bits, as far as the graph alone shows it.
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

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
  kFine,   // Small or exact numbers, which matter until they meet ordinary data.
  kGrown,  // Powers and sums that may overflow, until an op bounds them or takes their root.
  kHuge,   // Numbers that would overflow, until an op bounds them.
};

bool bounds_its_result(const Op* op) {
  return isa<Softmax, FlatSoftmax, Hardmax, Sigmoid, HardSigmoid, Tanh, Softsign, Erf, Exp, Log,
             Sin, Cos, Sign, LayerNorm, RMSNorm, InstanceNorm, GroupNorm, LpNorm, MeanVarianceNorm>(
      op);
}

// Of ordinary activations, these give what f16 often cannot hold.
bool grows_fast(const Op* op) {
  constexpr int64_t kLongSum = 4096;
  if (isa<ReduceSum, ReduceL1>(op))
    return always_at_most(op->result()->type().num_elements() * kLongSum,
                          op->operand(0)->type().num_elements());
  return isa<Pow, Exp, Sinh, Cosh, ReduceSumSquare, ReduceProd, CumProd>(op) ||
         (isa<Mul>(op) && op->operand(0) == op->operand(1));
}

bool has_vanishing_element(const Tensor& tensor, const NormalRange& range) {
  const absl::Span<const float> values = tensor.values<float>();
  return std::any_of(values.begin(), values.end(),
                     [&](float value) { return value != 0 && std::abs(value) < range.least; });
}

bool is_inside(const Op* op, const Op* holder) {
  while (op && op != holder) op = op->parent()->parent();
  return op != nullptr;
}

bool has_attribute_above(const Op* op, double most) {
  for (const auto& [name, value] : op->any_attributes().list_changed()) {
    const auto* number = value.get<float>();
    if (number && std::abs(*number) > most) return true;
  }
  return false;
}

// As in Clip(p, 1e-4, 0.9999), whose point is that 1 - p is not 0.
bool is_bound_just_off_one(const Op* op, const Tensor& tensor, double magnitude, DType dtype) {
  return isa<Clip, Min, Max>(op) && tensor.num_elements() == 1 && magnitude != 1 &&
         std::abs(magnitude - 1) < (dtype == DType::kF16 ? 0x1p-9 : 0x1p-6);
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
    for (; !holders_.empty() && !is_inside(op, holders_.back()); holders_.pop_back())
      leave_blocks(holders_.back());
    Taint taint = own_taint(choice);
    taint = std::max(taint, inherited_taint(choice));
    for (const Value* result : op->results()) add_taint(result, taint);
    if (op->num_blocks() > 0) enter_blocks(op);
  }

 private:
  void add_taint(const Value* value, Taint taint) {
    if (is_f32(value) && taint != Taint::kNone) taints_[value] = std::max(taints_[value], taint);
  }

  // What crosses the edge of a block stays f32, so a constant passes on its own taint there.
  void pass_taint(const Value* from, const Value* to) {
    if (!is_f32(from)) return;
    if (const Taint* taint = taints_.find(from)) return add_taint(to, *taint);
    const double magnitude = weight_of(from) ? magnitude_of(*weight_of(from)) : 0;
    if (magnitude > range_.most) add_taint(to, Taint::kHuge);
    if (magnitude != 0 && magnitude < range_.least) add_taint(to, Taint::kFine);
  }

  // The operands of a Loop or a Scan line up with its block's arguments.
  void enter_blocks(const Op* op) {
    holders_.push_back(op);
    for (const Block* block : op->blocks()) {
      for (size_t i = 0; i < std::min(op->num_operands(), block->num_arguments()); ++i)
        pass_taint(op->operand(i), block->argument(i));
    }
  }

  // The results line up with each block's last outputs.
  void leave_blocks(const Op* op) {
    for (const Block* block : op->blocks()) {
      for (size_t i = 1; i <= std::min(op->num_results(), block->num_outputs()); ++i)
        pass_taint(block->output(block->num_outputs() - i), op->result(op->num_results() - i));
    }
  }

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
    if (is_bound_just_off_one(op, tensor, magnitude, dtype_)) {
      choice.keep(absl::StrCat("a bound is too near to 1 for ", name_));
      return Taint::kFine;
    }
    const bool all_vanish = magnitude != 0 && magnitude < range_.least;
    if (!minds_vanishing(op, index, all_vanish) || !has_vanishing_element(tensor, range_))
      return Taint::kNone;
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
    if (has_attribute_above(op, range_.most)) {
      choice.keep(absl::StrCat("an attribute would overflow ", name_));
      return Taint::kHuge;
    }
    const DType from = isa<Cast>(op) ? op->operand(0)->type().dtype() : DType::kUnknown;
    if (kIntegerTypes.contains(from) && !holds_all_of(dtype_, from)) return Taint::kFine;
    if (has_data_ || dtype_ != DType::kF16 || !grows_fast(op)) return taint;
    choice.keep("it may overflow f16, and there is no data to show otherwise");
    return std::max(taint, Taint::kGrown);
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
    if (worst == Taint::kGrown) {
      choice.keep("it follows an op that may overflow f16");
      const bool is_ratio = isa<Div>(op) && taints_.contains(op->operand(1));
      return bounds_its_result(op) || is_ratio ? Taint::kNone
             : isa<Sqrt, Reciprocal>(op)       ? Taint::kFine
                                               : worst;
    }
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
  ValueMap<double> magnitudes_;     // Of weights.
  std::vector<const Op*> holders_;  // Of the blocks that the last op was in.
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
