#include "coco/ir/rewrite/rewriter.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_join.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/structure/copier.h"
#include "coco/ir/graph/notes.h"

namespace coco {
namespace {

// `%x`, or `Conv2D "stem"` for a result.
std::string origin_of(const Value* value) {
  if (!value) return "an absent operand";
  return value->producer() ? describe(value->producer()) : "the argument " + describe(value);
}

}  // namespace

const SizeAnalysis& Rewriter::sizes() {
  if (!sizes_) sizes_.emplace(graph_, SizeAnalysisOptions{/*sizes_fit_i32=*/!options().exact});
  sizes_asked_at_ = root_;
  return *sizes_;
}

const Op* Rewriter::find_producer(const Value* value, absl::Span<const OpKind* const> kinds,
                                  bool may_be_shared) {
  const Op* op = value ? value->producer() : nullptr;
  if (!op || std::none_of(kinds.begin(), kinds.end(),
                          [&](const OpKind* kind) { return *kind == op->kind(); })) {
    if (!is_explaining_) return nullptr;
    const auto append = [](std::string* out, const OpKind* kind) {
      absl::StrAppend(out, kind->short_name());
    };
    decline("found ", origin_of(value), ", expected ", absl::StrJoin(kinds, " or ", append));
    return nullptr;
  }
  return look_at(value, may_be_shared);
}

const Op* Rewriter::find_producer(const Value* value, KindTest admits, bool may_be_shared) {
  if (value && value->producer() && admits(value->producer()->kind()))
    return look_at(value, may_be_shared);
  if (is_explaining_) decline("found ", origin_of(value), ", expected another kind of op");
  return nullptr;
}

const Op* Rewriter::look_at(const Value* value, bool may_be_shared) {
  const Op* op = value->producer();
  const std::vector<std::string>& keys = options().boundary_keys;
  if (!keys.empty() && !metadata_agrees(op->metadata(), root_->metadata(), keys)) {
    if (is_explaining_) decline(origin_of(value), " is across a boundary");
    return nullptr;
  }
  if (!may_be_shared) {
    // An op in an outer block runs once, and its fused copy might run in every iteration.
    const bool is_outside = op->parent() != root_->parent();
    const auto is_used_elsewhere = [&](const Value* result) {
      return result == value ? !result->has_one_use() : result->has_uses();
    };
    const auto results = op->results();
    if (is_outside || std::any_of(results.begin(), results.end(), is_used_elsewhere)) {
      if (is_explaining_)
        decline(origin_of(value),
                is_outside ? " is outside the block" : " has another use, or is an output");
      return nullptr;
    }
  }
  return seen_.emplace_back(op);
}

bool Rewriter::is_visible(const Value* value) {
  constexpr size_t kMostSearched = 16;
  if (!value || internal::Access::owner(value) != &builder_.manager()) return false;
  const bool is_new =
      created_.size() <= kMostSearched &&
      std::find(created_.begin(), created_.end(), value->producer()) != created_.end();
  return is_new || visibility_.allows(value, root_->parent(), root_);
}

bool Rewriter::may_add_weights(int64_t bytes, Values replaced) {
  for (const Value* value : replaced) {
    const Tensor* tensor = coco::constant_of(value);
    if (tensor && value->has_one_use()) bytes -= static_cast<int64_t>(tensor->bytes().size());
  }
  const Dim total = Dim(bytes) + context_.report().weight_growth;
  if (bytes > 0 && !always_at_most(total, options().max_weight_growth))
    return decline("the weights would grow past the budget");
  weight_growth_ = bytes;
  return true;
}

const Tensor* Rewriter::constant_of(const Value* value) {
  const Tensor* tensor = coco::constant_of(value);
  if (!tensor && is_explaining_) decline("found ", origin_of(value), ", expected a constant");
  return tensor;
}

const Op* Rewriter::repeat(const OpKind& kind, const void* attributes, Values operands) {
  Op* op = internal::Access::repeat(builder(), kind, attributes, unconst(operands));
  return op ? note_created(op) : nullptr;
}

// Only the builder reports missing blocks and surplus operands well.
const Op* Rewriter::create(const AnyAttributes& attributes, Values operands) {
  if (attributes.kind().num_blocks <= 0) return create_anew(attributes, operands);
  return note_created(builder().create(attributes, unconst(operands)));
}

const Op* Rewriter::create_anew(const AnyAttributes& attributes, Values operands) {
  Builder& at_root = builder();
  if (!attributes.kind().mechanics.arity.has_room_for(operands.size()))
    return note_created(at_root.create(attributes, unconst(operands)));
  // Noted first, so that it is undone even if its type rule throws.
  Op* op = note_created(at_root.manager().create(attributes, unconst(operands)));
  at_root.insert(op);
  return op;
}

const Value* Rewriter::constant(Tensor value) { return apply<Constant>({}, {std::move(value)}); }

std::vector<const Value*> Rewriter::copy_block(const Block* block) { return copy_block(block, {}); }

std::vector<const Value*> Rewriter::copy_block(const Block* block, Values arguments) {
  COCO_CHECK(block && block->num_arguments() == arguments.size(), "Rewriter::copy_block",
             "the block is null, or has arguments that are not given");
  COCO_CHECK(block != root_->parent(), "Rewriter::copy_block", "the block holds the root");
  internal::Copier copier(builder_.manager(),
                          [](const Value* outer) { return const_cast<Value*>(outer); });
  for (const Value* argument : block->arguments())
    copier.redirect(argument, unconst(arguments)[argument->index()]);
  for (const Op* op : block->ops())
    root_->parent()->insert_before(root_, note_created(copier.copy(op)));
  builder_.move_before(root_);
  std::vector<const Value*> outputs;
  for (const Value* output : block->outputs()) outputs.push_back(copier.mapped(output));
  return outputs;
}

std::vector<const Value*> Rewriter::copy_definition(const Op* composite) {
  COCO_CHECK(composite && composite->kind().is_composite(), "Rewriter::copy_definition",
             "the op is null, or is not composite");
  const std::vector<const Value*> operands(composite->operands().begin(),
                                           composite->operands().end());
  Op* before = root_->prev();
  // Also if the definition throws.
  const absl::Cleanup note_all = [&] {
    for (Op* op = before ? before->next() : root_->parent()->front(); op != root_; op = op->next())
      note_created(op);
  };
  const std::vector<Value*> results = composite->kind().mechanics.expand(
      builder(), unconst(operands), *internal::Access::record(composite));
  return {results.begin(), results.end()};
}

// Of the ways that a rule tried, the one that got furthest says the most.
void Rewriter::set_reason(std::string reason) {
  if (seen_.size() < reason_depth_) return;
  reason_ = std::move(reason);
  reason_depth_ = seen_.size();
}

}  // namespace coco
