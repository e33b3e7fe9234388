// Tensors and attributes as text. Whatever is printed in full reads back to the same bits.
#ifndef COCO_IR_GRAPH_LITERAL_PRINTER_H_
#define COCO_IR_GRAPH_LITERAL_PRINTER_H_

#include <cstdint>
#include <functional>
#include <string>

#include "coco/ir/graph/attribute.h"

namespace coco {

struct PrintOptions {
  // A tensor with more elements is large. Its braces hold what `large_tensor` returns, or "...".
  int64_t max_elements = 16;
  std::function<std::string(const Tensor&)> large_tensor{};
  // Whether to show ops' names and locations, and all metadata. Values keep their names.
  bool notes = true;
};

// "f32[2]{1.0, -0.5}".
std::string to_string(const Tensor& tensor, const PrintOptions& options = {});
// "3", "[1, 1]", "\"reflect\"", "none".
std::string to_string(const Attribute& attribute, const PrintOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_GRAPH_LITERAL_PRINTER_H_
