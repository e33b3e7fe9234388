#include "coco/ir/lower/target.h"

#include <algorithm>

#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/lower/internal/lowerings/lowerings.h"

namespace coco {
namespace {

absl::Status check_limits(const std::vector<OpLimit>& limits, const Op* op) {
  for (const OpLimit& limit : limits) COCO_RETURN_IF_ERROR(limit(op));
  return absl::OkStatus();
}

std::vector<OpLimit> none_empty(const char* call, std::vector<OpLimit> limits) {
  for (const OpLimit& limit : limits) COCO_CHECK(limit, call, "a limit is empty");
  return limits;
}

}  // namespace

Target::Target(std::string name) : name_(std::move(name)) {
  COCO_CHECK(!name_.empty(), "Target", "the name is empty");
}

Target& Target::accept(const OpKind& kind, std::vector<OpLimit> limits) {
  by_kind_[kind.identity()].push_back(none_empty("Target::accept", std::move(limits)));
  return *this;
}

Target& Target::accept_kinds(std::function<bool(const OpKind&)> admits,
                             std::vector<OpLimit> limits) {
  COCO_CHECK(admits, "Target::accept_kinds", "the function is empty");
  by_test_.emplace_back(std::move(admits), none_empty("Target::accept_kinds", std::move(limits)));
  return *this;
}

Target& Target::require(OpLimit limit) {
  COCO_CHECK(limit, "Target::require", "the limit is empty");
  required_.push_back(std::move(limit));
  return *this;
}

Target& Target::add_lowering(Rule rule) {
  COCO_CHECK(rule.rewrite, "Target::add_lowering", rule.name + " has no function");
  lowerings_.push_back(std::move(rule));
  return *this;
}

Target& Target::add_fusion(Rule rule) {
  COCO_CHECK(rule.rewrite, "Target::add_fusion", rule.name + " has no function");
  fusions_.push_back(std::move(rule));
  return *this;
}

Target& Target::add_dtype_fallback(DType from, DType to) {
  const auto are_both = [&](DTypeSet set) { return set.contains(from) && set.contains(to); };
  COCO_CHECK(from != to && (are_both(kFloatTypes) || are_both(kIntegerTypes)),
             "Target::add_dtype_fallback", "expected two types of floats, or two of integers");
  return add_lowering(lowering::conversion_rule(from, to));
}

Target& Target::prefer_channels_last() {
  prefers_channels_last_ = true;
  return *this;
}

Target& Target::add_finalizer(std::function<absl::Status(Graph&)> finalizer) {
  COCO_CHECK(finalizer, "Target::add_finalizer", "the function is empty");
  finalizers_.push_back(std::move(finalizer));
  return *this;
}

bool Target::may_accept(const OpKind& kind) const {
  return by_kind_.contains(kind.identity()) || kind == kind_of<Constant>() ||
         std::any_of(by_test_.begin(), by_test_.end(),
                     [&](const auto& row) { return row.first(kind); });
}

absl::Status Target::check(const Op* op) const {
  COCO_CHECK(op, "Target::check", "the op is null");
  if (isa<Constant>(op)) return absl::OkStatus();
  if (!may_accept(op->kind())) {
    const std::string* reason =
        isa<Opaque>(op) ? find_metadata(op->metadata(), Opaque::kReasonKey) : nullptr;
    return reason ? error("it is opaque, since ", *reason) : error("the target has no such op");
  }
  COCO_RETURN_IF_ERROR(check_limits(required_, op));
  std::string reasons;
  const auto is_within = [&](const Limits& limits) {
    const absl::Status status = check_limits(limits, op);
    if (!status.ok() && reasons != status.message())
      absl::StrAppend(&reasons, reasons.empty() ? "" : "; or else ", status.message());
    return status.ok();
  };
  const auto is_admitted = [&](const auto& row) {
    return row.first(op->kind()) && is_within(row.second);
  };
  const auto rows = by_kind_.find(op->kind().identity());
  if ((rows != by_kind_.end() &&
       std::any_of(rows->second.begin(), rows->second.end(), is_within)) ||
      std::any_of(by_test_.begin(), by_test_.end(), is_admitted))
    return absl::OkStatus();
  return error(reasons);
}

absl::Status Target::finalize(Graph& graph) const {
  for (const auto& step : finalizers_) COCO_RETURN_IF_ERROR(step(graph));
  return absl::OkStatus();
}

}  // namespace coco
