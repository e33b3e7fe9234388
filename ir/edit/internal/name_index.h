#ifndef COCO_IR_EDIT_INTERNAL_NAME_INDEX_H_
#define COCO_IR_EDIT_INTERNAL_NAME_INDEX_H_

#include <algorithm>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/graph.h"

namespace coco::internal {

// Things by name, for any number of look-ups. The names must outlive it.
template <class T>
class NameIndex {
 public:
  // `noun` is what messages call a thing.
  explicit NameIndex(const char* noun) : noun_(noun) {}

  void add(absl::string_view name, T thing) {
    if (!name.empty()) ++entries_.try_emplace(name, Entry{thing, 0}).first->second.count;
  }
  // Hides any others of that name.
  void set(absl::string_view name, T thing) {
    if (!name.empty()) entries_.insert_or_assign(name, Entry{thing, 1});
  }

  bool contains(absl::string_view name) const { return entries_.contains(name); }
  absl::StatusOr<T> find(absl::string_view name) const {
    const auto found = entries_.find(name);
    if (found == entries_.end()) {
      std::vector<std::string> names;
      names.reserve(entries_.size());
      for (const auto& entry : entries_) names.emplace_back(entry.first);
      std::sort(names.begin(), names.end());
      return absl::NotFoundError(
          absl::StrCat("there is no ", noun_, " ", quote(name), did_you_mean(name, names)));
    }
    if (found->second.count > 1)
      return error(count_of(found->second.count, noun_), " are named ", quote(name));
    return found->second.thing;
  }

 private:
  struct Entry {
    T thing;
    size_t count;
  };
  const char* noun_;
  absl::flat_hash_map<absl::string_view, Entry> entries_;
};

NameIndex<const Value*> index_values(const Graph& graph);
// Each gives positions.
NameIndex<size_t> index_inputs(const Graph& graph);
NameIndex<size_t> index_outputs(const Graph& graph);

}  // namespace coco::internal

#endif  // COCO_IR_EDIT_INTERNAL_NAME_INDEX_H_
