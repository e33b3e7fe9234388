// The C functions that generated code calls.
#ifndef COCO_EXAMPLES_EMIT_C_KERNELS_H_
#define COCO_EXAMPLES_EMIT_C_KERNELS_H_

#include <string>

#include "absl/strings/string_view.h"

namespace emit_c {

// Only those that `code` needs, since an unused one would be a warning.
std::string kernels_for(absl::string_view code);

}  // namespace emit_c

#endif  // COCO_EXAMPLES_EMIT_C_KERNELS_H_
