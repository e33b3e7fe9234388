// Which integers a chip computes with. See docs/quantizing.md.
#ifndef COCO_IR_LOWER_QUANTIZATION_SCHEME_H_
#define COCO_IR_LOWER_QUANTIZATION_SCHEME_H_

#include <functional>
#include <optional>

#include "coco/ir/graph/op.h"
#include "coco/ir/ops/quantization_params.h"

namespace coco {

// The defaults are TFLite's int8 specification. Weights are always symmetric, and biases i32.
struct QuantizationScheme {
  DType activations = DType::kI8;  // Or kI16, which is always symmetric.
  bool symmetric = false;          // Activations have a zero point of 0.
  bool per_channel = true;         // A weight has a scale for each output channel.
  bool powers_of_two = false;      // Every scale is a power of two.
  int weight_bits = 8;             // From 2 on. They are stored as i8 anyway.
  // The scale that an op's result must have, if there is one. It comes before those of Softmax,
  // Sigmoid and Tanh.
  std::function<std::optional<QuantizationParams>(const Op*)> fixed_output{};
  // Whether an op's operands and results must have one scale. If it gives nothing, those of a pool,
  // Pad, Resize and any op with kKeepsValues do.
  std::function<std::optional<bool>(const Op*)> shares_scale{};
};

}  // namespace coco

#endif  // COCO_IR_LOWER_QUANTIZATION_SCHEME_H_
