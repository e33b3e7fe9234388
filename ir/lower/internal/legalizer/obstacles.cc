#include "coco/ir/lower/internal/legalizer/obstacles.h"

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"

namespace coco::lowering {

std::string describe_obstacles(absl::Span<const Obstacle> obstacles,
                               absl::Span<const Target> targets) {
  absl::flat_hash_map<std::string, size_t> places;
  std::vector<std::string> groups;
  for (const Obstacle& obstacle : obstacles) {
    std::string cause = absl::StrCat("\n", obstacle.layer.kind, ": ", obstacle.refusal);
    for (const std::string& attempt : obstacle.tried)
      absl::StrAppend(&cause, "\n  tried ", attempt);
    const auto [place, is_new] = places.try_emplace(cause, groups.size());
    if (is_new) groups.push_back(cause);
    absl::StrAppend(&groups[place->second], "\n  at ", obstacle.layer.to_string());
  }
  const auto append_name = [](std::string* out, const Target& target) { *out += target.name(); };
  return absl::StrCat(internal::count_of(obstacles.size(), "op"), " cannot be lowered to ",
                      absl::StrJoin(targets, " or ", append_name), ":\n",
                      absl::StrJoin(groups, "\n"));
}

}  // namespace coco::lowering
