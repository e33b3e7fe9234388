// Running samples on several threads, and looking at the values inside.
#ifndef COCO_IR_QUANT_INTERNAL_SAMPLING_H_
#define COCO_IR_QUANT_INTERNAL_SAMPLING_H_

#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "coco/ir/exec/backend.h"
#include "coco/ir/graph/mapping.h"
#include "coco/ir/quant/quantize.h"

namespace coco::quant {

// A copy of a graph, in which some values pass through a function.
class TappedGraph {
 public:
  // Is given a value's place in the list and its tensor. The ops after it read what it returns.
  using Tap = absl::FunctionRef<Tensor(size_t index, const Tensor& tensor)>;

  // `values` are distinct tensors of the body.
  TappedGraph(const Graph& graph, absl::Span<const Value* const> values);
  // It is safe from many threads.
  absl::StatusOr<std::vector<Datum>> run(const Backend& backend, std::vector<Datum> inputs,
                                         Tap tap) const;

 private:
  std::unique_ptr<Graph> graph_;
};

// Calls work(place, inputs) for each of those samples, in any order and on any thread. The error
// is that of the first sample that has one.
absl::Status for_each_sample(
    const QuantizeOptions& options, absl::string_view step, absl::Span<const size_t> samples,
    absl::FunctionRef<absl::Status(size_t place, const std::vector<Datum>& inputs)> work);

// At most `count` of them, evenly spread.
std::vector<size_t> some_of(absl::Span<const size_t> samples, size_t count);

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_SAMPLING_H_
