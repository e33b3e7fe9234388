#include "coco/ir/memory/internal/packing/search.h"

#include <tuple>

namespace coco::memory {

// NOLINTNEXTLINE(*-random-generator-seed): the packing must repeat.
Search::Search(const Sections& sections, int64_t max_steps)
    : buffers_(sections.buffers),
      live_(sections.size()),
      steps_left_(max_steps),
      merits_(buffers_.size()),
      failures_(sections.size()),
      offsets_(buffers_.size()),
      floors_(sections.size(), kMaxBytes),
      loads_(sections.loads) {
  lowest_.reserve(buffers_.size());
  for (size_t i = 0; i < buffers_.size(); ++i) {
    lowest_.push_back(buffers_[i].fixed_offset.value_or(0));
    for (int64_t section = buffers_[i].start; section < buffers_[i].end; ++section)
      live_[section].push_back(i);
  }
}

Search::Outcome Search::run(int64_t capacity, int64_t max_failures, int64_t round) {
  constexpr size_t kLongestTrail = 1 << 22;  // It bounds the memory.
  undo(0);
  capacity_ = capacity;
  rank_buffers(round);
  for (int64_t& count : failures_) count /= 2;
  stale_.include(0, static_cast<int64_t>(floors_.size()));

  std::vector<Choice> choices;
  for (bool holds = update_floors();; holds = try_next(choices.back())) {
    if (!has_steps_left() || trail_.size() > kLongestTrail) return Outcome::kGaveUp;
    if (holds) {
      const std::optional<int64_t> section = tightest_valley();
      if (!section) return Outcome::kFound;
      choices.push_back(choice_at(*section));
      continue;
    }
    if (--max_failures < 0) return Outcome::kGaveUp;
    // Goes back to the last choice that had a part in the conflict, and has more to try.
    for (;; choices.pop_back()) {
      if (choices.empty()) return Outcome::kImpossible;
      Choice& choice = choices.back();
      undo(choice.trail_size);
      if (choice.touched.start >= conflict_.end || conflict_.start >= choice.touched.end) continue;
      choice.blamed.include(conflict_.start, conflict_.end);
      if (choice.tried <= choice.candidates.size()) break;
      conflict_ = choice.blamed;
    }
  }
}

// No one order suits every problem, so rounds go by length, by area and by size in turn. Here and
// below, no product is added to, since a fused multiply-add would give some machines another plan.
void Search::rank_buffers(int64_t round) {
  for (size_t i = 0; i < buffers_.size(); ++i) {
    const auto length =
        static_cast<double>(round % 3 == 2 ? 1 : buffers_[i].end - buffers_[i].start);
    const auto size = static_cast<double>(round % 3 == 0 ? 1 : buffers_[i].size);
    merits_[i] = length * size * static_cast<double>(1000 + random_() % 300);
  }
  steps_left_ -= 8 * static_cast<int64_t>(buffers_.size());
}

// It looks near the first open section, so that a choice costs no more in a long graph.
std::optional<int64_t> Search::tightest_valley() {
  const auto count = static_cast<int64_t>(floors_.size());
  int64_t first = first_open_;
  while (first < count && floors_[first] == kMaxBytes) ++first;
  set(first_open_, first);
  for (int64_t width = count > 4096 ? 32 : 256;; width *= 2) {
    const std::optional<int64_t> section = tightest_valley(first, std::min(first + width, count));
    if (section || first + width >= count) return section;
  }
}

// The likeliest to fail: it has few candidates and little room, or has failed often.
std::optional<int64_t> Search::tightest_valley(int64_t start, int64_t end) {
  std::optional<int64_t> tightest;
  double least_freedom = 0;
  steps_left_ -= end - start;
  for (int64_t left = start, right = start; left < end; left = right) {
    const int64_t floor = floors_[left];
    while (right < end && floors_[right] == floor) ++right;
    if (floor == kMaxBytes || (left > start && floors_[left - 1] < floor) ||
        (right < end && floors_[right] < floor))
      continue;
    for (int64_t section = left; section < right; ++section) {
      int64_t candidates = 0;
      bool reaches_out = false;
      for (const size_t buffer : live_in(section)) {
        if (lowest_[buffer] != floor) continue;
        ++candidates;
        reaches_out |= buffers_[buffer].end > end;
      }
      const int64_t room = capacity_ - floor - loads_[section] + capacity_ / 128 + 1;
      const double freedom = static_cast<double>(candidates) * static_cast<double>(room) /
                             static_cast<double>(failures_[section] + 1);
      if (reaches_out || (tightest && freedom >= least_freedom)) continue;
      tightest = section;
      least_freedom = freedom;
    }
  }
  return tightest;
}

Search::Choice Search::choice_at(int64_t section) {
  std::vector<size_t> candidates;
  for (const size_t buffer : live_in(section)) {
    if (lowest_[buffer] == floors_[section]) candidates.push_back(buffer);
  }
  std::sort(candidates.begin(), candidates.end(),
            [&](size_t a, size_t b) { return std::tie(merits_[a], b) > std::tie(merits_[b], a); });
  steps_left_ -= 8 * static_cast<int64_t>(candidates.size());
  return {section, std::move(candidates), trail_.size(), 0, {section, section + 1}};
}

bool Search::try_next(Choice& choice) {
  const auto traits = [&](size_t i) {
    const BufferRequest& buffer = buffers_[choice.candidates[i]];
    return std::tie(buffer.size, buffer.start, buffer.end, buffer.alignment, buffer.fixed_offset);
  };
  const auto has_tried_twin = [&](size_t i) {
    steps_left_ -= static_cast<int64_t>(i);
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (traits(earlier) == traits(i)) return true;
    }
    return false;
  };
  const size_t count = choice.candidates.size();
  while (choice.tried < count && has_tried_twin(choice.tried)) ++choice.tried;
  const size_t next = choice.tried++;
  stale_ = {};
  const bool holds = next < count ? place(choice.candidates[next]) : lift_off_floor(choice);
  choice.touched = stale_;
  return holds && update_floors();
}

bool Search::place(size_t buffer) {
  const BufferRequest& own = buffers_[buffer];
  offsets_[buffer] = lowest_[buffer];
  set(lowest_[buffer], kMaxBytes);
  stale_.include(own.start, own.end);
  for (int64_t section = own.start; section < own.end; ++section) {
    set(loads_[section], loads_[section] - own.size);
    for (const size_t other : live_in(section)) {
      if (!lift(other, offsets_[buffer] + own.size)) return false;
    }
  }
  return true;
}

// The lowest of the candidates must then rest on some other buffer that it meets.
bool Search::lift_off_floor(const Choice& choice) {
  const int64_t floor = floors_[choice.section];
  Stretch reach;
  for (const size_t buffer : choice.candidates)
    reach.include(buffers_[buffer].start, buffers_[buffer].end);
  int64_t height = kMaxBytes;
  for (int64_t section = reach.start; section < reach.end; ++section) {
    for (const size_t other : live_in(section)) {
      const BufferRequest& own = buffers_[other];
      if (lowest_[other] > floor || own.start > choice.section || own.end <= choice.section)
        height = std::min(height, lowest_[other] + own.size);
    }
  }
  height = std::min(height, capacity_);  // Which leaves no room.
  return std::all_of(choice.candidates.begin(), choice.candidates.end(),
                     [&](size_t buffer) { return lift(buffer, height); });
}

bool Search::lift(size_t buffer, int64_t height) {
  if (lowest_[buffer] >= height) return true;
  const BufferRequest& own = buffers_[buffer];
  set(lowest_[buffer], align_up(height, own.alignment));
  stale_.include(own.start, own.end);
  return (!own.fixed_offset && lowest_[buffer] + own.size <= capacity_) || fail_at(own.start);
}

bool Search::update_floors() {
  for (int64_t section = stale_.start; section < stale_.end; ++section) {
    int64_t floor = kMaxBytes;
    for (const size_t buffer : live_in(section)) floor = std::min(floor, lowest_[buffer]);
    if (floor != floors_[section]) set(floors_[section], floor);
    if (floor != kMaxBytes && floor + loads_[section] > capacity_) return fail_at(section);
  }
  return true;
}

bool Search::fail_at(int64_t section) {
  ++failures_[section];
  conflict_ = {section, section + 1};
  return false;
}

void Search::undo(size_t trail_size) {
  for (; trail_.size() > trail_size; trail_.pop_back()) *trail_.back().first = trail_.back().second;
}

}  // namespace coco::memory
