#include "coco/ir/edit/outline.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/structure/copier.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/graph/verifier.h"

namespace coco {
namespace {

using OpsToMove = absl::flat_hash_set<const Op*>;

// The ops of the block from the first of `members` to the last. It looks both ways from one of
// them.
std::vector<Op*> stretch_of(Op* start, const OpsToMove& members) {
  Op* first = start;
  Op* last = start;
  size_t found = 1;
  for (Op *back = start->prev(), *ahead = start->next(); found < members.size();) {
    if (members.contains(back)) first = back;
    if (members.contains(ahead)) last = ahead;
    found += members.count(back) + members.count(ahead);
    back = back ? back->prev() : nullptr;
    ahead = ahead ? ahead->next() : nullptr;
  }
  std::vector<Op*> stretch = {first};
  while (stretch.back() != last) stretch.push_back(stretch.back()->next());
  return stretch;
}

// The other ops of the stretch that must follow the call, in order.
absl::StatusOr<std::vector<Op*>> find_followers(const std::vector<Op*>& stretch,
                                                const OpsToMove& members) {
  std::vector<Op*> followers;
  absl::flat_hash_set<const Op*> is_follower;
  const Op* last_effect = nullptr;
  for (Op* op : stretch) {
    std::vector<const Op*> needs;
    for (const Value* value : values_read_by(op)) needs.push_back(value->producer());
    if (!is_free_of_effects(op)) needs.push_back(std::exchange(last_effect, op));
    for (const Op* needed : needs) {
      if (members.contains(op) && is_follower.contains(needed)) {
        return error_at(
            op, error("outlining it would make a cycle, since it must follow ", describe(needed),
                      ", which stays and must follow another of the ops"));
      }
      const bool follows = members.contains(needed) || is_follower.contains(needed);
      if (follows && !members.contains(op) && is_follower.insert(op).second)
        followers.push_back(op);
    }
  }
  return followers;
}

bool is_read_outside(const Value* value, const OpsToMove& members) {
  return std::any_of(value->uses().begin(), value->uses().end(), [&](const Use* use) {
    const Op* reader = use->user() ? use->user() : use->output_of()->parent();
    while (reader && reader->parent() && reader->parent() != value->block())
      reader = reader->parent()->parent();
    return !members.contains(reader);
  });
}

// Inputs need names of their own, and so do outputs. Other values may share them.
std::string name_once(const Value* value, absl::flat_hash_set<std::string>& taken) {
  return taken.insert(value->name()).second ? value->name() : "";
}

// The function, and the values of the graph that it stands between.
struct Extraction {
  std::unique_ptr<Graph> function;
  std::vector<Value*> arguments;
  std::vector<Value*> results;
  std::vector<Op*> copied_constants;
};

Extraction copy_to_function(const std::vector<Op*>& ops, const OpsToMove& members,
                            const std::string& name) {
  Extraction made{std::make_unique<Graph>(name), {}, {}, {}};
  Graph& function = *made.function;
  absl::flat_hash_set<std::string> names;
  internal::Copier copier(function.manager(), [&](const Value* value) {
    auto* outer = const_cast<Value*>(value);
    if (isa<Constant>(value->producer())) {
      function.body()->append(copier.copy(made.copied_constants.emplace_back(outer->producer())));
      return function.body()->back()->result();
    }
    made.arguments.push_back(outer);
    return function.add_input(name_once(value, names), value->type());
  });
  for (const Op* op : ops) function.body()->append(copier.copy(op));
  names.clear();
  for (Op* op : ops) {
    for (Value* result : op->results()) {
      if (!is_read_outside(result, members)) continue;
      made.results.push_back(result);
      function.add_output(name_once(result, names), copier.mapped(result));
    }
  }
  return made;
}

// The places of all, and the metadata that all share.
void note_origin(const std::vector<Op*>& ops, Call* call) {
  std::vector<Location> locations;
  std::optional<Metadata> shared;
  for (const Op* op : ops) {
    locations.push_back(op->location());
    if (!shared) shared = op->metadata();
    const auto is_unshared = [&](const auto& entry) {
      const std::string* value = find_metadata(op->metadata(), entry.first);
      return !value || *value != entry.second;
    };
    shared->erase(std::remove_if(shared->begin(), shared->end(), is_unshared), shared->end());
  }
  call->set_location(Location::fuse(locations));
  call->set_metadata(*std::move(shared));
}

}  // namespace

absl::StatusOr<Outlined> outline(Graph& graph, absl::Span<Op* const> ops, std::string name) {
  if (ops.empty()) return error("there are no ops to outline");
  if (name.empty()) return error("a function needs a name");
  for (const Op* op : ops) {
    COCO_CHECK(op && &op->manager() == &graph.manager(), "outline",
               "an op is null, or of another graph");
    if (!op->parent() || op->parent() != ops[0]->parent())
      return error_at(op, error("it is detached, or not in the block of the first op"));
  }
  const OpsToMove members(ops.begin(), ops.end());
  const std::vector<Op*> stretch = stretch_of(ops[0], members);
  COCO_ASSIGN_OR_RETURN(const std::vector<Op*> followers, find_followers(stretch, members));
  std::vector<Op*> in_order;
  std::copy_if(stretch.begin(), stretch.end(), std::back_inserter(in_order),
               [&](const Op* op) { return members.contains(op); });
  Extraction made = copy_to_function(in_order, members, name);
  made.function->set_metadata(graph.metadata());
  COCO_RETURN_IF_ERROR(verify(*made.function));

  Call::Attributes signature{std::move(name), {}, {}};
  for (const Value* argument : made.arguments) signature.inputs.push_back(argument->type());
  for (const Value* result : made.results) signature.outputs.push_back(result->type());
  OpManager& manager = graph.manager();
  Block* block = ops[0]->parent();
  auto* call = manager.create<Call>(made.arguments, signature);
  note_origin(in_order, call);
  block->insert_after(in_order.back(), call);
  for (auto follower = followers.rbegin(); follower != followers.rend(); ++follower)
    block->move_after(call, *follower);
  for (Value* result : made.results) {
    Value* heir = call->add_result(result->type());
    inherit_notes(heir, result);
    result->replace_all_uses_with(heir);
  }
  for (auto op = in_order.rbegin(); op != in_order.rend(); ++op) manager.erase(*op);
  for (Op* constant : made.copied_constants) {
    if (!constant->has_uses()) manager.erase(constant);
  }
  return Outlined{std::move(made.function), call};
}

}  // namespace coco
