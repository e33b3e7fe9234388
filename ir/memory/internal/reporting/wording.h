// What the report says alike as text and as a picture.
#ifndef COCO_IR_MEMORY_INTERNAL_REPORTING_WORDING_H_
#define COCO_IR_MEMORY_INTERNAL_REPORTING_WORDING_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "coco/ir/memory/report.h"

namespace coco::memory {

// The bytes that are live at each step.
std::vector<int64_t> loads_of(const MemoryReport& report);
// "55296 bytes (54 KiB)".
std::string describe_bytes(int64_t bytes);
// `text` with its middle left out, if it has more than `most` bytes, which are at least 6.
std::string shortened(absl::string_view text, size_t most);

}  // namespace coco::memory

#endif  // COCO_IR_MEMORY_INTERNAL_REPORTING_WORDING_H_
