#ifndef COCO_CORE_DIAGNOSTIC_H_
#define COCO_CORE_DIAGNOSTIC_H_

#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "coco/core/location.h"

namespace coco {

// One fault, and where it is.
struct Diagnostic {
  Location location;
  std::string message;

  // "LOCATION: MESSAGE", or the message alone if the location is unknown.
  std::string to_string() const;
};

namespace internal {

// OK if there are none, and otherwise an InvalidArgument status with one line for each. Its
// location is the first one's.
absl::Status to_status(absl::Span<const Diagnostic> diagnostics);

}  // namespace internal
}  // namespace coco

#endif  // COCO_CORE_DIAGNOSTIC_H_
