#include "coco/ir/lower/partition.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/graph/side_table.h"
#include "coco/ir/graph/verifier.h"

namespace coco {
namespace {

bool accepts_whole(const Target& target, const Op* op) {
  bool accepts = target.accepts(op);
  for (const Block* block : op->blocks())
    walk(block, [&](const Op* inner) { accepts = accepts && target.accepts(inner); });
  return accepts;
}

class Partitioner {
 public:
  struct Piece {
    size_t target;
    std::vector<size_t> tasks;
  };

  explicit Partitioner(absl::Span<const Target> targets) : targets_(targets) {}

  absl::Status add_tasks(Graph& graph) {
    OpMap<size_t> places(graph);
    std::optional<size_t> last_effect;
    for (Op* op : graph.body()->ops()) {
      if (isa<Constant>(op)) continue;
      const size_t place = places[op] = tasks_.size();
      const auto accepts = [&](const Target& target) { return accepts_whole(target, op); };
      const size_t target =
          std::find_if(targets_.begin(), targets_.end(), accepts) - targets_.begin();
      if (target == targets_.size())
        return error_at(op, error("no target accepts it and all that is inside it"));
      tasks_.push_back({op, target});
      for (const Value* value : values_read_by(op)) {
        if (value->producer() && !constant_of(value)) add_need(place, places.at(value->producer()));
      }
      if (is_free_of_effects(op)) continue;
      if (last_effect) add_need(place, *last_effect);
      last_effect = place;
    }
    return absl::OkStatus();
  }

  // Giving an island away can change the other pieces, though seldom so that one becomes an island.
  std::vector<Piece> run(size_t min_ops) {
    constexpr size_t kMostRounds = 8;
    std::vector<Piece> pieces = fewest_pieces();
    for (size_t round = 0;
         round < kMostRounds * targets_.size() && give_away_islands(pieces, min_ops); ++round)
      pieces = fewest_pieces();
    return pieces;
  }

  Op* op(size_t task) const { return tasks_[task].op; }

 private:
  struct Task {
    Op* op;
    size_t target;
    size_t needs = 0;
    absl::InlinedVector<size_t, 2> followers{};
  };

  void add_need(size_t task, size_t needed) {
    ++tasks_[task].needs;
    tasks_[needed].followers.push_back(task);
  }

  // A target runs all that it can, and then the best one that has something to run takes over.
  std::vector<Piece> schedule(size_t first_target) const {
    std::vector<std::vector<size_t>> ready(targets_.size());
    std::vector<size_t> waiting(tasks_.size());
    for (size_t task = 0; task < tasks_.size(); ++task) {
      waiting[task] = tasks_[task].needs;
      if (waiting[task] == 0) ready[tasks_[task].target].push_back(task);
    }
    std::vector<Piece> pieces;
    const auto has_work = [](const std::vector<size_t>& tasks) { return !tasks.empty(); };
    for (size_t target = first_target; target < ready.size();
         target = std::find_if(ready.begin(), ready.end(), has_work) - ready.begin()) {
      std::vector<size_t>& own = ready[target];
      for (size_t done = 0; done < own.size();) {  // It grows meanwhile.
        for (const size_t follower : tasks_[own[done++]].followers) {
          if (--waiting[follower] == 0) ready[tasks_[follower].target].push_back(follower);
        }
      }
      if (!own.empty()) pieces.push_back({target, std::exchange(own, {})});
    }
    return pieces;
  }

  // With two targets, there is no way with fewer.
  std::vector<Piece> fewest_pieces() const {
    std::vector<Piece> fewest = schedule(0);
    for (size_t first = 1; first < targets_.size(); ++first) {
      if (std::vector<Piece> pieces = schedule(first); pieces.size() < fewest.size())
        fewest = std::move(pieces);
    }
    return fewest;
  }

  // Only those of the best target that has any, since they may make a later target's larger.
  bool give_away_islands(const std::vector<Piece>& pieces, size_t min_ops) {
    bool has_given = false;
    for (size_t giver = 0; giver < targets_.size() && !has_given; ++giver) {
      for (const Piece& piece : pieces) {
        if (piece.target != giver || piece.tasks.size() >= min_ops) continue;
        const auto accepts_all = [&](const Target& target) {
          return std::all_of(piece.tasks.begin(), piece.tasks.end(),
                             [&](size_t task) { return accepts_whole(target, op(task)); });
        };
        const auto* taker = std::find_if(targets_.begin() + giver + 1, targets_.end(), accepts_all);
        if (taker == targets_.end()) continue;
        for (const size_t task : piece.tasks) tasks_[task].target = taker - targets_.begin();
        has_given = true;
      }
    }
    return has_given;
  }

  absl::Span<const Target> targets_;
  std::vector<Task> tasks_;
};

// "chip_0", "chip_1" and so on, but for the names that the graph calls already.
class FunctionNames {
 public:
  explicit FunctionNames(const Graph& graph) {
    walk(graph.body(), [&](const Op* op) {
      if (const auto* call = dyn_cast<Call>(op)) taken_.insert(call->attributes().callee);
    });
  }

  std::string next_for(const Target& target) {
    std::string stem = target.name();
    std::replace_if(stem.begin(), stem.end(), [](char c) { return !absl::ascii_isalnum(c); }, '_');
    for (size_t& count = counts_[stem];;) {
      std::string name = absl::StrCat(stem, "_", count++);
      if (taken_.insert(name).second) return name;
    }
  }

 private:
  absl::flat_hash_set<std::string> taken_;
  absl::flat_hash_map<std::string, size_t> counts_;
};

}  // namespace

absl::StatusOr<std::vector<Outlined>> partition(Graph& graph, absl::Span<const Target> targets,
                                                const PartitionOptions& options) {
  COCO_CHECK(!targets.empty(), "partition", "there is no target");
  COCO_RETURN_IF_ERROR(verify(graph));
  Partitioner partitioner(targets);
  COCO_RETURN_IF_ERROR(partitioner.add_tasks(graph));
  const std::vector<Partitioner::Piece> pieces = partitioner.run(options.min_ops);

  FunctionNames names(graph);
  std::vector<OpGroup> groups;
  for (const Partitioner::Piece& piece : pieces) {
    OpGroup& group = groups.emplace_back(OpGroup{{}, names.next_for(targets[piece.target])});
    for (const size_t task : piece.tasks) group.ops.push_back(partitioner.op(task));
  }
  COCO_ASSIGN_OR_RETURN(std::vector<Outlined> outlined, outline(graph, groups));
  for (size_t i = 0; i < outlined.size(); ++i) {
    Call::Attributes attributes = outlined[i].call->attributes();
    attributes.target = targets[pieces[i].target].name();
    outlined[i].call->set_attributes(std::move(attributes));
    // A note of the partition that an op was once inlined from no longer holds.
    erase_metadata(outlined[i].call, kTargetKey);
    walk(outlined[i].function->body(), [](Op* op) { erase_metadata(op, kTargetKey); });
  }
  return outlined;
}

}  // namespace coco
