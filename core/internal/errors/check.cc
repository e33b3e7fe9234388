#include "coco/core/check.h"

#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_cat.h"

namespace coco::internal {

void die(absl::string_view call, absl::string_view problem) {
  std::fputs(absl::StrCat("coco: ", call, ": ", problem, "\n").c_str(), stderr);
  std::abort();
}

}  // namespace coco::internal
