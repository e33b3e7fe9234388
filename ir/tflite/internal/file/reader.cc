#include "coco/ir/tflite/internal/file/reader.h"

#include <algorithm>
#include <utility>

#include "coco/ir/tflite/internal/file/archive.h"
#include "coco/ir/tflite/internal/file/table.h"

namespace coco::internal::tflite {
namespace {

class ModelReader {
 public:
  explicit ModelReader(const SharedBytes& file) : source_(file.bytes) { model_.file = file.owner; }

  absl::StatusOr<Model> run() && {
    const Table root = source_.root();
    if (const auto version = root.scalar<uint32_t>(field::kVersion); version != 3)
      source_.fail("its schema has version ", version, ", expected 3");
    model_.description = root.copy(field::kDescription);
    buffers_ = root.map(field::kBuffers, "buffer", [&](const Table& table) {
      return inside_or_after(table, field::kData, field::kOffset);
    });
    codes_ = root.map(field::kOperatorCodes, "operator code",
                      [&](const Table& table) { return read_code(table); });
    model_.subgraphs = root.map(field::kSubgraphs, "subgraph",
                                [&](const Table& table) { return read_subgraph(table); });
    if (model_.subgraphs.empty()) source_.fail("it has no subgraph");
    model_.metadata = root.map(field::kMetadata, "metadata", [&](const Table& table) {
      return std::pair(table.copy(field::kEntryName),
                       metadata(table.scalar<uint32_t>(field::kEntryIndex)));
    });
    for (const uint32_t index : root.list<uint32_t>(field::kMetadataBuffer))
      model_.unnamed_metadata.push_back(metadata(index));
    model_.signatures = root.map(field::kSignatureDefs, "signature",
                                 [&](const Table& table) { return read_signature(table); });
    COCO_RETURN_IF_ERROR(source_.status());
    model_.archive = find_archive(source_.bytes());
    return std::move(model_);
  }

 private:
  bool is_in_range(const char* what, int64_t index, size_t count) {
    if (index < 0 || static_cast<size_t>(index) >= count)
      source_.fail("it names ", what, " ", index, ", but there ", count == 1 ? "is " : "are ",
                   count);
    return source_.ok();
  }

  absl::string_view buffer(uint32_t index) {
    return index > 0 && is_in_range("buffer", index, buffers_.size()) ? buffers_[index] : "";
  }
  absl::string_view metadata(uint32_t index) {
    return source_.spend(buffer(index).size()) ? buffer(index) : "";
  }

  // A large file has bytes after its FlatBuffer. An offset of 1 is a placeholder.
  absl::string_view inside_or_after(const Table& table, Field vector, Field offset) {
    const auto start = table.scalar<uint64_t>(offset);
    const auto size = table.scalar<uint64_t>({static_cast<uint16_t>(offset.id + 1), "size"});
    const absl::string_view file = source_.bytes();
    if (start <= 1) return table.elements(vector);
    if (start <= file.size() && size <= file.size() - start) return file.substr(start, size);
    source_.fail("its ", size, " bytes from byte ", start, " end outside the file's ", file.size());
    return {};
  }

  static uint8_t union_type(const Table& table, Field field) {
    return table.scalar<uint8_t>({static_cast<uint16_t>(field.id - 1), field.name});
  }

  OperatorEntry read_code(const Table& table) {
    const int32_t number = std::max<int32_t>(table.scalar<int32_t>(field::kBuiltinCode),
                                             table.scalar<int8_t>(field::kDeprecatedBuiltinCode));
    if (number < 0) source_.fail("it is ", number, ", expected at least 0");
    return {static_cast<Code>(number), table.copy(field::kCustomCode),
            table.scalar<int32_t>(field::kOperatorVersion, 1)};
  }

  template <class T>
  Tensor borrow_list(const Table& table, Field field) {
    const absl::string_view bytes = table.elements(field, sizeof(T));
    source_.spend(bytes.size());
    return *Tensor::borrow(dtype_of<T>(), {static_cast<int64_t>(bytes.size() / sizeof(T))}, bytes,
                           model_.file);
  }

  Scales read_scales(const Table& table, size_t rank) {
    if (table.scalar<uint8_t>(field::kDetailsType) != 0)
      source_.fail("it is quantised in blocks or in a custom way, which coco cannot hold");
    Scales found{borrow_list<float>(table, field::kScale),
                 borrow_list<int64_t>(table, field::kZeroPoint),
                 table.scalar<int32_t>(field::kQuantizedDimension)};
    // Old converters gave a bias the axis of its weight.
    if (found.axis < 0 || static_cast<size_t>(found.axis) >= rank || found.single()) found.axis = 0;
    return found.scales.num_elements() > 0 ? found : Scales();
  }

  static std::vector<int32_t> read_sparse_indices(const Table& level, Field field) {
    const auto widened = [](const auto& list) {
      return std::vector<int32_t>(list.begin(), list.end());
    };
    const Table holder = level.table(field);
    const uint8_t type = union_type(level, field);
    return type == 3   ? widened(holder.list<uint8_t>(field::kValues))
           : type == 2 ? widened(holder.list<uint16_t>(field::kValues))
                       : holder.list<int32_t>(field::kValues);
  }

  static Sparsity read_sparsity(const Table& table) {
    return {table.list<int32_t>(field::kTraversalOrder), table.list<int32_t>(field::kBlockMap),
            table.map(field::kDimMetadata, "sparse axis", [](const Table& level) {
              return Sparsity::Level{level.scalar<int8_t>(field::kFormat) != 0,
                                     level.scalar<int32_t>(field::kDenseSize),
                                     read_sparse_indices(level, field::kArraySegments),
                                     read_sparse_indices(level, field::kArrayIndices)};
            })};
  }

  TensorEntry read_tensor(const Table& table) {
    TensorEntry tensor{table.copy(field::kTensorName),
                       table.scalar<int8_t>(field::kType),
                       table.list<int32_t>(field::kShape),
                       table.list<int32_t>(field::kShapeSignature),
                       table.scalar<uint8_t>(field::kHasRank) != 0,
                       table.scalar<uint8_t>(field::kIsVariable) != 0};
    tensor.data = buffer(table.scalar<uint32_t>(field::kBuffer));
    if (const Table scales = table.table(field::kQuantization))
      tensor.scales = read_scales(scales, tensor.shape.size());
    if (const Table sparsity = table.table(field::kSparsity))
      tensor.sparsity = read_sparsity(sparsity);
    if (tensor.shape.size() > kMaxRank)
      source_.fail("its rank is ", tensor.shape.size(), ", expected at most ", kMaxRank);
    if (table.scalar<uint32_t>(field::kExternalBuffer) != 0)
      source_.fail("its data is in another file, which coco does not read");
    if (!table.elements(field::kVariantTensors, sizeof(uint32_t)).empty())
      source_.fail("it is a list of tensors, which coco cannot hold");
    return tensor;
  }

  Options read_options(const Table& op, Field field, int first_type) {
    const uint8_t type = union_type(op, field);
    if (type == 0) return {};
    Options options{first_type + type};
    const std::optional<absl::string_view> layout = option_layout(options.type);
    const Table table = op.table(field);
    for (const Table::Slot& slot : table.slots()) {
      if (!layout && slot.may_be_offset)
        source_.fail("its options are of type ", type,
                     ", which is newer than coco, and may hold a list");
      const char kind = layout && slot.id < layout->size() ? (*layout)[slot.id] : '.';
      const Field own{slot.id, field.name};
      Options::Entry& entry = options.entries.emplace_back(Options::Entry{slot.id, 0, 0});
      if (kind != '.') {
        entry.elements = table.copy(own, kind == 's' ? 1 : kind - '0');
      } else if (const absl::string_view bytes = table.inline_bytes(own, slot.width);
                 !bytes.empty()) {
        entry.width = slot.width;
        std::memcpy(&entry.bits, bytes.data(), bytes.size());
      }
    }
    return options;
  }

  std::vector<int32_t> read_tensor_indices(const Table& table, Field field, const Subgraph& graph,
                                           bool may_be_absent = false) {
    std::vector<int32_t> indices = table.list<int32_t>(field);
    for (const int32_t index : indices) {
      if (index != kAbsent || !may_be_absent) is_in_range("tensor", index, graph.tensors.size());
    }
    return indices;
  }

  OperatorEntry read_operator(const Table& table, const Subgraph& graph) {
    const auto index = table.scalar<uint32_t>(field::kOpcodeIndex);
    if (!is_in_range("operator code", index, codes_.size()) ||
        !source_.spend(codes_[index].custom_code.size()))
      return {};
    OperatorEntry op = codes_[index];
    op.inputs = read_tensor_indices(table, field::kInputs, graph, /*may_be_absent=*/true);
    op.outputs = read_tensor_indices(table, field::kOutputs, graph);
    op.intermediates = read_tensor_indices(table, field::kIntermediates, graph);
    for (const int32_t tensor : op.intermediates) {
      if (source_.ok()) source_.spend(graph.tensors[tensor].name.size());
    }
    op.mutating_inputs = table.list<uint8_t>(field::kMutatingVariableInputs);
    op.options = read_options(table, field::kBuiltinOptions, 0);
    if (op.options.type == 0)
      op.options = read_options(table, field::kBuiltinOptions2, kSecondUnion);
    op.custom_options = inside_or_after(table, field::kCustomOptions, field::kLargeCustomOptions);
    op.custom_options_format = table.scalar<int8_t>(field::kCustomOptionsFormat);
    return op;
  }

  Subgraph read_subgraph(const Table& table) {
    Subgraph graph{
        table.copy(field::kSubgraphName),
        table.map(field::kTensors, "tensor", [&](const Table& own) { return read_tensor(own); })};
    graph.inputs = read_tensor_indices(table, field::kInputs, graph);
    graph.outputs = read_tensor_indices(table, field::kOutputs, graph);
    graph.operators = table.map(field::kOperators, "operator",
                                [&](const Table& own) { return read_operator(own, graph); });
    return graph;
  }

  Signature read_signature(const Table& table) {
    Signature signature{table.copy(field::kSignatureKey),
                        table.scalar<uint32_t>(field::kSubgraphIndex)};
    if (!is_in_range("subgraph", signature.subgraph, model_.subgraphs.size())) return signature;
    const std::vector<TensorEntry>& tensors = model_.subgraphs[signature.subgraph].tensors;
    const auto read_port = [&](const Table& port) {
      const auto index = port.scalar<int32_t>(field::kEntryIndex);
      if (is_in_range("tensor", index, tensors.size())) source_.spend(tensors[index].name.size());
      return std::pair(port.copy(field::kEntryName), index);
    };
    signature.inputs = table.map(field::kSignatureInputs, "input", read_port);
    signature.outputs = table.map(field::kSignatureOutputs, "output", read_port);
    return signature;
  }

  TableSource source_;
  Model model_;
  std::vector<absl::string_view> buffers_;
  std::vector<OperatorEntry> codes_;
};

}  // namespace

absl::StatusOr<Model> read_model(const SharedBytes& file) {
  if (file.bytes.size() < 8 || file.bytes.substr(4, 4) != "TFL3")
    return error("bytes 4 to 7 are not \"TFL3\", so it is no TFLite file");
  return ModelReader(file).run();
}

}  // namespace coco::internal::tflite
