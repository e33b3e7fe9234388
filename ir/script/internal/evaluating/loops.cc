// `for` and `while`.
#include <memory>
#include <utility>

#include "coco/ir/graph/opaque.h"
#include "coco/ir/script/internal/emitting/formula.h"
#include "coco/ir/script/internal/emitting/sequence.h"
#include "coco/ir/script/internal/evaluating/carrying.h"
#include "coco/ir/script/internal/evaluating/evaluator.h"

namespace coco::internal::script {

// Lets the evaluator go back to where it was, less the steps that it has spent.
class Evaluator::Checkpoint {
 public:
  explicit Checkpoint(Evaluator& evaluator)
      : evaluator_(evaluator),
        flow_(evaluator.flow_),
        bad_index_(evaluator.emitter_.bad_index()),
        makers_(evaluator.batch_.tensor_makers().state()),
        notes_(evaluator.notes_) {
    evaluator.budget_.charge(1 + flow_.num_variables());
    ++evaluator.checkpoints_;
    if (!evaluator.builder_) return;
    bookmark_ = evaluator.builder_->manager().create<Opaque>();
    evaluator.builder_->block()->append(bookmark_);
  }
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  ~Checkpoint() {
    --evaluator_.checkpoints_;
    if (bookmark_) bookmark_->manager().erase(bookmark_);
  }

  void go_back() const {
    while (bookmark_ && bookmark_->next()) bookmark_->manager().erase(bookmark_->parent()->back());
    evaluator_.flow_ = flow_;
    evaluator_.emitter_.bad_index() = bad_index_;
    constexpr size_t kBytesInStep = 1024;
    const double dropped =
        std::exchange(evaluator_.batch_.tensor_makers().state(), makers_).bytes - makers_.bytes;
    evaluator_.budget_.charge(static_cast<size_t>(dropped) / kBytesInStep);
    evaluator_.notes_ = notes_;
    evaluator_.trail_.back().second = 0;
  }

 private:
  Evaluator& evaluator_;
  Flow flow_;
  absl::Status bad_index_;
  TensorMakers::State makers_;
  int notes_;
  Op* bookmark_ = nullptr;
};

absl::Status Evaluator::report_bad_index() {
  return checkpoints_ == 0 ? emitter_.bad_index() : absl::OkStatus();
}

absl::Status Evaluator::run_loop(const Statement& loop) {
  std::shared_ptr<const Sequence> sequence;
  if (loop.kind == Statement::kFor) {
    const Expression& head = loop.compound->clauses[0].head;
    COCO_ASSIGN_OR_RETURN(const Item whole, evaluate(head));
    COCO_ASSIGN_OR_RETURN(sequence, sequence_of(emitter_, whole, head.offset));
  }
  COCO_RETURN_IF_ERROR(iterate(loop, sequence.get()));
  COCO_RETURN_IF_ERROR(report_bad_index());
  sequence.reset();

  flow_[Flow::kPastElse] = flow_.take(Flow::kBreak);
  COCO_RETURN_IF_ERROR(run_nested(loop.compound->otherwise));
  return flow_.rejoin(emitter_, Flow::kPastElse, Flow::kOnward, loop.offset);
}

// Unrolls the loop if it is known now how often it runs, and otherwise makes a Loop.
absl::Status Evaluator::iterate(const Statement& loop, const Sequence* sequence) {
  const auto visiting = visit(loop.offset);
  if (sequence && sequence->length.get<Number>()) return emit_loop(loop, sequence);
  const auto unroll_all = [&] { return unroll(loop, sequence, /*may_give_up=*/false).status(); };
  if (sequence && (!loop.compound->may_exit || sequence->reads_group())) return unroll_all();

  const auto known = lessons_.find(trail_);
  const Lessons::Plan plan = known == lessons_.end() ? Lessons::kTryUnrolling : known->second.plan;
  if (plan == Lessons::kUnroll) return unroll_all();
  const auto start = std::make_unique<Checkpoint>(*this);
  if (plan == Lessons::kTryUnrolling) {
    COCO_ASSIGN_OR_RETURN(const bool is_done, unroll(loop, sequence, /*may_give_up=*/true));
    if (is_done) return absl::OkStatus();
    start->go_back();
  }
  Lessons& lessons = lessons_[trail_];
  lessons.plan = Lessons::kEmitLoop;
  absl::Status status = emit_loop(loop, sequence);
  if (status.ok() || !sequence || !builder_ || !builder_->status().ok() || budget_.is_spent())
    return status;

  // The body may need its position as a constant, as in layers[i]. Failures in nested loops
  // multiply, so each is dear.
  constexpr size_t kStepsForFailure = 1000;
  budget_.charge(kStepsForFailure);
  start->go_back();
  const absl::Status unrolled = unroll_all();
  if (unrolled.ok()) lessons.plan = Lessons::kUnroll;
  return unrolled.ok() || emitter_.check_limits(loop.offset).ok() ? unrolled : status;
}

// Says whether it has finished. It may give up once only the run can tell whether the loop goes on.
absl::StatusOr<bool> Evaluator::unroll(const Statement& loop, const Sequence* sequence,
                                       bool may_give_up) {
  const int64_t count = sequence ? *sequence->length.get<int64_t>() : INT64_MAX;
  if (sequence && !loop.compound->may_exit && static_cast<size_t>(count) > budget_.limit())
    budget_.charge(budget_.limit() + 1);
  for (int64_t i = 0; i < count && flow_[Flow::kOnward]; ++i) {
    trail_.back().second = i;
    budget_.charge(1);
    COCO_RETURN_IF_ERROR(emitter_.check_limits(loop.offset));
    if (!sequence) {
      COCO_ASSIGN_OR_RETURN(const Item goes_on, test(loop.compound->clauses[0].head));
      if (!identical(goes_on, {true})) return identical(goes_on, {false});
    }
    COCO_RETURN_IF_ERROR(
        if_onward(loop.offset, [&] { return run_iteration(loop, sequence, integer(i)); }));
    if (may_give_up && flow_[Flow::kOnward] && !flow_.is_straight()) return false;
  }
  return true;
}

absl::Status Evaluator::run_iteration(const Statement& loop, const Sequence* sequence,
                                      const Item& position) {
  const Compound::Clause& clause = loop.compound->clauses[0];
  if (sequence) {
    COCO_ASSIGN_OR_RETURN(const Item element, sequence->at(emitter_, position, clause.head.offset));
    budget_.charge(element);
    COCO_RETURN_IF_ERROR(assign(*loop.target, element));
  }
  COCO_RETURN_IF_ERROR(run_nested(clause.body));
  return flow_.rejoin(emitter_, Flow::kContinue, Flow::kOnward, loop.offset);
}

// The body is compiled for the forms that its variables have at first, and again if it changes one.
// Forms only widen, so that ends.
absl::Status Evaluator::emit_loop(const Statement& loop, const Sequence* sequence) {
  budget_.charge(trail_.size());
  Lessons& lessons = lessons_[trail_];
  const auto start = std::make_unique<Checkpoint>(*this);
  while (true) {
    COCO_ASSIGN_OR_RETURN(const bool is_done, try_loop(loop, sequence, lessons));
    if (is_done) return absl::OkStatus();
    start->go_back();
  }
}

absl::StatusOr<bool> Evaluator::try_loop(const Statement& loop, const Sequence* sequence,
                                         Lessons& lessons) {
  const Expression& head = loop.compound->clauses[0].head;
  const bool has_condition = !sequence || loop.compound->may_exit;
  COCO_ASSIGN_OR_RETURN(const Item first, sequence ? Item{true} : test(head));
  const bool starts = sequence ? sequence->length.is_number() && sequence->length.number() > 0
                               : identical(first, {true});
  OpenLoop op(emitter_, loop.offset);
  COCO_RETURN_IF_ERROR(
      op.open(sequence ? sequence->length : Item(), has_condition ? first : Item()));
  Carrying carrying(op, loop, lessons.forms);
  COCO_RETURN_IF_ERROR(carrying.enter(locals()));
  budget_.charge(locals().size());

  bool ends = true;
  const auto test_again = [&] {
    absl::StatusOr<Item> truth = sequence ? Item{true} : test(head);
    ends = sequence || !truth.ok() || !identical(*truth, {true});
    return truth;
  };
  Item goes_on{false};
  COCO_RETURN_IF_ERROR(op.inside([&]() -> absl::Status {
    COCO_RETURN_IF_ERROR(run_iteration(loop, sequence, op.iteration()));
    if (!flow_[Flow::kOnward]) return absl::OkStatus();
    const Item is_onward = flow_[Flow::kOnward]->is_taken;
    COCO_ASSIGN_OR_RETURN(goes_on,
                          choose(is_onward, test_again, [] { return Item{false}; }, loop.offset));
    return absl::OkStatus();
  }));
  if (!carrying.holds(flow_)) return false;
  COCO_ASSIGN_OR_RETURN(flow_, carrying.leave(std::move(flow_), starts, ends));
  COCO_RETURN_IF_ERROR(op.close(has_condition ? goes_on : Item()));
  return true;
}

}  // namespace coco::internal::script
