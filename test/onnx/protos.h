// Tiny ONNX models, encoded here from the field numbers of onnx.proto and not by the exporter.
#ifndef COCO_TEST_ONNX_PROTOS_H_
#define COCO_TEST_ONNX_PROTOS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace coco::test {

// Each function gives whole fields, so that they are joined with +.
using Bytes = std::string;

Bytes field(int number, int64_t value);
Bytes field(int number, const std::string& bytes);
Bytes entry(int number, const std::string& key, const std::string& value);

// Of a node.
Bytes integer(const std::string& name, int64_t value);
Bytes integers(const std::string& name, const std::vector<int64_t>& values);
Bytes real(const std::string& name, float value);
Bytes text(const std::string& name, const std::string& value);
Bytes subgraph(const std::string& name, const Bytes& graph);

// Of a graph. A type is written as in "f32[N,3]", and a node as in "y = DOMAIN:Add a b", where "_"
// is an absent value.
Bytes input(const std::string& name, absl::string_view type, const Bytes& more = "");
Bytes output(const std::string& name, absl::string_view type, const Bytes& more = "");
Bytes value_info(const std::string& name, absl::string_view type);
Bytes node(absl::string_view line, const Bytes& more = "", int number = 1);
// Of floats, unless `data` has another type.
Bytes initializer(const std::string& name, const std::vector<int64_t>& shape, const Bytes& data);
Bytes raw_floats(const std::vector<float>& values);

// Of a model: the function "f:NAME", from x to y. Its nodes have the field number kInFunction.
inline constexpr int kInFunction = 7;
Bytes function(const std::string& name, const Bytes& body);

// It imports the domain "f" too.
Bytes model(const Bytes& graph, int opset = 21, int ir_version = 10);

}  // namespace coco::test

#endif  // COCO_TEST_ONNX_PROTOS_H_
