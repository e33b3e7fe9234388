#include "coco/ir/graph/op_set.h"

#include <algorithm>

#include "absl/strings/strip.h"

namespace coco {

OpSet& OpSet::add(const OpKind& kind) {
  if (const OpKind* namesake = find(kind.name)) {
    COCO_CHECK(*namesake == kind, "OpSet::add", absl::StrCat("two ops are named ", kind.name));
  } else {
    const auto place =
        std::lower_bound(short_names_.begin(), short_names_.end(), kind.short_name());
    kinds_.insert(kinds_.begin() + (place - short_names_.begin()), &kind);
    short_names_.insert(place, kind.short_name());
  }
  return *this;
}

const OpKind* OpSet::find(absl::string_view name) const {
  const absl::string_view short_name = absl::StripPrefix(name, "coco.");
  const auto found = std::lower_bound(short_names_.begin(), short_names_.end(), short_name);
  if (found == short_names_.end()) return nullptr;
  const OpKind* kind = kinds_[found - short_names_.begin()];
  return *found == name || kind->name == name ? kind : nullptr;
}

}  // namespace coco
