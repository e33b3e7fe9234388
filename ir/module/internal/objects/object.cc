#include "coco/ir/module/object.h"

#include <utility>

#include "coco/core/internal/memory/release.h"

namespace coco {

Object::Object(std::shared_ptr<ClassType> type, std::function<void(Object&)> on_delete)
    : type_(std::move(type)), on_delete_(std::move(on_delete)) {
  COCO_CHECK(type_, "Object", "the type is null");
}

Object::~Object() {
  if (on_delete_) on_delete_(*this);
  std::vector<std::shared_ptr<const void>> objects;
  for (const StackValue& value : slots_) {
    if (value.kind() == StackValue::Kind::kObject) objects.push_back(value.to_object());
  }
  slots_.clear();
  internal::release_in_a_loop(std::move(objects));
}

void Object::check_index(const char* call, size_t index) const {
  COCO_CHECK(index < slots_.size() || index < type_->num_slots(), call,
             absl::StrCat(type_->name().str(), " has no slot ", index));
}

StackValue Object::slot(size_t index) const {
  const std::scoped_lock lock(mutex_);
  check_index("Object::slot", index);
  return index < slots_.size() ? slots_[index] : StackValue();
}

void Object::set_slot(size_t index, StackValue value) {
  const std::scoped_lock lock(mutex_);
  check_index("Object::set_slot", index);
  if (index >= slots_.size()) slots_.resize(index + 1);
  std::swap(slots_[index], value);  // The old value goes after the lock, since it may have a hook.
}

}  // namespace coco
