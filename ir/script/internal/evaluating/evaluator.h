#ifndef COCO_IR_SCRIPT_INTERNAL_EVALUATING_EVALUATOR_H_
#define COCO_IR_SCRIPT_INTERNAL_EVALUATING_EVALUATOR_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "coco/ir/script/internal/emitting/indexing.h"
#include "coco/ir/script/internal/evaluating/flow.h"

namespace coco::internal::script {

// Walks a definition's syntax. What is known now is computed, and the rest becomes ops.
class Evaluator {
 public:
  struct Returned {
    Item item;
    size_t offset;
  };

  // With no builder, it can only evaluate constants.
  Evaluator(Batch& batch, const Def& def, FunctionBuilder* builder)
      : batch_(batch),
        source_(batch.source()),
        budget_(batch.budget()),
        builder_(builder),
        emitter_(batch, builder),
        def_(&def) {
    flow_[Flow::kOnward].emplace();
  }

  Emitter& emitter() { return emitter_; }

  // With the builder's inputs for its arguments.
  absl::StatusOr<Returned> run_function();
  absl::StatusOr<Item> evaluate(const Expression& expression);

 private:
  using Suite = absl::Span<const Statement>;
  using Expressions = absl::Span<const Expression>;
  using Choice = absl::FunctionRef<absl::StatusOr<Item>()>;
  class Checkpoint;

  // What earlier attempts to compile a loop have found. With it, a loop inside another is not
  // explored anew each time that the outer one is tried again, which would take exponential time.
  struct Lessons {
    enum Plan : uint8_t { kTryUnrolling, kEmitLoop, kUnroll };
    Plan plan = kTryUnrolling;
    absl::flat_hash_map<absl::string_view, Form> forms;  // Of variables that change theirs.
  };

  Locals& locals() { return flow_[Flow::kOnward]->locals; }
  // Adds to the trail until the result is destroyed.
  auto visit(size_t offset) {
    trail_.emplace_back(offset, 0);
    return absl::Cleanup([this] { trail_.pop_back(); });
  }

  // expressions.cc
  absl::StatusOr<Item> literal(const Expression& expression);
  absl::StatusOr<Item> name(const Expression& expression);
  absl::StatusOr<Item> group(const Expression& expression);
  absl::StatusOr<Item> prefixed(const Expression& expression);
  absl::StatusOr<Item> chain(const Expression& expression);
  absl::StatusOr<Item> member(const Expression& expression);
  absl::StatusOr<Item> indexed(const Expression& expression);
  absl::StatusOr<Item> comprehension(const Expression& expression);
  absl::Status gather(Expressions children, Arguments& into);
  absl::Status add_index(const Expression& expression, std::vector<Index>& into);
  [[gnu::noinline]] absl::Status refuse_unusable(const Item& item, absl::string_view what,
                                                 size_t offset) const;

  // conditions.cc
  absl::StatusOr<Item> comparison(const Expression& expression);
  absl::StatusOr<Item> logic(const Expression& expression);
  absl::StatusOr<Item> conditional(const Expression& expression);
  absl::StatusOr<Item> test(const Expression& expression);
  absl::StatusOr<Item> operand(const Expression& expression);
  absl::StatusOr<Item> compare(Item left, Expressions rest, bool is_condition);
  absl::StatusOr<Item> first_that_holds(Expressions rest, size_t offset);
  absl::StatusOr<Item> choose(const Item& condition, Choice if_true, Choice if_false,
                              size_t offset);

  // calls.cc. What does not recurse is kept out of the frames that do.
  absl::StatusOr<Item> call(const Expression& expression);
  [[gnu::noinline]] absl::StatusOr<Item> call_flat(const Item& callee, const Arguments& arguments,
                                                   size_t offset);
  absl::StatusOr<Item> call_maker(TensorMaker maker, const Arguments& arguments, size_t offset);
  absl::StatusOr<Item> call_defined(const Item& callee, const Arguments& arguments, size_t offset);
  [[gnu::noinline]] absl::StatusOr<Item> expand(const Def& def, const Arguments& arguments,
                                                size_t offset);
  [[gnu::noinline]] absl::Status bind_template(const Arguments& arguments, size_t offset);
  [[gnu::noinline]] absl::Status check_results(const Item& result) const;

  // statements.cc
  absl::StatusOr<Returned> run_body();
  absl::Status run(Suite suite);
  absl::Status run_nested(Suite suite);
  absl::Status run_first(Suite& suite);
  absl::Status run_simple(const Statement& statement);
  absl::Status run_if(const Compound& compound, size_t first_clause, size_t offset, Suite& rest);
  absl::Status assign(const Expression& target, const Item& item);
  Item list_named(absl::string_view name);
  absl::Status extend(const Expression& call, const Item& list);
  absl::Status check_only_holder(const Expression& name, const Item& list) const;
  absl::Status if_onward(size_t offset, absl::FunctionRef<absl::Status()> fill);
  [[gnu::noinline]] absl::Status guard(size_t offset, absl::FunctionRef<absl::Status()> fill);
  [[gnu::noinline]] absl::Status fork(const Item& condition, size_t offset, const Flow& otherwise,
                                      absl::FunctionRef<absl::Status(If::Branch)> fill,
                                      Suite& rest);

  // loops.cc. The sequence of a `while` is null.
  [[gnu::noinline]] absl::Status run_loop(const Statement& loop);
  absl::Status iterate(const Statement& loop, const Sequence* sequence);
  absl::StatusOr<bool> unroll(const Statement& loop, const Sequence* sequence, bool may_give_up);
  absl::Status run_iteration(const Statement& loop, const Sequence* sequence, const Item& position);
  absl::Status emit_loop(const Statement& loop, const Sequence* sequence);
  absl::StatusOr<bool> try_loop(const Statement& loop, const Sequence* sequence, Lessons& lessons);
  absl::Status report_bad_index();

  Batch& batch_;
  const Source& source_;
  Budget& budget_;
  FunctionBuilder* builder_;
  Emitter emitter_;
  const Def* def_;
  Flow flow_;
  int depth_ = 0;
  int notes_ = 0;
  int checkpoints_ = 0;
  // The calls of templates and the loops that lead here, each as an offset and an iteration.
  std::vector<std::pair<size_t, int64_t>> trail_;
  std::map<std::vector<std::pair<size_t, int64_t>>, Lessons> lessons_;  // By a loop's trail.
};

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EVALUATING_EVALUATOR_H_
