#include "coco/ir/lower/internal/legalizer/obstacles.h"

#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"

namespace coco::lowering {
namespace {

// Values by key, in the order in which the keys first came.
template <class T>
class Groups {
 public:
  T& operator[](const std::string& key) {
    const auto [place, is_new] = places_.try_emplace(key, entries_.size());
    if (is_new) entries_.emplace_back(key, T());
    return entries_[place->second].second;
  }
  const std::vector<std::pair<std::string, T>>& entries() const { return entries_; }

 private:
  absl::flat_hash_map<std::string, size_t> places_;
  std::vector<std::pair<std::string, T>> entries_;
};

}  // namespace

std::string describe_obstacles(absl::Span<const Obstacle> obstacles,
                               absl::Span<const Target> targets) {
  Groups<Groups<size_t>> causes;  // Ops that have no name, or were unrolled, share a label.
  for (const Obstacle& obstacle : obstacles) {
    std::string cause = absl::StrCat(obstacle.layer.kind, ": ", obstacle.refusal);
    for (const std::string& attempt : obstacle.tried)
      absl::StrAppend(&cause, "\n  tried ", attempt);
    ++causes[cause][obstacle.layer.to_string()];
  }
  const auto append_name = [](std::string* out, const Target& target) { *out += target.name(); };
  std::string text =
      absl::StrCat(internal::count_of(obstacles.size(), "op"), " cannot be lowered to ",
                   absl::StrJoin(targets, " or ", append_name), ":");
  for (const auto& [cause, labels] : causes.entries()) {
    absl::StrAppend(&text, "\n\n", cause);
    for (const auto& [label, count] : labels.entries())
      absl::StrAppend(&text, "\n  at ", label,
                      count > 1 ? absl::StrCat(", ", count, " times") : "");
  }
  return text;
}

}  // namespace coco::lowering
