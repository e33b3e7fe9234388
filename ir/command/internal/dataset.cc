#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/command/compiling.h"
#include "coco/ir/command/internal/files/sample_files.h"

namespace coco {
namespace {

using internal::SampleFiles;
using Sources = std::vector<std::optional<SampleFiles>>;  // For each input.

// The input that "NAME=PATH" or "PATH" is for, and the path. Either may itself have a '='.
absl::StatusOr<std::pair<size_t, std::string>> parse_data_flag(Invocation& invocation,
                                                               const Graph& graph,
                                                               const std::string& text) {
  std::optional<size_t> named;
  std::vector<size_t> required;
  std::vector<std::string> names;
  for (size_t i = 0; i < graph.num_inputs(); ++i) {
    const std::string& name = names.emplace_back(graph.input(i)->name());
    if (absl::StartsWith(text, name + "=") && (!named || name.size() > names[*named].size()))
      named = i;
    if (!graph.input_default(i)) required.push_back(i);
  }
  if (named) return std::pair(*named, text.substr(names[*named].size() + 1));
  std::error_code ignored;
  if (const size_t equals = text.find('=');
      equals != std::string::npos && !std::filesystem::exists(text, ignored)) {
    const std::string name = text.substr(0, equals);
    return error("--data: there is no input ", internal::quote(name),
                 internal::did_you_mean(name, names));
  }
  if (required.size() == 1 || names.size() == 1)
    return std::pair(required.empty() ? 0 : required[0], text);
  return invocation.misuse(
      "--data is ", internal::quote(text), ", expected NAME= before it, since the model has ",
      internal::count_of(required.empty() ? names.size() : required.size(), "input"));
}

template <class Count>
bool have_one_count(const Sources& sources, Count count) {
  std::optional<size_t> first;
  return std::all_of(sources.begin(), sources.end(), [&](const auto& source) {
    if (source && !first) first = count(*source);
    return !source || count(*source) == *first;
  });
}

absl::Status unequal_counts(const Sources& sources) {
  std::vector<std::string> counts;
  for (const auto& source : sources) {
    if (source)
      counts.push_back(absl::StrCat(internal::quote(source->path()), " has ",
                                    internal::count_of(source->size_if_split(), "sample")));
  }
  return error(absl::StrJoin(counts, ", and "), ", expected as many for each input");
}

}  // namespace

absl::StatusOr<Dataset> read_dataset(Invocation& invocation, const Graph& graph) {
  if (!invocation.has("data")) return Dataset();
  const auto sources = std::make_shared<Sources>(graph.num_inputs());
  for (const std::string& text : invocation.values("data")) {
    COCO_ASSIGN_OR_RETURN(const auto flag, parse_data_flag(invocation, graph, text));
    const Value* input = graph.input(flag.first);
    if ((*sources)[flag.first])
      return invocation.misuse("--data is given twice for input ", internal::quote(input->name()));
    COCO_ASSIGN_OR_RETURN((*sources)[flag.first],
                          SampleFiles::open(flag.second, input->name(), input->type()));
  }
  Dataset data;
  const bool splits = have_one_count(*sources, std::mem_fn(&SampleFiles::size_if_split));
  if (!splits && !have_one_count(*sources, std::mem_fn(&SampleFiles::size)))
    return unequal_counts(*sources);
  for (size_t i = 0; i < sources->size(); ++i) {
    std::optional<SampleFiles>& source = (*sources)[i];
    if (!source && !graph.input_default(i))
      return error("there is no --data for input ", internal::quote(graph.input(i)->name()));
    if (source && splits) source->split();
    if (source) data.size = source->size();
  }
  data.sample = [sources, size = data.size](size_t index) -> absl::StatusOr<std::vector<Datum>> {
    COCO_CHECK(index < size, "Dataset::sample", "there is no such sample");
    std::vector<Datum> inputs(sources->size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!(*sources)[i]) continue;
      COCO_ASSIGN_OR_RETURN(inputs[i], (*sources)[i]->read(index));
    }
    return inputs;
  };
  data.describe = [sources](size_t index) {
    std::vector<std::string> paths;
    for (const auto& source : *sources) {
      if (source) paths.push_back(internal::quote(source->path_of(index)));
    }
    return absl::StrJoin(paths, " and ");
  };
  return data;
}

}  // namespace coco
