// Every family of coco's own ops. A new family is included and listed here, and not in
// builtin_ops.h, so that programs which do not use it compile no slower.
#ifndef COCO_IR_OPS_INTERNAL_OP_FAMILIES_H_
#define COCO_IR_OPS_INTERNAL_OP_FAMILIES_H_

#include "coco/ir/ops/attention.h"
#include "coco/ir/ops/bit_cast.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/channels_last.h"
#include "coco/ir/ops/compound.h"
#include "coco/ir/ops/detection.h"
#include "coco/ir/ops/determinant.h"
#include "coco/ir/ops/image.h"
#include "coco/ir/ops/integer.h"
#include "coco/ir/ops/optional.h"
#include "coco/ir/ops/qlinear.h"
#include "coco/ir/ops/random.h"
#include "coco/ir/ops/recurrent.h"
#include "coco/ir/ops/sampling.h"
#include "coco/ir/ops/scan.h"
#include "coco/ir/ops/selection.h"
#include "coco/ir/ops/signal.h"

namespace coco::internal {

template <class... First, class... Second>
OpList<First..., Second...> operator+(OpList<First...> /*first*/, OpList<Second...> /*second*/);
template <class... Lists>
using Joined = decltype((Lists() + ...));

// Those that the interpreter runs itself.
using StructuralOps = OpList<Constant, If, Loop, Scan, Call>;

// Those that only ever run as their definitions.
using DefinedOps = Joined<OpList<FlatSoftmax, FlatLogSoftmax, FlatHardmax>, ChannelsLastOps,
                          CompoundOps, ConvIntegerOps>;

// Those that a backend computes, besides IntegerOps.
using ComputedOps =
    Joined<ActivationOps, AttentionOps, BitCastOps, BitwiseOps, ConvOps, ConversionOps, CreationOps,
           DetectionOps, DeterminantOps, EinsumOps, ElementwiseOps, ImageOps, IndexingOps, LogicOps,
           MatMulOps, MathOps, MovementOps, NormalizationOps, OptionalOps, PoolOps, QLinearOps,
           QuantizationOps, RandomOps, RankingOps, RecurrentOps, ReductionOps, ReshapeOps,
           ResizeOps, SamplingOps, SelectionOps, SequenceOps, SignalOps, SlicingOps>;

}  // namespace coco::internal

#endif  // COCO_IR_OPS_INTERNAL_OP_FAMILIES_H_
