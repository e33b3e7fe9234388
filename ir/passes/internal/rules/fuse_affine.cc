// A scale and a shift for each channel, moved into the constants of the layer next to it.
#include <optional>

#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/ops/conv.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/matmul.h"
#include "coco/ir/ops/normalization.h"
#include "coco/ir/passes/internal/builtin_rules.h"
#include "coco/ir/passes/internal/rules/affine.h"
#include "coco/ir/passes/internal/rules/building.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::builtin {
namespace {

constexpr char kNotAffine[] = "it is not one constant for each channel of f32 or f64";
constexpr char kNotConstant[] = "the weight or the bias is no constant, or would not be finite";
constexpr char kLargeShift[] = "the shift is large";

bool may_scale(const Op* op) { return !isa<Add, Sub>(op); }

// Tries each side of an affine op that its variable may be on.
bool on_either_side(const Op* op, Rewriter& rewriter, absl::FunctionRef<bool(size_t)> fuse) {
  const auto attempt = [&](size_t side) { return rewriter.try_match([&] { return fuse(side); }); };
  return attempt(0) || (op->kind().has(kCommutative) && attempt(1));
}

// Whether the budget has room for `weight` as `op` scales it, and for a bias of `channels`.
bool may_take_in(const Op* op, const Value* weight, const Value* bias, const Dim& channels,
                 Rewriter& rewriter) {
  const Dim elements = channels + (may_scale(op) ? weight->type().num_elements() : 0);
  const Dim bytes = elements * (bit_width(op->result()->type().dtype()) / 8);
  if (!bytes.is_static()) return rewriter.decline("the layer's sizes are not fixed");
  std::vector<const Value*> replaced(op->operands().begin(), op->operands().end());
  replaced.insert(replaced.end(), {bias, may_scale(op) ? weight : nullptr});
  return rewriter.may_add_weights(bytes.value(), replaced);
}

bool fuse_into(const Op* layer, const Op* op, size_t side, Rewriter& rewriter) {
  const std::optional<Weights> layout = Weights::of(layer);
  if (!layout || !layout->bias)
    return rewriter.decline("the layer has no weight and bias for each channel");
  std::vector<const Value*> operands(layer->operands().begin(), layer->operands().end());
  const Value*& weight = operands[layout->weight];
  const Value*& bias = operands[*layout->bias];
  const Type& type = layer->result()->type();
  const size_t axis = layout->channel_axis;
  const Dim channels = type.has_rank() && axis < type.rank() ? type.shape()[axis] : Dim();
  if (!may_take_in(op, weight, bias, channels, rewriter)) return false;
  const std::optional<Affine> affine = affine_of(op, side, axis);
  if (!affine) return rewriter.decline(kNotAffine);
  // Adding a large number, and taking it away again, is a way to round.
  if (!may_scale(op) && !affine->shifts_by_at_most(1024)) return rewriter.decline(kLargeShift);

  bias = shifted(rewriter, bias, layout->bias_factor, *affine, op->result()->type().dtype());
  weight = bias ? scaled_weight(rewriter, weight, *layout, *affine) : nullptr;
  if (!weight) return rewriter.decline(kNotConstant);
  return replace_with_op(rewriter, layer->any_attributes(), operands);
}

// All layers are treated alike. This only decides which rule's name the change is counted under.
enum class Family : uint8_t { kConv, kConvTranspose, kGemm, kNorm };

Family family_of(const Op* layer) {
  if (const std::optional<SlidingWindow> window = SlidingWindow::of(layer))
    return window->is_transposed ? Family::kConvTranspose : Family::kConv;
  return Work::is_declared_by(layer->kind()) ? Family::kGemm : Family::kNorm;
}

// affine-into-conv, affine-into-conv-transpose, affine-into-gemm and affine-into-norm, for any pure
// op with Weights, and for BatchNorm, Mul, Div, Add and Sub after it:
//        Conv2D(x, w, b) * s + t, with one s and one t for each channel
//     => Conv2D(x, w * s, b * s + t)
Rule affine_rule(const char* name, Family family) {
  const auto is_layer = [](const OpKind& kind) {
    return Weights::is_declared_by(kind) && kind.has(kPure) && kind.num_blocks == 0;
  };
  return Rule::of_any<BatchNorm, Mul, Div, Add, Sub>(
      name, Contract::kRounding, [=](const Op* op, Rewriter& rewriter) {
        return on_either_side(op, rewriter, [&](size_t side) {
          const Op* layer = rewriter.producer_if(op->operand(side), is_layer);
          return layer && family_of(layer) == family && fuse_into(layer, op, side, rewriter);
        });
      });
}

// affine-into-matmul, for Mul and Div, and for BatchNorm after a product of matrices:
//        MatMul(x, w) * s, with one s for each column
//     => MatMul(x, w * s)
bool affine_into_matmul(const Op* op, Rewriter& rewriter) {
  return on_either_side(op, rewriter, [&](size_t side) {
    const auto* layer = rewriter.producer<MatMul>(op->operand(side));
    const Tensor* matrix = layer ? rewriter.constant_of(layer->operand(1)) : nullptr;
    if (!matrix) return false;
    const Type& type = layer->result()->type();
    if (matrix->rank() != 2 || !type.has_rank())
      return rewriter.decline("the weight is no matrix, or the rank is not known");
    const bool needs_bias = isa<BatchNorm>(op);
    if (!may_take_in(op, layer->operand(1), nullptr, needs_bias ? matrix->shape()[1] : 0, rewriter))
      return false;
    const std::optional<Affine> affine = affine_of(op, side, type.rank() - 1);
    if (!affine) return rewriter.decline(kNotAffine);
    Weights layout;
    layout.weight_axis = 1;
    const Value* x = layer->operand(0);
    const Value* weight = scaled_weight(rewriter, layer->operand(1), layout, *affine);
    const Value* bias = needs_bias ? shifted(rewriter, nullptr, 1, *affine, type.dtype()) : nullptr;
    if (!weight || (needs_bias && !bias)) return rewriter.decline(kNotConstant);
    return rewriter.replace_with(needs_bias ? rewriter.apply<Gemm>({x, weight, bias})
                                            : rewriter.apply<MatMul>({x, weight}));
  });
}

// What a convolution by `weight` makes of an input that is `shift` throughout each channel.
Affine convolved(const Tensor& weight, int64_t groups, const std::vector<double>& shift) {
  const int64_t outputs = weight.shape()[0];
  const int64_t inputs = weight.shape()[1];
  const int64_t taps = weight.num_elements() / (outputs * inputs);
  const std::vector<double> numbers = to_doubles(weight);
  Affine result{std::vector<double>(outputs, 1), std::vector<double>(outputs, 0)};
  for (int64_t i = 0; i < weight.num_elements(); ++i) {
    const int64_t output = i / (inputs * taps);
    result.shift[output] +=
        numbers[i] * shift[output / (outputs / groups) * inputs + i / taps % inputs];
  }
  return result;
}

// affine-before-conv, for BatchNorm, Mul, Div, Add and Sub:
//        Conv2D(x * s + t, w, b), with one s and one t for each channel
//     => Conv2D(x, w * s, b + the sum of w * t)
bool affine_before_conv(const Op* layer, Rewriter& rewriter) {
  const Op* op = rewriter.any_producer<BatchNorm, Mul, Div, Add, Sub>(layer->operand(0));
  const Value* weight = layer->operand(Conv2D::kWeight);
  const Value* bias = layer->operand(Conv2D::kBias);
  const Tensor* tensor = op ? rewriter.constant_of(weight) : nullptr;
  if (!tensor || tensor->num_elements() == 0) return false;
  const size_t side = op->kind().has(kCommutative) && constant_of(op->operand(0)) ? 1 : 0;
  const std::optional<Affine> affine = affine_of(op, side, 1);
  if (!affine) return rewriter.decline(kNotAffine);
  const bool shifts = affine->shifts();
  if (!may_take_in(op, weight, shifts ? bias : nullptr, shifts ? tensor->shape()[0] : 0, rewriter))
    return false;

  Weights layout;
  layout.weight_axis = 1;
  layout.groups = static_cast<int64_t>(affine->scale.size()) / tensor->shape()[1];
  if (shifts) {
    const std::optional<SlidingWindow> window = SlidingWindow::of(layer);
    if (!window || window->padding != Integers(2 * window->size.size(), 0))
      return rewriter.decline("the padding would be shifted too");
    // A larger shift would cancel against the input only after the products had been rounded.
    if (!affine->shifts_by_at_most(16)) return rewriter.decline(kLargeShift);
    bias = shifted(rewriter, bias, 1, convolved(*tensor, layout.groups, affine->shift),
                   tensor->dtype());
  }
  weight = scaled_weight(rewriter, weight, layout, *affine);
  if (!weight || (shifts && !bias)) return rewriter.decline(kNotConstant);
  return replace_with_op(rewriter, layer->any_attributes(), {op->operand(side), weight, bias});
}

}  // namespace

std::vector<Rule> affine_rules() {
  return {
      affine_rule("affine-into-conv", Family::kConv),
      affine_rule("affine-into-conv-transpose", Family::kConvTranspose),
      affine_rule("affine-into-gemm", Family::kGemm),
      affine_rule("affine-into-norm", Family::kNorm),
      Rule::of_any<BatchNorm, Mul, Div>("affine-into-matmul", Contract::kRounding,
                                        affine_into_matmul),
      Rule::of_any<Conv1D, Conv2D, Conv3D>("affine-before-conv", Contract::kRounding,
                                           affine_before_conv),
  };
}

}  // namespace coco::builtin
