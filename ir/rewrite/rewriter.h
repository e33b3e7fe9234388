#ifndef COCO_IR_REWRITE_REWRITER_H_
#define COCO_IR_REWRITE_REWRITER_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "coco/ir/graph/builder.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/internal/structure/visibility.h"
#include "coco/ir/graph/size_analysis.h"
#include "coco/ir/rewrite/context.h"
#include "coco/ir/rewrite/rule.h"

namespace coco {
namespace internal {
class Transaction;
}

// Null stands for an absent operand.
using Values = absl::Span<const Value* const>;

// All that a rule may do: look at the ops around its root, make new ones, and name the values that
// replace the root's results. It sees the graph as const, and nothing that was there changes until
// the rewrite has passed every guard. So other users of a value, outputs, shared weights and nested
// blocks are safe whatever the rule does, and one that fails leaves no trace.
class Rewriter {
 public:
  const PassOptions& options() const { return context_.options(); }
  // As in PassContext.
  FoldBudget& fold_budget() { return context_.fold_budget(); }
  void warn(absl::string_view warning) { context_.warn(warning); }
  // Whether PassOptions::max_weight_growth has room for `bytes` of new constants in the place of
  // `replaced`, whose constants go away if they have one use. Otherwise it declines. The difference
  // is spent if the rewrite is done.
  bool may_add_weights(int64_t bytes, Values replaced = {});

  // The op that gives `value`, if it is one of those types and `value` has no other use, since
  // fusing an op that must stay only repeats its work. Otherwise it declines, and returns null.
  // Checked mode runs the ops that a rule has looked at this way, or through a pattern.
  template <class T>
  const T* producer(const Value* value) {
    return static_cast<const T*>(find_producer(value, {&kind_of<T>()}, /*may_be_shared=*/false));
  }
  template <class... Types>
  const Op* any_producer(const Value* value) {
    return find_producer(value, {&kind_of<Types>()...}, /*may_be_shared=*/false);
  }
  // The same for an op that may have other users.
  template <class T>
  const T* shared_producer(const Value* value) {
    return static_cast<const T*>(find_producer(value, {&kind_of<T>()}, /*may_be_shared=*/true));
  }
  template <class... Types>
  const Op* any_shared_producer(const Value* value) {
    return find_producer(value, {&kind_of<Types>()...}, /*may_be_shared=*/true);
  }
  // The same for an op of any kind that `admits` accepts, such as those with a trait.
  using KindTest = absl::FunctionRef<bool(const OpKind&)>;
  const Op* producer_if(const Value* value, KindTest admits) {
    return find_producer(value, admits, /*may_be_shared=*/false);
  }
  const Op* shared_producer_if(const Value* value, KindTest admits) {
    return find_producer(value, admits, /*may_be_shared=*/true);
  }
  // Whether new ops and replacements may read `value`: it is defined before the root, in its block
  // or one around that. Whatever the root depends on is.
  bool is_visible(const Value* value);
  // The tensor that `value` is. If it is no constant, it declines, and returns null.
  const Tensor* constant_of(const Value* value);

  // What is known of sizes that types call unknown. It is worked out once in each apply_rules() or
  // apply_rule(), on first use. Checked mode gives a rule that asks inputs of such related sizes.
  const SizeAnalysis& sizes();

  // Whether the root fits a pattern from match.h, whose variables are then set.
  template <class Pattern>
  bool matches(const Pattern& pattern) {
    return pattern.match_op(root_, *this);
  }
  // Runs `attempt`, and if that gives false, forgets the ops that it looked at.
  template <class Attempt>
  bool try_match(Attempt attempt) {
    const size_t seen = seen_.size();
    if (attempt()) return true;
    seen_.resize(seen);
    return false;
  }

  // As in Builder. New ops go before the root, and get the notes of the ops that they replace.
  template <class T>
  const T* create(Values operands, const typename T::Attributes& attributes = {}) {
    const Op* op = repeat(kind_of<T>(), &attributes, operands);
    if (!op)
      op = create_anew(internal::Access::intern<T>(builder_.manager(), attributes), operands);
    return static_cast<const T*>(op);
  }
  const Op* create(const AnyAttributes& attributes, Values operands);
  template <class T>
  const Value* apply(Values operands, const typename T::Attributes& attributes = {}) {
    return create<T>(operands, attributes)->result();
  }
  const Value* constant(Tensor value);
  // Copies the ops of a block that has no arguments, and returns what stands for its outputs.
  std::vector<const Value*> copy_block(const Block* block);
  // The same for any block, with a value for each of its arguments.
  std::vector<const Value*> copy_block(const Block* block, Values arguments);
  // Makes the ops that a composite op is defined as, and returns what stands for its results.
  std::vector<const Value*> copy_definition(const Op* composite);

  // One value for each of the root's results. Null will do for a result that has no uses.
  bool replace_with(Values values) {
    replacements_.assign(values.begin(), values.end());
    return true;
  }
  bool replace_with(const Value* value) {
    replacements_.clear();
    replacements_.push_back(value);
    return true;
  }

  // Returns false. The reason is put together only for explain().
  template <class... Pieces>
  bool decline(const Pieces&... reason) {
    if (ABSL_PREDICT_FALSE(is_explaining_)) set_reason(absl::StrCat(reason...));
    return false;
  }

 private:
  friend class internal::Transaction;

  Rewriter(Graph& graph, PassContext& context)
      : graph_(graph), context_(context), builder_(graph) {}

  static Operands unconst(Values values) {
    return Operands(const_cast<Value* const*>(values.data()), values.size());
  }
  Builder& builder() {
    if (created_.empty()) builder_.move_before(root_);
    return builder_;
  }
  // Null unless the builder has lately made an op like it.
  const Op* repeat(const OpKind& kind, const void* attributes, Values operands);
  const Op* create_anew(const AnyAttributes& attributes, Values operands);
  Op* note_created(Op* op) { return created_.emplace_back(op); }
  const Op* find_producer(const Value* value, absl::Span<const OpKind* const> kinds,
                          bool may_be_shared);
  const Op* find_producer(const Value* value, KindTest admits, bool may_be_shared);
  const Op* look_at(const Value* value, bool may_be_shared);
  void set_reason(std::string reason);

  const Graph& graph_;
  PassContext& context_;
  Builder builder_;
  internal::Visibility visibility_;
  Op* root_ = nullptr;
  std::vector<const Op*> seen_;
  std::vector<Op*> created_;
  std::vector<const Value*> replacements_;
  int64_t weight_growth_ = 0;
  std::optional<SizeAnalysis> sizes_;
  const Op* sizes_asked_at_ = nullptr;

  bool is_explaining_ = false;
  std::string reason_;
  size_t reason_depth_ = 0;
};

}  // namespace coco

#endif  // COCO_IR_REWRITE_REWRITER_H_
