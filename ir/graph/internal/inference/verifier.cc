#include "coco/ir/graph/verifier.h"

#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/inference.h"

namespace coco {
namespace {

using internal::Access;

class Verifier {
 public:
  explicit Verifier(const Graph& graph) : graph_(graph), is_visible_(graph.manager()) {}

  std::vector<Diagnostic> run() && {
    check_interface();
    check_block(graph_.body(), 0);
    return std::move(faults_);
  }

 private:
  template <class... Pieces>
  [[gnu::cold]] void report(const Op* op, const Pieces&... pieces) {
    add_fault(op, absl::StrCat(pieces...));
  }
  // Apart from the template, so that a client holds one copy of it.
  [[gnu::cold, gnu::noinline]] void add_fault(const Op* op, const std::string& message) {
    faults_.push_back(op ? Diagnostic{op->location(), absl::StrCat(describe(op), ": ", message)}
                         : Diagnostic{{}, message});
  }

  [[gnu::cold]] void check_interface() {
    absl::flat_hash_set<absl::string_view> names;
    const auto check_name = [&](const char* what, const std::string& name) {
      if (name.empty() || names.insert(name).second) return;
      report(nullptr, "two ", what, " are named ", internal::quote(name));
    };
    for (const Value* input : graph_.body()->arguments()) {
      if (graph_.num_inputs() > 1) check_name("inputs", input->name());
      const Tensor& value = graph_.input_default(input->index());
      const auto any_size = [](absl::string_view) { return Dim(); };
      if (value && !agree(value.type(), input->type().substitute(any_size))) {
        report(nullptr, "the default of input ", describe(input), " is ", value.type().to_string(),
               ", expected ", input->type().to_string());
      }
    }
    if (graph_.num_outputs() < 2) return;
    names.clear();
    for (size_t i = 0; i < graph_.num_outputs(); ++i) check_name("outputs", graph_.output_name(i));
  }

  void check_block(const Block* block, int depth) {
    for (const Value* argument : block->arguments()) {
      check_declared_type(block->parent(), argument);
      is_visible_[argument] = 1;
    }
    for (const Op* op : block->ops()) check_op(op, depth);
    for (size_t i = 0; i < block->num_outputs(); ++i) {
      if (is_visible_[block->output(i)]) continue;
      report(block->parent(), "output ", i, " of ", describe(block),
             why_hidden(block->output(i), block));
    }
    if (depth == 0) return;
    for (const Value* argument : block->arguments()) is_visible_[argument] = 0;
    for (const Op* op : block->ops()) {
      for (const Value* result : op->results()) is_visible_[result] = 0;
    }
  }

  void check_op(const Op* op, int depth) {
    size_t index = 0;
    for (const Value* value : op->operands()) {
      if (value && !is_visible_[value])
        report(op, "operand ", index, why_hidden(value, op->parent()));
      ++index;
    }
    if (op->num_blocks() > 0 && depth == kMaxBlockDepth) {
      report(op, "blocks are nested more than ", kMaxBlockDepth, " deep");
    } else {
      for (const Block* block : op->blocks()) check_block(block, depth + 1);
    }
    const internal::InternedType* known_good = cache_.find(op);
    if (known_good && known_good == Access::type(op->result())) {
      is_visible_[op->result()] = 1;
      return;
    }
    check_types(op);
    for (const Value* result : op->results()) is_visible_[result] = 1;
  }

  [[gnu::noinline]] void check_types(const Op* op) {
    internal::ResultTypes inferred;
    bool is_cacheable = false;
    absl::Status status = internal::SignatureCache::infer(op, inferred, is_cacheable);
    if (status.ok()) status = internal::check_result_count(op, inferred.size(), /*may_add=*/false);
    if (!status.ok()) return report(op, status.message());

    const size_t faults_before = faults_.size();
    for (const Value* result : op->results()) check_declared_type(op, result);
    for (size_t i = 0; i < inferred.size(); ++i) {
      const Type& type = op->result(i)->type();
      if (type.is_known() ? agree(type, inferred[i]) : !inferred[i].is_known()) continue;
      report(op, inferred.size() == 1 ? "the result" : absl::StrCat("result ", i), " has the ",
             type.is_known() ? "stale" : "unknown", " type ", type.to_string(), ", expected ",
             inferred[i].to_string());
    }
    if (is_cacheable && faults_.size() == faults_before) cache_.remember(op);
  }

  void check_declared_type(const Op* op, const Value* value) {
    const absl::Status status = value->type().validate();
    if (!status.ok())
      report(op, "the type of ", describe(value), " is not valid: ", status.message());
  }

  // Finishes a sentence about a use, in `block`, of a value that is not visible there.
  [[gnu::cold]] static std::string why_hidden(const Value* value, const Block* block) {
    const Block* home = value->block();
    while (block && block != home) block = block->parent() ? block->parent()->parent() : nullptr;
    const std::string reason = !home   ? "comes from a detached op"
                               : block ? "is not defined until later"
                                       : "is visible only in " + describe(home);
    return absl::StrCat(" is ", describe(value), ", which ", reason);
  }

  const Graph& graph_;
  internal::ValueArray<uint8_t> is_visible_;
  internal::SignatureCache cache_;
  std::vector<Diagnostic> faults_;
};

}  // namespace

std::vector<Diagnostic> find_faults(const Graph& graph) { return Verifier(graph).run(); }

absl::Status verify(const Graph& graph) { return internal::to_status(find_faults(graph)); }

}  // namespace coco
