#ifndef COCO_IR_COMMAND_INTERNAL_FILES_BUILTIN_FORMATS_H_
#define COCO_IR_COMMAND_INTERNAL_FILES_BUILTIN_FORMATS_H_

#include <optional>
#include <string>

#include "coco/ir/command/entry_point.h"
#include "coco/ir/tflite/export.h"

namespace coco::internal {

// What the format "tflite" would write. Its warnings call the file `name`.
absl::StatusOr<std::string> tflite_bytes(
    Invocation& invocation, const EntryPoint& entry, const std::string& name,
    const std::optional<TflitePlanOptions>& plan = std::nullopt,
    TfliteExportReport* report = nullptr);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_FILES_BUILTIN_FORMATS_H_
