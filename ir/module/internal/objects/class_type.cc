#include "coco/ir/module/class_type.h"

#include "absl/strings/match.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/status.h"

namespace coco {

absl::StatusOr<size_t> ClassType::add_slot(std::string name, Role role) {
  if (name.empty() || absl::StrContains(name, '.')) {
    return error("a member of ", name_.str(), " is named ", internal::quote(name),
                 ", expected a name that is not empty and has no dot");
  }
  const std::scoped_lock lock(mutex_);
  if (!indices_.emplace(name, slots_.size()).second) {
    return absl::AlreadyExistsError(
        absl::StrCat(name_.str(), " already has a member '", internal::quote_if_needed(name), "'"));
  }
  slots_.push_back({std::move(name), role, slots_.size()});
  return slots_.back().index;
}

std::optional<ClassType::Slot> ClassType::find_slot(absl::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = slots_.empty() ? indices_.end() : indices_.find(name);
  if (found == indices_.end()) return std::nullopt;
  return slots_[found->second];
}

std::vector<ClassType::Slot> ClassType::slots() const {
  const std::scoped_lock lock(mutex_);
  return slots_;
}

size_t ClassType::num_slots() const {
  const std::scoped_lock lock(mutex_);
  return slots_.size();
}

}  // namespace coco
