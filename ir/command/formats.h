// The formats of model that the command reads and writes.
#ifndef COCO_IR_COMMAND_FORMATS_H_
#define COCO_IR_COMMAND_FORMATS_H_

#include <string>

#include "absl/status/statusor.h"
#include "coco/ir/command/invocation.h"
#include "coco/ir/module/module.h"
#include "coco/ir/onnx/export.h"

namespace coco::internal {

// Reads the first operand, in the format that --format or else its extension names.
absl::StatusOr<Module> read_model(Invocation& invocation);

// Writes in the format that the extension names.
absl::Status write_model(Invocation& invocation, const Module& module, const std::string& path,
                         const OnnxExportOptions& onnx = {});

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_FORMATS_H_
