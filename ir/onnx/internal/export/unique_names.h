#ifndef COCO_IR_ONNX_INTERNAL_EXPORT_UNIQUE_NAMES_H_
#define COCO_IR_ONNX_INTERNAL_EXPORT_UNIQUE_NAMES_H_

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"

namespace coco::internal::onnx {

// Hands out distinct names. The views that it gives last as long as it and what it was given.
class Names {
 public:
  // Takes `name`, and says whether it was free. The empty name never is.
  bool claim(absl::string_view name);
  // Takes "STEM_N", for the next N that is free.
  absl::string_view make(absl::string_view stem);
  absl::string_view claim_or_make(absl::string_view name) {
    return claim(name) ? name : make(name);
  }

  // Frees the names taken since size() was `size`, as when a subgraph ends.
  size_t size() const { return order_.size(); }
  void shrink_to(size_t size);

 private:
  absl::flat_hash_set<absl::string_view> taken_;
  std::vector<absl::string_view> order_;
  absl::flat_hash_map<std::string, size_t> counts_;
  std::deque<std::string> made_;
};

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_EXPORT_UNIQUE_NAMES_H_
