#include "coco/ir/rewrite/internal/applying/inheritance.h"

#include <algorithm>
#include <utility>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/notes.h"

namespace coco::internal {

Location fused_location(const Op* root, absl::Span<const Op* const> seen) {
  if (seen.empty()) return Access::location(root);
  std::vector<Location> locations;
  for (auto op = seen.rbegin(); op != seen.rend(); ++op) locations.push_back(Access::location(*op));
  locations.push_back(Access::location(root));
  return Location::fuse(locations);
}

Inheritance::Inheritance(const Op* root, absl::Span<const Op* const> seen,
                         absl::Span<const Value* const> replacements)
    : location_(fused_location(root, seen)) {
  const auto add = [&](const Op* op) {
    sources_.push_back({op->manager().handle(op), &op->kind(), std::string(Access::name(op)),
                        Access::metadata(op)});
  };
  add(root);
  for (const Op* op : seen) {
    if (op->has_notes()) add(op);
  }
  for (const Value* value : replacements) {
    if (value && (givers_.empty() || givers_.back() != value->producer()))
      givers_.push_back(value->producer());
  }
}

void Inheritance::hand_to(absl::Span<const Handle<Op>> created, OpManager& ops,
                          absl::Span<const std::string> boundary_keys) {
  const auto survives = [&](const Source& source) { return ops.get(source.op) != nullptr; };
  sources_.erase(std::remove_if(sources_.begin(), sources_.end(), survives), sources_.end());
  // From the last, which is the likeliest to stand for the root.
  for (auto handle = created.rbegin(); handle != created.rend(); ++handle) {
    if (Op* heir = ops.get(*handle)) hand_to(heir, boundary_keys);
  }
}

void Inheritance::hand_to(Op* heir, absl::Span<const std::string> boundary_keys) {
  if (!Access::location(heir).is_known()) heir->set_location(location_);
  Source& root = sources_.front();
  if (heir->num_blocks() > 0) {
    // Other metadata may describe the blocks of the op that had it.
    for (const std::string& key : boundary_keys) {
      if (const std::string* value = find_metadata(root.metadata, key))
        inherit_metadata(heir, {{key, *value}});
    }
    return;
  }
  const bool gives_result = std::find(givers_.begin(), givers_.end(), heir) != givers_.end();
  if (isa<Constant>(heir)) {
    if (gives_result) inherit_metadata(heir, root.metadata);
    return;
  }
  if (Access::name(heir).empty()) {
    const auto namesake = std::find_if(sources_.begin(), sources_.end(), [&](const Source& source) {
      return !source.has_heir && *source.kind == heir->kind();
    });
    if (namesake != sources_.end()) {
      namesake->has_heir = true;
      heir->set_name(namesake->name);
      inherit_metadata(heir, namesake->metadata);
    }
    if (Access::name(heir).empty() && gives_result && !std::exchange(root.has_heir, true))
      heir->set_name(root.name);
  }
  for (const Source& source : sources_) inherit_metadata(heir, source.metadata);
}

}  // namespace coco::internal
