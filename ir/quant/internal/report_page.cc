// The report, as a page of HTML.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "coco/ir/quant/internal/wording.h"
#include "coco/ir/quant/report.h"

namespace coco::quant {
namespace {

// UTF-8 text as it must stand in HTML or SVG, between tags or between double quotes.
std::string escape_markup(absl::string_view text) {
  return absl::StrReplaceAll(text,
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

using LayerError = QuantizeReport::LayerError;

constexpr char kHead[] = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --own: #3b82c4; --worst: #d9622b; --faint: #8885; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; } h2 { font-size: 1.15rem; margin-top: 2rem; }
p { margin: .3rem 0; } .item { margin: 0 0 0 1.5rem; }
.warning { border-left: 4px solid var(--worst); padding-left: .6rem; }
svg { width: 100%; height: auto; } svg text { fill: currentColor; font-size: 12px; }
.own { fill: var(--own); } .worst { fill: var(--worst); } .grid { stroke: var(--faint); }
.total { fill: none; stroke: currentColor; stroke-width: 1.5; } .range { fill: var(--faint); }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)); gap: 1.5rem; }
figure { margin: 0; } table { border-collapse: collapse; }
th, td { padding: .1rem .6rem; text-align: right; white-space: nowrap; }
th:last-child, td:last-child { text-align: left; white-space: normal; }
</style>
)";

std::string label_of(const LayerError& one) { return escape_markup(name_of(one.layer)); }

// Errors point up, so the axis runs from the best ratio at the bottom to the worst at the top.
std::string chart_of(const std::vector<LayerError>& layers, const std::vector<size_t>& worst) {
  constexpr double kLeft = 50;
  constexpr double kWidth = 900;
  constexpr double kTop = 10;
  constexpr double kHeight = 240;
  double low = 20;
  double high = 50;
  for (const LayerError& one : layers) {
    low = std::min({low, one.own_snr, one.total_snr});
    if (std::isfinite(one.own_snr)) high = std::max(high, one.own_snr + 1);
  }
  low = 10 * std::floor(std::max(low, -20.0) / 10);
  high = 10 * std::ceil(std::min(high, 120.0) / 10);
  const auto y_of = [&](double snr) {
    return kTop + kHeight * (std::clamp(snr, low, high) - low) / (high - low);
  };

  std::string svg = R"(<svg viewBox="0 0 960 280" role="img" aria-label="Error by layer">)"
                    "\n";
  for (auto snr = static_cast<int>(low); snr <= static_cast<int>(high); snr += 10)
    absl::StrAppendFormat(
        &svg,
        R"(<path class="grid" d="M%g %.1fh%g"/><text x="%g" y="%.1f" text-anchor="end">%d dB</text>)"
        "\n",
        kLeft, y_of(snr), kWidth, kLeft - 6, y_of(snr) + 4, snr);
  const double step = kWidth / static_cast<double>(std::max<size_t>(layers.size(), 12));
  std::string points;
  double x = kLeft;
  for (const LayerError& one : layers) {
    absl::StrAppendFormat(
        &svg,
        R"(<rect class="%s" x="%.2f" y="%.1f" width="%.2f" height="%.1f"><title>%s: %s dB own, %s dB total</title></rect>)"
        "\n",
        std::count(worst.begin(), worst.end(), &one - layers.data()) > 0 ? "worst" : "own",
        x + step / 10, y_of(one.own_snr), step * 0.8, y_of(high) - y_of(one.own_snr), label_of(one),
        decibels(one.own_snr), decibels(one.total_snr));
    absl::StrAppendFormat(&points, "%.1f,%.1f ", x + step / 2, y_of(one.total_snr));
    x += step;
  }
  return absl::StrCat(svg, R"(<polyline class="total" points=")", points, "\"/>\n",
                      R"(<text x="50" y="272">The layers, from the first to the last</text></svg>)",
                      "\n");
}

std::string card_of(const LayerError& one, size_t rank) {
  constexpr double kWidth = 300;
  constexpr double kHeight = 100;
  const auto x_of = [&](double number) {
    return kWidth * (number - one.histogram_range.min) /
           (double{one.histogram_range.max} - one.histogram_range.min);
  };
  std::string card =
      absl::StrFormat(R"(<figure><svg viewBox="0 0 300 120" role="img" aria-label="Histogram">)"
                      R"(<rect class="range" x="%.1f" width="%.1f" height="%g"/>)",
                      x_of(one.range.min), x_of(one.range.max) - x_of(one.range.min), kHeight);
  const double step = kWidth / static_cast<double>(one.histogram.size());
  const auto most = std::max_element(one.histogram.begin(), one.histogram.end());
  for (size_t i = 0; i < one.histogram.size(); ++i) {
    if (one.histogram[i] == 0) continue;
    const double height = kHeight * std::log1p(one.histogram[i]) / std::log1p(*most);
    absl::StrAppendFormat(&card,
                          R"(<rect class="own" x="%.1f" y="%.1f" width="%.1f" height="%.1f"/>)",
                          step * static_cast<double>(i), kHeight - height, step * 0.85, height);
  }
  for (const float bound : {one.range.min, one.range.max})
    absl::StrAppendFormat(&card, R"(<text x="%.1f" y="115" text-anchor="middle">%.3g</text>)",
                          x_of(bound), bound);
  absl::StrAppendFormat(
      &card, "</svg><figcaption><b>%d.</b> %s<br>%s dB own, %s dB total</figcaption></figure>\n",
      rank, label_of(one), decibels(one.own_snr), decibels(one.total_snr));
  return card;
}

}  // namespace
}  // namespace coco::quant

namespace coco {

std::string QuantizeReport::to_html(const std::string& title) const {
  std::string page = absl::StrCat(quant::kHead, "<title>", quant::escape_markup(title),
                                  "</title>\n<h1>", quant::escape_markup(title), "</h1>\n");
  for (const std::string& line : quant::summary_lines(*this, kept.size()))
    absl::StrAppend(&page, absl::StartsWith(line, " ") ? R"(<p class="item">)" : "<p>",
                    quant::escape_markup(line), "</p>\n");
  for (const std::string& warning : warnings)
    absl::StrAppend(&page, R"(<p class="warning">)", quant::escape_markup(warning), "</p>\n");
  if (layers.empty()) return page;

  const std::vector<size_t> worst = worst_layers(6);
  absl::StrAppend(
      &page,
      "<h2>Error by layer</h2>\n<p>A bar is the error that a layer adds by itself, and the line is "
      "all its error, with "
      "what it inherits. Both are signal-to-noise ratios, and taller is worse. Point at a bar for "
      "its name.</p>\n",
      quant::chart_of(layers, worst),
      "<h2>The worst layers</h2>\n<p>Each histogram counts a layer's float results, on a "
      "logarithmic scale. "
      "Its integers cover the shaded range, and clip the rest.</p>\n<div class=\"cards\">\n");
  for (size_t i = 0; i < worst.size(); ++i) page += quant::card_of(layers[worst[i]], i + 1);
  page +=
      "</div>\n<h2>All layers</h2>\n<table>\n<tr><th>own, dB<th>total, dB<th>from<th>to<th>layer\n";
  for (const LayerError& one : layers)
    absl::StrAppendFormat(&page, "<tr><td>%s<td>%s<td>%.3g<td>%.3g<td>%s\n",
                          quant::decibels(one.own_snr), quant::decibels(one.total_snr),
                          one.range.min, one.range.max, quant::label_of(one));
  return page + "</table>\n";
}

}  // namespace coco
