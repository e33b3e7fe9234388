// A search for offsets within a given capacity.
//
// It builds from the bottom up. Each buffer has a lowest offset that is still open to it, and the
// floor of a section is the least of those. At a valley of the floors, either one of the buffers
// there lies on the floor, which lifts all that meet it, or none does, which lifts them. A section
// fails once its floor and what is left to place exceed the capacity.
#ifndef COCO_IR_MEMORY_INTERNAL_PACKING_SEARCH_H_
#define COCO_IR_MEMORY_INTERNAL_PACKING_SEARCH_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "coco/ir/memory/internal/packing/sections.h"

namespace coco::memory {

class Search {
 public:
  enum class Outcome : uint8_t { kFound, kImpossible, kGaveUp };

  // It takes time and memory in proportion to all the buffers' lengths, in sections.
  Search(const Sections& sections, int64_t max_steps);

  // Starts afresh, but remembers where earlier runs failed. `round` sets the order of the buffers.
  Outcome run(int64_t capacity, int64_t max_failures, int64_t round);

  // After kFound.
  const std::vector<int64_t>& offsets() const { return offsets_; }
  bool has_steps_left() const { return steps_left_ > 0; }

 private:
  // Some sections in a row. It is empty at first.
  struct Stretch {
    void include(int64_t from, int64_t to) {
      start = std::min(start, from);
      end = std::max(end, to);
    }

    int64_t start = kMaxBytes;
    int64_t end = 0;
  };

  struct Choice {
    int64_t section;
    std::vector<size_t> candidates;  // The buffers that may lie on its floor, best first.
    size_t trail_size;               // Before it.
    size_t tried = 0;                // After the candidates, it tries having none of them.
    Stretch blamed{};                // For the failures of those that it has tried.
    Stretch touched{};               // By the buffers that the last of them moved.
  };

  void rank_buffers(int64_t round);
  std::optional<int64_t> tightest_valley();
  std::optional<int64_t> tightest_valley(int64_t start, int64_t end);
  Choice choice_at(int64_t section);
  bool try_next(Choice& choice);
  bool place(size_t buffer);
  bool lift_off_floor(const Choice& choice);
  bool lift(size_t buffer, int64_t height);
  bool update_floors();
  bool fail_at(int64_t section);
  void undo(size_t trail_size);

  const std::vector<size_t>& live_in(int64_t section) {
    steps_left_ -= static_cast<int64_t>(live_[section].size());
    return live_[section];
  }
  void set(int64_t& variable, int64_t value) {
    trail_.emplace_back(&variable, std::exchange(variable, value));
  }

  const std::vector<BufferRequest>& buffers_;
  std::vector<std::vector<size_t>> live_;  // For each section.
  int64_t steps_left_;
  int64_t capacity_ = 0;
  std::mt19937 random_;
  std::vector<double> merits_;     // For each buffer.
  std::vector<int64_t> failures_;  // For each section, with older runs counting for less.
  std::vector<int64_t> offsets_;

  // The state, and the old values of whatever has changed in it.
  std::vector<int64_t> lowest_;  // For each buffer. It is kMaxBytes once that is placed.
  std::vector<int64_t> floors_;
  std::vector<int64_t> loads_;  // Of the buffers that are left.
  int64_t first_open_ = 0;      // The sections before it have none left.
  std::vector<std::pair<int64_t*, int64_t>> trail_;

  Stretch stale_;     // Its floors are out of date.
  Stretch conflict_;  // The buffers that are live in it cannot all be placed.
};

}  // namespace coco::memory

#endif  // COCO_IR_MEMORY_INTERNAL_PACKING_SEARCH_H_
