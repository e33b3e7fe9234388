// Flags whose values are large numbers.
#ifndef COCO_IR_COMMAND_INTERNAL_AMOUNTS_H_
#define COCO_IR_COMMAND_INTERNAL_AMOUNTS_H_

#include <cstdint>
#include <limits>

#include "coco/ir/command/invocation.h"

namespace coco::internal {

inline constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

// Such as 4096 or 5M, where K, M and G are powers of 1000.
absl::StatusOr<int64_t> given_count(Invocation& invocation, const char* flag,
                                    int64_t otherwise = kNoLimit);
// Such as 4096, 256K or 1.5MiB, where they are powers of 1024.
absl::StatusOr<int64_t> given_bytes(Invocation& invocation, const char* flag);

}  // namespace coco::internal

#endif  // COCO_IR_COMMAND_INTERNAL_AMOUNTS_H_
