// Turning one builtin operator into ops.
#ifndef COCO_IR_TFLITE_INTERNAL_IMPORT_OPERATOR_READER_H_
#define COCO_IR_TFLITE_INTERNAL_IMPORT_OPERATOR_READER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/tflite/internal/file/model.h"

namespace coco::internal::tflite {

// The copies of constants that the operators of one file have needed.
struct CopiedWeights {
  int64_t budget;  // The bytes that may still be copied.
  std::map<std::pair<const TensorEntry*, Code>, Tensor> transposed{};
};

// It keeps the first error, and after one its members give null and make nothing. The error is
// Unimplemented if coco has no ops for the operator, and otherwise says that the operator is wrong.
class OperatorReader {
 public:
  // `inputs` are null where they are absent.
  OperatorReader(Graph& graph, const Subgraph& subgraph, const OperatorEntry& op,
                 std::vector<Value*> inputs, CopiedWeights& weights)
      : graph_(graph),
        subgraph_(subgraph),
        op_(op),
        inputs_(std::move(inputs)),
        weights_(weights) {}

  // Appends ops to the graph, and returns a value for each output. A failure may leave some behind.
  absl::StatusOr<std::vector<Value*>> run() &&;

 private:
  using Integers = std::vector<int64_t>;

  // In operator_reader.cc: the tools.
  template <class... Pieces>
  std::nullptr_t unsupported(const Pieces&... reason) {
    status_.Update(absl::UnimplementedError(absl::StrCat(reason...)));
    return nullptr;
  }
  template <class... Pieces>
  std::nullptr_t fail(const Pieces&... reason) {
    status_.Update(error(reason...));
    return nullptr;
  }
  template <class T>
  T option(uint16_t id, T otherwise = T()) const {
    return op_.options.get<T>(id, otherwise);
  }
  Value* optional_input(size_t index) const {
    return index < inputs_.size() ? inputs_[index] : nullptr;
  }
  const TensorEntry& input_entry(size_t index) const {
    return subgraph_.tensors[op_.inputs[index]];
  }
  const TensorEntry& output_entry(size_t index = 0) const {
    return subgraph_.tensors[op_.outputs[index]];
  }
  bool has_inputs(size_t count);
  // The elements of a constant input of i32 or i64.
  std::optional<Integers> constant_integers(size_t index);
  // That input as i64.
  Value* index_input(size_t index);
  Value* integers(Sizes values);
  Value* scalar_like(double value, const Value* like);
  Op* create(const AnyAttributes& attributes, Operands operands);
  template <class T>
  Value* apply(Operands operands, const typename T::Attributes& attributes = {}) {
    Op* op = create(AnyAttributes::of<T>(attributes), operands);
    return op ? op->result() : nullptr;
  }
  Value* as_declared(Value* value, size_t output = 0);
  // Notes which operator gave it.
  Value* marked(Value* value) const;
  void check_row(const Value* data);
  // For an operator that only moves or compares elements.
  void check_one_scale();

  // In computing.cc. `scaled` are the inputs that the first and the second operand stand for.
  Value* compute(const AnyAttributes& float_op, Operands operands,
                 std::pair<size_t, size_t> scaled = {0, 1});
  Value* compute_integers(IntegerForm form, Operands operands, std::pair<size_t, size_t> scaled);
  Value* clamp(Value* x, float min, float max);
  Value* read_clamp(float min, float max);
  Value* read_dequantize();
  Value* weight_input(size_t index);
  template <class Attributes>
  void read_window(Attributes& attributes);
  template <size_t Rank>
  Value* read_conv();
  Value* read_transpose_conv();
  template <class Pool>
  Value* read_pool();
  Value* read_fully_connected();
  Value* read_batch_matmul();
  Value* read_softmax();
  Value* read_l2_normalization();
  template <class T>
  Value* read_reduction();
  Value* read_resize();
  Value* read_computing();

  // In moving.cc.
  Value* read_reshape();
  Value* read_pad();
  Value* read_strided_slice();
  Value* read_slice();
  Value* read_reverse();
  Value* read_pack();
  template <class T>
  Value* read_arg_extreme();
  Op* read_split();
  Value* read_moving();
  std::vector<Value*> read_several();

  Graph& graph_;
  const Subgraph& subgraph_;
  const OperatorEntry& op_;
  const std::vector<Value*> inputs_;
  CopiedWeights& weights_;
  SignatureCache types_;
  absl::Status status_;
};

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_IMPORT_OPERATOR_READER_H_
