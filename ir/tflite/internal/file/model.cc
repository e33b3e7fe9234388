#include "coco/ir/tflite/internal/file/model.h"

#include <algorithm>

namespace coco::internal::tflite {

Scales Scales::of(const QuantizationParams& single) {
  return {Tensor::of<float>({1}, {single.scale}), Tensor::of<int64_t>({1}, {single.zero_point})};
}

std::optional<QuantizationParams> Scales::single() const {
  if (!scales || scales.num_elements() != 1) return std::nullopt;
  return QuantizationParams{scales.values<float>()[0],
                            zero_points.num_elements() > 0 ? zero_points.values<int64_t>()[0] : 0};
}

const Options::Entry* Options::find(uint16_t id) const {
  const auto found = std::find_if(entries.begin(), entries.end(),
                                  [&](const Entry& entry) { return entry.id == id; });
  return found == entries.end() ? nullptr : &*found;
}

std::vector<int64_t> Options::integers(uint16_t id) const {
  const Entry* entry = find(id);
  std::vector<int32_t> list(entry ? entry->elements.size() / sizeof(int32_t) : 0);
  if (!list.empty())
    std::memcpy(list.data(), entry->elements.data(), list.size() * sizeof(int32_t));
  return {list.begin(), list.end()};
}

void Options::set_integers(uint16_t id, Sizes values) {
  const std::vector<int32_t> list(values.begin(), values.end());
  const char* bytes = reinterpret_cast<const char*>(list.data());
  entries.push_back({id, 0, 0, std::string(bytes, bytes + list.size() * sizeof(int32_t))});
}

absl::string_view Model::keep(absl::string_view bytes) {
  return keep(Tensor::of<uint8_t>({static_cast<int64_t>(bytes.size())},
                                  {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()}));
}

}  // namespace coco::internal::tflite
