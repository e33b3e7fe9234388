#include "coco/ir/graph/value.h"

#include "absl/strings/str_cat.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/internal/structure/manager_tables.h"

namespace coco {

using internal::Access;
using internal::notes_of;

void Value::set_type(const Type& type) { type_ = live_owner("Value::set_type").intern(type); }

Block* Value::block() { return producer() ? producer()->parent() : argument_of(); }

std::vector<Op*> Value::users() {
  live_owner("Value::users");
  std::vector<Op*> users;
  for (Use* use : uses()) {
    if (use->user()) users.push_back(use->user());
  }
  return users;
}

std::vector<const Op*> Value::users() const {
  const std::vector<Op*> users = const_cast<Value*>(this)->users();
  return {users.begin(), users.end()};
}

void Value::replace_all_uses_except(Value* replacement, const Op* kept) {
  check_replacement(replacement);
  for (Use* use : std::vector<Use*>(uses().begin(), uses().end())) {
    if (kept && use->user() == kept) continue;
    internal::UseLink::unlink(use);
    internal::UseLink::link_last(use, replacement);
  }
}

void Value::refuse_replacement(const Value* replacement) const {
  constexpr char kCall[] = "Value::replace_all_uses_with";
  COCO_CHECK(owner(), kCall, "the value has been destroyed");
  const char* problem = !replacement            ? "is null"
                        : !replacement->owner() ? "has been destroyed"
                                                : "belongs to another graph";
  const std::string replaced = producer() ? describe(producer()) : describe(this);
  internal::die(kCall, absl::StrCat("the replacement for ", replaced, " ", problem));
}

const std::string& Value::name() const {
  return notes_of(live_owner("Value::name")).read(notes_).name;
}

const Metadata& Value::metadata() const {
  return notes_of(live_owner("Value::metadata")).read(notes_).metadata;
}

void Value::set_name(std::string name) {
  internal::NoteStore& notes = notes_of(live_owner("Value::set_name"));
  if (has_notes() || !name.empty()) notes.set_name(Access::edit_ticket(this), std::move(name));
}

void Value::set_metadata(Metadata metadata) {
  if (metadata != Access::metadata(this))
    notes_of(manager()).edit(Access::edit_ticket(this)).metadata = std::move(metadata);
}

}  // namespace coco
