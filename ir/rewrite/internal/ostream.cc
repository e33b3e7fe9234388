#include "coco/ir/rewrite/ostream.h"

#include <utility>

#include "absl/strings/str_format.h"

namespace coco {

std::ostream& operator<<(std::ostream& out, Contract contract) {
  return out << (contract == Contract::kExact          ? "exact"
                 : contract == Contract::kRounding     ? "rounding"
                 : contract == Contract::kIntegerSteps ? "integer steps"
                                                       : "lossy");
}

std::ostream& operator<<(std::ostream& out, const PassReport& report) {
  for (const auto& [heading, tallies] :
       {std::pair("pass", &report.passes), {"rule", &report.rules}}) {
    out << (tallies == &report.rules ? "\n" : "") << " changes  checked       ms  " << heading
        << '\n';
    for (const Tally& tally : *tallies) {
      if (tally.changes == 0 && tallies == &report.rules) continue;
      out << absl::StreamFormat("%8d %8d %8.2f  %s\n", tally.changes, tally.checked,
                                1000 * tally.seconds, tally.name);
    }
  }
  return out;
}

}  // namespace coco
