#ifndef COCO_IR_GRAPH_SIZE_ANALYSIS_H_
#define COCO_IR_GRAPH_SIZE_ANALYSIS_H_

#include <optional>
#include <vector>

#include "coco/ir/graph/side_table.h"

namespace coco {

struct SizeAnalysisOptions {
  // An i32 that holds the size of some axis is taken not to have wrapped around.
  bool sizes_fit_i32 = false;
};

// Gives each unknown size an identity, a symbol that stands for one axis of one value, and infers
// types and shape arithmetic again with those. The graph's own types do not change.
//
//   x: f32[?,?]   s = Shape(x)   c = ConstantOfShape(s)       type(c) == type(x)
//
// Inside a Loop or a Scan, a symbol holds for one iteration. It takes O(size of the graph) to make.
// What it says of a value stays true while the graph is rewritten to compute the same.
class SizeAnalysis {
 public:
  // The graph must be valid.
  explicit SizeAnalysis(const Graph& graph, const SizeAnalysisOptions& options = {});

  // For a value that is newer than the analysis, each says only what the value itself does.
  const Type& type(const Value* value) const;
  // The elements, some perhaps unknown, of a result of shape arithmetic. Null for any other value.
  const Shape* integers(const Value* value) const;
  // The last value before `value`, and visible to it, that holds the same integers. Otherwise null.
  const Value* earlier_equal(const Value* value) const;

  // `replacement` is about to take the place of `value`, and what is known of one holds of both.
  void replace(const Value* value, const Value* replacement);

 private:
  class Walk;
  struct Facts {
    std::optional<Type> type;
    std::optional<Shape> integers;
    size_t holder = 0;  // Each is an index into holders_.
    size_t twin = 0;
  };

  const OpManager& ops_;
  ValueMap<Facts> facts_;
  // Values whose integers are all known, or what has replaced them. The first is null.
  std::vector<Handle<const Value>> holders_{1};
};

}  // namespace coco

#endif  // COCO_IR_GRAPH_SIZE_ANALYSIS_H_
