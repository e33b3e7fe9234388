#include "coco/ir/graph/mapping.h"

namespace coco {
namespace {

template <class T, class Entries>
T* find_counterpart(const T* original, const Entries& entries, OpManager* target) {
  if (!original) return nullptr;
  const auto found = entries.find(original->manager().handle(original));
  return found == entries.end() ? nullptr : target->get(found->second);
}

template <class T, class Entries>
void add_counterpart(const T* original, T* counterpart, Entries& entries, OpManager*& target) {
  COCO_CHECK(original && counterpart, "IrMapping::add", "an argument is null");
  if (!target) target = &counterpart->manager();
  COCO_CHECK(target == &counterpart->manager(), "IrMapping::add",
             "the counterpart is of another graph than the earlier ones");
  entries[original->manager().handle(original)] = target->handle(counterpart);
}

}  // namespace

Value* IrMapping::operator[](const Value* original) const {
  return find_counterpart(original, values_, target_);
}
Op* IrMapping::operator[](const Op* original) const {
  return find_counterpart(original, ops_, target_);
}

void IrMapping::add(const Value* original, Value* counterpart) {
  add_counterpart(original, counterpart, values_, target_);
}
void IrMapping::add(const Op* original, Op* counterpart) {
  add_counterpart(original, counterpart, ops_, target_);
}

}  // namespace coco
