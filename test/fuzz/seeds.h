// Inputs to start fuzzing from, made of the cases of other tests.
#ifndef COCO_TEST_FUZZ_SEEDS_H_
#define COCO_TEST_FUZZ_SEEDS_H_

#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "coco/test/fuzz/targets.h"

namespace coco::test {

// The files in the golden cases, the kernels' cases, the passes' cases and `more_files`, each
// converted to `format` if it can be. Call it from the root of the project.
absl::StatusOr<std::set<std::string>> make_seeds(Format format,
                                                 absl::Span<const std::string> more_files = {});

}  // namespace coco::test

#endif  // COCO_TEST_FUZZ_SEEDS_H_
