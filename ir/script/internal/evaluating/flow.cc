#include "coco/ir/script/internal/evaluating/flow.h"

#include "coco/ir/script/internal/emitting/operators.h"

namespace coco::internal::script {
namespace {

// All but whether it is taken.
absl::StatusOr<Path> merge_paths(OpenIf& choice, const Path& a, const Path& b, bool has_locals,
                                 size_t offset) {
  Path merged;
  merged.result_offset = std::max(a.result_offset, b.result_offset);
  COCO_ASSIGN_OR_RETURN(merged.result, choice.merge(a.result, b.result));
  if (!has_locals) return merged;
  const Item half_set = unusable(offset, "is set on only some of the paths that lead here");
  for (const auto& [name, item] : b.locals) merged.locals[name] = half_set;
  for (const absl::string_view name : names_in(a.locals)) {
    const auto other = b.locals.find(name);
    COCO_ASSIGN_OR_RETURN(
        merged.locals[name],
        other == b.locals.end() ? half_set : choice.merge(a.locals.at(name), other->second));
  }
  return merged;
}

// The same for a path that only one branch has. `spare` is a path of the other branch.
absl::StatusOr<Path> pass_path_out(OpenIf& choice, If::Branch branch, const Path& path,
                                   const Path* spare, bool has_locals) {
  Path passed;
  passed.result_offset = path.result_offset;
  COCO_ASSIGN_OR_RETURN(passed.result, choice.pass_out(branch, path.result, Item()));
  if (!has_locals) return passed;
  for (const absl::string_view name : names_in(path.locals)) {
    const bool has_spare = spare && spare->locals.contains(name);
    COCO_ASSIGN_OR_RETURN(
        passed.locals[name],
        choice.pass_out(branch, path.locals.at(name), has_spare ? spare->locals.at(name) : Item()));
  }
  return passed;
}

const Path* first_path(const Flow& flow) {
  for (int way = 0; way < Flow::kNumWays; ++way) {
    if (const std::optional<Path>& path = flow[static_cast<Flow::Way>(way)]) return &*path;
  }
  return nullptr;
}

}  // namespace

std::vector<absl::string_view> names_in(const Locals& locals) {
  std::vector<absl::string_view> names;
  names.reserve(locals.size());
  for (const auto& local : locals) names.push_back(local.first);
  std::sort(names.begin(), names.end());
  return names;
}

size_t Flow::num_variables() const {
  size_t count = 0;
  for (const std::optional<Path>& path : paths_) count += path ? path->locals.size() : 0;
  return count;
}

void Flow::settle() {
  if (num_paths() != 1) return;
  for (std::optional<Path>& path : paths_) {
    if (path) path->is_taken = {true};
  }
}

absl::Status Flow::rejoin(Emitter& emitter, Way from, Way to, size_t offset) {
  std::optional<Path> joined = take(from);
  if (!joined) return absl::OkStatus();
  if (const std::optional<Path> other = take(to)) {
    const Item is_taken = joined->is_taken;
    OpenIf choice(emitter, offset);
    COCO_RETURN_IF_ERROR(choice.open(is_taken));
    COCO_ASSIGN_OR_RETURN(joined, merge_paths(choice, *joined, *other, to != kReturn, offset));
    COCO_RETURN_IF_ERROR(choice.close());
    if (num_paths() > 0) {
      COCO_ASSIGN_OR_RETURN(joined->is_taken,
                            binary(emitter, is_taken, "|", other->is_taken, offset));
    }
  }
  paths_[to] = std::move(joined);
  settle();
  return absl::OkStatus();
}

absl::StatusOr<Flow> Flow::merge(OpenIf& choice, const Flow& a, const Flow& b, size_t offset) {
  Flow merged;
  for (size_t way = 0; way < kNumWays; ++way) {
    const std::optional<Path>& first = a.paths_[way];
    const std::optional<Path>& second = b.paths_[way];
    if (!first && !second) continue;
    const bool has_locals = way != kReturn;
    COCO_ASSIGN_OR_RETURN(
        Path path, !second  ? pass_path_out(choice, If::kThen, *first, first_path(b), has_locals)
                   : !first ? pass_path_out(choice, If::kElse, *second, first_path(a), has_locals)
                            : merge_paths(choice, *first, *second, has_locals, offset));
    COCO_ASSIGN_OR_RETURN(path.is_taken, choice.merge(first ? first->is_taken : Item{false},
                                                      second ? second->is_taken : Item{false}));
    merged.paths_[way] = std::move(path);
  }
  merged.settle();
  return merged;
}

}  // namespace coco::internal::script
