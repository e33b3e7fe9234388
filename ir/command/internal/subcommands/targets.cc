#include "coco/ir/command/internal/subcommands/targets.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/ir/onnx/target.h"
#include "coco/ir/ops/scan.h"
#include "coco/ir/tflite/target.h"

namespace coco::internal {
namespace {

Target backend_target(const Backend& backend) {
  Target target("cpu");
  target.accept<If, Loop, Scan, Call>();
  return target.accept_kinds(
      [&backend](const OpKind& kind) { return kind.is_composite() || backend.find(kind); });
}

absl::StatusOr<Target> opset_target(Invocation& invocation, absl::string_view number) {
  int64_t opset = 0;
  if (!absl::SimpleAtoi(number, &opset))
    return invocation.misuse("the opset is ", quote(number), ", expected a number such as 13");
  absl::StatusOr<Target> target = onnx_target(opset);
  return target.ok() ? target : invocation.misuse(target.status().message());
}

absl::StatusOr<Target> find_target(Invocation& invocation, const std::string& name) {
  const std::vector<Target>& own = invocation.options().targets;
  const auto found = std::find_if(own.rbegin(), own.rend(),
                                  [&](const Target& target) { return target.name() == name; });
  if (found != own.rend()) return *found;
  if (name == "cpu") return backend_target(invocation.options().backend);
  if (name == "tflite") return tflite_target(invocation.options().tflite_custom_operators);
  if (name == "tflite-micro")
    return tflite_micro_target(invocation.options().tflite_custom_operators);
  if (absl::string_view rest = name; absl::ConsumePrefix(&rest, "onnx:"))
    return opset_target(invocation, rest);
  std::string names;
  for (const Target& target : own) absl::StrAppend(&names, target.name(), ", ");
  return invocation.misuse("there is no target ", quote(name), "; there are ", names,
                           "cpu, tflite, tflite-micro, and onnx:N for an opset N");
}

}  // namespace

absl::StatusOr<std::vector<Target>> given_targets(Invocation& invocation) {
  std::vector<Target> targets;
  if (invocation.has("opset")) {
    COCO_ASSIGN_OR_RETURN(Target target, opset_target(invocation, invocation.value("opset")));
    return std::vector{std::move(target)};
  }
  for (const std::string& name : invocation.split_values("target")) {
    COCO_ASSIGN_OR_RETURN(Target target, find_target(invocation, name));
    targets.push_back(std::move(target));
  }
  return targets;
}

}  // namespace coco::internal
