// Exporters compute `batch` afresh from whichever tensor is at hand. Symbolic inference shows those
// computations to be equal although their ops differ, so the first serves for all.
#include <algorithm>
#include <functional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/known_values.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/passes/internal/builtin_rules.h"

namespace coco::builtin {
namespace {

// equal-shapes:
//        Shape(x: [N,3], end=1), Shape(y: [N,8], end=1)
//     => Shape(x, end=1), for both
class EqualShapes {
 public:
  bool operator()(const Op* op, Rewriter& rewriter) {
    const std::optional<Shape> dims = result_integers(op);
    if (!dims || op->result()->type().dtype() != DType::kI64 || !op->kind().has(kPure) ||
        !std::all_of(dims->begin(), dims->end(), std::mem_fn(&Dim::is_known))) {
      return rewriter.decline("its result is not known");
    }
    std::string key = op->result()->type().to_string() + to_string(*dims);
    for (const std::string& boundary : rewriter.options().boundary_keys) {
      const std::string* side = find_metadata(op->metadata(), boundary);
      absl::StrAppend(&key, ",", side ? *side : "");
    }
    Handle<const Value>& first = first_by_result_[key];
    const Value* twin = op->manager().get(first);
    if (twin && rewriter.is_visible(twin)) return rewriter.replace_with(twin);
    first = op->manager().handle(op->result());
    return rewriter.decline("it is the first to give those sizes");
  }

 private:
  absl::flat_hash_map<std::string, Handle<const Value>> first_by_result_;
};

}  // namespace

Rule equal_shapes_rule() {
  return Rule::of_kinds("equal-shapes", Contract::kExact, &OpKind::has_shape_arithmetic,
                        EqualShapes());
}

}  // namespace coco::builtin
