// Carrying what ONNX has and the IR lacks in Metadata, under keys that start with "onnx.".
#ifndef COCO_IR_ONNX_INTERNAL_NOTES_CARRIED_FIELDS_H_
#define COCO_IR_ONNX_INTERNAL_NOTES_CARRIED_FIELDS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/value.h"
#include "coco/ir/onnx/internal/proto/wire.h"

namespace coco::internal::onnx {

// The prefix for the message that a graph, op or value itself stands for. That message's
// metadata_props keep their own keys. Messages inside it have longer prefixes.
inline constexpr char kOwn[] = "onnx.";
inline constexpr char kOfGraph[] = "onnx.graph.";
inline constexpr char kOfTensor[] = "onnx.tensor.";
inline constexpr char kUnknownFields[] = "fields";  // After a prefix. They are in hex.
std::string of_block(size_t index);
std::string of_block_output(size_t block, size_t index);
std::string of_attribute(absl::string_view name);
std::string of_output(absl::string_view name);

// On the main graph. The opsets are also on a function's, and an Opaque has that of its domain.
inline constexpr char kIrVersionKey[] = "onnx.ir_version";
inline constexpr char kOpsetKey[] = "onnx.opset";  // Then ".DOMAIN", except for the default one.
inline constexpr char kFunctionOpsetKey[] = "onnx.function_opset";  // Needed after inlining.
inline constexpr char kKeptFunctionKey[] = "onnx.kept_function";    // A FunctionProto, in hex.
inline constexpr char kValueInfoKey[] = "onnx.value_info";  // The model declared its inner types.
// On a function's graph.
inline constexpr char kFunctionDomainKey[] = "onnx.function.domain";
inline constexpr char kFunctionNameKey[] = "onnx.function.name";
inline constexpr char kFunctionOverloadKey[] = "onnx.function.overload";
inline constexpr char kRepeatsOutputsKey[] = "onnx.repeats_outputs";
// On an op.
inline constexpr char kNodeKey[] = "onnx.node";  // This Constant was a node, though it has no name.
inline constexpr char kOpTypeKey[] = "onnx.op_type";  // Of an Opaque, if it has a dot.
inline constexpr char kOverloadKey[] = "onnx.overload";
// The attributes that the node stated though they had their defaults, as "ArgMax:axis,keepdims".
inline constexpr char kDefaultsKey[] = "onnx.defaults";
// Why import pins an op. It finds that anew each time, so these pins are not written.
inline constexpr char kDisputed[] = "ONNX's runtimes may differ on its result";
inline constexpr char kHidesSizes[] = "ONNX's inference would refuse the sizes that follow from it";

// The names of Opaque ops: how those of the default domain start, and those of initializers that a
// Tensor cannot hold.
inline constexpr char kDefaultDomain[] = "ai.onnx";
inline constexpr char kSparseInitializer[] = "ai.onnx.graph.sparse_initializer";
inline constexpr char kOtherInitializer[] = "ai.onnx.graph.initializer";

enum class Proto : uint8_t { kModel, kGraph, kFunction, kNode, kAttribute, kValueInfo, kTensor };

// Adds `fields` of a message to `metadata`: by name if coco knows them, and otherwise in hex.
absl::Status carry(const Fields& fields, Proto proto, absl::string_view prefix, Metadata& metadata);
// The reverse.
absl::Status restore(const Metadata& metadata, Proto proto, absl::string_view prefix,
                     Output& message);

// The notes of a graph or an op, by the output that they are about. There may be many of both.
class OutputNotes {
 public:
  explicit OutputNotes(const Metadata& metadata);
  // Takes what of_output() or of_block_output() gives.
  const Metadata& at(const std::string& prefix) { return notes_[prefix]; }

 private:
  absl::flat_hash_map<std::string, Metadata> notes_;
};

// "KEY.DOMAIN", or KEY for the default domain.
std::string key_for_domain(absl::string_view key, absl::string_view domain);
// Nothing if there is no such key, or it has no number.
std::optional<int64_t> number_at(const Metadata& metadata, absl::string_view key);
// The bytes of a message, from hex.
absl::StatusOr<std::string> message_from_hex(absl::string_view hex);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_NOTES_CARRIED_FIELDS_H_
