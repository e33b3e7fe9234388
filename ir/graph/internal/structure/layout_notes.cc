#include "coco/ir/graph/layout_notes.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "coco/ir/graph/notes.h"

namespace coco {
namespace {

constexpr char kLayoutKey[] = "coco.layout";

std::string input_layout_key(const Graph& graph, size_t index) {
  return absl::StrCat(kLayoutKey, ".input.", graph.input(index)->name());
}

std::string output_layout_key(const Graph& graph, size_t index) {
  return absl::StrCat(kLayoutKey, ".output.", graph.output_name(index));
}

Permutation layout_in(const Metadata& metadata, absl::string_view key, const Type& type) {
  const size_t rank = type.has_rank() ? type.rank() : 0;
  std::vector<int64_t> axes;
  if (const std::string* note = find_metadata(metadata, key)) {
    for (const absl::string_view item : absl::StrSplit(*note, ',')) {
      if (!absl::SimpleAtoi(item, &axes.emplace_back())) axes.back() = -1;
    }
  }
  const std::optional<Permutation> layout = Permutation::of(axes);
  return layout && layout->rank() == rank ? *layout : Permutation::identity(rank);
}

Metadata with_layout(Metadata metadata, const std::string& key, const Permutation& layout) {
  erase_metadata(metadata, key);
  if (!layout.is_identity()) metadata.emplace_back(key, absl::StrJoin(layout.to_vector(), ","));
  return metadata;
}

}  // namespace

Permutation noted_layout(const Value* value) {
  COCO_CHECK(value, "noted_layout", "the value is null");
  return layout_in(value->metadata(), kLayoutKey, value->type());
}

Permutation noted_input_layout(const Graph& graph, size_t index) {
  return layout_in(graph.metadata(), input_layout_key(graph, index), graph.input(index)->type());
}

Permutation noted_output_layout(const Graph& graph, size_t index) {
  return layout_in(graph.metadata(), output_layout_key(graph, index), graph.output(index)->type());
}

void note_layout(Value* value, const Permutation& layout) {
  COCO_CHECK(value, "note_layout", "the value is null");
  value->set_metadata(with_layout(value->metadata(), kLayoutKey, layout));
}

void note_input_layout(Graph& graph, size_t index, const Permutation& layout) {
  graph.set_metadata(with_layout(graph.metadata(), input_layout_key(graph, index), layout));
}

void note_output_layout(Graph& graph, size_t index, const Permutation& layout) {
  graph.set_metadata(with_layout(graph.metadata(), output_layout_key(graph, index), layout));
}

}  // namespace coco
