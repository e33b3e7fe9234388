// What the runtimes' operators take, and which ops they are.
#ifndef COCO_IR_TFLITE_INTERNAL_OPERATORS_OPERATOR_TABLE_H_
#define COCO_IR_TFLITE_INTERNAL_OPERATORS_OPERATOR_TABLE_H_

#include <cstdint>
#include <optional>

#include "absl/types/span.h"
#include "coco/ir/tflite/internal/file/model.h"

namespace coco::internal::tflite {

struct OperatorRow {
  Code code;
  int options_type;
  // The element types of its data that each runtime takes. f, h, i and l are f32, f16, i32 and i64;
  // b, u and s are i8, u8 and i16; and ? is bool.
  const char* in_litert;
  const char* in_micro;
  uint8_t max_rank;
  uint8_t version_for_i8 = 1;
  uint8_t version_for_i16 = 1;
  // The op that it is, if that has its operands and needs none of its options but an activation.
  const OpKind* kind = nullptr;
};

absl::Span<const OperatorRow> operator_rows();
// Null if there is none.
const OperatorRow* find_row(Code code);
const OperatorRow* find_row(const OpKind& kind);

bool lists_dtype(absl::string_view letters, DType dtype);

// Whether a row's op gives the same on quantised integers as on the numbers that they stand for.
bool picks_or_compares(Code code);

// L2_NORMALIZATION divides by no less.
inline constexpr float kLeastL2Norm = 1e-6F;

// The option that holds its fused activation, if it can have one.
std::optional<uint16_t> activation_option(Code code);

// TFLite Micro's ADD of integers that are not quantised ignores that option.
inline bool applies_activation(Code code, DType dtype) {
  return code != Code::kAdd || (dtype != DType::kI32 && dtype != DType::kI64);
}

// The bounds of an activation that clamps.
struct Clamp {
  Activation activation;
  Code code;  // When it stands alone.
  float min;
  float max;
};
absl::Span<const Clamp> clamps();

// The options of the operators with a window. Each list is for depth, height and width.
struct WindowOptions {
  static WindowOptions of(Code code);

  static constexpr uint16_t kPadding = 0;
  // The kernels hold strides, dilations and padding in 16 bits.
  static constexpr int64_t kLargestStep = 32767;
  absl::InlinedVector<uint16_t, 3> stride;
  absl::InlinedVector<uint16_t, 3> dilation{};
  absl::InlinedVector<uint16_t, 3> size{};  // Of a pool.
};

// Takes a weight from the order of its ChannelsLast op to that of the operator.
std::vector<int64_t> weight_order(Code code);

// Whether RESIZE_NEAREST_NEIGHBOR, which finds its places in f32, finds the true ones on an axis.
bool finds_nearest_exactly(int64_t from, int64_t to, CoordinateTransform transform);

// The first version of the operator that runs it.
int32_t version_of(const OperatorEntry& op, const Subgraph& graph, DType dtype);

// On an op, the name of the operator that it came from, where several could say the same. A program
// for TFLite Micro links only the operators that its model has, so a copy must keep to those.
inline constexpr char kOperatorKey[] = "tflite.operator";
// On a constant that is stored sparse, its sparse_format(). It has the second key if operators read
// it through DENSIFY.
inline constexpr char kSparseKey[] = "tflite.sparse";
inline constexpr char kDensifiedKey[] = "tflite.densified";

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_OPERATORS_OPERATOR_TABLE_H_
