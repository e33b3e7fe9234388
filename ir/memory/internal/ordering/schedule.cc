#include "coco/ir/memory/internal/ordering/schedule.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <utility>

#include "absl/container/flat_hash_set.h"

namespace coco::memory {
namespace {

// What is live while tasks are run and taken back.
class Ledger {
 public:
  struct Cost {
    int64_t during;  // All that is live while the task runs.
    int64_t growth;  // From before it to after it.
  };

  explicit Ledger(const Problem& problem) : problem_(problem) {
    readers_.reserve(problem.tensors.size());
    for (const Problem::Tensor& tensor : problem.tensors)
      readers_.push_back(tensor.is_kept ? 1 : 0);
    for (const Task& task : problem.tasks) {
      for (const size_t tensor : task.reads) ++readers_[tensor];
    }
    for (size_t input = 0; input < problem.inputs; ++input) {
      at_start_ += size_of(input);
      live_ += readers_[input] > 0 ? size_of(input) : 0;
    }
  }

  int64_t at_start() const { return at_start_; }

  Cost cost_of(const Task& task) const {
    const auto is_last_read = [&](size_t tensor) { return readers_[tensor] == 1; };
    const bool is_in_place =
        std::any_of(task.overwritable.begin(), task.overwritable.end(), is_last_read);
    Cost cost{live_ + task.scratch, 0};
    for (const size_t tensor : task.writes) {
      cost.during += is_in_place ? 0 : size_of(tensor);
      cost.growth += readers_[tensor] > 0 ? size_of(tensor) : 0;
    }
    for (const size_t tensor : task.reads)
      cost.growth -= is_last_read(tensor) ? size_of(tensor) : 0;
    return cost;
  }

  void run(const Task& task) {
    live_ += cost_of(task).growth;
    for (const size_t tensor : task.reads) --readers_[tensor];
  }
  void take_back(const Task& task) {
    for (const size_t tensor : task.reads) ++readers_[tensor];
    live_ -= cost_of(task).growth;
  }

 private:
  int64_t size_of(size_t tensor) const { return problem_.tensors[tensor].size; }

  const Problem& problem_;
  std::vector<size_t> readers_;  // That have yet to run. The end is one, for what is kept.
  int64_t at_start_ = 0;
  int64_t live_ = 0;
};

Schedule schedule_of(const Problem& problem, std::vector<size_t> order) {
  Ledger ledger(problem);
  int64_t peak = ledger.at_start();
  for (const size_t task : order) {
    peak = std::max(peak, ledger.cost_of(problem.tasks[task]).during);
    ledger.run(problem.tasks[task]);
  }
  return {std::move(order), peak};
}

// Each task comes just after what it needs, with the longest chain first. That finishes one branch
// before it starts another, however many there are.
std::vector<size_t> depth_first_order(const Problem& problem) {
  const size_t count = problem.tasks.size();
  std::vector<size_t> depths(count);
  std::vector<bool> is_followed(count);
  for (size_t task = 0; task < count; ++task) {
    for (const size_t earlier : problem.tasks[task].follows) {
      depths[task] = std::max(depths[task], depths[earlier] + 1);
      is_followed[earlier] = true;
    }
  }
  std::vector<std::pair<size_t, bool>> stack;  // A task, and whether what it needs is above it.
  for (size_t task = count; task-- > 0;) {
    if (!is_followed[task]) stack.emplace_back(task, false);
  }
  std::vector<size_t> order;
  std::vector<bool> is_seen(count);
  while (!stack.empty()) {
    const auto [task, is_opened] = stack.back();
    stack.pop_back();
    if (is_opened) order.push_back(task);
    if (is_seen[task]) continue;
    is_seen[task] = true;
    stack.emplace_back(task, true);
    Task::Indices needs = problem.tasks[task].follows;
    std::sort(needs.begin(), needs.end(), [&](size_t a, size_t b) {
      return std::pair(depths[a], b) < std::pair(depths[b], a);
    });
    for (const size_t earlier : needs) stack.emplace_back(earlier, false);
  }
  return order;
}

// Looks for an order within a limit, depth first. What is live depends only on which tasks have
// run, so it visits each such set once.
class OrderSearch {
 public:
  // It prefers tasks that are early in `guide`.
  OrderSearch(const Problem& problem, std::vector<size_t> guide, int64_t& steps_left)
      : problem_(problem),
        ledger_(problem),
        guide_(std::move(guide)),
        nodes_(guide_.size()),
        steps_left_(steps_left) {
    std::vector<size_t> ranks(guide_.size());
    for (size_t rank = 0; rank < guide_.size(); ++rank) ranks[guide_[rank]] = rank;
    std::mt19937_64 random;  // NOLINT(*-random-generator-seed): the order must repeat.
    for (size_t rank = 0; rank < guide_.size(); ++rank) {
      nodes_[rank].key = random();
      nodes_[rank].waits_for = task_at(rank).follows.size();
      if (nodes_[rank].waits_for == 0) ready_.insert(rank);
      for (const size_t earlier : task_at(rank).follows)
        nodes_[ranks[earlier]].followers.push_back(rank);
    }
  }

  std::optional<std::vector<size_t>> find_within(int64_t limit, int64_t max_steps) {
    const int64_t stop = std::max<int64_t>(steps_left_ - max_steps, 0);
    while (!path_.empty()) take_back();
    visited_.clear();
    while (path_.size() < guide_.size()) {
      if (steps_left_ <= stop) return std::nullopt;
      if (const std::optional<size_t> next = choose(limit)) {
        run(*next);
      } else if (path_.empty()) {
        return std::nullopt;
      } else {
        take_back();
      }
    }
    std::vector<size_t> order = path_;
    for (size_t& rank : order) rank = guide_[rank];
    return order;
  }

 private:
  // A task, under its rank in the guide.
  struct Node {
    uint64_t key;  // Those of a set of tasks, combined, stand for the set.
    size_t waits_for;
    Task::Indices followers;
  };

  const Task& task_at(size_t rank) const { return problem_.tasks[guide_[rank]]; }

  // A task that fits and leaves no more live is never better put off, so then there is no choice.
  std::optional<size_t> choose(int64_t limit) {
    constexpr int kMostConsidered = 32;
    std::optional<size_t> first;
    int considered = 0;
    for (auto rank = ready_.begin(); rank != ready_.end() && considered++ < kMostConsidered;
         ++rank) {
      const Task& task = task_at(*rank);
      steps_left_ -= static_cast<int64_t>(1 + task.reads.size() + task.writes.size());
      const Ledger::Cost cost = ledger_.cost_of(task);
      if (cost.during > limit || (first && cost.growth > 0)) continue;
      const bool is_new = !visited_.contains(done_ ^ nodes_[*rank].key);
      if (cost.growth <= 0) return is_new ? std::optional(*rank) : std::nullopt;
      if (is_new) first = *rank;
    }
    return first;
  }

  void run(size_t rank) {
    steps_left_ -= static_cast<int64_t>(16 + nodes_[rank].followers.size());
    ledger_.run(task_at(rank));
    path_.push_back(rank);
    visited_.insert(done_ ^= nodes_[rank].key);
    ready_.erase(rank);
    for (const size_t follower : nodes_[rank].followers) {
      if (--nodes_[follower].waits_for == 0) ready_.insert(follower);
    }
  }

  void take_back() {
    const size_t rank = path_.back();
    path_.pop_back();
    ledger_.take_back(task_at(rank));
    done_ ^= nodes_[rank].key;
    ready_.insert(rank);
    for (const size_t follower : nodes_[rank].followers) {
      if (nodes_[follower].waits_for++ == 0) ready_.erase(follower);
    }
  }

  const Problem& problem_;
  Ledger ledger_;
  const std::vector<size_t> guide_;
  std::vector<Node> nodes_;
  int64_t& steps_left_;
  std::set<size_t> ready_;
  std::vector<size_t> path_;
  uint64_t done_ = 0;
  absl::flat_hash_set<uint64_t> visited_;
};

// Each task needs its own tensors, whatever else is live.
int64_t least_peak(const Problem& problem) {
  int64_t least = Ledger(problem).at_start();
  for (const Task& task : problem.tasks) {
    int64_t bytes = task.scratch;
    for (const size_t tensor : task.reads) bytes += problem.tensors[tensor].size;
    for (const size_t tensor : task.writes)
      bytes += task.overwritable.empty() ? problem.tensors[tensor].size : 0;
    least = std::max(least, bytes);
  }
  return least;
}

}  // namespace

Schedule find_schedule(const Problem& problem, int64_t& steps_left) {
  std::vector<size_t> given(problem.tasks.size());
  std::iota(given.begin(), given.end(), 0);
  Schedule best = schedule_of(problem, std::move(given));
  int64_t low = least_peak(problem);
  if (best.peak == low) return best;
  if (Schedule deep = schedule_of(problem, depth_first_order(problem)); deep.peak < best.peak)
    best = std::move(deep);

  // Most often nothing is better, which one search shows. Otherwise it halves the gap.
  OrderSearch search(problem, best.order, steps_left);
  for (int64_t limit = best.peak - 1; low < best.peak; limit = low + (best.peak - 1 - low) / 2) {
    if (std::optional<std::vector<size_t>> order = search.find_within(limit, steps_left / 3)) {
      best = schedule_of(problem, *std::move(order));
    } else {
      low = limit + 1;
    }
  }
  return best;
}

}  // namespace coco::memory
