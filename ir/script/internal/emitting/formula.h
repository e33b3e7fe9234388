#ifndef COCO_IR_SCRIPT_INTERNAL_EMITTING_FORMULA_H_
#define COCO_IR_SCRIPT_INTERNAL_EMITTING_FORMULA_H_

#include <cstddef>
#include <utility>
#include <vector>

#include "coco/ir/script/internal/emitting/operators.h"

namespace coco::internal::script {

// Computes with items in several steps, of which only the last is checked. After an error, each
// step does nothing and gives 0.
//
//   Formula f(emitter, offset);
//   return f.finish(f(f(stop, "-", start), "//", step));
class Formula {
 public:
  Formula(Emitter& emitter, size_t offset) : emitter_(emitter), offset_(offset) {}

  Item operator()(const Item& a, absl::string_view op, const Item& b) {
    return step([&] { return binary(emitter_, a, op, b, offset_); });
  }
  template <class T>
  Item op(absl::Span<const Item> operands, typename T::Attributes attributes = {}) {
    return step([&] {
      return emitter_.apply(AnyAttributes::of<T>(std::move(attributes)), operands, offset_);
    });
  }
  Item list(std::vector<Item> items) {
    return step([&] { return Group::make(std::move(items), /*is_list=*/true); });
  }
  Item truth(const Item& x) {
    return step([&] { return truth_of(emitter_, x, offset_); });
  }

  // These take and give integers or Numbers.
  Item select(const Item& condition, const Item& a, const Item& b);
  Item min(const Item& a, const Item& b);
  Item max(const Item& a, const Item& b);

  absl::StatusOr<Item> finish(Item result) const {
    if (!status_.ok()) return status_;
    return result;
  }

 private:
  Item step(absl::FunctionRef<absl::StatusOr<Item>()> compute);

  Emitter& emitter_;
  size_t offset_;
  absl::Status status_;
};

inline Item integer(int64_t value) { return {value}; }
// An i64[] or f64[] as a Number. What is no graph value stays as it is.
inline Item as_number(const Item& x) { return x.graph_value() ? Item{Number{x.graph_value()}} : x; }

}  // namespace coco::internal::script

#endif  // COCO_IR_SCRIPT_INTERNAL_EMITTING_FORMULA_H_
