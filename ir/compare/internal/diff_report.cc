// A Diff as text.
#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "coco/core/internal/text/quoting.h"
#include "coco/core/status.h"
#include "coco/ir/compare/diff.h"

namespace coco {
namespace {

std::string row_of(const ValueComparison& comparison) {
  const char* mark = comparison.agrees() ? "" : "*";
  if (!comparison.difference.ok()) {
    return absl::StrFormat("%9s%-1s %7s  %s: %s\n", "-", mark, "-", comparison.layer.to_string(),
                           comparison.difference.status().message());
  }
  const TensorDifference& difference = *comparison.difference;
  if (difference.largest_error == 0)
    return absl::StrFormat("%9d  %7s  %s\n", 0, "-", comparison.layer.to_string());
  return absl::StrFormat("%9.1e%-1s %7.1f  %s\n", difference.relative_error(), mark,
                         difference.snr(), comparison.layer.to_string());
}

// Evenly spaced rows, with the divergence and the row before it, or else the worst.
std::set<size_t> rows_to_show(const Diff& diff, size_t most) {
  const size_t count = diff.layers.size();
  std::set<size_t> rows;
  if (count == 0 || most == 0) return rows;
  most = std::min(most, count);
  for (size_t i = 1; i <= most; ++i) rows.insert(i * count / most - 1);
  const auto error_of = [](const ValueComparison& row) {
    return row.difference.ok() ? row.difference->relative_error() : HUGE_VAL;
  };
  const auto worst =
      std::max_element(diff.layers.begin(), diff.layers.end(),
                       [&](const auto& a, const auto& b) { return error_of(a) < error_of(b); });
  rows.insert(diff.divergence ? diff.divergence->layer : worst - diff.layers.begin());
  if (diff.divergence && diff.divergence->layer > 0) rows.insert(diff.divergence->layer - 1);
  return rows;
}

std::string divergence_text(const Divergence& divergence, const ValueComparison& first) {
  std::string text =
      absl::StrCat("They first diverge at ", first.layer.to_string(), ": ",
                   first.difference.ok() ? first.difference->to_string()
                                         : std::string(first.difference.status().message()),
                   "\n");
  if (divergence.only_magnifies)
    absl::StrAppend(&text,
                    "That only magnifies an earlier, small difference, which may be rounding.\n");
  absl::StrAppend(&text, "The first model's ops since the last values that agreed:\n");
  for (const OpSummary& suspect : divergence.suspects)
    absl::StrAppend(&text, "  ", suspect.to_string(), "\n");
  return text;
}

}  // namespace

std::string OpSummary::to_string() const {
  std::string text = name.empty() ? kind : absl::StrCat(kind, " ", internal::quote(name));
  if (location.is_known() && location != Location(name))
    absl::StrAppend(&text, " at ", location.to_string());
  return text;
}

bool Diff::agrees() const {
  return std::all_of(outputs.begin(), outputs.end(),
                     [](const ValueComparison& output) { return output.agrees(); });
}

std::string Diff::to_string(size_t max_layers) const {
  std::string text = absl::StrFormat("%9s  %7s  %s\n", "error", "SNR, dB", "layer");
  const std::set<size_t> rows = rows_to_show(*this, max_layers);
  for (const size_t row : rows) text += row_of(layers[row]);
  for (const ValueComparison& output : outputs) text += row_of(output);
  absl::StrAppend(&text, "\nCompared ", internal::count_of(layers.size(), "layer"));
  if (rows.size() < layers.size()) absl::StrAppend(&text, ", of which ", rows.size(), " are shown");
  absl::StrAppend(&text, ". The outputs ", agrees() ? "agree" : "differ", ".\n");
  for (const ValueComparison& output : outputs) {
    if (output.agrees() && output.difference->magnitude == 0) {
      absl::StrAppend(
          &text, "Warning: ", output.layer.to_string(),
          " has no finite number other than 0, so it shows little. Try other inputs.\n");
    }
  }
  if (divergence) text += divergence_text(*divergence, layers[divergence->layer]);
  return text;
}

}  // namespace coco
