#include "coco/ir/testing/matchers.h"

#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/compare/tensors.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/printer.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/testing/same_results.h"

namespace coco::matchers {
namespace {

using internal::Matcher;

Matcher<absl::Status> status_matcher(std::string description,
                                     std::function<bool(const absl::Status&)> holds) {
  return {std::move(description),
          [holds = std::move(holds)](const absl::Status& status, std::string& found) {
            found = "whose status is " + status.ToString();
            return holds(status);
          }};
}

bool passes(const absl::Status& status, std::string& found) {
  found = std::string(status.message());
  return status.ok();
}

}  // namespace

Matcher<absl::Status> IsOk() { return status_matcher("is OK", &absl::Status::ok); }

Matcher<absl::Status> FailsWith(absl::string_view text) {
  return status_matcher("fails with " + internal::quote(text),
                        [text = std::string(text)](const absl::Status& status) {
                          return !status.ok() && absl::StrContains(status.message(), text);
                        });
}

Matcher<absl::Status> FailsAt(const Location& location) {
  return status_matcher("fails at " + location.to_string(), [location](const absl::Status& status) {
    return !status.ok() && location_of(status) == location;
  });
}

Matcher<Graph> IsValid() {
  return {"is valid",
          [](const Graph& graph, std::string& found) { return passes(verify(graph), found); }};
}

Matcher<Graph> HasOps(std::vector<std::string> kinds) {
  std::string description = "has the ops " + absl::StrJoin(kinds, ", ");
  return {std::move(description),
          [wanted = std::move(kinds)](const Graph& graph, std::string& found) {
            std::vector<std::string> present;
            walk(graph.body(), [&](const Op* op) {
              if (!isa<Constant>(op)) present.push_back(internal::printed_kind(op));
            });
            found = "which has " + (present.empty() ? "none" : absl::StrJoin(present, ", "));
            return present == wanted;
          }};
}

Matcher<Graph> HasSameResultsAs(const Graph& original, const Backend& backend) {
  const std::shared_ptr<const Graph> before = original.clone();
  return {"has the same results as " + to_string(original),
          [before, backend](const Graph& graph, std::string& found) {
            return passes(check_same_results(*before, graph, backend), found);
          }};
}

Matcher<Value> HasType(absl::string_view type) {
  return {absl::StrCat("has the type ", type),
          [wanted = std::string(type)](const Value& value, std::string& found) {
            found = "whose type is " + value.type().to_string();
            return value.type().to_string() == wanted;
          }};
}

Matcher<Tensor> IsNear(Tensor expected, std::optional<double> tolerance) {
  const double allowed = tolerance.value_or(rounding_tolerance(expected.dtype()));
  std::string description = absl::StrCat("is within ", allowed, " of ", to_string(expected));
  return {std::move(description),
          [expected = std::move(expected), allowed](const Tensor& tensor, std::string& found) {
            found = tensor ? "whose type is " + tensor.type().to_string() : "which is no tensor";
            if (!tensor || tensor.type() != expected.type()) return false;
            const absl::StatusOr<TensorDifference> difference = compare_tensors(expected, tensor);
            if (!difference.ok()) return passes(difference.status(), found);
            found = difference->to_string();
            return difference->relative_error() <= allowed;
          }};
}

}  // namespace coco::matchers
