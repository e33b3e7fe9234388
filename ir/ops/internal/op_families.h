// Every family of coco's own ops. A new family is included and listed here, and not in
// builtin_ops.h, so that programs which do not use it compile no slower.
#ifndef COCO_IR_OPS_INTERNAL_OP_FAMILIES_H_
#define COCO_IR_OPS_INTERNAL_OP_FAMILIES_H_

#include "coco/ir/ops/builtin_ops.h"

namespace coco::internal {

template <class... First, class... Second>
OpList<First..., Second...> operator+(OpList<First...> /*first*/, OpList<Second...> /*second*/);
template <class... Lists>
using Joined = decltype((Lists() + ...));

// Those that the interpreter runs itself.
using StructuralOps = OpList<Constant, If, Loop, Call>;

// Those that only ever run as their definitions.
using DefinedOps = OpList<FlatSoftmax, FlatLogSoftmax, FlatHardmax>;

// Those that a backend computes.
using ComputedOps = Joined<ActivationOps, BitwiseOps, ConvOps, ConversionOps, CreationOps,
                           EinsumOps, ElementwiseOps, IndexingOps, LogicOps, MathOps, MatMulOps,
                           MovementOps, NormalizationOps, PoolOps, QuantizationOps, RankingOps,
                           ReductionOps, ReshapeOps, ResizeOps, SequenceOps, SlicingOps>;

}  // namespace coco::internal

#endif  // COCO_IR_OPS_INTERNAL_OP_FAMILIES_H_
