#include "coco/ir/tflite/internal/operators/operator_table.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/match.h"
#include "coco/ir/ops/builtin_ops.h"

namespace coco::internal::tflite {
namespace {

using C = Code;
constexpr uint8_t kAny = 8;  // No kernel is tried beyond this rank.

template <class T>
constexpr const OpKind* kOp = &kind_of<T>();

// test/runtimes/run holds each row to both runtimes. What is left out on purpose:
// - LOCAL_RESPONSE_NORMALIZATION, since LiteRT's two kernels sum different channels;
// - FLOOR_DIV, which divides in f64;
// - comparisons of 8 bits, which rescale their operands, and so confuse neighbours or abort.
constexpr OperatorRow kRows[] = {
    {C::kAbs, 78, "fi", "f", kAny, 2, 3, kOp<Abs>},
    {C::kAdd, 11, "filbus", "fibs", 6, 2, 3, kOp<Add>},
    {C::kAddN, 82, "f", "f", kAny},
    {C::kArgMax, 40, "fibu", "fb", kAny, 2},
    {C::kArgMin, 57, "fibu", "fb", kAny, 2},
    {C::kAveragePool2D, 5, "fbus", "fbs", 4, 2, 3},
    {C::kBatchMatmul, 101, "fbs", "fbs", 5, 2, 3},
    {C::kBroadcastTo, 104, "filbus?", "filbus?", kAny, 3, 3},
    {C::kCast, 37, "fhilbus?", "fibs?", kAny},
    {C::kCeil, 0, "f", "f", kAny, 1, 1, kOp<Ceil>},
    {C::kConcatenation, 10, "filbus?", "filbs?", 6, 2, 3},
    {C::kConv2D, 1, "fbus", "fbs", 4, 3, 4},
    {C::kConv3D, 106, "f", "", 5},
    {C::kCos, 84, "f", "f", kAny, 1, 1, kOp<Cos>},
    {C::kCumsum, 102, "fil", "f", kAny},
    {C::kDensify, 99, "fhb", "", kAny},
    {C::kDepthToSpace, 94, "filbu", "fb", 4, 2},
    {C::kDepthwiseConv2D, 2, "fbus", "fbs", 4, 3, 5},
    {C::kDequantize, 38, "hbus", "bus", kAny, 2, 3},
    {C::kDiv, 29, "fi", "fi", 5, 1, 1, kOp<Div>},
    {C::kElu, 0, "fb", "fb", kAny},
    {C::kEmbeddingLookup, 0, "f", "f", kAny},
    {C::kEqual, 53, "fil?", "fil?", 4, 1, 1, kOp<Equal>},
    {C::kExp, 33, "fb", "f", kAny, 2, 2, kOp<Exp>},
    {C::kExpandDims, 52, "fhilbus?", "fbs", kAny},
    {C::kFill, 68, "filbus?", "fib", kAny, 3, 3},
    {C::kFloor, 0, "f", "f", kAny, 1, 1, kOp<Floor>},
    {C::kFloorMod, 72, "il", "", 4},
    {C::kFullyConnected, 8, "fbus", "fbs", 6, 4, 7},
    {C::kGather, 23, "filbus?", "fb", kAny, 2, 4},
    {C::kGatherNd, 83, "filbus?", "fb", kAny, 1, 3},
    {C::kGelu, 116, "fbu", "", kAny, 2},
    {C::kGreater, 44, "fil", "fil", 4, 1, 1, kOp<Greater>},
    {C::kGreaterEqual, 45, "fil", "fil", 4, 1, 1, kOp<GreaterOrEqual>},
    {C::kHardSwish, 91, "fbu", "fb", kAny, 1, 1, kOp<HardSwish>},
    {C::kL2Normalization, 12, "f", "f", 4},
    {C::kLeakyRelu, 75, "fbus", "fbs", kAny, 1, 2},
    {C::kLess, 41, "fil", "fil", 4, 1, 1, kOp<Less>},
    {C::kLessEqual, 46, "fil", "fil", 4, 1, 1, kOp<LessOrEqual>},
    {C::kLog, 0, "f", "f", kAny, 1, 1, kOp<Log>},
    {C::kLogSoftmax, 36, "f", "f", kAny},
    {C::kLogicalAnd, 62, "?", "?", 4, 1, 1, kOp<And>},
    {C::kLogicalNot, 63, "?", "?", kAny, 1, 1, kOp<Not>},
    {C::kLogicalOr, 60, "?", "?", 4, 1, 1, kOp<Or>},
    {C::kLogistic, 0, "fbus", "fbs", kAny, 2, 3, kOp<Sigmoid>},
    {C::kMaxPool2D, 5, "fbus", "fbs", 4, 2, 3},
    {C::kMaximum, 39, "filbus", "filbs", 5, 2, 4, kOp<Max>},
    {C::kMean, 27, "fbus", "fbs", 6, 2, 3},
    {C::kMinimum, 39, "filbus", "filbs", 5, 2, 4, kOp<Min>},
    {C::kMirrorPad, 77, "filbus?", "fb", 5, 2, 3},
    {C::kMul, 21, "filbus", "fibs", 6, 2, 4, kOp<Mul>},
    {C::kNeg, 42, "fil", "f", kAny, 1, 1, kOp<Neg>},
    {C::kNotEqual, 54, "fil?", "fil?", 4, 1, 1, kOp<Xor>},
    {C::kPack, 59, "filbus", "filbs", kAny, 2, 3},
    {C::kPad, 22, "filbus?", "fibs", 5, 2, 3},
    {C::kPadv2, 43, "filbus?", "fibs", 5, 2, 3},
    {C::kPow, 56, "fi", "", 4, 1, 1, kOp<Pow>},
    {C::kPrelu, 0, "fbu", "fb", 4, 1, 1, kOp<PReLU>},
    {C::kQuantize, 89, "fbus", "fbus", kAny, 1, 2},
    {C::kRange, 73, "fil", "", 1},
    {C::kReduceAll, 27, "?", "?", kAny},
    {C::kReduceAny, 27, "?", "", kAny},
    {C::kReduceMax, 27, "filbu", "fb", 6, 2, 3},
    {C::kReduceMin, 27, "filbu", "fb", 6, 2, 3},
    {C::kReduceProd, 27, "fil", "", kAny},
    {C::kRelu, 0, "fbus", "fbs", kAny, 2, 3},
    {C::kRelu0To1, 0, "f", "", kAny},
    {C::kRelu6, 0, "fbus", "fbs", kAny, 2, 3},
    {C::kReluN1To1, 0, "f", "", kAny},
    {C::kReshape, 17, "fhilbus?", "filbus?", kAny},
    {C::kResizeBilinear, 15, "fbus", "fb", 4, 2, 4},
    {C::kResizeNearestNeighbor, 74, "fbus", "fbs", 4, 2, 4},
    {C::kReverseV2, 81, "filbus?", "fbs", kAny, 3},
    {C::kRound, 0, "f", "f", kAny, 1, 1, kOp<Round>},
    {C::kRsqrt, 0, "fb", "fb", kAny, 2, 3, kOp<Rsqrt>},
    {C::kSelect, 47, "filbus?", "", 5, 2},
    {C::kSelectV2, 98, "filbus?", "fbs", 5, 1, 1, kOp<Where>},
    {C::kShape, 55, "fhilbus?", "fhilbus?", kAny},
    {C::kSign, 123, "fi", "", kAny, 1, 1, kOp<Sign>},
    {C::kSin, 0, "f", "f", kAny, 1, 1, kOp<Sin>},
    {C::kSlice, 48, "filbus?", "fibs?", 5, 2, 4},
    {C::kSoftmax, 9, "fbus", "fbs", 6, 2, 3},
    {C::kSpaceToDepth, 19, "filbu", "fb", 4, 2},
    {C::kSplit, 35, "filbus", "fibs", 6, 2, 4},
    {C::kSplitV, 79, "filbus", "fibs", 6, 2},
    {C::kSqrt, 0, "f", "f", kAny, 1, 1, kOp<Sqrt>},
    {C::kSquare, 66, "f", "f", kAny},
    {C::kSquaredDifference, 76, "fb", "fb", 4, 2, 1, kOp<SquaredDifference>},
    {C::kSqueeze, 30, "fhilbus?", "fhilbus?", kAny},
    {C::kStridedSlice, 32, "filbus?", "fibs?", 5, 2, 5},
    {C::kSub, 28, "filbus", "fibs", 5, 2, 5, kOp<Sub>},
    {C::kSum, 27, "filbus", "fbs", 6, 2},
    {C::kTanh, 0, "fbus", "fbs", kAny, 2, 3, kOp<Tanh>},
    {C::kTile, 51, "filbus?", "", kAny, 3},
    {C::kTopkV2, 34, "filbu", "", kAny, 2},
    {C::kTranspose, 26, "filbus?", "fbs", 6, 2, 5},
    {C::kTransposeConv, 49, "fbus", "fbs", 4, 2, 3},
    {C::kUnpack, 64, "fibus?", "fibs", kAny, 2, 4},
};

template <class Matches>
const OperatorRow* first_row(Matches matches) {
  const OperatorRow* found = std::find_if(std::begin(kRows), std::end(kRows), matches);
  return found == std::end(kRows) ? nullptr : found;
}

// For what the operator's options and ranks ask, whatever its type.
int32_t version_for_features(const OperatorEntry& op, const Subgraph& graph) {
  const auto shape = [&](size_t input) { return graph.tensors[op.inputs[input]].shape; };
  const size_t rank = graph.tensors[op.outputs[0]].shape.size();
  const Options& options = op.options;
  switch (op.code) {
    case C::kConv2D:
      return shape(0).size() == 4 && shape(0)[3] != shape(1)[3] ? 6 : 1;
    case C::kDepthwiseConv2D:
      return options.get<int32_t>(5) * options.get<int32_t>(6) > 1 ? 2 : 1;
    case C::kFullyConnected:
      return graph.tensors[op.inputs[1]].sparsity ? 8
             : op.inputs[2] == kAbsent            ? 6
             : options.get<bool>(2)               ? 5
                                                  : 1;
    case C::kTransposeConv:
      return options.get<Activation>(3) != Activation::kNone ? 4 : 3;
    case C::kResizeBilinear:
      return options.get<bool>(3) ? 3 : 1;
    case C::kResizeNearestNeighbor:
      return options.get<bool>(0) || options.get<bool>(1) ? 3 : 1;
    case C::kDequantize:
      return graph.tensors[op.inputs[0]].scales.single() ? 1
             : graph.tensors[op.inputs[0]].scales        ? 5
                                                         : 3;
    case C::kTranspose:
      return rank > 5 ? 6 : rank > 4 ? 4 : 1;
    case C::kPad:
    case C::kPadv2:
    case C::kStridedSlice:
      return rank > 4 ? 4 : 1;
    case C::kSlice:
      return rank > 4 ? 5 : 1;
    case C::kBroadcastTo:
      return 2;
    default:
      return 1;
  }
}

}  // namespace

absl::Span<const OperatorRow> operator_rows() { return kRows; }

const OperatorRow* find_row(Code code) {
  return first_row([&](const OperatorRow& row) { return row.code == code; });
}

const OperatorRow* find_row(const OpKind& kind) {
  return first_row([&](const OperatorRow& row) { return row.kind && *row.kind == kind; });
}

bool lists_dtype(absl::string_view letters, DType dtype) {
  constexpr DType kLettered[] = {DType::kF32, DType::kF16, DType::kI32, DType::kI64,
                                 DType::kI8,  DType::kU8,  DType::kI16, DType::kBool};
  const DType* found = std::find(std::begin(kLettered), std::end(kLettered), dtype);
  return found != std::end(kLettered) && absl::StrContains(letters, "fhilbus?"[found - kLettered]);
}

bool picks_or_compares(Code code) {
  constexpr Code kCodes[] = {C::kMaximum, C::kMinimum, C::kSelectV2,  C::kEqual,       C::kNotEqual,
                             C::kLess,    C::kGreater, C::kLessEqual, C::kGreaterEqual};
  return std::count(std::begin(kCodes), std::end(kCodes), code) > 0;
}

std::optional<uint16_t> activation_option(Code code) {
  switch (code) {
    case C::kAdd:
    case C::kSub:
    case C::kMul:
    case C::kDiv:
    case C::kFullyConnected:
      return 0;
    case C::kConv2D:
    case C::kTransposeConv:
      return 3;
    case C::kDepthwiseConv2D:
    case C::kConv3D:
      return 4;
    case C::kAveragePool2D:
    case C::kMaxPool2D:
      return 5;
    default:
      return std::nullopt;
  }
}

absl::Span<const Clamp> clamps() {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  static constexpr Clamp kClamps[] = {{Activation::kNone, C::kQuantize, -kInfinity, kInfinity},
                                      {Activation::kRelu, C::kRelu, 0, kInfinity},
                                      {Activation::kReluN1To1, C::kReluN1To1, -1, 1},
                                      {Activation::kRelu6, C::kRelu6, 0, 6}};
  return kClamps;
}

WindowOptions WindowOptions::of(Code code) {
  if (code == C::kConv3D) return {{1, 3, 2}, {5, 7, 6}};
  if (code == C::kConv2D) return {{2, 1}, {5, 4}};
  if (code == C::kDepthwiseConv2D) return {{2, 1}, {6, 5}};
  if (code == C::kTransposeConv) return {{2, 1}};
  return {{2, 1}, {}, {4, 3}};
}

std::vector<int64_t> weight_order(Code code) {
  if (code == C::kConv3D) return {1, 2, 3, 4, 0};
  if (code == C::kConv2D) return {0, 1, 2, 3};
  return {3, 1, 2, 0};
}

bool finds_nearest_exactly(int64_t from, int64_t to, CoordinateTransform transform) {
  constexpr int64_t kLongestChecked = 1 << 14;
  if (from < 1 || from > kLongestChecked || to > kLongestChecked) return false;
  const bool aligns = transform == CoordinateTransform::kAlignCorners;
  const bool centres = transform == CoordinateTransform::kHalfPixel;
  const int64_t corner = aligns && to > 1 ? 1 : 0;
  const float scale =
      static_cast<float>(from - corner) / static_cast<float>(std::max<int64_t>(to - corner, 1));
  for (int64_t i = 0; i < to; ++i) {
    const float place = (static_cast<float>(i) + (centres ? 0.5F : 0)) * scale;
    const int64_t halves =
        (2 * i + (centres ? 1 : 0)) * (from - corner) + (aligns ? to - corner : 0);
    if (std::min(static_cast<int64_t>(aligns ? std::round(place) : place), from - 1) !=
        std::min(halves / (2 * (to - corner)), from - 1))
      return false;
  }
  return true;
}

int32_t version_of(const OperatorEntry& op, const Subgraph& graph, DType dtype) {
  const OperatorRow& row = *find_row(op.code);
  return std::max<int32_t>(version_for_features(op, graph), dtype == DType::kI8 ? row.version_for_i8
                                                            : dtype == DType::kI16
                                                                ? row.version_for_i16
                                                                : 1);
}

}  // namespace coco::internal::tflite
