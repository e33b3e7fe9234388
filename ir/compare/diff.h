// Runs two graphs on the same inputs, and says where their values first diverge. See
// docs/comparing.md.
#ifndef COCO_IR_COMPARE_DIFF_H_
#define COCO_IR_COMPARE_DIFF_H_

#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "coco/ir/compare/op_summary.h"
#include "coco/ir/compare/tensors.h"
#include "coco/ir/exec/backend.h"
#include "coco/ir/graph/symbol_table.h"

namespace coco {

// Two values that should hold the same numbers. Each is a result of an op in its graph's body, or
// one of its graph's outputs.
struct ValuePair {
  const Value* a;
  const Value* b;
  // How `b` stands for `a`.
  TensorEncoding encoding{};
};

struct DiffOptions {
  // The relative error that floats and scaled pairs may have. By default it is the
  // rounding_tolerance() of the coarser element type. Other values must be equal.
  std::optional<double> tolerance{};
  // They come before the pairs that are found by name and by location.
  std::vector<ValuePair> pairs{};
  // For a second graph that takes its inputs in another layout or type.
  std::optional<std::vector<Datum>> inputs_of_b{};
  // What the Call ops of each mean. A call counts as one op.
  const SymbolTable* symbols_of_a = nullptr;
  const SymbolTable* symbols_of_b = nullptr;
  // The limits of each run. Its watcher is not called.
  RunOptions run{};
};

struct ValueComparison {
  OpSummary layer;
  // Fails if the two cannot be compared, as when the shapes of outputs differ.
  absl::StatusOr<TensorDifference> difference;
  double tolerance = 0;

  bool agrees() const { return difference.ok() && difference->relative_error() <= tolerance; }
};

struct Divergence {
  // Its index among Diff::layers.
  size_t layer;
  // Every op of the first graph between that and the pairs that agreed, in order, but for
  // constants.
  std::vector<OpSummary> suspects;
  // A difference that was there already has only grown: gradually, or in an op that both graphs
  // have with the same constants, such as one that rounds to an integer.
  bool only_magnifies = false;
};

struct Diff {
  // Whether the outputs do.
  bool agrees() const;
  // A table of about that many of the layers, and then the outputs and the divergence.
  std::string to_string(size_t max_layers = 12) const;

  // Each pair of inner values, in the order of the first graph.
  std::vector<ValueComparison> layers;
  // Each output of the first graph. Its layer has the output's name.
  std::vector<ValueComparison> outputs;
  std::optional<Divergence> divergence;
};

inline std::ostream& operator<<(std::ostream& out, const Diff& diff) {
  return out << diff.to_string();
}

// `inputs` are those of `a`, as for Code::run. Inputs and outputs are matched by name, and those
// that are left, in order. The two runs keep pace, and a value is kept
// only until its partner is ready. Fails if either graph cannot be run.
absl::StatusOr<Diff> diff_graphs(const Graph& a, const Graph& b, const Backend& backend,
                                 absl::Span<const Datum> inputs, const DiffOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_COMPARE_DIFF_H_
