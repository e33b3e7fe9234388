#include "coco/ir/onnx/internal/export/unique_names.h"

#include "absl/strings/str_cat.h"

namespace coco::internal::onnx {

bool Names::claim(absl::string_view name) {
  if (name.empty() || !taken_.insert(name).second) return false;
  order_.push_back(name);
  return true;
}

absl::string_view Names::make(absl::string_view stem) {
  size_t& count = counts_[std::string(stem)];
  std::string& name = made_.emplace_back();
  do {
    name = absl::StrCat(stem.empty() ? "value" : stem, "_", ++count);
  } while (!claim(name));
  return name;
}

void Names::shrink_to(size_t size) {
  for (; order_.size() > size; order_.pop_back()) taken_.erase(order_.back());
}

}  // namespace coco::internal::onnx
