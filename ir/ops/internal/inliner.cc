#include "coco/ir/ops/inliner.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "coco/core/internal/errors/call_trace.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/graph/internal/inference/symbol_bindings.h"
#include "coco/ir/graph/internal/structure/cloner.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/ops/quantization_notes.h"

namespace coco {
namespace {

using internal::calls_in;

// How many ops the graph counts as. A very wide op takes the memory of several.
size_t weight_of(const Graph& graph) {
  constexpr size_t kValuesPerOp = 8;
  size_t weight = graph.manager().size();
  walk(graph.body(),
       [&](const Op* op) { weight += (op->num_operands() + op->num_results()) / kValuesPerOp; });
  return weight;
}

class Inliner {
 public:
  Inliner(const SymbolTable& symbols, const InlineOptions& options)
      : symbols_(symbols), options_(options) {}

  // Finds every callee below `root`, and fails if they, it and `other_ops` come to too many.
  absl::Status plan(const Graph& root, size_t other_ops) {
    struct Visit {
      std::string name;
      std::vector<const Call*> calls;
      size_t size;
    };
    std::vector<Visit> path = {{"", calls_in(root), weight_of(root) + other_ops}};
    while (path.back().size <= options_.max_ops) {
      if (path.back().calls.empty()) {
        if (path.size() == 1) return absl::OkStatus();
        callees_[path.back().name].size = path.back().size;
        path.pop_back();
        continue;
      }
      const Call* call = path.back().calls.back();
      if (must_stay(call)) {
        path.back().calls.pop_back();
        continue;
      }
      const std::string& name = call->attributes().callee;
      const auto [entry, is_new] = callees_.try_emplace(name);
      if (!is_new) {
        path.back().size += entry->second.size;
        path.back().calls.pop_back();
        continue;
      }
      absl::StatusOr<std::shared_ptr<const Graph>> graph = symbols_.graph_of(name);
      if (!graph.ok()) return error_at(call, graph.status());
      if (!*graph || (options_.wanted && !options_.wanted(**graph))) continue;
      entry->second = {*graph, /*size=*/options_.max_ops};  // So that a cycle would be too large.
      path.push_back({name, calls_in(**graph), weight_of(**graph)});
    }
    return absl::ResourceExhaustedError(
        absl::StrCat("inlining would give more than the limit of ", options_.max_ops, " ops"));
  }

  // Goes through the ops from `op` up to `end`, in order, so that types flow into each callee.
  absl::Status sweep(Op* op, const Op* end, int depth) {
    const size_t outer_calls = open_calls_.size();
    while (op != end) {
      while (open_calls_.size() > outer_calls && open_calls_.back().end == op)
        open_calls_.pop_back();
      if (op->num_blocks() > 0 && depth >= kMaxBlockDepth) {
        return fault(op, error("blocks are nested more than ", kMaxBlockDepth, " deep"));
      }
      for (Block* block : op->blocks())
        COCO_RETURN_IF_ERROR(sweep(block->front(), nullptr, depth + 1));
      if (const absl::Status status = refine_types(op, cache_); !status.ok())
        return fault(op, status);

      auto* call = dyn_cast<Call>(op);
      const Graph* callee =
          call && !must_stay(call) ? callees_[call->attributes().callee].graph.get() : nullptr;
      if (!callee) {
        op = op->next();
        continue;
      }
      COCO_ASSIGN_OR_RETURN(op, paste(call, *callee));
    }
    open_calls_.resize(outer_calls);
    return absl::OkStatus();
  }

  // Replaces the call by a copy of the callee's ops, and returns the op that now stands there.
  absl::StatusOr<Op*> paste(Call* call, const Graph& callee) {
    if (callee.num_inputs() != call->num_operands() ||
        callee.num_outputs() != call->num_results()) {
      return fault(call, error("its signature is not that of ", call->attributes().callee));
    }
    internal::Bindings bindings;
    internal::Cloner cloner(callee.manager(), call->manager());
    for (size_t i = 0; i < callee.num_inputs(); ++i) {
      const absl::Status status = bindings.bind(callee.input(i)->type(), call->operand(i)->type());
      if (!status.ok()) return fault(call, error("argument ", i, " ", status.message()));
      cloner.map(callee.input(i), call->operand(i));
    }
    const auto substitute = [&](Value* value) {
      if (!value->type().is_static()) value->set_type(bindings.apply(value->type()));
    };
    const auto adopt = [&](Op* copy) {
      if (!copy->location().is_known()) copy->set_location(call->location());
      if (call->has_notes() && !isa<Constant>(copy)) inherit_metadata(copy, call->metadata());
      if (const std::string& target = call->attributes().target;
          !target.empty() && !isa<Constant>(copy))
        inherit_metadata(copy, {{kTargetKey, target}});
      for (Value* result : copy->results()) substitute(result);
      for (Block* block : copy->blocks()) {
        for (Value* argument : block->arguments()) substitute(argument);
      }
    };

    open_calls_.push_back({call->location(), call->next()});
    Op* last = call;
    for (const Op* op : callee.body()->ops()) {
      Op* copy = cloner.copy_op(op);
      adopt(copy);
      for (Block* block : copy->blocks()) walk(block, adopt);
      call->parent()->insert_after(last, copy);
      last = copy;
    }
    cloner.finish();
    for (Value* result : call->results()) {
      Value* value = cloner.mapped(callee.output(result->index()));
      const bool is_copy = callee.output(result->index())->producer() != nullptr;
      if (value->producer() && value->name().empty() && (is_copy || !noted_quantization(result)))
        inherit_notes(value, result);
      // Every call has the callee's names, so the call's own is the one to keep.
      if (is_copy && !result->name().empty()) value->set_name(result->name());
      // Only the call may know what an opaque op in the callee gives.
      if (is_copy && !value->type().is_static())
        value->set_type(internal::refine(value->type(), result->type()));
      replace_keeping_quantization(result, value);
    }
    Op* first = call->next();
    call->manager().erase(call);
    return first;
  }

 private:
  struct Callee {
    std::shared_ptr<const Graph> graph;  // Null if it is not to be inlined.
    size_t size = 0;                     // With its own callees inlined.
  };
  // A call whose copied ops the sweep is among.
  struct OpenCall {
    Location location;
    const Op* end;
  };

  bool must_stay(const Call* call) const {
    return !options_.inline_partitions && !call->attributes().target.empty();
  }

  absl::Status fault(const Op* op, const absl::Status& problem) const {
    absl::Status status = error_at(op, problem);
    for (auto call = open_calls_.rbegin(); call != open_calls_.rend(); ++call) {
      status = internal::called_from(status, call->location);
    }
    return status;
  }

  const SymbolTable& symbols_;
  const InlineOptions& options_;
  absl::flat_hash_map<std::string, Callee> callees_;
  std::vector<OpenCall> open_calls_;
  internal::SignatureCache cache_;
};

}  // namespace

std::vector<const Call*> internal::calls_in(const Graph& graph) {
  std::vector<const Call*> calls;
  walk(graph.body(), [&](const Op* op) {
    if (const auto* call = dyn_cast<Call>(op)) calls.push_back(call);
  });
  return calls;
}

absl::Status inline_calls(Graph& graph, const SymbolTable& symbols, const InlineOptions& options) {
  if (calls_in(graph).empty()) return absl::OkStatus();
  Inliner inliner(symbols, options);
  COCO_RETURN_IF_ERROR(inliner.plan(graph, 0));
  // Only the sweep itself can tell whether it will fail, so it is tried on a copy first.
  COCO_RETURN_IF_ERROR(Inliner(inliner).sweep(graph.clone()->body()->front(), nullptr, 0));
  return inliner.sweep(graph.body()->front(), nullptr, 0);
}

absl::StatusOr<std::vector<Value*>> internal::inline_call(Call* call, const Graph& callee,
                                                          const SymbolTable& symbols,
                                                          const InlineOptions& options) {
  OpManager& ops = call->manager();
  Inliner inliner(symbols, options);
  if (const absl::Status plan = inliner.plan(callee, ops.size()); !plan.ok())
    return error_at(call, plan);

  // Marks the end of the copy, and follows the results through later replacements.
  Op* holder =
      ops.create<Opaque>(std::vector<Value*>(call->results().begin(), call->results().end()));
  call->parent()->insert_after(call, holder);
  const absl::StatusOr<Op*> first = inliner.paste(call, callee);
  absl::Status status = first.ok() ? inliner.sweep(*first, holder, 0) : first.status();
  std::vector<Value*> results(holder->operands().begin(), holder->operands().end());
  ops.erase(holder);
  if (!status.ok()) return status;
  return results;
}

}  // namespace coco
