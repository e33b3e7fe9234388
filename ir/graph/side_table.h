// Tables that keep the results of an analysis beside a graph:
//
//   OpMap<int> depth(graph);
//   depth[op] = 3;
//   if (const int* found = depth.find(other)) ...
//
// The graph may change meanwhile. An entry belongs to its key alone, so a new op or value that gets
// an erased one's address has none. A key that is null, destroyed or of another graph stops the
// program. Each call is O(1) with no hashing, and references stay valid while the entry does.
#ifndef COCO_IR_GRAPH_SIDE_TABLE_H_
#define COCO_IR_GRAPH_SIDE_TABLE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "coco/ir/graph/graph.h"
#include "coco/ir/graph/internal/structure/access.h"

namespace coco {

template <class Key, class T>
class SideTable {
 public:
  explicit SideTable(const Graph& graph) : SideTable(graph.manager()) {}
  explicit SideTable(const OpManager& ops) : nonce_(internal::Access::nonce(ops)) {}

  // Adds a T() if there is no entry.
  T& operator[](const Key* key) {
    const auto [index, generation] = locate("SideTable::operator[]", key);
    Page* page = page_of(index);
    Entry& entry = (ABSL_PREDICT_TRUE(page) ? *page : add_page(index))[index % kPageSize];
    if (entry.generation != generation) {
      entry.value.emplace();
      entry.generation = generation;
    }
    return *entry.value;
  }

  // Null if there is no entry.
  T* find(const Key* key) {
    Entry* entry = find_entry("SideTable::find", key);
    return entry ? &*entry->value : nullptr;
  }
  const T* find(const Key* key) const { return const_cast<SideTable*>(this)->find(key); }
  bool contains(const Key* key) const { return find_entry("SideTable::contains", key) != nullptr; }
  // Stops the program if there is no entry.
  const T& at(const Key* key) const {
    const Entry* entry = find_entry("SideTable::at", key);
    COCO_CHECK(entry, "SideTable::at", "the key has no entry");
    return *entry->value;
  }

  // Says whether there was an entry.
  bool erase(const Key* key) {
    Entry* entry = find_entry("SideTable::erase", key);
    if (!entry) return false;
    entry->generation = 0;
    entry->value.reset();
    return true;
  }

 private:
  static constexpr size_t kPageSize = 256;
  struct Entry {
    uint32_t generation = 0;  // Of its key, which is never 0.
    std::optional<T> value;
  };
  using Page = std::array<Entry, kPageSize>;

  internal::Access::Key locate(const char* call, const Key* key) const {
    const OpManager* owner = key ? internal::Access::owner(key) : nullptr;
    COCO_CHECK(owner && internal::Access::nonce(*owner) == nonce_, call,
               "the key is null, destroyed, or of another graph");
    return internal::Access::key(key);
  }

  Page* page_of(size_t index) const {
    return index / kPageSize < pages_.size() ? pages_[index / kPageSize].get() : nullptr;
  }
  [[gnu::noinline]] Page& add_page(size_t index) {
    if (index / kPageSize >= pages_.size()) pages_.resize(index / kPageSize + 1);
    return *(pages_[index / kPageSize] = std::make_unique<Page>());
  }

  Entry* find_entry(const char* call, const Key* key) const {
    const auto [index, generation] = locate(call, key);
    Page* page = page_of(index);
    Entry* entry = page ? &(*page)[index % kPageSize] : nullptr;
    return entry && entry->generation == generation ? entry : nullptr;
  }

  uint64_t nonce_;
  std::vector<std::unique_ptr<Page>> pages_;
};

template <class T>
using OpMap = SideTable<Op, T>;
template <class T>
using ValueMap = SideTable<Value, T>;

}  // namespace coco

#endif  // COCO_IR_GRAPH_SIDE_TABLE_H_
