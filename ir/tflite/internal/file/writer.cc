#include "coco/ir/tflite/internal/file/writer.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/tflite/internal/file/archive.h"
#include "flatbuffers/flatbuffers.h"

namespace coco::internal::tflite {
namespace {

using Offset = flatbuffers::Offset<void>;

constexpr size_t kBufferAlignment = 16;
constexpr size_t kLargestPlainFile = (size_t{1} << 31) - 2;

// Collects the fields of a table, whose children must be built before it is begun.
class TableBuilder {
 public:
  explicit TableBuilder(flatbuffers::FlatBufferBuilder& out) : out_(out) {}

  // A zero is left out, since it is the default.
  template <class T>
  TableBuilder& scalar(Field field, T value) {
    return value == T() ? *this : bits(field.id, sizeof(T), static_cast<uint64_t>(value));
  }
  TableBuilder& bits(uint16_t id, uint8_t width, uint64_t value) {
    fields_.push_back({id, width, value, false});
    return *this;
  }
  TableBuilder& child(Field field, Offset offset) {
    if (!offset.IsNull()) fields_.push_back({field.id, sizeof(uint32_t), offset.o, true});
    return *this;
  }
  TableBuilder& variant(Field field, uint8_t type, Offset offset) {
    return bits(field.id - 1, 1, type).child(field, offset);
  }
  TableBuilder& text(Field field, absl::string_view text) {
    return child(field, out_.CreateString(text.empty() ? "" : text.data(), text.size()).Union());
  }
  template <class T>
  TableBuilder& list(Field field, const std::vector<T>& values) {
    return child(field, out_.CreateVector(values).Union());
  }
  template <class T>
  TableBuilder& list_if_any(Field field, const std::vector<T>& values) {
    return values.empty() ? *this : list(field, values);
  }
  // A vector of elements of T, whose bytes may be misaligned.
  template <class T>
  TableBuilder& elements(Field field, absl::string_view bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
    return list(field, values);
  }
  template <class List, class Write>
  TableBuilder& tables(Field field, const List& items, Write write) {
    std::vector<Offset> offsets;
    offsets.reserve(items.size());
    for (const auto& item : items) offsets.push_back(write(item));
    return list(field, offsets);
  }

  Offset finish() {
    // The widest come first, which needs the least padding.
    std::sort(fields_.begin(), fields_.end(), [](const Pending& a, const Pending& b) {
      return std::tie(b.width, a.id) < std::tie(a.width, b.id);
    });
    const auto start = out_.StartTable();
    for (const Pending& field : fields_) {
      const auto slot = flatbuffers::FieldIndexToOffset(field.id);
      if (field.is_offset) {
        out_.AddOffset(slot, Offset(field.value));
      } else if (field.width == 1) {
        out_.AddElement<uint8_t>(slot, field.value);
      } else if (field.width == 2) {
        out_.AddElement<uint16_t>(slot, field.value);
      } else if (field.width == 4) {
        out_.AddElement<uint32_t>(slot, field.value);
      } else {
        out_.AddElement<uint64_t>(slot, field.value);
      }
    }
    return {out_.EndTable(start)};
  }

 private:
  struct Pending {
    uint16_t id;
    uint8_t width;
    uint64_t value;
    bool is_offset;
  };

  flatbuffers::FlatBufferBuilder& out_;
  absl::InlinedVector<Pending, 10> fields_;
};

// Builds the tables. The bytes of buffers and of custom options follow them, so the fields that
// lead there are filled in last.
class ModelWriter {
 public:
  // With `is_large`, those bytes are outside the FlatBuffer, and its offsets have 64 bits.
  ModelWriter(const Model& model, bool is_large) : model_(model), is_large_(is_large) {
    TableBuilder root(out_);
    root.scalar<uint32_t>(field::kVersion, 3)
        .text(field::kDescription, model.description)
        .tables(field::kSubgraphs, model.subgraphs,
                [&](const auto& one) { return write_subgraph(one); })
        .tables(field::kOperatorCodes, codes_, [&](const auto* one) { return write_code(*one); })
        .tables(field::kSignatureDefs, model.signatures,
                [&](const auto& one) { return write_signature(one); })
        .tables(field::kMetadata, model.metadata, [&](const auto& entry) {
          return write_entry(entry.first, buffer_of(entry.second, true));
        });
    std::vector<uint32_t> unnamed;
    unnamed.reserve(model.unnamed_metadata.size());
    for (const absl::string_view bytes : model.unnamed_metadata)
      unnamed.push_back(buffer_of(bytes, true));
    root.list_if_any(field::kMetadataBuffer, unnamed)
        .tables(field::kBuffers, buffers_, [&](absl::string_view bytes) {
          TableBuilder buffer(out_);
          return finish_with_bytes(buffer, field::kData, field::kOffset, bytes);
        });
    out_.Finish(root.finish(), "TFL3");
    place_bytes();
  }

  size_t size() const { return size_; }

  absl::Status write(absl::FunctionRef<absl::Status(absl::string_view)> write) const {
    size_t end = out_.GetSize();
    COCO_RETURN_IF_ERROR(write({reinterpret_cast<const char*>(out_.GetBufferPointer()), end}));
    for (const Trailing& piece : trailing_) {
      const auto length = static_cast<uint32_t>(piece.bytes.size());
      std::string head(piece.start - end, '\0');
      std::memcpy(&head[head.size() - sizeof length], &length, sizeof length);
      COCO_RETURN_IF_ERROR(write(head));
      COCO_RETURN_IF_ERROR(write(piece.bytes));
      end = piece.start + piece.bytes.size();
    }
    return model_.archive.empty() ? absl::OkStatus() : write(archive_at(model_.archive, end));
  }

 private:
  struct Trailing {
    Offset table;
    Field field;
    absl::string_view bytes;
    size_t start = 0;
  };

  Offset finish_with_bytes(TableBuilder& table, Field vector, Field offset,
                           absl::string_view bytes) {
    if (bytes.empty()) return table.finish();
    if (is_large_) {
      table.bits(offset.id, sizeof(uint64_t), 0)
          .bits(offset.id + 1, sizeof(uint64_t), bytes.size());
    } else {
      table.bits(vector.id, sizeof(uint32_t), 0);
    }
    return trailing_.emplace_back(Trailing{table.finish(), is_large_ ? offset : vector, bytes})
        .table;
  }

  void place_bytes() {
    uint8_t* const file = out_.GetBufferPointer();
    size_ = out_.GetSize();
    for (Trailing& piece : trailing_) {
      piece.start =
          (size_ + sizeof(uint32_t) + kBufferAlignment - 1) / kBufferAlignment * kBufferAlignment;
      size_ = piece.start + piece.bytes.size();
      uint8_t* place = reinterpret_cast<flatbuffers::Table*>(file + out_.GetSize() - piece.table.o)
                           ->GetAddressOf(flatbuffers::FieldIndexToOffset(piece.field.id));
      if (is_large_) {
        flatbuffers::WriteScalar<uint64_t>(place, piece.start);
      } else {
        flatbuffers::WriteScalar<uint32_t>(place, piece.start - sizeof(uint32_t) - (place - file));
      }
    }
  }

  // Buffer 0 is empty. Tools that rewrite metadata do so in place, so that has buffers of its own.
  uint32_t buffer_of(absl::string_view bytes, bool is_alone = false) {
    if (is_alone) buffers_.push_back(bytes);
    if (is_alone || bytes.empty()) return is_alone ? buffers_.size() - 1 : 0;
    uint32_t& index = by_address_[{bytes.data(), bytes.size()}];
    if (index == 0) index = by_content_.try_emplace(bytes, buffers_.size()).first->second;
    if (index == buffers_.size()) buffers_.push_back(bytes);
    return index;
  }

  Offset write_entry(const std::string& name, uint32_t index) {
    return TableBuilder(out_)
        .text(field::kEntryName, name)
        .scalar(field::kEntryIndex, index)
        .finish();
  }

  Offset write_code(const OperatorEntry& op) {
    constexpr int32_t kLargestOldCode = 127;
    const auto number = static_cast<int32_t>(op.code);
    TableBuilder table(out_);
    if (op.code == Code::kCustom) table.text(field::kCustomCode, op.custom_code);
    return table
        .scalar(field::kDeprecatedBuiltinCode,
                static_cast<int8_t>(std::min(number, kLargestOldCode)))
        .scalar(field::kBuiltinCode, number)
        .bits(field::kOperatorVersion.id, sizeof op.version, op.version)
        .finish();
  }

  void add_sparse_indices(TableBuilder& level, Field field, const std::vector<int32_t>& values) {
    const int32_t largest = values.empty() ? 0 : *std::max_element(values.begin(), values.end());
    const uint8_t type = largest <= 0xff ? 3 : largest <= 0xffff ? 2 : 1;
    TableBuilder holder(out_);
    if (type == 3) holder.list(field::kValues, std::vector<uint8_t>(values.begin(), values.end()));
    if (type == 2) holder.list(field::kValues, std::vector<uint16_t>(values.begin(), values.end()));
    if (type == 1) holder.list(field::kValues, values);
    level.variant(field, type, holder.finish());
  }

  Offset write_sparsity(const Sparsity& sparsity) {
    return TableBuilder(out_)
        .list(field::kTraversalOrder, sparsity.traversal_order)
        .list(field::kBlockMap, sparsity.block_map)
        .tables(field::kDimMetadata, sparsity.levels,
                [&](const Sparsity::Level& level) {
                  TableBuilder table(out_);
                  if (level.is_sparse) {
                    add_sparse_indices(table, field::kArraySegments, level.segments);
                    add_sparse_indices(table, field::kArrayIndices, level.indices);
                  }
                  return table.scalar(field::kFormat, level.is_sparse)
                      .scalar(field::kDenseSize, level.dense_size)
                      .finish();
                })
        .finish();
  }

  Offset write_tensor(const TensorEntry& tensor) {
    TableBuilder table(out_);
    if (tensor.scales) {
      table.child(field::kQuantization,
                  TableBuilder(out_)
                      .elements<float>(field::kScale, tensor.scales.scales.bytes())
                      .elements<int64_t>(field::kZeroPoint, tensor.scales.zero_points.bytes())
                      .scalar(field::kQuantizedDimension, tensor.scales.axis)
                      .finish());
    }
    if (tensor.sparsity) table.child(field::kSparsity, write_sparsity(*tensor.sparsity));
    return table.list(field::kShape, tensor.shape)
        .list_if_any(field::kShapeSignature, tensor.shape_signature)
        .text(field::kTensorName, tensor.name)
        .scalar(field::kType, tensor.type)
        .scalar(field::kBuffer, buffer_of(tensor.data))
        .scalar(field::kIsVariable, tensor.is_variable)
        .scalar(field::kHasRank, tensor.has_rank)
        .finish();
  }

  Offset write_options(const Options& options) {
    const absl::string_view layout = option_layout(options.type).value_or("");
    TableBuilder table(out_);
    for (const Options::Entry& entry : options.entries) {
      const Field field{entry.id, ""};
      const char kind = entry.id < layout.size() ? layout[entry.id] : '.';
      if (kind == '.') table.bits(entry.id, entry.width, entry.bits);
      if (kind == 's') table.text(field, entry.elements);
      if (kind == '1') table.elements<uint8_t>(field, entry.elements);
      if (kind == '4') table.elements<uint32_t>(field, entry.elements);
      if (kind == '8') table.elements<uint64_t>(field, entry.elements);
    }
    return table.finish();
  }

  Offset write_operator(const OperatorEntry& op) {
    const auto [code, is_new] =
        code_indices_.try_emplace({op.code, op.custom_code, op.version}, codes_.size());
    if (is_new) codes_.push_back(&op);
    TableBuilder table(out_);
    if (op.options.type != 0) {
      table.variant(
          op.options.type < kSecondUnion ? field::kBuiltinOptions : field::kBuiltinOptions2,
          op.options.type % kSecondUnion, write_options(op.options));
    }
    table.scalar(field::kOpcodeIndex, code->second)
        .list(field::kInputs, op.inputs)
        .list(field::kOutputs, op.outputs)
        .list_if_any(field::kIntermediates, op.intermediates)
        .list_if_any(field::kMutatingVariableInputs, op.mutating_inputs)
        .scalar(field::kCustomOptionsFormat, op.custom_options_format);
    return finish_with_bytes(table, field::kCustomOptions, field::kLargeCustomOptions,
                             op.custom_options);
  }

  Offset write_subgraph(const Subgraph& graph) {
    return TableBuilder(out_)
        .text(field::kSubgraphName, graph.name)
        .tables(field::kTensors, graph.tensors, [&](const auto& one) { return write_tensor(one); })
        .list(field::kInputs, graph.inputs)
        .list(field::kOutputs, graph.outputs)
        .tables(field::kOperators, graph.operators,
                [&](const auto& one) { return write_operator(one); })
        .finish();
  }

  Offset write_signature(const Signature& signature) {
    const auto write_port = [&](const auto& port) { return write_entry(port.first, port.second); };
    return TableBuilder(out_)
        .tables(field::kSignatureInputs, signature.inputs, write_port)
        .tables(field::kSignatureOutputs, signature.outputs, write_port)
        .text(field::kSignatureKey, signature.key)
        .scalar(field::kSubgraphIndex, signature.subgraph)
        .finish();
  }

  const Model& model_;
  const bool is_large_;
  flatbuffers::FlatBufferBuilder out_;
  std::vector<const OperatorEntry*> codes_;
  std::map<std::tuple<Code, std::string, int32_t>, uint32_t> code_indices_;
  std::vector<absl::string_view> buffers_ = {""};
  absl::flat_hash_map<std::pair<const void*, size_t>, uint32_t> by_address_;
  absl::flat_hash_map<absl::string_view, uint32_t> by_content_;
  std::vector<Trailing> trailing_;
  size_t size_ = 0;
};

}  // namespace

absl::Status write_model(const Model& model,
                         absl::FunctionRef<absl::Status(absl::string_view)> write) {
  const ModelWriter plain(model, /*is_large=*/false);
  if (plain.size() + model.archive.size() <= kLargestPlainFile) return plain.write(write);
  return ModelWriter(model, /*is_large=*/true).write(write);
}

absl::StatusOr<std::string> serialize_model(const Model& model) {
  std::string bytes;
  COCO_RETURN_IF_ERROR(write_model(model, [&](absl::string_view piece) {
    absl::StrAppend(&bytes, piece);
    return absl::OkStatus();
  }));
  return bytes;
}

}  // namespace coco::internal::tflite
