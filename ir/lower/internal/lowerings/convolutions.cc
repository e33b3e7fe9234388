// Convolutions with groups or dilation, and transposed ones, from plain ones.
#include <algorithm>
#include <limits>
#include <vector>

#include "coco/ir/lower/internal/lowerings/lowerings.h"
#include "coco/ir/lower/internal/shared/building.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::lowering {
namespace {

int64_t group_of(const Op* op) { return *op->any_attributes().find("group")->get<int64_t>(); }

// Puts steps[i] - 1 zeros after each element along the spatial axis i.
const Value* spread(Rewriter& rewriter, const Value* x, Sizes steps) {
  for (size_t i = 0; x && i < steps.size(); ++i) {
    if (steps[i] == 1) continue;
    Shape shape = x->type().shape();
    shape[i + 2] = shape[i + 2] * steps[i];
    if (!Type(x->type().dtype(), shape).validate().ok() || shape.size() == kMaxRank) return nullptr;
    const Value* columns =
        rewriter.apply<Unsqueeze>({x, integers_constant(rewriter, {static_cast<int64_t>(i) + 3})});
    x = reshaped(rewriter, padded(rewriter, columns, i + 3, {0}, {steps[i] - 1}), shape, x);
  }
  return x;
}

// Removes `before` and `after` elements from a spatial axis.
const Value* cropped(Rewriter& rewriter, const Value* x, size_t axis, int64_t before,
                     int64_t after) {
  if (before == 0 && after == 0) return x;
  return sliced(rewriter, x, static_cast<int64_t>(axis) + 2, before,
                after == 0 ? std::numeric_limits<int64_t>::max() : -after);
}

// split-groups:
//        Conv2D(x, w, b, group=2)
//     => Concat(Conv2D(x0, w0, b0), Conv2D(x1, w1, b1), axis=1)
bool split_groups(const Op* op, Rewriter& rewriter, UnrollBudget& budget) {
  const int64_t groups = group_of(op);
  if (groups == 1) return false;
  if (groups > Split::kMaxOutputs) return rewriter.decline("it has too many groups");
  if (!budget.spend(3 * groups, rewriter)) return false;
  const std::vector<const Value*> inputs = split(rewriter, op->operand(Conv2D::kInput), 1, groups);
  const std::vector<const Value*> weights =
      split(rewriter, op->operand(Conv2D::kWeight), 0, groups);
  const Value* bias = op->operand(Conv2D::kBias);
  const std::vector<const Value*> biases =
      bias ? split(rewriter, bias, 0, groups) : std::vector<const Value*>(groups);
  const AnyAttributes one_group = *op->any_attributes().with({{"group", 1}});
  std::vector<const Value*> results(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i)
    results[i] = rewriter.create(one_group, {inputs[i], weights[i], biases[i]})->result();
  return rewriter.replace_with(joined(rewriter, results, 1));
}

// dilation-into-weight:
//        Conv1D(x, [[[1,2]]], dilation=3)
//     => Conv1D(x, [[[1,0,0,2]]])
bool dilation_into_weight(const Op* op, Rewriter& rewriter) {
  const Integers dilation = integers_in(op->any_attributes(), "dilation");
  if (dilation == Integers(dilation.size(), 1) || !has_ranks(op, rewriter)) return false;
  const Value* weight = spread(rewriter, op->operand(Conv2D::kWeight), dilation);
  if (!weight) return false;
  for (size_t axis = 0; axis < dilation.size(); ++axis)
    weight = cropped(rewriter, weight, axis, 0, dilation[axis] - 1);
  return replace_with_op(rewriter, *op->any_attributes().with({{"dilation", 1}}),
                         {op->operand(Conv2D::kInput), weight, op->operand(Conv2D::kBias)});
}

// conv-transpose-as-depth-to-space, where the windows tile the result:
//        ConvTranspose2D(x, w: [C,O,2,2], stride=2)
//     => DepthToSpace(Conv2D(x, w as [4*O,C,1,1]), blocksize=2)
bool conv_transpose_as_depth_to_space(const ConvTranspose2D* op, Rewriter& rewriter) {
  const int64_t block = op->attributes().stride[0];
  ConvTranspose2D::Attributes tiling;
  tiling.stride = {block, block};
  const Type& type = op->operand(Conv2D::kWeight)->type();
  if (op->any_attributes() != AnyAttributes::of<ConvTranspose2D>(tiling) || !type.is_static() ||
      type.shape()[2] != block || type.shape()[3] != block)
    return rewriter.decline("its windows do not tile its result");
  const Value* taps_first =
      rewriter.apply<Transpose>({op->operand(Conv2D::kWeight)}, {{2, 3, 1, 0}});
  const Value* weight =
      reshaped(rewriter, taps_first, {type.shape()[1] * block * block, type.shape()[0], 1, 1});
  if (!weight) return false;
  const Value* bias = op->operand(Conv2D::kBias);
  if (bias) bias = rewriter.apply<Tile>({bias, integers_constant(rewriter, {block * block})});
  const Value* y = rewriter.apply<Conv2D>({op->operand(Conv2D::kInput), weight, bias});
  return rewriter.replace_with(block == 1 ? y : rewriter.apply<DepthToSpace>({y}, {block}));
}

// [C, O / group, window...] as [O, C / group, window...], with the window reversed.
const Value* adjoint_weight(Rewriter& rewriter, const Value* weight, int64_t groups) {
  Shape shape = weight->type().shape();
  const Dim inputs = floor_div(shape[0], groups);
  const Value* blocks = reshaped(
      rewriter, weight, {groups, inputs, shape[1], product(absl::MakeSpan(shape).subspan(2))});
  if (!blocks) return nullptr;
  const auto list = [&](int64_t number) { return integers_constant(rewriter, {number}); };
  const Value* reversed =
      rewriter.apply<Slice>({rewriter.apply<Transpose>({blocks}, {{0, 2, 1, 3}}), list(-1),
                             list(std::numeric_limits<int64_t>::min()), list(3), list(-1)});
  shape[0] = shape[1] * groups;
  shape[1] = inputs;
  return reshaped(rewriter, reversed, shape);
}

// conv-transpose-as-conv:
//        ConvTranspose1D(x, w: [C,O,3], stride=2)
//     => Conv1D(x with a zero after each element, w reversed as [O,C,3], padding=[2,1])
template <size_t Rank>
bool conv_transpose_as_conv(const ConvTranspose<Rank>* op, Rewriter& rewriter) {
  const auto& old = op->attributes();
  const Value* weight = op->operand(Conv2D::kWeight);
  if (old.auto_pad != AutoPad::kExplicit || !old.output_shape.empty())
    return rewriter.decline("its padding is not explicit");
  if (!has_ranks(op, rewriter) || !weight->type().is_static())
    return rewriter.decline("its shapes are not known");
  typename Conv<Rank>::Attributes plain;
  plain.dilation = old.dilation;
  plain.group = old.group;
  const Value* input = spread(rewriter, op->operand(Conv2D::kInput), old.stride);
  for (size_t axis = 0; input && axis < Rank; ++axis) {
    const int64_t reach = (weight->type().shape()[axis + 2].value() - 1) * old.dilation[axis];
    const int64_t before = reach - old.padding[axis];
    const int64_t after =
        reach - old.padding[Rank + axis] + old.output_padding[axis] - (old.stride[axis] - 1);
    plain.padding[axis] = std::max<int64_t>(before, 0);
    plain.padding[Rank + axis] = std::max<int64_t>(after, 0);
    input = cropped(rewriter, input, axis, plain.padding[axis] - before,
                    plain.padding[Rank + axis] - after);
    if (input->type().num_elements() == 0)
      return rewriter.decline("its padding crops all of its input");
  }
  weight = input ? adjoint_weight(rewriter, weight, old.group) : nullptr;
  return weight && rewriter.replace_with(rewriter.apply<Conv<Rank>>(
                       {input, weight, op->operand(Conv2D::kBias)}, plain));
}

}  // namespace

std::vector<Rule> convolution_rules(UnrollBudget& budget) {
  constexpr Contract kRounding = Contract::kRounding;
  return {
      Rule::of("conv-transpose-as-depth-to-space", kRounding, conv_transpose_as_depth_to_space),
      Rule::of("conv-transpose-as-conv", kRounding, conv_transpose_as_conv<1>),
      Rule::of("conv-transpose-as-conv", kRounding, conv_transpose_as_conv<2>),
      Rule::of("conv-transpose-as-conv", kRounding, conv_transpose_as_conv<3>),
      Rule::of_any<Conv1D, Conv2D, Conv3D>("dilation-into-weight", kRounding, dilation_into_weight),
      only_for<Conv1D, Conv2D, Conv3D, ConvTranspose1D, ConvTranspose2D, ConvTranspose3D>(
          budgeted_rule("split-groups", kRounding, budget, split_groups)),
  };
}

}  // namespace coco::lowering
