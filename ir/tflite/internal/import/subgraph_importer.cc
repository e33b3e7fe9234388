#include "coco/ir/tflite/internal/import/subgraph_importer.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/dead_ops.h"
#include "coco/ir/graph/default_sizes.h"
#include "coco/ir/ops/call.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/tflite/internal/carrying/opaque_operators.h"
#include "coco/ir/tflite/internal/carrying/open_sizes.h"
#include "coco/ir/tflite/internal/file/tensor_data.h"
#include "coco/ir/tflite/internal/import/operator_reader.h"
#include "coco/ir/tflite/internal/operators/operator_table.h"

namespace coco::internal::tflite {
namespace {

class SubgraphImporter {
 public:
  SubgraphImporter(const Subgraph& subgraph, ImportContext& context)
      : subgraph_(subgraph),
        context_(context),
        values_(subgraph.tensors.size()),
        writers_(subgraph.tensors.size(), kNoWriter) {}

  absl::StatusOr<std::shared_ptr<Graph>> run() && {
    for (size_t i = 0; i < subgraph_.operators.size(); ++i) {
      for (const int32_t tensor : subgraph_.operators[i].outputs)
        writers_[tensor] = std::min(writers_[tensor], i);
    }
    COCO_RETURN_IF_ERROR(add_inputs());
    for (size_t i = 0; i < subgraph_.operators.size(); ++i) COCO_RETURN_IF_ERROR(add_operator(i));
    COCO_RETURN_IF_ERROR(add_outputs());
    erase_dead_ops(graph_->body());
    set_default_sizes(*graph_, default_sizes_);
    return std::move(graph_);
  }

 private:
  static constexpr size_t kNoWriter = ~size_t{0};

  std::string describe_tensor(int32_t index) const {
    constexpr size_t kLongest = 200;
    const std::string& name = subgraph_.tensors[index].name;
    return absl::StrCat("tensor ", index,
                        name.empty() ? "" : " " + quote(name.substr(0, kLongest)));
  }

  // A size that may change is unknown.
  absl::StatusOr<Type> declared_type(int32_t index) const {
    const TensorEntry& tensor = subgraph_.tensors[index];
    const std::optional<DType> dtype = dtype_of_tensor_type(tensor.type);
    if (!dtype) return opaque_type_of(tensor);
    Shape shape(tensor.shape.begin(), tensor.shape.end());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (tensor.shape[axis] == -1 ||
          (tensor.shape_signature.size() == shape.size() && tensor.shape_signature[axis] == -1))
        shape[axis] = Dim();
    }
    Type type(*dtype, std::move(shape));
    COCO_RETURN_IF_ERROR(with_context(type.validate(), describe_tensor(index)));
    if (tensor.sparsity && tensor.data.empty())
      return error(describe_tensor(index), " is sparse, but no constant");
    return type;
  }

  // What `known` leaves open is as the file declares it: a number, or a new symbol with a default.
  Type completed(const Type& known, const Type& declared, int32_t index, const std::string& owner) {
    if (!declared.has_rank()) return declared;
    Shape shape = known.has_rank() ? known.shape() : Shape(declared.rank());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (!shape[axis].is_known()) shape[axis] = declared.shape()[axis];
      if (shape[axis].is_known()) continue;
      const bool is_batch =
          axis == 0 && writers_[index] == kNoWriter && default_sizes_.count("batch") == 0;
      const std::string symbol = is_batch ? "batch" : absl::StrCat(owner, "_axis", axis);
      const int32_t size = subgraph_.tensors[index].shape[axis];
      default_sizes_[symbol] = size < 0 ? 1 : size;
      shape[axis] = Dim::symbol(symbol);
    }
    return {declared.dtype(), std::move(shape)};
  }

  void note_scale(Value* value, int32_t index) const {
    const std::optional<QuantizationParams> own = subgraph_.tensors[index].scales.single();
    if (own && kIntegerTypes.contains(value->type().dtype())) note_quantization(value, *own);
  }

  static std::string unique_name(std::string name, const char* kind, size_t index,
                                 absl::flat_hash_set<std::string>& taken) {
    if (name.empty()) name = absl::StrCat(kind, "_", index);
    while (!taken.insert(name).second) absl::StrAppend(&name, "_", index);
    return name;
  }

  absl::Status add_inputs() {
    absl::flat_hash_set<std::string> names;
    for (const int32_t index : subgraph_.inputs) {
      if (values_[index]) return error(describe_tensor(index), " is listed twice among the inputs");
      COCO_ASSIGN_OR_RETURN(const Type declared, declared_type(index));
      const size_t place = graph_->num_inputs();
      values_[index] =
          graph_->add_input(unique_name(subgraph_.tensors[index].name, "input", place, names),
                            completed({}, declared, index, absl::StrCat("input", place)));
      note_scale(values_[index], index);
    }
    return absl::OkStatus();
  }

  absl::Status add_outputs() {
    absl::flat_hash_set<std::string> names;
    absl::flat_hash_set<int32_t> listed;
    for (const int32_t index : subgraph_.outputs) {
      COCO_ASSIGN_OR_RETURN(Value * value, value_of(index));
      const bool is_repeat = !listed.insert(index).second;
      const std::string& name = value->producer() ? subgraph_.tensors[index].name : value->name();
      graph_->add_output(is_repeat ? "" : unique_name(name, "output", graph_->num_outputs(), names),
                         value);
      if (!is_repeat) note_scale(value, index);
    }
    return absl::OkStatus();
  }

  Op* append(const AnyAttributes& attributes, Operands operands = {}) {
    Op* op = graph_->manager().create(attributes, operands);
    graph_->body()->append(op);
    return op;
  }

  absl::StatusOr<Value*> value_of(int32_t index) {
    if (values_[index]) return values_[index];
    const TensorEntry& tensor = subgraph_.tensors[index];
    if (writers_[index] != kNoWriter)
      return error("it reads ", describe_tensor(index), " before operator ", writers_[index],
                   " writes it, so the operators are out of order or form a cycle");
    COCO_ASSIGN_OR_RETURN(const Type type, declared_type(index));
    Value* value = nullptr;
    if (tensor.is_variable || !type.is_tensor()) {
      value = append(AnyAttributes::of<Opaque>(variable_attributes(tensor, context_.model)))
                  ->add_result(completed({}, type, index, absl::StrCat("tensor", index)));
    } else if (tensor.data.empty() &&
               std::count(tensor.shape.begin(), tensor.shape.end(), 0) == 0) {
      return error("it reads ", describe_tensor(index),
                   ", which has no data, and which nothing writes");
    } else {
      const absl::StatusOr<Tensor> data =
          read_constant(context_.model, tensor, type.dtype(), context_.weights.budget);
      if (!data.ok()) return with_context(data.status(), describe_tensor(index));
      value = append(AnyAttributes::of<Constant>({*data}))->result();
      value->set_type(data->type());
      if (tensor.sparsity) value->set_metadata({{kSparseKey, sparse_format(*tensor.sparsity)}});
    }
    value->set_name(tensor.name);
    return values_[index] = value;
  }

  // Null if no mapping claims it.
  absl::StatusOr<Op*> append_custom(const OperatorEntry& op, Operands inputs) {
    const TfliteCustomOperators& custom = context_.options.custom_operators;
    for (const TfliteCustomOperators::ForOp& own : custom.ops) {
      if (own.name != op.custom_code || !own.read) continue;
      COCO_ASSIGN_OR_RETURN(const AnyAttributes attributes, own.read(op.custom_options));
      if (!attributes.kind().mechanics.arity.has_room_for(inputs.size()))
        return error("it has too many inputs for ", attributes.kind().short_name());
      return append(attributes, inputs);
    }
    for (const TfliteCustomOperators::ForPartition& own : custom.partitions) {
      if (own.name != op.custom_code || !own.read) continue;
      COCO_ASSIGN_OR_RETURN(std::shared_ptr<Graph> graph, own.read(op.custom_options));
      COCO_CHECK(graph, "TfliteCustomOperators::ForPartition::read", "the graph is null");
      Call::Attributes call{
          absl::StrCat("partition_", context_.partitions.size()), {}, {}, own.target};
      for (const Value* input : graph->body()->arguments()) call.inputs.push_back(input->type());
      for (const Value* output : graph->body()->outputs()) call.outputs.push_back(output->type());
      context_.partitions.push_back({call.callee, nullptr, std::move(graph)});
      return append(AnyAttributes::of<Call>(std::move(call)), inputs);
    }
    return nullptr;
  }

  absl::StatusOr<std::vector<Value*>> read_custom(const OperatorEntry& op, Operands inputs) {
    COCO_ASSIGN_OR_RETURN(Op * made, append_custom(op, inputs));
    if (!made) return absl::UnimplementedError("");
    SignatureCache cache;
    COCO_RETURN_IF_ERROR(assign_types(made, cache));
    while (made->kind().num_results == kVariadic && !made->kind().mechanics.infer &&
           made->num_results() < op.outputs.size())
      made->add_result({});
    if (made->num_results() != op.outputs.size())
      return error("it has ", count_of(op.outputs.size(), "output"), ", expected ",
                   made->num_results());
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!inputs[i]) continue;
      const Scales& scales = subgraph_.tensors[op.inputs[i]].scales;
      if (scales && !scales.single())
        return error("input ", i, " has several scales, which only an opaque op can keep");
      note_scale(inputs[i], op.inputs[i]);
    }
    return std::vector<Value*>(made->results().begin(), made->results().end());
  }

  // DENSIFY of a constant is that constant, which is dense in the graph anyway.
  absl::StatusOr<std::vector<Value*>> read_operator(const OperatorEntry& op,
                                                    const std::vector<Value*>& inputs) {
    if (op.code == Code::kCustom) return read_custom(op, inputs);
    if (op.code != Code::kDensify || inputs.size() != 1 || op.outputs.size() != 1 || !inputs[0] ||
        !constant_of(inputs[0]) || !subgraph_.tensors[op.inputs[0]].sparsity)
      return OperatorReader(*graph_, subgraph_, op, inputs, context_.weights).run();
    Value* dense = append(inputs[0]->producer()->any_attributes())->result();
    dense->set_type(inputs[0]->type());
    dense->set_metadata({inputs[0]->metadata()[0], {kDensifiedKey, ""}});
    return std::vector{dense};
  }

  std::vector<Value*> append_opaque(const OperatorEntry& op, Operands inputs,
                                    absl::string_view reason) {
    Op* opaque = append(
        AnyAttributes::of<Opaque>(CarriedOperator::attributes_of(op, subgraph_, context_.model)),
        inputs);
    if (!reason.empty()) opaque->set_metadata({{Opaque::kReasonKey, std::string(reason)}});
    std::vector<Value*> results(op.outputs.size());
    for (Value*& result : results) result = opaque->add_result({});
    return results;
  }

  // An error if the import is strict, and otherwise a warning.
  template <class... Pieces>
  absl::Status warn_or_fail(const std::string& label, const Pieces&... problem) const {
    if (context_.options.strict) return error(problem...);
    context_.warn(absl::StrCat(label, ": ", problem...));
    return absl::OkStatus();
  }

  bool fits_i32(const Type& type) const {
    return !type.has_rank() ||
           std::none_of(type.shape().begin(), type.shape().end(), [&](const Dim& size) {
             const Dim fixed = at_default_sizes(size, default_sizes_);
             return fixed.is_overflow() || always_at_most(int64_t{1} << 31, fixed);
           });
  }

  absl::Status define(int32_t index, Value* value, const std::string& label) {
    const TensorEntry& tensor = subgraph_.tensors[index];
    if (values_[index] || !tensor.data.empty())
      return error("it writes ", describe_tensor(index), ", which has a value already");
    COCO_ASSIGN_OR_RETURN(const Type declared, declared_type(index));
    const Type known = value->type();
    // An old file has no sizes where it does not know the rank.
    const bool may_lack_rank = declared.has_rank() && declared.rank() == 0 && !tensor.has_rank;
    if (may_lack_rank) {
      if (!known.is_known()) value->set_type(Type::unranked(declared.dtype()));
    } else if (agree(known.substitute([](absl::string_view /*symbol*/) { return Dim(); }),
                     declared)) {
      if (!known.is_static())
        value->set_type(completed(known, declared, index, absl::StrCat("tensor", index)));
    } else {
      COCO_RETURN_IF_ERROR(warn_or_fail(label, "it gives ", known.to_string(),
                                        ", but the file declares ", declared.to_string()));
    }
    if (!fits_i32(value->type()))
      COCO_RETURN_IF_ERROR(warn_or_fail(label, "a size of its result does not fit in i32"));
    value->set_name(tensor.name);
    if (!constant_of(value)) note_scale(value, index);
    values_[index] = value;
    return absl::OkStatus();
  }

  absl::Status add_operator(size_t index) {
    const OperatorEntry& op = subgraph_.operators[index];
    const std::string label =
        absl::StrCat("operator ", index, " (",
                     op.code == Code::kCustom ? quote(op.custom_code) : name_of(op.code),
                     op.outputs.empty() ? "" : ", to " + describe_tensor(op.outputs[0]), ")");
    const Location location = op.outputs.empty() || subgraph_.tensors[op.outputs[0]].name.empty()
                                  ? Location(absl::StrCat("operator ", index))
                                  : Location(subgraph_.tensors[op.outputs[0]].name);
    return with_location(with_context(add_operator(op, label, location), label), location);
  }

  absl::Status add_operator(const OperatorEntry& op, const std::string& label,
                            const Location& location) {
    std::vector<Value*> inputs(op.inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (op.inputs[i] == kAbsent) continue;
      COCO_ASSIGN_OR_RETURN(inputs[i], value_of(op.inputs[i]));
    }
    Block* body = graph_->body();
    const Op* before = body->back();
    absl::StatusOr<std::vector<Value*>> results = read_operator(op, inputs);
    if (!results.ok()) {
      if (!absl::IsUnimplemented(results.status())) {
        if (context_.options.strict || op.code == Code::kCustom) return results.status();
        context_.warn(absl::StrCat(label, " is opaque: ", results.status().message()));
      }
      while (body->back() != before) graph_->manager().erase(body->back());
      results = append_opaque(op, inputs, results.status().message());
    }
    for (Op* made = body->back(); made != before; made = made->prev()) {
      if (!isa<Constant>(made)) made->set_location(location);
    }
    for (size_t i = 0; i < op.outputs.size(); ++i)
      COCO_RETURN_IF_ERROR(define(op.outputs[i], (*results)[i], label));
    return absl::OkStatus();
  }

  const Subgraph& subgraph_;
  ImportContext& context_;
  std::shared_ptr<Graph> graph_ = std::make_shared<Graph>();
  // For each tensor.
  std::vector<Value*> values_;
  std::vector<size_t> writers_;
  std::map<std::string, int64_t> default_sizes_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<Graph>> import_subgraph(const Subgraph& subgraph,
                                                       ImportContext& context) {
  return SubgraphImporter(subgraph, context).run();
}

}  // namespace coco::internal::tflite
