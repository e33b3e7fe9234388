#include "coco/ir/graph/size_analysis.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/internal/inference/refinement.h"
#include "coco/ir/graph/internal/inference/tracked_integers.h"

namespace coco {
namespace {

bool are_all_known(const Shape& dims) {
  return std::all_of(dims.begin(), dims.end(), std::mem_fn(&Dim::is_known));
}

bool lacks_sizes(const Value* value) {
  const Type& type = value->type();
  return type.has_rank() ? !are_all_known(type.shape()) : type.is_tensor();
}

// Something that no symbol of the graph starts with.
std::string unused_prefix(const Graph& graph) {
  size_t longest = 0;
  const auto note = [&](const Value* value) {
    if (value->type().is_static()) return;
    value->type().substitute([&](absl::string_view name) {
      longest = std::max(longest, std::min(name.find_first_not_of('?'), name.size()));
      return Dim();
    });
  };
  for (const Value* input : graph.body()->arguments()) note(input);
  walk(graph.body(), [&](const Op* op) {
    for (const Value* result : op->results()) note(result);
    for (const Block* block : op->blocks()) {
      for (const Value* argument : block->arguments()) note(argument);
    }
  });
  std::string prefix(longest + 1, '?');
  return prefix;
}

}  // namespace

class SizeAnalysis::Walk {
 public:
  Walk(SizeAnalysis& analysis, const Graph& graph, bool sizes_fit_i32)
      : analysis_(analysis), graph_(graph), sizes_fit_i32_(sizes_fit_i32) {}

  void visit(const Block* block) {
    const size_t outer = hidden_.size();
    for (const Value* argument : block->arguments()) name_sizes(argument, argument->type());
    for (const Op* op : block->ops()) visit(op);
    for (; block->parent() && hidden_.size() > outer; hidden_.pop_back())
      last_[hidden_.back().first] = hidden_.back().second;
  }

 private:
  struct HashDims {
    size_t operator()(const Dim& dim) const { return absl::Hash<uint64_t>()(dim.hash()); }
    size_t operator()(const Shape& dims) const {
      size_t hash = 0;
      for (const Dim& dim : dims) hash = (*this)(static_cast<int64_t>(hash + dim.hash()));
      return hash;
    }
  };

  void visit(const Op* op) {
    for (const Block* block : op->blocks()) visit(block);
    const auto results = op->results();
    const bool has_integers = op->kind().has_shape_arithmetic() && op->num_results() == 1 &&
                              internal::kTrackedTypes.contains(op->result()->type().dtype());
    if (!has_integers && std::none_of(results.begin(), results.end(), lacks_sizes)) return;

    absl::InlinedVector<const Type*, 8> types;
    for (const Value* operand : op->operands())
      types.push_back(operand ? &analysis_.type(operand) : nullptr);
    TypeContext context(op, types);
    context.sizes_ = &analysis_;
    const internal::AttributeRecord& attributes = *internal::Access::record(op);
    internal::ResultTypes inferred;
    const bool is_inferred = op->num_blocks() == 0 &&
                             internal::infer(attributes, context, inferred).ok() &&
                             inferred.size() == op->num_results();
    for (const Value* result : results) {
      const Type& own = result->type();
      name_sizes(result, is_inferred ? internal::refine(own, inferred[result->index()]) : own);
    }
    if (!is_inferred || !has_integers || !internal::is_tracked(analysis_.type(op->result())))
      return;
    if (std::optional<Shape> elements = op->kind().mechanics.integers(context, attributes))
      note_integers(op, *std::move(elements));
  }

  void name_sizes(const Value* value, const Type& type) {
    if (!type.has_rank()) return;
    Shape shape = type.shape();
    for (Dim& size : shape) {
      if (size.is_known()) continue;
      if (prefix_.empty()) prefix_ = unused_prefix(graph_);
      size = Dim::symbol(absl::StrCat(prefix_, symbols_++));
    }
    const Type named(type.dtype(), std::move(shape));
    if (named != value->type()) analysis_.facts_[value].type = named;
  }

  void note_integers(const Op* op, Shape elements) {
    const Value* value = op->result();
    const Type type = analysis_.type(value);
    if (type.num_elements() != static_cast<int64_t>(elements.size())) return;
    // A size enters shape arithmetic from the type of an operand.
    for (const Value* operand : op->operands()) {
      if (!sizes_fit_i32_ || !operand || !analysis_.type(operand).has_rank()) continue;
      for (const Dim& size : analysis_.type(operand).shape()) {
        if (size.is_symbolic()) sizes_.insert(size);
      }
    }
    for (Dim& element : elements) {
      if (internal::may_wrap(type.dtype(), element) && !sizes_.contains(element)) element = Dim();
    }
    Facts& facts = analysis_.facts_[value];
    facts.integers = elements;
    if (!are_all_known(elements)) return;

    Shape key = std::move(elements);
    key.insert(key.end(), type.shape().begin(), type.shape().end());
    key.push_back(static_cast<int64_t>(type.rank()));
    key.push_back(static_cast<int64_t>(type.dtype()));
    facts.holder = analysis_.holders_.size();
    analysis_.holders_.push_back(graph_.manager().handle(value));
    facts.twin = std::exchange(last_[key], facts.holder);
    hidden_.emplace_back(std::move(key), facts.twin);
  }

  SizeAnalysis& analysis_;
  const Graph& graph_;
  const bool sizes_fit_i32_;
  std::string prefix_;
  size_t symbols_ = 0;
  absl::flat_hash_set<Dim, HashDims> sizes_;
  absl::flat_hash_map<Shape, size_t, HashDims> last_;  // Holders, by elements and type.
  std::vector<std::pair<Shape, size_t>> hidden_;       // What it had before, for leaving a block.
};

SizeAnalysis::SizeAnalysis(const Graph& graph, const SizeAnalysisOptions& options)
    : ops_(graph.manager()), facts_(graph) {
  Walk(*this, graph, options.sizes_fit_i32).visit(graph.body());
}

const Type& SizeAnalysis::type(const Value* value) const {
  const Facts* facts = facts_.find(value);
  return facts && facts->type ? *facts->type : value->type();
}

const Shape* SizeAnalysis::integers(const Value* value) const {
  const Facts* facts = facts_.find(value);
  return facts && facts->integers ? &*facts->integers : nullptr;
}

const Value* SizeAnalysis::earlier_equal(const Value* value) const {
  const Facts* facts = facts_.find(value);
  return facts ? ops_.get(holders_[facts->twin]) : nullptr;
}

void SizeAnalysis::replace(const Value* value, const Value* replacement) {
  const Facts* facts = facts_.find(value);
  if (facts && facts->holder != 0) holders_[facts->holder] = ops_.handle(replacement);
  // What holds only where a branch is taken does not hold of a value from outside it.
  if (!facts || facts_.contains(replacement) || replacement->block() != value->block()) return;
  facts_[replacement] = {facts->type, facts->integers};
}

}  // namespace coco
