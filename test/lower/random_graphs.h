// Seeded graphs of images, with much that a layout or a lowering can get wrong.
#ifndef COCO_TEST_LOWER_RANDOM_GRAPHS_H_
#define COCO_TEST_LOWER_RANDOM_GRAPHS_H_

#include <memory>
#include <random>

#include "coco/ir/graph/graph.h"
#include "coco/ir/lower/target.h"

namespace coco::test {

// Sizes are often equal, so that they do not tell the axes apart.
std::unique_ptr<Graph> random_image_graph(std::mt19937& engine);

// It has a random part of the ops that such graphs use or can be lowered to, under random limits.
Target random_target(std::mt19937& engine);

}  // namespace coco::test

#endif  // COCO_TEST_LOWER_RANDOM_GRAPHS_H_
