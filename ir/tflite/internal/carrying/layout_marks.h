// A graph's layout notes, as an entry of a file's metadata. It has a line for each permuted tensor:
//
//   input 0,2,3,1 image
//   value 0,2,3,1 stem\nconv
//
// The name comes last, with C escapes.
#ifndef COCO_IR_TFLITE_INTERNAL_CARRYING_LAYOUT_MARKS_H_
#define COCO_IR_TFLITE_INTERNAL_CARRYING_LAYOUT_MARKS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/tflite/internal/file/model.h"

namespace coco::internal::tflite {

inline constexpr char kLayoutMarksName[] = "coco_layouts";

// For the values that are tensors of `subgraph`, which is what the graph has become.
std::string write_layout_marks(const Graph& graph, const Subgraph& subgraph);
// It passes over a line that does not fit the graph.
void read_layout_marks(absl::string_view marks, Graph& graph);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_CARRYING_LAYOUT_MARKS_H_
