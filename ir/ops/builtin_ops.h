// The one list of coco's own ops.
#ifndef COCO_IR_OPS_BUILTIN_OPS_H_
#define COCO_IR_OPS_BUILTIN_OPS_H_

// IWYU pragma: begin_exports
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/op_set.h"
#include "coco/ir/ops/activation.h"
#include "coco/ir/ops/bitwise.h"
#include "coco/ir/ops/call.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/ops/conv.h"
#include "coco/ir/ops/conversion.h"
#include "coco/ir/ops/creation.h"
#include "coco/ir/ops/einsum.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/ir/ops/flat_softmax.h"
#include "coco/ir/ops/indexing.h"
#include "coco/ir/ops/logic.h"
#include "coco/ir/ops/math.h"
#include "coco/ir/ops/matmul.h"
#include "coco/ir/ops/movement.h"
#include "coco/ir/ops/normalization.h"
#include "coco/ir/ops/pool.h"
#include "coco/ir/ops/quantization.h"
#include "coco/ir/ops/ranking.h"
#include "coco/ir/ops/reduction.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/ops/resize.h"
#include "coco/ir/ops/sequence.h"
#include "coco/ir/ops/slicing.h"
// IWYU pragma: end_exports

namespace coco {

// Every op that coco declares, except Opaque, which has no name of its own.
OpSet builtin_ops();

namespace internal {

template <class... Types>
struct OpList {};

// Those that the interpreter runs itself.
using StructuralOps = OpList<Constant, If, Loop, Call>;

// Those that only ever run as their definitions.
using DefinedOps = OpList<FlatSoftmax, FlatLogSoftmax, FlatHardmax>;

// Those that a backend computes, a line or more for each family.
// clang-format off
using ComputedOps = OpList<
    Conv1D, Conv2D, Conv3D, ConvTranspose1D, ConvTranspose2D, ConvTranspose3D,

    Add, Sub, Mul, Div, Mod, Pow, Neg, Abs, Sign, Min, Max, Sum, Mean, Clip,

    Sqrt, Erf, Tanh, Exp, Log, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Asinh, Acosh, Atanh,
    Ceil, Floor, Round, Reciprocal,

    Equal, Less, LessOrEqual, Greater, GreaterOrEqual, Not, And, Or, Xor, IsNaN, IsInf, Where,

    BitwiseNot, BitwiseAnd, BitwiseOr, BitwiseXor, BitShift,

    ReLU, LeakyReLU, PReLU, ThresholdedReLU, Elu, Selu, Celu, Shrink, Sigmoid, Softplus, Softsign,
    Swish, Mish, HardSigmoid, HardSwish, Gelu,

    Cast, CastLike,

    QuantizeLinear, DequantizeLinear, DynamicQuantizeLinear,

    ReduceSum, ReduceProd, ReduceMean, ReduceMin, ReduceMax, ReduceL1, ReduceL2, ReduceSumSquare,
    ReduceLogSum, ReduceLogSumExp, CumSum, CumProd,

    ArgMax, ArgMin, TopK,

    Gemm, MatMul, MatMulInteger, Einsum,

    Concat, Pad, Transpose, Expand, Tile, DepthToSpace, SpaceToDepth, Trilu,

    BatchNorm, LayerNorm, LayerNormStatistics, RMSNorm, InstanceNorm, GroupNorm, MeanVarianceNorm,
    LpNorm, LRN, Softmax, LogSoftmax, Hardmax,

    AvgPool1D, AvgPool2D, AvgPool3D, MaxPool1D, MaxPool2D, MaxPool3D, MaxPoolIndices1D,
    MaxPoolIndices2D, MaxPoolIndices3D, LpPool1D, LpPool2D, LpPool3D, GlobalAvgPool, GlobalMaxPool,
    GlobalLpPool,

    Reshape, Flatten, Squeeze, Unsqueeze, Identity, Dropout,

    ShapeOf, Size, ConstantOfShape, coco::Range, OneHot, EyeLike,

    Slice, Split,

    Gather, GatherElements, GatherND, ScatterElements, ScatterND, NonZero,

    Resize,

    SequenceEmpty, SequenceConstruct, SplitToSequence, ConcatFromSequence, SequenceLength,
    SequenceAt, SequenceInsert, SequenceErase>;
// clang-format on

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_BUILTIN_OPS_H_
