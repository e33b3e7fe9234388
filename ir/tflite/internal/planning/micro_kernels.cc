#include "coco/ir/tflite/internal/planning/micro_kernels.h"

#include <algorithm>
#include <iterator>

namespace coco::internal::tflite {

// Each reads an element before it writes the one at its place.
bool runs_in_place(Code code) {
  constexpr Code kCodes[] = {Code::kAbs,       Code::kAdd,
                             Code::kCeil,      Code::kCos,
                             Code::kDiv,       Code::kElu,
                             Code::kExp,       Code::kFloor,
                             Code::kHardSwish, Code::kLeakyRelu,
                             Code::kLog,       Code::kLogistic,
                             Code::kMaximum,   Code::kMinimum,
                             Code::kMul,       Code::kNeg,
                             Code::kPrelu,     Code::kQuantize,
                             Code::kRelu,      Code::kRelu6,
                             Code::kRound,     Code::kRsqrt,
                             Code::kSin,       Code::kSqrt,
                             Code::kSquare,    Code::kSquaredDifference,
                             Code::kSub,       Code::kTanh};
  return std::find(std::begin(kCodes), std::end(kCodes), code) != std::end(kCodes);
}

// SQUEEZE is not among them, since it would memcpy its input onto itself.
bool is_view(Code code) { return code == Code::kReshape || code == Code::kExpandDims; }

int64_t scratch_bytes(Code code, const Op* op) {
  if (op->num_results() == 0 || op->num_operands() == 0) return 0;
  const auto request = [](int64_t count, int64_t width) {
    return (std::min<int64_t>(count, 1 << 30) * width + 15) / 16 * 16;
  };
  const Type& output = op->result()->type();
  const int64_t elements = output.num_elements().is_static() ? output.num_elements().value() : 0;
  const bool is_float = output.dtype() == DType::kF32;
  const size_t rank = op->operand(0) ? op->operand(0)->type().rank() : output.rank();
  const int64_t two_lists_of_axes = 2 * request(static_cast<int64_t>(rank), 4);
  switch (code) {
    case Code::kAddN:
      return request(static_cast<int64_t>(op->num_operands()), 8);  // Pointers.
    case Code::kMean:
    case Code::kSum:
      return two_lists_of_axes + (is_float ? 0 : request(elements, 4));
    case Code::kMirrorPad:
    case Code::kReduceAll:
    case Code::kReduceMax:
    case Code::kReduceMin:
      return two_lists_of_axes;
    case Code::kTransposeConv:
      return is_float ? 0 : request(elements, output.dtype() == DType::kI16 ? 8 : 4);
    default:
      return 0;
  }
}

}  // namespace coco::internal::tflite
