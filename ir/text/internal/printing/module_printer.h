#ifndef COCO_IR_TEXT_INTERNAL_PRINTING_MODULE_PRINTER_H_
#define COCO_IR_TEXT_INTERNAL_PRINTING_MODULE_PRINTER_H_

#include <string>

#include "absl/status/statusor.h"
#include "coco/ir/graph/literal_printer.h"
#include "coco/ir/module/module.h"

namespace coco::internal {

// All that follows the preamble.
absl::StatusOr<std::string> print_module_body(const Module& module, const PrintOptions& options);

}  // namespace coco::internal

#endif  // COCO_IR_TEXT_INTERNAL_PRINTING_MODULE_PRINTER_H_
