// ONNX's operators: which op each is, and how it has changed from opset to opset.
#ifndef COCO_IR_ONNX_INTERNAL_OPERATORS_OPERATOR_TABLE_H_
#define COCO_IR_ONNX_INTERNAL_OPERATORS_OPERATOR_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/op_kind.h"
#include "coco/ir/graph/value.h"
#include "coco/ir/onnx/internal/operators/node.h"

namespace coco::internal::onnx {

inline constexpr int kOldestOpset = 7;
inline constexpr int kNewestOpset = 29;
inline constexpr int kFirstOpsetOfScan = 9;  // That of opset 8 had a batch axis.

// Fails unless it is one of those.
absl::Status check_opset(int64_t opset);
// The IR version that came with the opset, but at least 4, which freed initializers from inputs.
int64_t ir_version_for(int64_t opset);

// Whether it is an Opaque of the default domain, whose meaning may differ from opset to opset.
bool is_standard_opaque(const Op* op);

struct Operator {
  // What is peculiar about it, beyond its Changes and Spellings.
  enum Family : uint8_t {
    kPlain,
    kConv,
    kPool,
    kSoftmax,
    kSplit,
    kResize,
    kBatchNorm,
    kDropout,
    kDft,
    kGridSample,
    kRoiAlign,
    kOptionalOutputs
  };

  absl::string_view kind_name() const { return kind.empty() ? op_type : kind; }
  bool has_window() const { return family == kConv || family == kPool; }

  absl::string_view op_type;
  int since = kOldestOpset;
  absl::string_view kind{};  // If it is not op_type. A window op's goes on with "1D" to "3D".
  Family family = kPlain;
  absl::string_view required{};  // An attribute that has no default in ONNX.
  absl::string_view extras{};    // The kind of op that gives its outputs after the first.
  int until = kNewestOpset;
};

// Each is null if the opset has none.
const Operator* operator_named(absl::string_view op_type, int64_t opset);
const Operator* operator_for(absl::string_view kind, int64_t opset);

// Whether the kind is the `extras` of some operator.
bool gives_later_outputs(const OpKind& kind, int64_t opset);

// Before an opset, an operator was different.
struct Change {
  enum What : uint8_t {
    kNewAttribute,  // `name`, or just its `value`.
    kNewOperand,
    kOptionalOperand,
    kIntegers,        // It took only floats.
    kListToOperand,   // The attribute `name` became `operand`.
    kCountToOperand,  // The same, for an integer that became a list of one.
    kIndexToOperand,  // The same, for an integer that became a scalar.
    kScalarToOperand  // The same, for a float that took the first operand's element type.
  };
  bool moves_attribute() const { return what >= kListToOperand; }

  absl::string_view op_type;  // Or a prefix and a '*'.
  int opset;
  What what;
  absl::string_view name{};
  size_t operand = 0;
  absl::string_view value{};
};

// Those that `opset` is too old to have, in order of operand.
absl::InlinedVector<const Change*, 4> changes_after(absl::string_view op_type, int64_t opset);
// Fails if the node uses any of them.
absl::Status check_changes(const Node& node, absl::Span<const Change* const> changes);

// An attribute that coco names or stores in another way.
struct Spelling {
  enum Form : uint8_t { kSame, kUpperCase, kDType, kDivisor, kScoreStage };

  absl::string_view onnx;
  absl::string_view coco;
  Form form = kSame;
  absl::string_view op_type{};  // If it holds for just one.
};

// Each is null if the attribute is alike in both.
const Spelling* spelling_from_onnx(absl::string_view op_type, absl::string_view name);
const Spelling* spelling_from_coco(absl::string_view op_type, absl::string_view name);

// Before opset 9 a Constant node holds only floats.
inline bool fits_constant_node(DType dtype, int64_t opset) {
  return opset >= 9 || kFloatTypes.contains(dtype);
}

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_OPERATORS_OPERATOR_TABLE_H_
