#ifndef COCO_IR_TFLITE_INTERNAL_CARRYING_OPEN_SIZES_H_
#define COCO_IR_TFLITE_INTERNAL_CARRYING_OPEN_SIZES_H_

#include <cstdint>
#include <map>
#include <string>

#include "coco/ir/graph/dim.h"

namespace coco::internal::tflite {

// As a runtime first sizes it: with each symbol at its default, or at 1 if it has none.
inline Dim at_default_sizes(const Dim& size, const std::map<std::string, int64_t>& defaults) {
  return size.substitute([&](absl::string_view symbol) {
    const auto found = defaults.find(std::string(symbol));
    return Dim(found == defaults.end() ? 1 : found->second);
  });
}

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_CARRYING_OPEN_SIZES_H_
