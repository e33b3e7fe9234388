#include "coco/ir/graph/opaque.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_split.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/cast.h"

namespace coco::internal {

std::string printed_kind(const Op* op) {
  const auto* opaque = dyn_cast<Opaque>(op);
  if (!opaque) return std::string(op->kind().short_name());
  const std::string& name = opaque->attributes().name;
  const std::vector<absl::string_view> parts = absl::StrSplit(name, '.');
  const bool is_plain = parts.size() > 1 && parts[0] != "coco" &&
                        std::all_of(parts.begin(), parts.end(), is_identifier);
  return is_plain ? name : quote(name);
}

}  // namespace coco::internal
