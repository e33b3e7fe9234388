#ifndef COCO_CORE_INTERNAL_MEMORY_INTERN_TABLE_H_
#define COCO_CORE_INTERNAL_MEMORY_INTERN_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/hash/hash.h"

namespace coco::internal {

// A set of owning pointers that only grows, searched by a hash and a predicate. Its first few items
// are kept inline and searched in turn, so a small table allocates nothing.
template <class Item>
class InternTable {
 public:
  size_t size() const { return first_.size() + rest_.size(); }

  // The item with that hash which `matches` accepts, or null.
  template <class Matches>
  const Item* find(uint64_t hash, Matches matches) const {
    const Query<Matches> query{hash, matches};
    for (const Entry& entry : first_) {
      if (Keys()(entry, query)) return &entry.item;
    }
    if (rest_.empty()) return nullptr;
    const auto found = rest_.find(query);
    return found == rest_.end() ? nullptr : &found->item;
  }

  // No equal item is in the table.
  const Item& add(uint64_t hash, Item item) {
    Entry entry{hash, std::move(item)};
    if (first_.size() < kInline) return first_.emplace_back(std::move(entry)).item;
    return rest_.insert(std::move(entry)).first->item;
  }

 private:
  static constexpr size_t kInline = 4;

  struct Entry {
    uint64_t hash;
    Item item;
  };
  template <class Matches>
  struct Query {
    uint64_t hash;
    Matches matches;
  };
  struct Keys {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    template <class Key>
    size_t operator()(const Key& key) const {
      return absl::Hash<uint64_t>()(key.hash);
    }
    template <class Matches>
    bool operator()(const Entry& entry, const Query<Matches>& query) const {
      return entry.hash == query.hash && query.matches(entry.item);
    }
    bool operator()(const Entry& a, const Entry& b) const {
      return a.hash == b.hash && &*a.item == &*b.item;
    }
  };

  absl::InlinedVector<Entry, kInline> first_;
  absl::flat_hash_set<Entry, Keys, Keys> rest_;
};

}  // namespace coco::internal

#endif  // COCO_CORE_INTERNAL_MEMORY_INTERN_TABLE_H_
