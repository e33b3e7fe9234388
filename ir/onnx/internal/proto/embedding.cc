#include "coco/ir/onnx/internal/proto/embedding.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/match.h"
#include "coco/core/status.h"
#include "coco/ir/onnx/internal/proto/fields.h"

namespace coco::internal::onnx {
namespace {

struct Nesting {
  Carrier outer;
  uint32_t field;
  Carrier inner;
};

constexpr Nesting kNestings[] = {
    {Carrier::kModel, InModel::kTraining, Carrier::kTraining},
    {Carrier::kTraining, InTraining::kInitialization, Carrier::kGraph},
    {Carrier::kTraining, InTraining::kAlgorithm, Carrier::kGraph},
    {Carrier::kFunction, InFunction::kNode, Carrier::kNode},
    {Carrier::kFunction, InFunction::kAttribute, Carrier::kAttribute},
    {Carrier::kGraph, InGraph::kNode, Carrier::kNode},
    {Carrier::kGraph, InGraph::kInitializer, Carrier::kTensor},
    {Carrier::kGraph, InGraph::kSparseInitializer, Carrier::kSparse},
    {Carrier::kNode, InNode::kAttribute, Carrier::kAttribute},
    {Carrier::kAttribute, InAttribute::kTensor, Carrier::kTensor},
    {Carrier::kAttribute, InAttribute::kTensors, Carrier::kTensor},
    {Carrier::kAttribute, InAttribute::kGraph, Carrier::kGraph},
    {Carrier::kAttribute, InAttribute::kGraphs, Carrier::kGraph},
    {Carrier::kAttribute, InAttribute::kSparseTensor, Carrier::kSparse},
    {Carrier::kAttribute, InAttribute::kSparseTensors, Carrier::kSparse},
    {Carrier::kSparse, InSparseTensor::kValues, Carrier::kTensor},
    {Carrier::kSparse, InSparseTensor::kIndices, Carrier::kTensor},
};

absl::StatusOr<Output> embed(Carrier carrier, absl::string_view proto, TensorSource& source,
                             int depth) {
  constexpr int kMostLevels = 200;  // Three for each subgraph.
  if (depth > kMostLevels) return error("messages are nested too deeply");
  COCO_ASSIGN_OR_RETURN(const Message message, Message::parse(proto));
  Output out;
  if (carrier == Carrier::kTensor && message.integer(InTensor::kDataLocation) == 1) {
    COCO_ASSIGN_OR_RETURN(const Tensor tensor, read_tensor(message, source));
    out = write_tensor(tensor, nullptr);
    if (const Field* name = message.find(InTensor::kName)) out.append(name->encoded);
    for (const Field& note : tensor_notes(message)) out.append(note.encoded);
    return out;
  }
  for (const Field& field : message) {
    const auto* nesting =
        std::find_if(std::begin(kNestings), std::end(kNestings), [&](const Nesting& row) {
          return row.outer == carrier && row.field == field.number && field.has_bytes;
        });
    if (nesting == std::end(kNestings)) {
      out.append(field.encoded);
      continue;
    }
    COCO_ASSIGN_OR_RETURN(const Output inner,
                          embed(nesting->inner, field.bytes, source, depth + 1));
    out.add_message(field.number, inner);
  }
  return out;
}

}  // namespace

std::optional<std::string> with_embedded_data(Carrier carrier, absl::string_view proto,
                                              TensorSource& source) {
  if (!absl::StrContains(proto, "location")) return std::nullopt;  // The key that names a file.
  const absl::StatusOr<Output> embedded = embed(carrier, proto, source, 0);
  return embedded.ok() ? std::optional(embedded->to_string()) : std::nullopt;
}

}  // namespace coco::internal::onnx
