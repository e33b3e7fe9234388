#include "coco/ir/onnx/internal/proto/wire.h"

#include <algorithm>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <protozero/varint.hpp>

#include "coco/core/status.h"

namespace coco::internal::onnx {
namespace {

using protozero::pbf_wire_type;

absl::Status catching(absl::FunctionRef<void()> read) {
  try {
    read();
    return absl::OkStatus();
  } catch (const protozero::end_of_buffer_exception&) {
    return error("a field runs past the end of its message, so the data is truncated or damaged");
  } catch (const protozero::exception&) {
    return error("the data is not a protocol buffer");
  }
}

void read_value(protozero::pbf_reader& reader, Field& field) {
  field.number = reader.tag();
  field.has_bytes = reader.wire_type() == pbf_wire_type::length_delimited;
  if (field.has_bytes) {
    // The reader itself would cut a length down to 32 bits.
    const char* start = reader.data().data();
    const char* end = start + reader.length();
    const uint64_t length = protozero::decode_varint(&start, end);
    if (length > static_cast<uint64_t>(end - start)) throw protozero::end_of_buffer_exception();
    field.bytes = {start, length};
    reader = protozero::pbf_reader(start + length, end - start - length);
  } else if (reader.wire_type() == pbf_wire_type::varint) {
    field.integer = reader.get_uint64();
  } else {
    field.integer =
        reader.wire_type() == pbf_wire_type::fixed32 ? reader.get_fixed32() : reader.get_fixed64();
  }
}

}  // namespace

absl::StatusOr<Message> Message::parse(absl::string_view bytes) {
  Message message;
  COCO_RETURN_IF_ERROR(catching([&] {
    protozero::pbf_reader reader(bytes.data(), bytes.size());
    while (reader.next()) {
      Field& field = message.fields_.emplace_back();
      read_value(reader, field);
      field.encoded = bytes.substr(0, bytes.size() - reader.length());
      bytes.remove_prefix(field.encoded.size());
    }
  }));
  return message;
}

const Field* Message::find(uint32_t number) const {
  const auto found = std::find_if(fields_.rbegin(), fields_.rend(),
                                  [&](const Field& field) { return field.number == number; });
  return found == fields_.rend() ? nullptr : &*found;
}

absl::string_view Message::bytes(uint32_t number) const {
  const Field* field = find(number);
  return field ? field->bytes : absl::string_view();
}

int64_t Message::integer(uint32_t number) const {
  const Field* field = find(number);
  return field ? static_cast<int64_t>(field->integer) : 0;
}

Fields Message::other_than(std::initializer_list<uint32_t> numbers) const {
  Fields others;
  for (const Field& field : fields_) {
    if (std::count(numbers.begin(), numbers.end(), field.number) == 0) others.push_back(field);
  }
  return others;
}

absl::Status Message::for_each(uint32_t number, Encoding encoding,
                               absl::FunctionRef<void(uint64_t)> visit) const {
  const ptrdiff_t width = encoding == kFixed32 ? 4 : 8;
  return catching([&] {
    for (const Field& field : fields_) {
      if (field.number != number) continue;
      if (!field.has_bytes) visit(field.integer);
      const char* next = field.bytes.data();
      for (const char* end = next + field.bytes.size(); next != end;) {
        uint64_t value = 0;
        if (encoding == kVarint) {
          value = protozero::decode_varint(&next, end);
        } else {
          if (end - next < width) throw protozero::end_of_buffer_exception();
          std::copy_n(next, width, reinterpret_cast<char*>(&value));
          next += width;
        }
        visit(value);
      }
    }
  });
}

void Output::add_integer(uint32_t number, int64_t value) {
  protozero::pbf_writer(bytes_).add_int64(number, value);
}

void Output::add_float(uint32_t number, float value) {
  protozero::pbf_writer(bytes_).add_float(number, value);
}

void Output::add_length(uint32_t number, size_t length) {
  constexpr size_t kUsualSize = 255;  // Saves a small message from growing in several steps.
  if (bytes_.empty()) bytes_.reserve(kUsualSize);
  protozero::add_varint_to_buffer(&bytes_,
                                  protozero::tag_and_type(number, pbf_wire_type::length_delimited));
  protozero::add_varint_to_buffer(&bytes_, length);
}

void Output::add_bytes(uint32_t number, absl::string_view bytes) {
  add_length(number, bytes.size());
  append(bytes);
}

void Output::add_tensor_bytes(uint32_t number, const Tensor& tensor) {
  constexpr size_t kLargestCopied = 256;
  if (tensor.bytes().size() <= kLargestCopied) return add_bytes(number, tensor.bytes());
  add_length(number, tensor.bytes().size());
  tensors_.emplace_back(bytes_.size(), tensor);
  tensor_bytes_ += tensor.bytes().size();
}

void Output::add_message(uint32_t number, const Output& message) {
  add_length(number, message.size());
  append(message);
}

void Output::append(const Output& fields) {
  for (const auto& [offset, tensor] : fields.tensors_)
    tensors_.emplace_back(bytes_.size() + offset, tensor);
  tensor_bytes_ += fields.tensor_bytes_;
  bytes_ += fields.bytes_;
}

absl::Status Output::write(Sink sink) const {
  const absl::string_view bytes = bytes_;
  size_t written = 0;
  for (const auto& [offset, tensor] : tensors_) {
    COCO_RETURN_IF_ERROR(sink(bytes.substr(written, offset - written)));
    COCO_RETURN_IF_ERROR(sink(tensor.bytes()));
    written = offset;
  }
  return sink(bytes.substr(written));
}

std::string Output::to_string() const {
  std::string all;
  all.reserve(size());
  write([&](absl::string_view piece) {
    all.append(piece.data(), piece.size());
    return absl::OkStatus();
  }).IgnoreError();
  return all;
}

}  // namespace coco::internal::onnx
