// Errors that know where they are. The location is in the message for people, and in a payload of
// the status for programs:
//
//   absl::Status status = error_at(Location("net.py", 3, 7), error("the stride is 0"));
//   status.message()       "net.py:3:7: the stride is 0"
//   location_of(status)    Location("net.py", 3, 7)
//
// Each function that changes a status keeps its code and its payloads, and leaves OK as it is.
#ifndef COCO_CORE_LOCATED_STATUS_H_
#define COCO_CORE_LOCATED_STATUS_H_

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "coco/core/location.h"
#include "coco/core/status.h"

namespace coco {

// Where the error is, or an unknown location.
Location location_of(const absl::Status& status);
// Puts "LOCATION: " before the message, and makes that its location. An unknown one does nothing.
absl::Status error_at(const Location& location, const absl::Status& problem);
// The same, for a message that says where it is in words of its own.
absl::Status with_location(absl::Status status, const Location& location);

// Puts "CONTEXT: " before the message.
absl::Status with_context(const absl::Status& status, absl::string_view context);
absl::Status with_message(const absl::Status& status, absl::string_view message);

}  // namespace coco

#endif  // COCO_CORE_LOCATED_STATUS_H_
