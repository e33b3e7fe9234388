#include "coco/ir/graph/op.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "coco/core/internal/memory/hash.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/internal/structure/manager_tables.h"

namespace coco {

using internal::Access;
using internal::notes_of;
using internal::UseLink;

Op* Op::next() {
  if (parent()) return internal::ParentLink::next(this);
  live_owner("Op::next");
  return nullptr;
}

Op* Op::prev() {
  if (parent()) return internal::ParentLink::prev(this);
  live_owner("Op::prev");
  return nullptr;
}

void Op::set_operand(size_t index, Value* value) {
  constexpr char kCall[] = "Op::set_operand";
  const OpManager& ops = live_owner(kCall);
  check_index(kCall, index, num_operands());
  ops.check_linkable(kCall, &kind(), index, value);
  UseLink::unlink(&use(index));
  if (value) UseLink::link_last(&use(index), value);
}

void Op::set_operands(Operands operands) {
  const OpManager& ops = live_owner("Op::set_operands");
  ops.check_operands("Op::set_operands", kind(), operands);
  for (size_t i = 0; i < num_operands(); ++i) UseLink::unlink(&use(i));
  if (!is_compact()) {
    const size_t count = std::max<size_t>(operands.size(), kind().mechanics.arity.fixed);
    extras().operands.clear();
    extras().operands.reserve(count);
    for (size_t i = 0; i < count; ++i) extras().operands.emplace_back(this, nullptr, i);
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i]) UseLink::link_last(&use(i), operands[i]);
  }
}

Value* Op::add_result(const Type& type) {
  OpManager& ops = live_owner("Op::add_result");
  COCO_CHECK(kind().num_results == kVariadic, "Op::add_result",
             describe_with_location(this) + " has a fixed number of results");
  if (!std::exchange(extras().has_results, true)) {
    result_.set_type(type);
    return &result_;
  }
  return extras().later_results.emplace_back(ops.make_value(this, nullptr, num_results(), type));
}

bool Op::has_any_used_result() const {
  const auto all = results();
  return std::any_of(all.begin(), all.end(), [](const Value* value) { return value->has_uses(); });
}

Block* Op::add_block() {
  OpManager& ops = live_owner("Op::add_block");
  COCO_CHECK(kind().num_blocks == kVariadic, "Op::add_block",
             describe_with_location(this) + " has a fixed number of blocks");
  return extras().blocks.emplace_back(ops.make_block(this));
}

void Op::set_any_attributes(const AnyAttributes& attributes) {
  OpManager& ops = live_owner("Op::set_attributes");
  COCO_CHECK(attributes.kind() == kind(), "Op::set_attributes",
             absl::StrCat(describe_with_location(this), " cannot take the attributes of ",
                          attributes.kind().short_name()));
  if (kind().mechanics.interns_attributes) {
    attributes_ = ops.intern(attributes.record_.get());
  } else {
    attributes_ = attributes.record_.get();
    extras().own_attributes = attributes.record_;
  }
}

const Location& Op::location() const {
  return notes_of(live_owner("Op::location")).read(notes_).location;
}
const std::string& Op::name() const { return notes_of(live_owner("Op::name")).read(notes_).name; }
const Metadata& Op::metadata() const {
  return notes_of(live_owner("Op::metadata")).read(notes_).metadata;
}

void Op::set_location(Location location) {  // NOLINT(*-value-param): as it was released.
  internal::NoteStore& notes = notes_of(live_owner("Op::set_location"));
  if (has_notes() || location.is_known()) notes.set_location(Access::edit_ticket(this), location);
}

void Op::set_name(std::string name) {
  internal::NoteStore& notes = notes_of(live_owner("Op::set_name"));
  if (has_notes() || !name.empty()) notes.set_name(Access::edit_ticket(this), std::move(name));
}

void Op::set_metadata(Metadata metadata) {
  if (metadata != Access::metadata(this))
    notes_of(manager()).edit(Access::edit_ticket(this)).metadata = std::move(metadata);
}

void Op::refuse_index(const char* call, size_t index, size_t count) const {
  live_owner(call);
  internal::die(call, absl::StrCat("index ", index, " is out of range: ",
                                   describe_with_location(this), " has ", count));
}

void internal::refuse_cast(const Op* op, const OpKind& wanted) {
  die("cast",
      absl::StrCat(op ? describe_with_location(op) : "null", " is not a ", wanted.short_name()));
}

namespace {

[[gnu::noinline]] bool equivalent_in_general(const Op* a, const Op* b) {
  if (internal::kind_identity(a) != internal::kind_identity(b)) return false;
  const auto ours = a->operands();
  const auto theirs = b->operands();
  return a->num_blocks() == 0 && b->num_blocks() == 0 && a->num_results() == b->num_results() &&
         std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end()) &&
         (Access::record(a) == Access::record(b) || a->any_attributes() == b->any_attributes());
}

}  // namespace

bool equivalent(const Op* a, const Op* b) {
  COCO_CHECK(a && b, "equivalent", "an op is null");
  if (Access::record(a) != Access::record(b) || !Access::is_compact(a))
    return equivalent_in_general(a, b);
  for (size_t i = a->num_operands(); i-- > 0;) {
    if (Access::inline_operand(a, i) != Access::inline_operand(b, i)) return false;
  }
  return true;
}

uint64_t equivalence_hash(const Op* op) {
  COCO_CHECK(op, "equivalence_hash", "the op is null");
  uint64_t hash = Access::record(op)->hash() + internal::kind_identity(op);
  for (const Value* value : op->operands()) {
    hash = internal::hash_in(hash, reinterpret_cast<uintptr_t>(value));
  }
  return hash;
}

}  // namespace coco
