// Where a function may be after a statement, and what its variables then hold.
#ifndef COCO_IR_SCRIPT_INTERNAL_EVALUATING_FLOW_H_
#define COCO_IR_SCRIPT_INTERNAL_EVALUATING_FLOW_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/script/internal/emitting/control_ops.h"

namespace coco::internal::script {

using Locals = absl::flat_hash_map<absl::string_view, Item>;

// In a fixed order, unlike the table's.
std::vector<absl::string_view> names_in(const Locals& locals);

// One way in which the statements so far may have ended. Its items mean nothing unless it is taken.
struct Path {
  Item is_taken{true};  // A bool or a bool[].
  Locals locals{};
  // Of a `return`.
  Item result{};
  size_t result_offset = 0;
};

// The paths through the block that is being filled, of which each run takes exactly one. An If and
// a Loop cannot be left early, so a run-time `break`, `continue` or `return` adds a path here, and
// the statements after it go into an If that asks whether the onward path is taken.
class Flow {
 public:
  enum Way : uint8_t {
    kOnward,
    kContinue,
    kBreak,
    kPastElse,  // After a `break`, while the loop's `else` is compiled.
    kReturn,
    kNumWays,
  };

  std::optional<Path>& operator[](Way way) { return paths_[way]; }
  const std::optional<Path>& operator[](Way way) const { return paths_[way]; }

  // Whether the next statement certainly runs.
  bool is_straight() const { return paths_[kOnward] && num_paths() == 1; }
  size_t num_paths() const {
    return std::count_if(paths_.begin(), paths_.end(),
                         [](const auto& path) { return path.has_value(); });
  }
  size_t num_variables() const;

  // Removes a path, and gives it if there was one.
  std::optional<Path> take(Way way) { return std::exchange(paths_[way], std::nullopt); }
  // Notes that a path with no other beside it is certainly taken.
  void settle();
  // The path `from` goes on as `to`, together with the one that is there.
  absl::Status rejoin(Emitter& emitter, Way from, Way to, size_t offset);

  // What follows an If whose branches end in `a` and `b`.
  static absl::StatusOr<Flow> merge(OpenIf& choice, const Flow& a, const Flow& b, size_t offset);

 private:
  std::array<std::optional<Path>, kNumWays> paths_;
};

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EVALUATING_FLOW_H_
