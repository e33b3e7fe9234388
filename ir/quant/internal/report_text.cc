// The report, as text.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "coco/ir/quant/internal/wording.h"
#include "coco/ir/quant/report.h"

namespace coco::quant {
namespace {

std::string counted(size_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string size_text(int64_t bytes) {
  const auto size = static_cast<double>(bytes);
  return bytes < 10000     ? absl::StrCat(bytes, " bytes")
         : bytes < 1000000 ? absl::StrFormat("%.0f kB", size / 1e3)
                           : absl::StrFormat("%.1f MB", size / 1e6);
}

void add_kept(const QuantizeReport& report, size_t most_listed, std::vector<std::string>& lines) {
  std::vector<std::pair<std::string, std::vector<const OpSummary*>>> groups;
  for (const QuantizeReport::Kept& kept : report.kept) {
    const auto group = std::find_if(groups.begin(), groups.end(),
                                    [&](const auto& other) { return other.first == kept.reason; });
    (group == groups.end() ? groups.emplace_back(kept.reason, 0) : *group)
        .second.push_back(&kept.layer);
  }
  for (const auto& [reason, layers] : groups) {
    lines.push_back(absl::StrCat(counted(layers.size(), "op"), " left in floats, ",
                                 layers.size() > 1 ? "each " : "", "since ", reason, ":"));
    for (size_t i = 0; i < std::min(layers.size(), most_listed); ++i)
      lines.push_back("  " + name_of(*layers[i]));
    if (layers.size() > most_listed)
      lines.push_back(absl::StrCat("  and ", layers.size() - most_listed, " more"));
  }
}

}  // namespace

std::string name_of(const OpSummary& layer) {
  std::string whole = layer.to_string();
  return whole.size() <= 80 ? whole : OpSummary{layer.kind, layer.name, {}}.to_string();
}

std::string decibels(double snr) {
  return std::isinf(snr) && snr > 0 ? "exact" : absl::StrFormat("%.1f", snr);
}

std::vector<std::string> summary_lines(const QuantizeReport& report, size_t most_listed) {
  std::vector<std::string> lines = {absl::StrCat(
      counted(report.quantized_layers, "layer"), " quantised",
      report.calibration_samples > 0 ? " on " + counted(report.calibration_samples, "sample") : "",
      ". The weights go from ", size_text(report.bytes_before), " to ",
      size_text(report.bytes_after), ".")};
  add_kept(report, most_listed, lines);
  if (!report.widened.empty())
    lines.push_back(counted(report.widened.size(), "layer") + " widened to floats:");
  for (const OpSummary& layer : report.widened) lines.push_back("  " + name_of(layer));

  if (!report.integer_inputs.empty() || !report.integer_outputs.empty())
    lines.emplace_back("An integer q stands for (q - zero point) * scale:");
  for (const auto* ports : {&report.integer_inputs, &report.integer_outputs}) {
    for (const QuantizeReport::Port& port : *ports)
      lines.push_back(absl::StrFormat("  %s \"%s\": scale %.9g, zero point %d",
                                      ports == &report.integer_inputs ? "input" : "output",
                                      absl::Utf8SafeCEscape(port.name), port.quantization.scale,
                                      port.quantization.zero_point));
  }

  lines.push_back(report.measured_samples == 0
                      ? "The error is not known, since there is no data."
                      : absl::StrCat("On ", counted(report.measured_samples, "sample"),
                                     report.is_held_out ? " kept out of calibration:"
                                     : report.calibration_samples > 0 || !report.widened.empty()
                                         ? " that may have guided it, which flatters it:"
                                         : ":"));
  for (const QuantizeReport::Output& output : report.outputs) {
    lines.push_back(absl::StrCat(
        "  output \"", absl::Utf8SafeCEscape(output.name),
        "\": ", output.snr < HUGE_VAL ? "SNR " + decibels(output.snr) + " dB" : "exact"));
    if (output.top1_agreement)
      absl::StrAppendFormat(&lines.back(), ", top-1 agreement %.1f%%",
                            100 * *output.top1_agreement);
  }
  return lines;
}

}  // namespace coco::quant

namespace coco {

std::vector<size_t> QuantizeReport::worst_layers(size_t count) const {
  std::vector<size_t> worst(layers.size());
  std::iota(worst.begin(), worst.end(), 0);
  std::sort(worst.begin(), worst.end(), [&](size_t a, size_t b) {
    return std::pair(layers[a].own_snr, a) < std::pair(layers[b].own_snr, b);
  });
  worst.resize(std::min(count, worst.size()));
  return worst;
}

std::string QuantizeReport::to_string(size_t max_layers) const {
  std::string text = absl::StrJoin(quant::summary_lines(*this, max_layers), "\n") + "\n";
  const std::vector<size_t> worst = worst_layers(max_layers);
  if (!worst.empty()) text += "\nThe worst layers, by their SNR in dB:\n     own    total  layer\n";
  for (const size_t i : worst)
    absl::StrAppendFormat(&text, "%8s %8s  %s\n", quant::decibels(layers[i].own_snr),
                          quant::decibels(layers[i].total_snr), quant::name_of(layers[i].layer));
  return text;
}

}  // namespace coco
