// The report, as SVG.
#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "coco/ir/memory/internal/reporting/wording.h"
#include "coco/ir/memory/report.h"

namespace coco {
namespace memory {
namespace {

// UTF-8 text as it must stand in HTML or SVG, between tags or between double quotes.
std::string escape_markup(absl::string_view text) {
  return absl::StrReplaceAll(text,
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

constexpr char kHead[] =
    R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1000 560" font-family="sans-serif" font-size="12">
<style>
.tensor { fill: #9cc3e6; } .peak { fill: #f2a97e; } .scratch { fill: #ccc; }
.tensor, .peak, .scratch { stroke: #345; stroke-width: 0.3; }
line { stroke: #ddd; } polyline { fill: none; stroke: #111; stroke-width: 1.5; }
.name { font-size: 10px; pointer-events: none; }
</style>
<rect width="1000" height="560" fill="#fff"/>
)";

// A round number that cuts `range` into ten parts at most.
int64_t tick_for(int64_t range, bool is_binary) {
  for (int64_t tick = 1;; tick *= is_binary ? 2 : 10) {
    for (const int64_t factor : {1, 2, is_binary ? 2 : 5}) {
      if (range / (tick * factor) < 10) return tick * factor;
    }
  }
}

class Picture {
 public:
  explicit Picture(const MemoryReport& report)
      : report_(report),
        loads_(loads_of(report)),
        steps_(static_cast<int64_t>(loads_.size())),
        peak_(std::max_element(loads_.begin(), loads_.end()) - loads_.begin()) {}

  std::string draw() && {
    add_text(
        kLeft, 20, "start",
        absl::StrCat("The arena takes ", describe_bytes(report_.arena_bytes), ", and the bound is ",
                     describe_bytes(report_.lower_bound), ". The black line is what is live."));
    if (steps_ > 0)
      add_text(kLeft, 38, "start",
               absl::StrCat("The orange tensors are live at the peak: step ", peak_, ", ",
                            shortened(report_.steps[peak_], 80)));
    add_axes();
    for (const MemoryReport::Entry& entry : report_.entries) add_entry(entry);
    svg_ += "<polyline points=\"";
    for (int64_t step = 0; step < steps_; ++step) {
      absl::StrAppendFormat(&svg_, "%.2f,%.2f %.2f,%.2f ", x(step), y(loads_[step]), x(step + 1),
                            y(loads_[step]));
    }
    return svg_ + "\"/>\n</svg>\n";
  }

 private:
  static constexpr double kLeft = 80;
  static constexpr double kWidth = 900;
  static constexpr double kBottom = 520;
  static constexpr double kHeight = 465;

  static double share(int64_t part, int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<int64_t>(whole, 1));
  }
  double x(int64_t step) const { return kLeft + kWidth * share(step, steps_); }
  double y(int64_t offset) const { return kBottom - kHeight * share(offset, report_.arena_bytes); }

  void add_text(double left, double top, const char* anchor, const std::string& text) {
    absl::StrAppendFormat(&svg_, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", left,
                          top, anchor, escape_markup(text));
  }

  void add_axes() {
    const int64_t bytes = tick_for(report_.arena_bytes, /*is_binary=*/true);
    const int power = bytes >= 1 << 20 ? 2 : bytes >= 1 << 10 ? 1 : 0;
    for (int64_t offset = 0; offset <= report_.arena_bytes; offset += bytes) {
      absl::StrAppendFormat(&svg_, "<line x1=\"%g\" x2=\"%g\" y1=\"%.1f\" y2=\"%.1f\"/>\n", kLeft,
                            kLeft + kWidth, y(offset), y(offset));
      add_text(kLeft - 6, y(offset) + 4, "end",
               absl::StrCat(offset >> (10 * power), std::array{" B", " KiB", " MiB"}[power]));
    }
    for (int64_t step = 0; step < steps_; step += tick_for(steps_, /*is_binary=*/false))
      add_text((x(step) + x(step + 1)) / 2, kBottom + 16, "middle", absl::StrCat(step));
    add_text(kLeft + kWidth / 2, kBottom + 33, "middle", "step");
  }

  void add_entry(const MemoryReport::Entry& entry) {
    const double width = x(entry.end) - x(entry.start);
    const double top = y(entry.offset + entry.size);
    const double height = y(entry.offset) - top;
    const bool is_at_peak = entry.start <= peak_ && peak_ < entry.end;
    absl::StrAppendFormat(
        &svg_,
        "<rect class=\"%s\" x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\"><title>%s %s\n"
        "%d bytes at offset %d, in steps %d to %d</title></rect>\n",
        is_at_peak           ? "peak"
        : entry.type.empty() ? "scratch"
                             : "tensor",
        x(entry.start), top, width, height, escape_markup(entry.name), escape_markup(entry.type),
        entry.size, entry.offset, entry.start, std::max(entry.end - 1, entry.start));
    const auto letters = static_cast<size_t>(width / 6.5);
    if (height < 13 || letters < std::min<size_t>(entry.name.size(), 9)) return;
    absl::StrAppendFormat(&svg_, "<text class=\"name\" x=\"%.1f\" y=\"%.1f\">%s</text>\n",
                          x(entry.start) + 2, top + height / 2 + 3,
                          escape_markup(shortened(entry.name, letters)));
  }

  const MemoryReport& report_;
  const std::vector<int64_t> loads_;
  const int64_t steps_;
  const int64_t peak_;
  std::string svg_ = kHead;
};

}  // namespace
}  // namespace memory

std::string MemoryReport::to_svg() const { return memory::Picture(*this).draw(); }

}  // namespace coco
