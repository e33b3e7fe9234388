#include "coco/ir/graph/op_set.h"

#include <algorithm>

#include "absl/strings/strip.h"

namespace coco {
namespace {

bool is_before(const OpKind* kind, absl::string_view name) { return kind->short_name() < name; }

}  // namespace

OpSet& OpSet::add(const OpKind& kind) {
  if (const OpKind* namesake = find(kind.name)) {
    COCO_CHECK(*namesake == kind, "OpSet::add", absl::StrCat("two ops are named ", kind.name));
  } else {
    kinds_.insert(std::lower_bound(kinds_.begin(), kinds_.end(), kind.short_name(), is_before),
                  &kind);
  }
  return *this;
}

const OpKind* OpSet::find(absl::string_view name) const {
  const absl::string_view short_name = absl::StripPrefix(name, "coco.");
  const auto found = std::lower_bound(kinds_.begin(), kinds_.end(), short_name, is_before);
  const bool matches =
      found != kinds_.end() && ((*found)->name == name || (*found)->short_name() == name);
  return matches ? *found : nullptr;
}

}  // namespace coco
