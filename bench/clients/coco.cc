// The least that a frontend does: it makes three ops, verifies them and prints them.
#include <cstdio>

#include "coco/ir/ir.h"

int main() {
  coco::Graph graph;
  coco::Builder builder(graph);
  coco::Value* x = graph.add_input("x", {coco::DType::kF32, {1, 8, 16, 16}});
  coco::Value* weight = graph.add_input("weight", {coco::DType::kF32, {8, 8, 1, 1}});
  coco::Value* bias = graph.add_input("bias", {coco::DType::kF32, {8}});
  x = builder.apply<coco::Conv2D>({x, weight, bias});
  x = builder.apply<coco::AvgPool2D>({x});
  graph.add_output("y", builder.apply<coco::ReLU>({x}));
  if (!coco::verify(graph).ok()) return 1;
  std::puts(coco::to_string(graph).c_str());
}
