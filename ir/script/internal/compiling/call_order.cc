#include "coco/ir/script/internal/compiling/call_order.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "coco/core/located_status.h"

namespace coco::internal::script {
namespace {

// Finds where one definition names others.
class References {
 public:
  References(const Batch& batch, const Def& def) : batch_(batch) {
    for (const Formal& formal : def.formals) new_locals_.push_back(formal.name);
    for (const Formal& formal : def.formals) {
      if (formal.default_value) read(*formal.default_value);
    }
    read(def.body);
  }

  std::vector<std::pair<const Def*, size_t>> take() && { return std::move(found_); }

 private:
  void assign(const Expression& target) {
    if (target.kind == Expression::kName) new_locals_.push_back(target.text);
    for (const Expression& child : target.children) assign(child);
  }

  void read(const std::vector<Statement>& suite) {
    for (const Statement& statement : suite) {
      read(statement.compound ? statement.compound->clauses[0].head : statement.value);
      if (statement.target) assign(*statement.target);
      if (!statement.compound) continue;
      for (const Compound::Clause& clause : statement.compound->clauses) {
        if (&clause != statement.compound->clauses.data()) read(clause.head);
        read(clause.body);
      }
      read(statement.compound->otherwise);
    }
  }

  void read(const Expression& expression) {
    if (expression.kind == Expression::kComprehension) assign(expression.children[1]);
    const Def* def = nullptr;
    if (expression.kind == Expression::kName) {
      def = batch_.find(expression.text, /*takes_self=*/false);
      if (def && is_local(expression.text)) def = nullptr;
    } else if (expression.kind == Expression::kMember && is_self(expression.children[0])) {
      def = batch_.find(expression.text, /*takes_self=*/true);
    } else if (expression.kind == Expression::kCall && is_self(expression.children[0])) {
      def = batch_.find("forward", /*takes_self=*/true);
    }
    if (def) found_.emplace_back(def, expression.offset);
    for (const Expression& child : expression.children) read(child);
  }

  // Few names are those of definitions, so locals are hashed only once one is.
  bool is_local(absl::string_view name) {
    locals_.insert(new_locals_.begin(), new_locals_.end());
    new_locals_.clear();
    return locals_.contains(name);
  }

  static bool is_self(const Expression& expression) {
    return expression.kind == Expression::kName && expression.text == "self";
  }

  const Batch& batch_;
  absl::flat_hash_set<absl::string_view> locals_;
  absl::InlinedVector<absl::string_view, 8> new_locals_;
  std::vector<std::pair<const Def*, size_t>> found_;
};

}  // namespace

absl::StatusOr<CallOrder> CallOrder::of(const Batch& batch, absl::Span<const Def> defs) {
  std::vector<std::vector<std::pair<const Def*, size_t>>> callees;
  callees.reserve(defs.size());
  std::vector<bool> is_called(defs.size());
  for (const Def& def : defs) {
    for (const auto& callee : callees.emplace_back(References(batch, def).take())) {
      is_called[callee.first - defs.data()] = true;
    }
  }
  // Starting from those that nothing calls gives each error its whole chain of calls.
  std::vector<size_t> roots;
  roots.reserve(defs.size());
  for (const bool called : {false, true}) {
    for (size_t i = 0; i < defs.size(); ++i) {
      if (is_called[i] == called) roots.push_back(i);
    }
  }

  CallOrder result(batch.source());
  result.order_.reserve(defs.size());
  result.first_callers_.resize(defs.size());
  enum State : uint8_t { kNew, kOpen, kDone };
  std::vector<State> states(defs.size(), kNew);
  std::vector<std::pair<size_t, size_t>> path;  // A definition, and how many of its calls are seen.
  for (const size_t root : roots) {
    if (states[root] == kNew) path.emplace_back(root, 0);
    while (!path.empty()) {
      const auto [caller, next] = path.back();
      states[caller] = kOpen;
      if (next == callees[caller].size()) {
        states[caller] = kDone;
        result.order_.push_back(caller);
        path.pop_back();
        continue;
      }
      ++path.back().second;
      const auto [def, offset] = callees[caller][next];
      const size_t callee = def - defs.data();
      if (states[callee] == kOpen) {
        std::string cycle;
        for (const auto& step : path) {
          if (!cycle.empty() || step.first == callee)
            absl::StrAppend(&cycle, defs[step.first].name, " -> ");
        }
        return result.with_callers(
            batch.source().error(offset, "recursion is not allowed: ", cycle, def->name), caller);
      }
      if (states[callee] == kDone) continue;
      result.first_callers_[callee] = Edge{caller, offset};
      path.emplace_back(callee, 0);
    }
  }
  return result;
}

absl::Status CallOrder::with_callers(absl::Status status, size_t index) const {
  constexpr size_t kMostNotes = 8;
  size_t count = 0;
  for (; first_callers_[index]; index = first_callers_[index]->def) {
    if (count++ < kMostNotes)
      status = source_->add_note(status, first_callers_[index]->offset, "called from here");
  }
  if (count <= kMostNotes) return status;
  return with_message(
      status, absl::StrCat(status.message(), "\nand ", count_of(count - kMostNotes, "more call")));
}

}  // namespace coco::internal::script
