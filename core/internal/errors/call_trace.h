// The calls that led to an error, which a status carries beside its location.
#ifndef COCO_CORE_INTERNAL_ERRORS_CALL_TRACE_H_
#define COCO_CORE_INTERNAL_ERRORS_CALL_TRACE_H_

#include <vector>

#include "coco/core/located_status.h"

namespace coco::internal {

// Adds the line "called from SITE", unless there are many already. `caller` stands for a site that
// is unknown.
absl::Status called_from(const absl::Status& status, const Location& site,
                         absl::string_view caller = "");

// The sites that called_from() has added, innermost first.
std::vector<Location> callers_of(const absl::Status& status);

}  // namespace coco::internal

#endif  // COCO_CORE_INTERNAL_ERRORS_CALL_TRACE_H_
