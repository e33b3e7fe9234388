// Protocol Buffers' wire format. Nothing else includes protozero, or sees its exceptions.
#ifndef COCO_IR_ONNX_INTERNAL_PROTO_WIRE_H_
#define COCO_IR_ONNX_INTERNAL_PROTO_WIRE_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "coco/ir/graph/tensor.h"

namespace coco::internal::onnx {

struct Field {
  uint32_t number = 0;
  bool has_bytes = false;
  uint64_t integer = 0;       // A varint, or the bits of a fixed-size number.
  absl::string_view bytes;    // A string, a message or packed numbers.
  absl::string_view encoded;  // All of it, from the tag on.
};
using Fields = std::vector<Field>;

// The fields of one message, as views of its bytes.
class Message {
 public:
  static absl::StatusOr<Message> parse(absl::string_view bytes);

  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

  // The last with that number, or null.
  const Field* find(uint32_t number) const;
  // Each is empty or 0 if there is no such field.
  absl::string_view bytes(uint32_t number) const;
  int64_t integer(uint32_t number) const;
  // The fields whose numbers are not listed.
  Fields other_than(std::initializer_list<uint32_t> numbers) const;

  enum Encoding : uint8_t { kVarint, kFixed32, kFixed64 };
  // Visits the elements of a repeated number, packed or not.
  absl::Status for_each(uint32_t number, Encoding encoding,
                        absl::FunctionRef<void(uint64_t)> visit) const;

 private:
  absl::InlinedVector<Field, 10> fields_;
};

using Sink = absl::FunctionRef<absl::Status(absl::string_view)>;

// A message being written. It refers to the bytes of large tensors, and never copies them.
class Output {
 public:
  void add_integer(uint32_t number, int64_t value);
  void add_float(uint32_t number, float value);
  void add_bytes(uint32_t number, absl::string_view bytes);
  void add_tensor_bytes(uint32_t number, const Tensor& tensor);
  void add_message(uint32_t number, const Output& message);
  // Each takes whole fields.
  void append(absl::string_view fields) { bytes_.append(fields.data(), fields.size()); }
  void append(const Output& fields);

  size_t size() const { return bytes_.size() + tensor_bytes_; }
  absl::Status write(Sink sink) const;
  std::string to_string() const;

  friend bool operator==(const Output& a, const Output& b) {
    return a.bytes_ == b.bytes_ && a.tensors_ == b.tensors_;
  }
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Output& output) {  // NOLINT(*-identifier-naming)
    return Hash::combine(std::move(hash), output.bytes_);
  }

 private:
  void add_length(uint32_t number, size_t length);

  std::string bytes_;
  std::vector<std::pair<size_t, Tensor>> tensors_;  // Each goes in at that offset of bytes_.
  size_t tensor_bytes_ = 0;
};

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_PROTO_WIRE_H_
