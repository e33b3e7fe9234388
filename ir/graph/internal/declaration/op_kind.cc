#include "coco/ir/graph/op_kind.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/name_list.h"

namespace coco {

bool OpKind::is_builtin() const { return absl::StartsWith(name, "coco."); }

absl::string_view OpKind::short_name() const { return absl::StripPrefix(name, "coco."); }

absl::string_view OpKind::operand_name(size_t index) const {
  const absl::string_view declared =
      internal::name_at(operands, std::min<size_t>(index, mechanics.arity.fixed));
  return declared.substr(0, declared.find_first_of("?."));
}

}  // namespace coco
