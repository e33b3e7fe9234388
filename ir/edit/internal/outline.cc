#include "coco/ir/edit/outline.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/edit/internal/reordering.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/structure/copier.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/reads.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ops/internal/scales.h"

namespace coco {
namespace {

// The index of each op's group.
using Membership = absl::flat_hash_map<const Op*, size_t>;

absl::StatusOr<Membership> membership_of(const Graph& graph, absl::Span<const OpGroup> groups) {
  Membership members;
  absl::flat_hash_set<absl::string_view> names;
  for (size_t i = 0; i < groups.size(); ++i) {
    const auto& [ops, name] = groups[i];
    if (name.empty()) return error("a function needs a name");
    if (ops.empty()) return error("there are no ops to outline as ", internal::quote(name));
    if (!names.insert(name).second) return error("two groups are named ", internal::quote(name));
    for (const Op* op : ops) {
      COCO_CHECK(op && &op->manager() == &graph.manager(), "outline",
                 "an op is null, or of another graph");
      if (!op->parent() || op->parent() != groups[0].ops[0]->parent())
        return error_at(op, error("it is detached, or not in the block of the first op"));
      if (const size_t group = members.try_emplace(op, i).first->second; group != i) {
        return error_at(op, error("it is in both ", internal::quote(groups[group].name), " and ",
                                  internal::quote(name)));
      }
    }
  }
  return members;
}

// The ops of the block from the first member to the last. It looks both ways from one of them.
std::vector<Op*> stretch_of(Op* start, const Membership& members) {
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

bool is_read_outside(const Value* value, const Membership& members) {
  const size_t own_group = members.at(value->producer());
  return std::any_of(value->uses().begin(), value->uses().end(), [&](const Use* use) {
    const Op* reader = use->user() ? use->user() : use->output_of()->parent();
    while (reader && reader->parent() && reader->parent() != value->block())
      reader = reader->parent()->parent();
    const auto member = members.find(reader);
    return member == members.end() || member->second != own_group;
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

Extraction copy_to_function(const std::vector<Op*>& ops, const Membership& members,
                            const std::string& name) {
  Extraction made{std::make_unique<Graph>(name), {}, {}, {}};
  Graph& function = *made.function;
  absl::flat_hash_set<std::string> names;
  internal::Copier copier(function.manager(), [&](const Value* value) {
    auto* outer = const_cast<Value*>(value);
    if (isa<Constant>(value->producer()) && !members.contains(value->producer())) {
      function.body()->append(copier.copy(made.copied_constants.emplace_back(outer->producer())));
      return function.body()->back()->result();
    }
    made.arguments.push_back(outer);
    Value* input = function.add_input(name_once(value, names), value->type());
    internal::note_known_quantization(input, value);
    return input;
  });
  for (const Op* op : ops) function.body()->append(copier.copy(op));
  names.clear();
  for (Op* op : ops) {
    for (Value* result : op->results()) {
      if (!is_read_outside(result, members)) continue;
      made.results.push_back(result);
      function.add_output(name_once(result, names), copier.mapped(result));
      internal::note_known_quantization(copier.mapped(result), result);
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

// It goes after the ops, and has no results yet.
Call* add_call(const std::vector<Op*>& ops, const Extraction& made) {
  Call::Attributes signature{made.function->name(), {}, {}};
  for (const Value* argument : made.arguments) signature.inputs.push_back(argument->type());
  for (const Value* result : made.results) signature.outputs.push_back(result->type());
  auto* call = ops.back()->manager().create<Call>(made.arguments, signature);
  note_origin(ops, call);
  ops.back()->parent()->insert_after(ops.back(), call);
  return call;
}

// The groups stand in order. Every call is made before a value is replaced, since one group's
// arguments may be another's results.
std::vector<Outlined> replace_with_calls(OpManager& manager,
                                         const std::vector<std::vector<Op*>>& groups,
                                         std::vector<Extraction> made) {
  std::vector<Outlined> outlined(groups.size());
  for (size_t i = 0; i < groups.size(); ++i) outlined[i].call = add_call(groups[i], made[i]);
  for (size_t i = 0; i < groups.size(); ++i) {
    outlined[i].function = std::move(made[i].function);
    for (Value* result : made[i].results) {
      Value* heir = outlined[i].call->add_result(result->type());
      inherit_notes(heir, result);
      result->replace_all_uses_with(heir);
    }
    for (auto op = groups[i].rbegin(); op != groups[i].rend(); ++op) manager.erase(*op);
    for (Op* constant : made[i].copied_constants) {
      if (!constant->has_uses()) manager.erase(constant);
    }
  }
  return outlined;
}

}  // namespace

absl::StatusOr<std::vector<Outlined>> outline(Graph& graph, absl::Span<const OpGroup> groups) {
  if (groups.empty()) return std::vector<Outlined>();
  COCO_ASSIGN_OR_RETURN(const Membership members, membership_of(graph, groups));
  const std::vector<Op*> stretch = stretch_of(groups[0].ops[0], members);
  std::vector<std::vector<Op*>> in_order(groups.size());
  for (Op* op : stretch) {
    if (const auto member = members.find(op); member != members.end())
      in_order[member->second].push_back(op);
  }
  std::vector<Extraction> made;
  for (size_t i = 0; i < groups.size(); ++i) {
    Graph& function =
        *made.emplace_back(copy_to_function(in_order[i], members, groups[i].name)).function;
    function.set_metadata(graph.metadata());
    COCO_RETURN_IF_ERROR(verify(function));
  }
  if (const auto cycle = internal::reorder(stretch, in_order)) {
    return error_at(
        cycle->op,
        error("outlining it would make a cycle, since it must follow ", describe(cycle->needed),
              ", which must follow another op of its group; split the group there"));
  }
  return replace_with_calls(graph.manager(), in_order, std::move(made));
}

absl::StatusOr<Outlined> outline(Graph& graph, absl::Span<Op* const> ops, std::string name) {
  const OpGroup group{{ops.begin(), ops.end()}, std::move(name)};
  COCO_ASSIGN_OR_RETURN(std::vector<Outlined> outlined, outline(graph, {&group, 1}));
  return std::move(outlined[0]);
}

}  // namespace coco
