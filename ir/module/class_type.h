#ifndef COCO_IR_MODULE_CLASS_TYPE_H_
#define COCO_IR_MODULE_CLASS_TYPE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "coco/core/qualified_name.h"

namespace coco {

class CompilationUnit;

// Names the slots of its objects, and holds the unit that has their methods. Slots are only ever
// added. Any thread may use it.
class ClassType {
 public:
  enum class Role : uint8_t { kAttribute, kParameter, kModule };
  struct Slot {
    std::string name;
    Role role;
    size_t index;
  };

  explicit ClassType(QualifiedName name, std::shared_ptr<CompilationUnit> unit = nullptr)
      : name_(std::move(name)), unit_(std::move(unit)) {}

  const QualifiedName& name() const { return name_; }
  const std::shared_ptr<CompilationUnit>& unit() const { return unit_; }

  // Returns the slot's index. Fails if the name is empty, has a dot or is taken.
  absl::StatusOr<size_t> add_slot(std::string name, Role role = Role::kAttribute);
  std::optional<Slot> find_slot(absl::string_view name) const;
  std::vector<Slot> slots() const;
  size_t num_slots() const;

 private:
  const QualifiedName name_;
  const std::shared_ptr<CompilationUnit> unit_;
  mutable std::mutex mutex_;
  std::vector<Slot> slots_;
  absl::flat_hash_map<std::string, size_t> indices_;
};

}  // namespace coco

#endif  // COCO_IR_MODULE_CLASS_TYPE_H_
