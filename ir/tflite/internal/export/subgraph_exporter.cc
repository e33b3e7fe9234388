#include "coco/ir/tflite/internal/export/subgraph_exporter.h"

#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "coco/core/located_status.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/default_sizes.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/ops/call.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/rewrite/numbers.h"
#include "coco/ir/tflite/internal/carrying/opaque_operators.h"
#include "coco/ir/tflite/internal/carrying/open_sizes.h"
#include "coco/ir/tflite/internal/export/scale_classes.h"
#include "coco/ir/tflite/internal/file/tensor_data.h"
#include "coco/ir/tflite/internal/operators/operator_table.h"

namespace coco::internal::tflite {
namespace {

class SubgraphExporter {
 public:
  SubgraphExporter(const Graph& graph, std::vector<Step> steps, Model& model)
      : graph_(graph),
        steps_(std::move(steps)),
        model_(model),
        subgraph_(model.subgraphs.emplace_back()),
        classes_(graph, steps_),
        default_sizes_(default_sizes(graph)),
        tensors_(graph) {}

  absl::Status run(const TfliteCustomOperators& custom, const SymbolTable* symbols) && {
    for (const Value* input : graph_.body()->arguments()) {
      const std::optional<QuantizationParams> noted = noted_quantization(input);
      if (input->type().is_tensor() && !input->type().has_rank())
        return error("the rank of input ", describe(input), " is not known");
      subgraph_.inputs.push_back(
          define({input, {}, {}, {}, noted ? Scales::of(*noted) : Scales()}));
    }
    for (Step& step : steps_) {
      if (!status_.ok()) return status_;
      if (!isa<Opaque>(step.op) && step.translation.entry.code == Code::kCustom)
        status_ = write_custom(step.op, custom, symbols, step.translation.entry);
      add_step(step);
      if (!status_.ok()) return error_at(step.op, status_);
    }
    add_outputs();
    for (size_t i = 0; i < subgraph_.tensors.size(); ++i) {
      if (subgraph_.tensors[i].name.empty()) subgraph_.tensors[i].name = absl::StrCat("coco/", i);
    }
    return status_;
  }

 private:
  // One of the tensors that hold a value. That of a value which is no constant comes first.
  struct Version {
    Port port;
    int32_t tensor;
  };

  int32_t add_tensor(const Type& type, std::string name, Scales scales) {
    TensorEntry& tensor = subgraph_.tensors.emplace_back(TensorEntry{std::move(name)});
    tensor.scales = std::move(scales);
    if (const std::optional<int8_t> number = tensor_type_of(type.dtype())) {
      tensor.type = *number;
      if (type.has_rank()) set_shape(type.shape(), tensor);
    } else if (!restore_opaque_type(type, tensor)) {
      status_.Update(error("TFLite has no type for ", type.to_string()));
    }
    return static_cast<int32_t>(subgraph_.tensors.size() - 1);
  }

  // A size that is open is 1, unless its symbols have defaults.
  void set_shape(const Shape& shape, TensorEntry& tensor) {
    tensor.has_rank = true;
    for (const Dim& size : shape) {
      const Dim fixed = at_default_sizes(size, default_sizes_);
      const int64_t number = fixed.is_static() && fixed.value() >= 0 ? fixed.value() : 1;
      if (number > std::numeric_limits<int32_t>::max())
        status_.Update(error("a size of ", number, " does not fit in i32"));
      tensor.shape.push_back(static_cast<int32_t>(number));
      tensor.shape_signature.push_back(size.is_static() ? tensor.shape.back() : -1);
    }
    if (tensor.shape_signature == tensor.shape) tensor.shape_signature.clear();
  }

  int32_t add_constant(const Tensor& data, std::string name = "", Scales scales = {}) {
    const int32_t index = add_tensor(data.type(), std::move(name), std::move(scales));
    subgraph_.tensors[index].data = write_constant(model_, data);
    return index;
  }
  int32_t add_integers(const std::vector<int32_t>& numbers) {
    return add_constant(Tensor::of<int32_t>({static_cast<int64_t>(numbers.size())}, numbers));
  }

  void add_operator(OperatorEntry entry, DType dtype) {
    if (dtype != DType::kUnknown) entry.version = version_of(entry, subgraph_, dtype);
    subgraph_.operators.push_back(std::move(entry));
  }
  // An operator that no op stands for. `dtype` is that of its first input.
  int32_t add_glue(Code code, std::vector<int32_t> inputs, DType dtype, int32_t output) {
    OperatorEntry entry{code, "", 1, std::move(inputs), {output}};
    entry.options.type = find_row(code)->options_type;
    if (code == Code::kShape) entry.options.set(0, *tensor_type_of(DType::kI32));
    add_operator(std::move(entry), dtype);
    return output;
  }

  int32_t add_sizes(const Value* source, const std::vector<int64_t>& sizes) {
    const auto rank = static_cast<int32_t>(source->type().rank());
    const auto list = [&](size_t length) {
      return add_tensor(Type(DType::kI32, {static_cast<int64_t>(length)}), "", {});
    };
    const int32_t own = add_glue(Code::kShape, {tensor_for({source})}, DType::kI32, list(rank));
    if (sizes == std::vector<int64_t>(rank)) return own;
    std::vector<int32_t> picks(sizes.size());
    for (int32_t i = 0; static_cast<size_t>(i) < sizes.size(); ++i)
      picks[i] = sizes[i] == 0 ? i : rank + i;
    const int32_t both =
        add_glue(Code::kConcatenation, {own, add_integers({sizes.begin(), sizes.end()})},
                 DType::kI32, list(rank + sizes.size()));
    return add_glue(Code::kGather, {both, add_integers(picks)}, DType::kI32, list(sizes.size()));
  }

  // The same elements in another tensor, which may have another name and other scales.
  int32_t add_copy(const Value* value, int32_t source, std::string name, Scales scales) {
    if (!value->type().has_rank()) {
      status_.Update(error(describe(value), " needs a copy, but its rank is not known"));
      return source;
    }
    const int32_t sizes = value->type().is_static()
                              ? add_integers(std::vector(subgraph_.tensors[source].shape))
                              : add_sizes(value, std::vector<int64_t>(value->type().rank()));
    return add_glue(Code::kReshape, {source, sizes}, value->type().dtype(),
                    add_tensor(value->type(), std::move(name), std::move(scales)));
  }

  int32_t add_constant_version(const Port& port, bool may_be_sparse) {
    const Value* value = port.value;
    const Tensor& data = *constant_of(value);
    if (port.form == Port::Form::kTransposed) {
      Tensor& copy =
          transposed_[{data.bytes().data(), *as_static(data.type().shape()), port.numbers}];
      if (!copy || copy.dtype() != data.dtype())
        copy = transpose_constant(data, *Permutation::of(port.numbers));
      return add_constant(copy, value->name(), port.scales);
    }
    const int32_t index = add_constant(data, value->name(), port.scales);
    const std::string* format = find_metadata(value->metadata(), kSparseKey);
    const bool is_densified = find_metadata(value->metadata(), kDensifiedKey) &&
                              lists_dtype(find_row(Code::kDensify)->in_litert, data.dtype());
    if (!format || (!is_densified && !may_be_sparse) ||
        !write_sparse(model_, data, *format, subgraph_.tensors[index]) || !is_densified)
      return index;
    subgraph_.tensors[index].name.clear();
    return add_glue(Code::kDensify, {index}, data.dtype(),
                    add_tensor(data.type(), value->name(), port.scales));
  }

  int32_t add_version(const Port& port, bool may_be_sparse) {
    const Value* value = port.value;
    const DType dtype = value->type().dtype();
    if (port.form == Port::Form::kSizes) return add_sizes(value, port.numbers);
    if (constant_of(value)) return add_constant_version(port, may_be_sparse);
    const int32_t first = tensors_.at(value)[0].tensor;
    if (port.form == Port::Form::kAsItIs) return add_copy(value, first, "", port.scales);
    if (port.form == Port::Form::kInt32)
      return add_glue(Code::kCast, {first}, dtype,
                      add_tensor(value->type().with_dtype(DType::kI32), "", {}));
    const Type moved(dtype, Permutation::of(port.numbers)->apply(value->type().shape()));
    return add_glue(Code::kTranspose,
                    {first, add_integers({port.numbers.begin(), port.numbers.end()})}, dtype,
                    add_tensor(moved, "", port.scales));
  }

  int32_t tensor_for(Port port, bool may_be_sparse = false) {
    constexpr size_t kMostVersions = 8;
    if (!port.value) return port.literal ? add_constant(port.literal, "", port.scales) : kAbsent;
    const bool is_constant = constant_of(port.value) != nullptr;
    if (is_constant && !port.scales) port.scales = classes_.of(port.value);
    for (Version& version : tensors_[port.value]) {
      // A tensor that nothing has given scales takes those of its first reader.
      if (!is_constant && !version.port.scales && port.form == Port::Form::kAsItIs &&
          version.port.form == port.form)
        subgraph_.tensors[version.tensor].scales = version.port.scales = port.scales;
      const bool is_sparse = subgraph_.tensors[version.tensor].sparsity.has_value();
      if (version.port.form == port.form && version.port.numbers == port.numbers &&
          (may_be_sparse || !is_sparse) &&
          (version.port.scales == port.scales || (!port.scales && !is_constant)))
        return version.tensor;
    }
    const int32_t tensor = add_version(port, may_be_sparse);
    if (tensors_[port.value].size() < kMostVersions)
      tensors_[port.value].push_back({std::move(port), tensor});
    return tensor;
  }

  int32_t define(Port port) {
    if (!port.scales && kIntegerTypes.contains(port.value->type().dtype()))
      port.scales = classes_.of(port.value);
    port.form = Port::Form::kAsItIs;
    const int32_t tensor = add_tensor(port.value->type(), port.value->name(), port.scales);
    tensors_[port.value].push_back({std::move(port), tensor});
    return tensor;
  }

  absl::Status write_custom(const Op* op, const TfliteCustomOperators& custom,
                            const SymbolTable* symbols, OperatorEntry& entry) {
    std::string bytes;
    if (const TfliteCustomOperators::ForOp* own = custom_op(op, custom)) {
      COCO_ASSIGN_OR_RETURN(bytes, own->write(op));
      entry.custom_code = own->name;
    } else {
      if (!symbols) return error("there are no symbols to find its partition in");
      COCO_ASSIGN_OR_RETURN(const auto partition,
                            symbols->graph_of(cast<Call>(op)->attributes().callee));
      if (!partition) return error("its partition has no graph");
      COCO_ASSIGN_OR_RETURN(bytes, custom_partition(op, custom)->write(*partition));
      entry.custom_code = custom_partition(op, custom)->name;
    }
    entry.custom_options = model_.keep(bytes);
    return absl::OkStatus();
  }

  // PAD adds the zero point.
  static void simplify_padding(Translation& made) {
    const Port& filler = made.inputs[2];
    const Tensor* value = filler.value ? constant_of(filler.value) : &filler.literal;
    const std::optional<QuantizationParams> own = filler.scales.single();
    if (!value || to_doubles(*value) != std::vector{static_cast<double>(own ? own->zero_point : 0)})
      return;
    made.inputs.pop_back();
    made.entry.code = Code::kPad;
    made.entry.options.type = find_row(Code::kPad)->options_type;
  }

  void add_step(Step& step) {
    Translation& made = step.translation;
    const auto* opaque = dyn_cast<Opaque>(step.op);
    if (opaque && opaque->attributes().name == kVariableName) {
      for (const Port& port : made.outputs) {
        TensorEntry& variable = subgraph_.tensors[define(port)];
        variable.is_variable = port.value->type().is_tensor();
        variable.data = made.entry.custom_options;
      }
      return;
    }
    if (made.has_one_scale) {
      const Scales common = classes_.of(made);
      for (Port& port : made.inputs) port.scales = may_be_quantized(port) ? common : Scales();
    }
    const std::string* origin = find_metadata(step.op->metadata(), kOperatorKey);
    if (!opaque && made.entry.code == Code::kPadv2 && !(origin && *origin == name_of(Code::kPadv2)))
      simplify_padding(made);

    OperatorEntry entry = std::move(made.entry);
    entry.is_opaque = opaque || entry.code == Code::kCustom;
    for (const Port& port : made.inputs) {
      const bool is_weight = entry.code == Code::kFullyConnected && entry.inputs.size() == 1;
      entry.inputs.push_back(tensor_for(port, /*may_be_sparse=*/opaque || is_weight));
    }
    for (const Port& port : made.outputs) {
      entry.outputs.push_back(port.form == Port::Form::kInt32
                                  ? add_tensor(port.value->type().with_dtype(DType::kI32), "", {})
                                  : define(port));
    }
    for (TensorEntry& tensor : made.intermediates) {
      entry.intermediates.push_back(static_cast<int32_t>(subgraph_.tensors.size()));
      subgraph_.tensors.push_back(std::move(tensor));
    }
    const std::vector<int32_t> outputs = entry.outputs;
    add_operator(std::move(entry), made.dtype);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (made.outputs[i].form == Port::Form::kInt32)
        add_glue(Code::kCast, {outputs[i]}, DType::kI32, define(made.outputs[i]));
    }
  }

  // A tensor has one name, so an output that would need a second gets a copy.
  void add_outputs() {
    ValueMap<bool> is_named(graph_);
    for (size_t i = 0; i < graph_.num_outputs(); ++i) {
      const Value* value = graph_.output(i);
      const std::string& name = graph_.output_name(i);
      const std::optional<QuantizationParams> noted = noted_quantization(value);
      int32_t tensor = tensor_for({value, {}, {}, {}, noted ? Scales::of(*noted) : Scales()});
      const bool is_taken = !value->producer() || std::exchange(is_named[value], true);
      // TFLite Micro gives no constant as an output.
      if (constant_of(value) ||
          (is_taken && !name.empty() && name != subgraph_.tensors[tensor].name)) {
        if (constant_of(value)) subgraph_.tensors[tensor].name.clear();
        tensor = add_copy(value, tensor, "", subgraph_.tensors[tensor].scales);
      }
      std::string& own_name = subgraph_.tensors[tensor].name;
      if (!name.empty()) own_name = name;
      if (own_name.empty()) own_name = absl::StrCat("output_", i);
      subgraph_.outputs.push_back(tensor);
    }
  }

  const Graph& graph_;
  std::vector<Step> steps_;
  Model& model_;
  Subgraph& subgraph_;
  ScaleClasses classes_;
  const std::map<std::string, int64_t> default_sizes_;
  ValueMap<std::vector<Version>> tensors_;
  // By elements, shape and permutation, since many constants may share one tensor.
  std::map<std::tuple<const void*, std::vector<int64_t>, std::vector<int64_t>>, Tensor> transposed_;
  absl::Status status_;
};

}  // namespace

absl::Status export_subgraph(const Graph& graph, std::vector<Step> steps,
                             const TfliteCustomOperators& custom, const SymbolTable* symbols,
                             Model& model) {
  return SubgraphExporter(graph, std::move(steps), model).run(custom, symbols);
}

}  // namespace coco::internal::tflite
