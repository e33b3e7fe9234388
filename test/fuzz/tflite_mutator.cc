#include <cmath>
#include <cstring>

#include "coco/ir/tflite/internal/file/reader.h"
#include "coco/ir/tflite/internal/file/writer.h"
#include "coco/ir/tflite/internal/operators/operator_table.h"
#include "coco/test/fuzz/mutator.h"

namespace coco::test {

namespace tflite = internal::tflite;

void Mutator::mutate_tensor(tflite::TensorEntry& tensor, tflite::Model& model) {
  const auto number = static_cast<int32_t>(integer());
  const size_t choice = below(12);
  if (choice < 3 && !tensor.shape.empty()) {
    tensor.shape[below(tensor.shape.size())] = number;
  } else if (choice == 3) {
    tensor.shape.resize(below(7), 1);
  } else if (choice == 4 && !tensor.shape.empty()) {
    tensor.shape_signature = tensor.shape;
    tensor.shape_signature[below(tensor.shape.size())] = -1;
  } else if (choice == 5) {
    tensor.type = static_cast<int8_t>(below(24));
  } else if (choice == 6) {
    tensor.is_variable = below(2) == 0;
    tensor.has_rank = below(2) == 0;
  } else if (choice == 7 && tensor.sparsity && !tensor.sparsity->levels.empty()) {
    tflite::Sparsity::Level& level = tensor.sparsity->levels[below(tensor.sparsity->levels.size())];
    std::vector<int32_t>& list = below(2) == 0 ? level.segments : level.indices;
    (list.empty() ? level.dense_size : list[below(list.size())]) = number;
  } else if (choice < 10 || tensor.data.size() < sizeof number) {
    const float scale =
        std::ldexp(1.5F, static_cast<int>(below(2) == 0 ? below(300) : 140 + below(12)) - 150);
    tensor.scales = below(8) == 0 ? tflite::Scales()
                                  : tflite::Scales::of({scale, below(2) == 0 ? 0 : integer()});
  } else {
    std::string data(tensor.data);
    std::memcpy(&data[below(data.size() / sizeof number) * sizeof number], &number, sizeof number);
    tensor.data = model.keep(data);
  }
}

void Mutator::mutate_operator(tflite::OperatorEntry& op, size_t tensors) {
  const auto tensor = static_cast<int32_t>(below(tensors));
  const size_t choice = below(8);
  if (choice < 2) {
    const tflite::OperatorRow& row = one_of(tflite::operator_rows());
    op.code = row.code;
    if (op.options.type != row.options_type) op.options = {row.options_type};
  } else if (choice == 2) {
    op.inputs.resize(below(5), tensor);
  } else if (choice == 3 && !op.inputs.empty()) {
    op.inputs[below(op.inputs.size())] = below(4) == 0 ? tflite::kAbsent : tensor;
  } else if (choice == 4) {
    op.outputs.resize(below(3), tensor);
  } else if (!op.options.entries.empty()) {
    op.options.entries[below(op.options.entries.size())].bits = integer();
  }
}

std::string Mutator::mutate_tflite(absl::string_view bytes) {
  const auto file = std::make_shared<const std::string>(bytes);
  absl::StatusOr<tflite::Model> model = tflite::read_model({*file, file});
  if (!model.ok()) return "";
  tflite::Subgraph& graph = model->subgraphs[below(model->subgraphs.size())];
  if (graph.tensors.empty() || graph.operators.empty()) return "";
  if (below(2) == 0) {
    mutate_tensor(graph.tensors[below(graph.tensors.size())], *model);
  } else {
    mutate_operator(graph.operators[below(graph.operators.size())], graph.tensors.size());
  }
  std::string mutant;
  const absl::Status status = tflite::write_model(*model, [&](absl::string_view piece) {
    mutant.append(piece.data(), piece.size());
    return absl::OkStatus();
  });
  return status.ok() ? mutant : "";
}

}  // namespace coco::test
