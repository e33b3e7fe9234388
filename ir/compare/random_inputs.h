// Inputs that are made up, and the same on every run: floats from -1 to 1, and integers and bools
// that are 0 or 1, which suits most indices.
#ifndef COCO_IR_COMPARE_RANDOM_INPUTS_H_
#define COCO_IR_COMPARE_RANDOM_INPUTS_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/exec/datum.h"
#include "coco/ir/graph/graph.h"

namespace coco {

struct RandomInputOptions {
  uint64_t seed = 0;
  // For symbols, by name. They come before the graph's default_sizes().
  std::map<std::string, int64_t> sizes{};
  // For the other symbols, and for unknown dimensions.
  int64_t other_size = 1;
};

// One for each of the graph's inputs. It is empty for an input that has a default. Fails, naming
// the input, if it is not a tensor of numbers or bools whose rank is known.
absl::StatusOr<std::vector<Datum>> random_inputs(const Graph& graph,
                                                 const RandomInputOptions& options = {});

}  // namespace coco

#endif  // COCO_IR_COMPARE_RANDOM_INPUTS_H_
