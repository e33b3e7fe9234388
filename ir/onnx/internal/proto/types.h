// TypeProto, both ways.
#ifndef COCO_IR_ONNX_INTERNAL_PROTO_TYPES_H_
#define COCO_IR_ONNX_INTERNAL_PROTO_TYPES_H_

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "coco/ir/graph/value.h"
#include "coco/ir/onnx/internal/proto/wire.h"

namespace coco::internal::onnx {

// Nothing for a number that coco does not know.
std::optional<DType> dtype_from_number(int64_t number);

// A type that coco does not model, such as a map, is an opaque one that holds the TypeProto.
// `*is_whole` is cleared if anything else, such as a denotation, is left out.
absl::StatusOr<Type> read_type(absl::string_view proto, bool* is_whole = nullptr);
absl::StatusOr<Output> write_type(const Type& type);
// Whether there is enough of it for ONNX, which needs the element type.
bool can_declare(const Type& type);

// Notes how the declared type of a graph's input or output differs from `actual`, if it does.
absl::Status carry_declared_type(absl::string_view proto, const Type& actual,
                                 absl::string_view prefix, Metadata& metadata);
// The reverse. What was not noted follows `actual`, which may have changed since.
absl::StatusOr<Output> restore_declared_type(const Type& actual, absl::string_view prefix,
                                             const Metadata& metadata);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_PROTO_TYPES_H_
