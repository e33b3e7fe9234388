// Making and passing on absl::Status.
#ifndef COCO_CORE_STATUS_H_
#define COCO_CORE_STATUS_H_

#include <cstddef>
#include <initializer_list>
#include <string>
#include <utility>

#include "absl/base/optimization.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace coco {
namespace internal {

absl::Status error_of(std::initializer_list<absl::string_view> pieces);

// "1 operand", "2 operands".
std::string count_of(size_t count, absl::string_view noun);

}  // namespace internal

// An InvalidArgument status whose message is the pieces joined, as by absl::StrCat.
template <class... Pieces>
[[gnu::cold, gnu::noinline]] absl::Status error(const Pieces&... pieces) {
  return internal::error_of({static_cast<const absl::AlphaNum&>(pieces).Piece()...});
}

}  // namespace coco

#define COCO_RETURN_IF_ERROR(...)                                                        \
  do {                                                                                   \
    if (absl::Status coco_status = (__VA_ARGS__); ABSL_PREDICT_FALSE(!coco_status.ok())) \
      return coco_status;                                                                \
  } while (false)

// COCO_ASSIGN_OR_RETURN(auto x, expression_that_gives_a_status_or);
// There can be one on a line.
#define COCO_ASSIGN_OR_RETURN(target, ...) \
  COCO_INTERNAL_ASSIGN(COCO_INTERNAL_JOIN(coco_result_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define COCO_INTERNAL_ASSIGN(result, target, ...)                          \
  auto result = (__VA_ARGS__);                                             \
  if (ABSL_PREDICT_FALSE(!result.ok())) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define COCO_INTERNAL_JOIN(a, b) COCO_INTERNAL_PASTE(a, b)
#define COCO_INTERNAL_PASTE(a, b) a##b

#endif  // COCO_CORE_STATUS_H_
