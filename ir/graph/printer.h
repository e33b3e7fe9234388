// Graphs as text. It copes with invalid graphs, since those are the ones that people look at.
#ifndef COCO_IR_GRAPH_PRINTER_H_
#define COCO_IR_GRAPH_PRINTER_H_

#include <string>

#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/literal_printer.h"

namespace coco {

// Unnamed values are numbered in order, so equal graphs print alike. Attributes that have their
// defaults are left out, and so are detached ops.
//
//   graph net(%x: f32[N,3,8,8], %w: f32[4,3,1,1]) {
//     %0 = Conv2D(%x, %w, stride=[2, 2]) : f32[N,4,4,4] at stem
//     return y = %0
//   }
std::string to_string(const Graph& graph, const PrintOptions& options = {});

// One op, with values numbered as in error messages and dump().
std::string to_string(const Op* op, const PrintOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_GRAPH_PRINTER_H_
