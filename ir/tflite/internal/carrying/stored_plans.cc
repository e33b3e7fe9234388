#include "coco/ir/tflite/internal/carrying/stored_plans.h"

#include <algorithm>
#include <cstring>

#include "coco/core/internal/memory/hash.h"

namespace coco::internal::tflite {
namespace {

// All i32: a version, a subgraph, a count, and then an offset or -1 for each tensor.
constexpr size_t kPlanHeader = 3;

std::string bytes_of(const std::vector<int32_t>& plan) {
  return {reinterpret_cast<const char*>(plan.data()), plan.size() * sizeof(int32_t)};
}

}  // namespace

bool describes_operators(absl::string_view metadata_name) {
  return metadata_name == kPlanName || metadata_name == "model_control_dependencies";
}

void store_plan(std::vector<int32_t> offsets, Model& model) {
  size_t count = 0;
  for (const Subgraph& graph : model.subgraphs) count += graph.tensors.size();
  offsets.resize(count, kNotPlanned);
  offsets.insert(offsets.begin(),
                 {0, static_cast<int32_t>(model.subgraphs.size()), static_cast<int32_t>(count)});
  auto& metadata = model.metadata;
  metadata.erase(std::remove_if(metadata.begin(), metadata.end(),
                                [](const auto& entry) { return entry.first == kPlanName; }),
                 metadata.end());
  metadata.emplace_back(kPlanName, model.keep(bytes_of(offsets)));
}

PlanOrder::PlanOrder(const Model& model) {
  for (const Subgraph& graph : model.subgraphs) {
    std::vector<size_t> places(graph.tensors.size());  // From 1.
    const auto add = [&](const std::vector<int32_t>& indices) {
      hash_ = hash_in(hash_, 0);
      for (const int32_t index : indices) {
        if (index == kAbsent || !graph.tensors[index].data.empty()) continue;
        if (places[index] == 0) {
          order_.push_back(tensors_ + index);
          places[index] = order_.size();
        }
        hash_ =
            hash_in(hash_in(hash_, places[index]), static_cast<uint8_t>(graph.tensors[index].type));
        for (const int32_t size : graph.tensors[index].shape) hash_ = hash_in(hash_, size);
      }
    };
    add(graph.inputs);
    for (const OperatorEntry& op : graph.operators) {
      hash_ = hash_in(hash_, static_cast<uint64_t>(op.code));
      add(op.inputs);
      add(op.outputs);
    }
    add(graph.outputs);
    tensors_ += graph.tensors.size();
  }
}

std::string PlanOrder::fingerprint() const { return absl::StrCat(absl::Hex(hash_)); }

std::optional<std::string> PlanOrder::from_file(absl::string_view name,
                                                absl::string_view bytes) const {
  return reorder(name, bytes, /*to_file=*/false);
}

std::optional<std::string> PlanOrder::to_file(absl::string_view name,
                                              absl::string_view bytes) const {
  return reorder(name, bytes, /*to_file=*/true);
}

std::optional<std::string> PlanOrder::reorder(absl::string_view name, absl::string_view bytes,
                                              bool to_file) const {
  if (name != kPlanName) return std::string(bytes);
  if (bytes.size() != (kPlanHeader + (to_file ? order_.size() : tensors_)) * sizeof(int32_t))
    return std::nullopt;
  std::vector<int32_t> given(bytes.size() / sizeof(int32_t));
  std::memcpy(given.data(), bytes.data(), bytes.size());
  const size_t count = to_file ? tensors_ : order_.size();
  std::vector<int32_t> plan = {given[0], given[1], static_cast<int32_t>(count)};
  plan.resize(kPlanHeader + count, kNotPlanned);
  for (size_t i = 0; i < order_.size(); ++i)
    plan[kPlanHeader + (to_file ? order_[i] : i)] = given[kPlanHeader + (to_file ? i : order_[i])];
  return bytes_of(plan);
}

}  // namespace coco::internal::tflite
