// The structure of an ONNX model, as views of its bytes. Types, tensors and the values of
// attributes are left encoded.
#ifndef COCO_IR_ONNX_INTERNAL_PROTO_MODEL_OUTLINE_H_
#define COCO_IR_ONNX_INTERNAL_PROTO_MODEL_OUTLINE_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "coco/ir/onnx/internal/proto/wire.h"

namespace coco::internal::onnx {

struct GraphOutline;

struct AttributeOutline {
  absl::string_view name;
  absl::string_view reference;  // To an attribute of the enclosing function.
  absl::string_view proto;
  std::vector<GraphOutline> graphs;
};

struct NodeOutline {
  // `Conv "stem"`, or `the Conv that makes "y"`.
  std::string describe() const;

  absl::string_view name, op_type, domain, overload;  // The default domain is "".
  absl::InlinedVector<absl::string_view, 3> inputs;
  absl::InlinedVector<absl::string_view, 1> outputs;
  std::vector<AttributeOutline> attributes;
  Fields notes;
  bool has_read_extras = false;  // Whether anything reads an output after the first.
};

struct ValueOutline {
  absl::string_view name;
  absl::string_view type{};
  Fields notes{};
};

struct InitializerOutline {
  absl::string_view name;
  absl::string_view proto;
  bool is_sparse;
};

struct GraphOutline {
  absl::string_view name;
  std::vector<NodeOutline> nodes;  // Each after those that it reads from.
  std::vector<ValueOutline> inputs, outputs, value_info;
  std::vector<InitializerOutline> initializers;
  std::vector<absl::string_view> repeated_initializers;  // The names of those that were dropped.
  std::vector<absl::string_view> captures;               // What it reads and does not define.
  Fields notes;
};

// Domains and their versions.
using Opsets = std::vector<std::pair<absl::string_view, int64_t>>;

struct FunctionOutline {
  absl::string_view domain, overload, proto;
  GraphOutline body;
  std::vector<AttributeOutline> defaults;
  Opsets opsets;
};

struct ModelOutline {
  int64_t ir_version = 0;
  Opsets opsets;
  GraphOutline graph;
  std::vector<FunctionOutline> functions;
  Fields notes;
};

absl::StatusOr<ModelOutline> read_outline(absl::string_view model);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_PROTO_MODEL_OUTLINE_H_
