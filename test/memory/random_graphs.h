// Seeded graphs with branches, views, elementwise ops and unread results.
#ifndef COCO_TEST_MEMORY_RANDOM_GRAPHS_H_
#define COCO_TEST_MEMORY_RANDOM_GRAPHS_H_

#include <memory>
#include <random>

#include "coco/ir/graph/graph.h"
#include "coco/ir/memory/rules.h"

namespace coco::test {

// Every value is f32[rows,4] or a view of one. With `has_blocks`, there are Ifs and Loops too.
std::unique_ptr<Graph> random_graph(std::mt19937& engine, int ops, bool has_blocks);

// Any alignment, with or without sharing, scratch and kept inputs.
MemoryRules random_rules(std::mt19937& engine);

}  // namespace coco::test

#endif  // COCO_TEST_MEMORY_RANDOM_GRAPHS_H_
