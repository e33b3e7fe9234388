// Sums of products, in Einstein notation.
#ifndef COCO_IR_OPS_EINSUM_H_
#define COCO_IR_OPS_EINSUM_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// As numpy.einsum: "bij,bjk->bik", "ii" or "...ij->...ji".
struct Einsum : internal::PureOp<Einsum> {
  static constexpr char kName[] = "coco.Einsum";
  static constexpr char kOperands[] = "inputs...";
  struct Attributes {
    std::string equation;
    COCO_ATTRIBUTES(equation);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<AxisMap, Work>;
  std::optional<AxisMap> axis_map() const;
  std::optional<Work> work() const;
};

namespace internal {

// A character for each axis. Those that "..." stands for are below 'A', and count from the last.
struct EinsumLabels {
  std::vector<std::string> inputs;
  std::string result;
};

absl::StatusOr<EinsumLabels> parse_einsum(absl::string_view equation,
                                          absl::Span<const size_t> ranks);

using EinsumOps = OpList<Einsum>;

}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_EINSUM_H_
