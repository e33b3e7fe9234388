#include "coco/ir/onnx/internal/notes/stated_defaults.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/onnx/internal/notes/carried_fields.h"
#include "coco/ir/ops/call.h"

namespace coco::internal::onnx {

void note_stated_defaults(const Node& node, const Op* op, Metadata& metadata) {
  if (node.attributes.empty() || isa<Constant, Call>(op) || !op->kind().is_builtin()) {
    return;
  }
  const NamedAttributes values = op->any_attributes().list();
  const NamedAttributes defaults = AnyAttributes(op->kind()).list();
  std::string names;
  for (size_t i = 0; i < values.size(); ++i) {
    const std::string& name = values[i].first;
    const Spelling* spelling = spelling_from_coco(node.op_type, name);
    // ONNX has two words for the default of auto_pad, and neither is needed.
    if (values[i] == defaults[i] && name != "auto_pad" &&
        node.find(spelling ? spelling->onnx : name))
      absl::StrAppend(&names, names.empty() ? "" : ",", name);
  }
  if (!names.empty()) metadata.emplace_back(kDefaultsKey, absl::StrCat(node.op_type, ":", names));
}

void restore_stated_defaults(const Op* op, int64_t opset, Node& node) {
  const std::string* note = find_metadata(Access::metadata(op), kDefaultsKey);
  if (!note) return;
  // A rewrite hands notes on to ops of other kinds.
  const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(*note, ':');
  if (parts.first != node.op_type) return;
  const std::vector<absl::string_view> names = absl::StrSplit(parts.second, ',');
  const auto changes = changes_after(node.op_type, opset);
  for (auto& attribute : op->any_attributes().list()) {
    const std::string& name = attribute.first;
    const Spelling* spelling = spelling_from_coco(node.op_type, name);
    const auto is_too_new = [&](const Change* change) {
      return change->value.empty() && change->name == (spelling ? spelling->onnx : name);
    };
    if (std::count(names.begin(), names.end(), name) > 0 && !node.find(name) &&
        !attribute.second.is_none() && std::none_of(changes.begin(), changes.end(), is_too_new)) {
      node.attributes.push_back(std::move(attribute));
    }
  }
}

}  // namespace coco::internal::onnx
