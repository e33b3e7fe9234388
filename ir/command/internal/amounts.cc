#include "coco/ir/command/internal/amounts.h"

#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "coco/core/internal/text/quoting.h"

namespace coco::internal {
namespace {

// `text` is in upper case. A number may have a fraction only before K, M or G.
std::optional<int64_t> parse_amount(absl::string_view text, double unit) {
  const size_t power = text.empty() ? 0 : absl::string_view("KMG").find(text.back()) + 1;
  if (int64_t whole = 0; power == 0)
    return absl::SimpleAtoi(text, &whole) && whole >= 0 ? std::optional(whole) : std::nullopt;
  text.remove_suffix(1);
  double amount = 0;
  if (text.find_first_not_of("0123456789.+ ") != text.npos || !absl::SimpleAtod(text, &amount))
    return std::nullopt;
  for (size_t i = 0; i < power; ++i) amount *= unit;
  return amount < 0x1p63 ? static_cast<int64_t>(amount) : kNoLimit;
}

}  // namespace

absl::StatusOr<int64_t> given_count(Invocation& invocation, const char* flag, int64_t otherwise) {
  if (!invocation.has(flag)) return otherwise;
  const std::string text = invocation.value(flag);
  if (const std::optional<int64_t> count = parse_amount(absl::AsciiStrToUpper(text), 1000))
    return *count;
  return invocation.misuse("--", flag, " is ", quote(text),
                           ", expected a number such as 4096, 64K or 1.5G");
}

absl::StatusOr<int64_t> given_bytes(Invocation& invocation, const char* flag) {
  if (!invocation.has(flag)) return kNoLimit;
  const std::string text = invocation.value(flag);
  const std::string upper = absl::AsciiStrToUpper(absl::StripAsciiWhitespace(text));
  absl::string_view number = upper;
  const bool is_binary = absl::ConsumeSuffix(&number, "IB");
  const bool is_plain = !is_binary && absl::ConsumeSuffix(&number, "B");
  const bool has_prefix = !number.empty() && absl::StrContains("KMG", number.back());
  if (is_plain && has_prefix)
    return invocation.misuse("--", flag, " is ", quote(text),
                             ", which some count in thousands and some in 1024s; write ",
                             number.substr(number.size() - 1), "iB, or the number of bytes");
  const std::optional<int64_t> bytes = parse_amount(number, 1024);
  if (bytes && (has_prefix || !is_binary)) return *bytes;
  return invocation.misuse("--", flag, " is ", quote(text),
                           ", expected bytes, such as 4096, 256KiB or 1.5G");
}

}  // namespace coco::internal
