#include "protos.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "coco/test/support/types.h"

namespace coco::test {
namespace {

Bytes varint(uint64_t value) {
  Bytes bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

Bytes attribute(const std::string& name, int type, const Bytes& value) {
  return field(5, field(1, name) + value + field(20, type));
}

Bytes declared(const std::string& name, absl::string_view text) {
  const Type tensor = type(text);
  if (!tensor.is_known()) return field(1, name);
  Bytes dims;
  for (const Dim& dim : tensor.shape()) {
    dims += field(1, dim.is_static()     ? field(1, dim.value())
                     : dim.is_symbolic() ? field(2, dim.to_string())
                                         : "");
  }
  return field(1, name) +
         field(2, field(1, field(1, static_cast<int>(tensor.dtype())) + field(2, dims)));
}

}  // namespace

Bytes field(int number, int64_t value) { return varint(number << 3) + varint(value); }
Bytes field(int number, const std::string& bytes) {
  return varint(number << 3 | 2) + varint(bytes.size()) + bytes;
}
Bytes entry(int number, const std::string& key, const std::string& value) {
  return field(number, field(1, key) + field(2, value));
}

Bytes integer(const std::string& name, int64_t value) {
  return attribute(name, 2, field(3, value));
}
Bytes integers(const std::string& name, const std::vector<int64_t>& values) {
  Bytes list;
  for (const int64_t value : values) list += field(8, value);
  return attribute(name, 7, list);
}
Bytes real(const std::string& name, float value) {
  return attribute(name, 1, varint(2 << 3 | 5) + Bytes(reinterpret_cast<char*>(&value), 4));
}
Bytes text(const std::string& name, const std::string& value) {
  return attribute(name, 3, field(4, value));
}
Bytes subgraph(const std::string& name, const Bytes& graph) {
  return attribute(name, 5, field(6, graph));
}

Bytes input(const std::string& name, absl::string_view type, const Bytes& more) {
  return field(11, declared(name, type) + more);
}
Bytes output(const std::string& name, absl::string_view type, const Bytes& more) {
  return field(12, declared(name, type) + more);
}
Bytes value_info(const std::string& name, absl::string_view type) {
  return field(13, declared(name, type));
}

Bytes node(absl::string_view line, const Bytes& more, int number) {
  std::vector<std::string> words = absl::StrSplit(line, ' ');
  std::replace(words.begin(), words.end(), std::string("_"), std::string());
  const auto equals = std::find(words.begin(), words.end(), "=");
  Bytes bytes;
  for (auto word = equals + 2; word != words.end(); ++word) bytes += field(1, *word);
  for (auto word = words.begin(); word != equals; ++word) bytes += field(2, *word);
  const std::vector<std::string> name = absl::StrSplit(equals[1], ':');
  bytes += more + field(4, name.back()) + (name.size() > 1 ? field(7, name[0]) : "");
  return field(number, bytes);
}

Bytes initializer(const std::string& name, const std::vector<int64_t>& shape, const Bytes& data) {
  Bytes dims;
  for (const int64_t size : shape) dims += field(1, size);
  return field(5, dims + field(2, 1) + data + field(8, name));
}

Bytes raw_floats(const std::vector<float>& values) {
  return field(9, Bytes(reinterpret_cast<const char*>(values.data()), 4 * values.size()));
}

Bytes function(const std::string& name, const Bytes& body) {
  return field(25, field(1, name) + field(4, "x") + field(5, "y") + body + field(10, "f") +
                       field(9, field(2, 21)) + field(9, field(1, "f") + field(2, 1)));
}

Bytes model(const Bytes& graph, int opset, int ir_version) {
  return field(1, ir_version) + field(7, graph + field(2, "g")) +
         field(8, field(1, "") + field(2, opset)) + field(8, field(1, "f") + field(2, 1));
}

}  // namespace coco::test
