#include "coco/ir/tflite/internal/carrying/layout_marks.h"

#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "coco/ir/graph/layout_notes.h"

namespace coco::internal::tflite {

std::string write_layout_marks(const Graph& graph, const Subgraph& subgraph) {
  absl::flat_hash_set<absl::string_view> names;
  for (const TensorEntry& tensor : subgraph.tensors) names.insert(tensor.name);
  std::string marks;
  const auto add = [&](const char* what, const Permutation& layout, const std::string& name) {
    if (layout.is_identity() || !names.contains(name)) return;
    absl::StrAppend(&marks, what, " ", absl::StrJoin(layout.to_vector(), ","), " ",
                    absl::CEscape(name), "\n");
  };
  for (size_t i = 0; i < graph.num_inputs(); ++i)
    add("input", noted_input_layout(graph, i), graph.input(i)->name());
  for (size_t i = 0; i < graph.num_outputs(); ++i)
    add("output", noted_output_layout(graph, i), graph.output_name(i));
  for (const Op* op : graph.body()->ops()) {
    for (const Value* result : op->results()) add("value", noted_layout(result), result->name());
  }
  return marks;
}

void read_layout_marks(absl::string_view marks, Graph& graph) {
  constexpr size_t kMostPorts = 1024;  // Each note of one copies the graph's metadata.
  absl::flat_hash_map<std::pair<absl::string_view, std::string>, Permutation> layouts;
  for (const absl::string_view line : absl::StrSplit(marks, '\n')) {
    const std::vector<absl::string_view> words = absl::StrSplit(line, absl::MaxSplits(' ', 2));
    std::string name;
    if (words.size() != 3 || !absl::CUnescape(words[2], &name)) continue;
    std::vector<int64_t> axes;
    for (const absl::string_view item : absl::StrSplit(words[1], ',')) {
      if (!absl::SimpleAtoi(item, &axes.emplace_back())) axes.back() = -1;
    }
    if (const auto layout = Permutation::of(axes))
      layouts.emplace(std::pair(words[0], std::move(name)), *layout);
  }
  const auto find = [&](absl::string_view what, const std::string& name) -> const Permutation* {
    const auto found = layouts.find({what, name});
    return found == layouts.end() ? nullptr : &found->second;
  };
  for (size_t i = 0; i < std::min(graph.num_inputs(), kMostPorts); ++i) {
    if (const Permutation* layout = find("input", graph.input(i)->name()))
      note_input_layout(graph, i, *layout);
  }
  for (size_t i = 0; i < std::min(graph.num_outputs(), kMostPorts); ++i) {
    if (const Permutation* layout = find("output", graph.output_name(i)))
      note_output_layout(graph, i, *layout);
  }
  for (Op* op : graph.body()->ops()) {
    for (Value* result : op->results()) {
      if (const Permutation* layout = find("value", result->name())) note_layout(result, *layout);
    }
  }
}

}  // namespace coco::internal::tflite
