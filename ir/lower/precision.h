// Computing in 16-bit floats where that is safe. See docs/precision.md.
#ifndef COCO_IR_LOWER_PRECISION_H_
#define COCO_IR_LOWER_PRECISION_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/compare/op_summary.h"
#include "coco/ir/exec/backend.h"
#include "coco/ir/exec/dataset.h"
#include "coco/ir/graph/symbol_table.h"

namespace coco {

struct NarrowOptions {
  DType dtype = DType::kF16;  // Or kBF16.
  // With samples, an op also stays f32 if they overflow it, or if it costs too much accuracy.
  Dataset data{};
  // They run the samples.
  std::shared_ptr<const Backend> backend{};
  const SymbolTable* symbols = nullptr;
  // The relative error that a float output may have on any sample. By default it is half the
  // rounding_tolerance() of `dtype`, which leaves room for other inputs.
  std::optional<double> tolerance{};
  // An op stays f32 if this refuses it in `dtype`. By default it refuses none.
  std::function<bool(const Op*)> accepts{};
};

struct NarrowReport {
  struct Kept {
    OpSummary layer;
    std::string reason;
  };

  size_t narrowed = 0;  // Ops, not counting constants.
  size_t casts = 0;     // That were added.
  std::vector<Kept> kept;
  // On the samples, if there are any: the largest relative error of a float output, and how many
  // elements of the other outputs have changed.
  double error = 0;
  int64_t changed_elements = 0;
};

// A copy of `graph` whose f32 ops and weights are in `options.dtype`, but for those that should not
// be. Inputs, outputs and the arguments of blocks and calls keep their types. Of the ways to have
// all the products and weights narrow that may be, it takes one with the fewest Casts.
absl::StatusOr<std::unique_ptr<Graph>> narrow_floats(const Graph& graph,
                                                     const NarrowOptions& options = {},
                                                     NarrowReport* report = nullptr);

}  // namespace coco

#endif  // COCO_IR_LOWER_PRECISION_H_
