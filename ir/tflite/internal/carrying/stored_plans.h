// Metadata that counts tensors or operators, such as TFLite Micro's plan of memory. A runtime
// trusts it blindly, so it is kept only while the operators are as they were.
#ifndef COCO_IR_TFLITE_INTERNAL_CARRYING_STORED_PLANS_H_
#define COCO_IR_TFLITE_INTERNAL_CARRYING_STORED_PLANS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coco/ir/tflite/internal/file/model.h"

namespace coco::internal::tflite {

inline constexpr char kPlanName[] = "OfflineMemoryAllocation";
inline constexpr int32_t kNotPlanned = -1;  // In the place of an offset.

bool describes_operators(absl::string_view metadata_name);

// In the place of any earlier plan. Tensors that `offsets` does not reach are left to Micro.
void store_plan(std::vector<int32_t> offsets, Model& model);

// The tensors that take memory in the order of their first use, which a copy of the model has too.
class PlanOrder {
 public:
  explicit PlanOrder(const Model& model);

  // Of the operators, and of how tensors of which sizes join them.
  std::string fingerprint() const;
  // Each puts the offsets of a plan in the other order, and gives nothing if they do not fit. Other
  // metadata stays as it is.
  std::optional<std::string> from_file(absl::string_view name, absl::string_view bytes) const;
  std::optional<std::string> to_file(absl::string_view name, absl::string_view bytes) const;

 private:
  std::optional<std::string> reorder(absl::string_view name, absl::string_view bytes,
                                     bool to_file) const;

  std::vector<size_t> order_;  // Tensors are counted through all subgraphs.
  size_t tensors_ = 0;
  uint64_t hash_ = 1;
};

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_CARRYING_STORED_PLANS_H_
