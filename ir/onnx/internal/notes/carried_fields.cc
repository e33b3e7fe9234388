#include "coco/ir/onnx/internal/notes/carried_fields.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/status.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/onnx/internal/proto/fields.h"

namespace coco::internal::onnx {
namespace {

constexpr char kProperty[] = "property.";

enum class Form : uint8_t { kText, kInteger, kProperties };

struct Known {
  Proto proto;
  uint32_t number;
  const char* name;
  Form form = Form::kText;
};

constexpr Known kKnown[] = {
    {Proto::kModel, InModel::kProducerName, "producer_name"},
    {Proto::kModel, InModel::kProducerVersion, "producer_version"},
    {Proto::kModel, InModel::kDomain, "domain"},
    {Proto::kModel, InModel::kModelVersion, "model_version", Form::kInteger},
    {Proto::kModel, InModel::kDocString, "doc_string"},
    {Proto::kModel, InModel::kMetadata, kProperty, Form::kProperties},
    {Proto::kGraph, InGraph::kDocString, "doc_string"},
    {Proto::kGraph, InGraph::kMetadata, kProperty, Form::kProperties},
    {Proto::kFunction, InFunction::kDocString, "doc_string"},
    {Proto::kFunction, InFunction::kMetadata, kProperty, Form::kProperties},
    {Proto::kNode, InNode::kDocString, "doc_string"},
    {Proto::kNode, InNode::kMetadata, kProperty, Form::kProperties},
    {Proto::kAttribute, InAttribute::kDocString, "doc_string"},
    {Proto::kValueInfo, InValueInfo::kDocString, "doc_string"},
    {Proto::kValueInfo, InValueInfo::kMetadata, kProperty, Form::kProperties},
    {Proto::kTensor, InTensor::kName, "name"},
    {Proto::kTensor, InTensor::kDocString, "doc_string"},
    {Proto::kTensor, InTensor::kMetadata, kProperty, Form::kProperties},
};

template <class Predicate>
const Known* find_known(Proto proto, Predicate matches) {
  for (const Known& known : kKnown) {
    if (known.proto == proto && matches(known)) return &known;
  }
  return nullptr;
}

}  // namespace

std::string of_block(size_t index) { return absl::StrCat("onnx.block(", index, ")."); }
std::string of_block_output(size_t block, size_t index) {
  return absl::StrCat(of_block(block), "output(", index, ").");
}
std::string of_attribute(absl::string_view name) {
  return absl::StrCat("onnx.attribute(", name, ").");
}
std::string of_output(absl::string_view name) { return absl::StrCat("onnx.output(", name, ")."); }

absl::Status carry(const Fields& fields, Proto proto, absl::string_view prefix,
                   Metadata& metadata) {
  std::string unknown;
  for (const Field& field : fields) {
    const Known* known = find_known(proto, [&](const Known& row) {
      return row.number == field.number && field.has_bytes == (row.form != Form::kInteger);
    });
    if (!known) {
      absl::StrAppend(&unknown, absl::BytesToHexString(field.encoded));
    } else if (known->form == Form::kProperties) {
      COCO_ASSIGN_OR_RETURN(const Message entry, Message::parse(field.bytes));
      const absl::string_view key = entry.bytes(InEntry::kKey);
      const bool is_plain = prefix == kOwn && !absl::StartsWith(key, kOwn);
      metadata.emplace_back(is_plain ? std::string(key) : absl::StrCat(prefix, kProperty, key),
                            entry.bytes(InEntry::kValue));
    } else if (field.integer != 0 || !field.bytes.empty()) {
      metadata.emplace_back(absl::StrCat(prefix, known->name),
                            field.has_bytes ? std::string(field.bytes)
                                            : absl::StrCat(static_cast<int64_t>(field.integer)));
    }
  }
  if (!unknown.empty()) metadata.emplace_back(absl::StrCat(prefix, kUnknownFields), unknown);
  return absl::OkStatus();
}

absl::Status restore(const Metadata& metadata, Proto proto, absl::string_view prefix,
                     Output& message) {
  for (const auto& [whole_key, value] : metadata) {
    if (whole_key == Opaque::kReasonKey ||
        (whole_key == kPinnedKey && (value == kDisputed || value == kHidesSizes))) {
      continue;
    }
    absl::string_view key = whole_key;
    const bool has_prefix = absl::ConsumePrefix(&key, prefix);
    if (!has_prefix && prefix != kOwn) continue;
    const bool is_property = !has_prefix || absl::ConsumePrefix(&key, kProperty);
    const absl::string_view name = is_property ? kProperty : key;
    if (name == kUnknownFields) {
      COCO_ASSIGN_OR_RETURN(const std::string fields, message_from_hex(value));
      message.append(fields);
    }
    const Known* known = find_known(proto, [&](const Known& row) { return row.name == name; });
    if (!known) continue;
    if (known->form == Form::kProperties) {
      Output entry;
      entry.add_bytes(InEntry::kKey, key);
      entry.add_bytes(InEntry::kValue, value);
      message.add_message(known->number, entry);
    } else if (known->form == Form::kText) {
      message.add_bytes(known->number, value);
    } else if (int64_t integer = 0; absl::SimpleAtoi(value, &integer)) {
      message.add_integer(known->number, integer);
    } else {
      return error("metadata ", quote(whole_key), " is ", quote(value), ", expected an integer");
    }
  }
  return absl::OkStatus();
}

OutputNotes::OutputNotes(const Metadata& metadata) {
  for (const auto& entry : metadata) {
    const std::string& key = entry.first;
    // An output's name, and the key of one of its properties, may themselves hold ").".
    for (size_t end = key.find(").", key.find(".output(")); end != std::string::npos;
         end = key.find(").", end + 1))
      notes_[key.substr(0, end + 2)].push_back(entry);
  }
}

std::string key_for_domain(absl::string_view key, absl::string_view domain) {
  return absl::StrCat(key, domain.empty() ? "" : ".", domain);
}

std::optional<int64_t> number_at(const Metadata& metadata, absl::string_view key) {
  const std::string* text = find_metadata(metadata, key);
  int64_t number = 0;
  return text && absl::SimpleAtoi(*text, &number) ? std::optional(number) : std::nullopt;
}

absl::StatusOr<std::string> message_from_hex(absl::string_view hex) {
  std::string bytes(hex.size() / 2, '\0');
  bool is_hex = hex.size() % 2 == 0 && std::all_of(hex.begin(), hex.end(), absl::ascii_isxdigit);
  for (size_t i = 0; is_hex && i < bytes.size(); ++i) {
    uint32_t byte = 0;
    is_hex = absl::SimpleHexAtoi(hex.substr(2 * i, 2), &byte);
    bytes[i] = static_cast<char>(byte);
  }
  if (is_hex && Message::parse(bytes).ok()) return bytes;
  return error("found ", quote(hex.substr(0, 40)), ", expected ONNX's fields in hex");
}

}  // namespace coco::internal::onnx
