#include "coco/ir/lower/limit.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/interfaces.h"
#include "coco/ir/graph/literal_printer.h"
#include "coco/ir/graph/shapes.h"

namespace coco::limit {
namespace {

// Holds each result and each present operand to `check`.
template <class Check>
OpLimit on_values(Check check) {
  return [check](const Op* op) {
    for (const Value* value : op->operands()) {
      if (value) COCO_RETURN_IF_ERROR(check(value));
    }
    for (const Value* value : op->results()) COCO_RETURN_IF_ERROR(check(value));
    return absl::OkStatus();
  };
}

template <class Check>
OpLimit on_window(Check check) {
  return [check](const Op* op) {
    if (!SlidingWindow::is_declared_by(op->kind())) return absl::OkStatus();
    const std::optional<SlidingWindow> window = SlidingWindow::of(op);
    return window ? check(*window) : error("its window is not known");
  };
}

absl::Status check_at_most(absl::string_view what, Sizes amounts, int64_t most) {
  if (std::all_of(amounts.begin(), amounts.end(), [&](int64_t amount) { return amount <= most; }))
    return absl::OkStatus();
  return error("its ", what, " is [", absl::StrJoin(amounts, ","), "], expected at most ", most);
}

}  // namespace

OpLimit dtypes(DTypeSet allowed) {
  return on_values([allowed](const Value* value) {
    const DType dtype = value->type().dtype();
    if (allowed.contains(dtype) || constant_of(value)) return absl::OkStatus();
    return error(
        "it computes with ",
        value->type().is_tensor() ? std::string(to_string(dtype)) : value->type().to_string(),
        ", expected ", allowed.to_string());
  });
}

OpLimit max_rank(size_t rank) {
  return on_values([rank](const Value* value) {
    const Type& type = value->type();
    if (!type.has_rank()) return error("a rank is not known, expected at most ", rank);
    if (type.rank() <= rank) return absl::OkStatus();
    return error("it has a tensor of rank ", type.rank(), ", expected at most ", rank);
  });
}

OpLimit static_shapes() {
  return on_values([](const Value* value) {
    return value->type().is_static() ? absl::OkStatus() : error("its shapes are not all fixed");
  });
}

OpLimit no_broadcast() {
  return [](const Op* op) {
    if (!op->kind().has(kElementwise) || op->num_operands() < 2) return absl::OkStatus();
    const Value* first = nullptr;
    for (const Value* value : op->operands()) {
      if (!value || (constant_of(value) && value->type().num_elements() == 1)) continue;
      if (first && value != first && !certainly_same_shape(value->type(), first->type()))
        return error("it may broadcast an operand");
      first = value;
    }
    const Type& result = op->result()->type();
    if (first && first->type().has_rank() && result.has_rank() &&
        first->type().rank() < result.rank())
      return error("it may broadcast an operand");
    return absl::OkStatus();
  };
}

OpLimit constant_operand(size_t index) {
  return [index](const Op* op) {
    if (index >= op->num_operands() || !op->operand(index) || constant_of(op->operand(index)))
      return absl::OkStatus();
    return error("its operand ", op->kind().operand_name(index), " is not a constant");
  };
}

OpLimit attribute(std::string name, Attribute value) {
  return [name = std::move(name), value = std::move(value)](const Op* op) {
    const std::optional<Attribute> found = op->any_attributes().find(name);
    if (!found) return error("it has no attribute ", name);
    if (*found == value) return absl::OkStatus();
    // As in an op's text, 1 may stand for 1.0, or for [1,1].
    const absl::StatusOr<AnyAttributes> wanted = op->any_attributes().with({{name, value}});
    if (wanted.ok() && *wanted == op->any_attributes()) return absl::OkStatus();
    return error("its ", name, " is ", to_string(*found), ", expected ", to_string(value));
  };
}

OpLimit max_window(int64_t size) {
  return on_window([size](const SlidingWindow& window) {
    const auto fits = [&](const Dim& dim) { return always_at_most(dim, size); };
    if (std::all_of(window.size.begin(), window.size.end(), fits)) return absl::OkStatus();
    return error("its window is ", to_string(window.size), ", expected at most ", size);
  });
}

OpLimit max_stride(int64_t stride) {
  return on_window(
      [=](const SlidingWindow& window) { return check_at_most("stride", window.stride, stride); });
}

OpLimit max_dilation(int64_t dilation) {
  return on_window([=](const SlidingWindow& window) {
    return check_at_most("dilation", window.dilation, dilation);
  });
}

OpLimit max_padding(int64_t padding) {
  return on_window([=](const SlidingWindow& window) {
    if (window.padding.empty()) return error("it works its padding out from its input");
    if (window.ceil_mode) return error("it has ceil_mode, which pads");
    return check_at_most("padding", window.padding, padding);
  });
}

}  // namespace coco::limit
