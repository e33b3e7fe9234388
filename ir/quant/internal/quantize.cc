#include "coco/ir/quant/quantize.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "coco/core/located_status.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/ops/quantization_notes.h"
#include "coco/ir/quant/internal/calibrating.h"
#include "coco/ir/quant/internal/hazards.h"
#include "coco/ir/quant/internal/measuring.h"
#include "coco/ir/quant/internal/preparing.h"
#include "coco/ir/quant/internal/sampling.h"

namespace coco::quant {
namespace {

// Below the first, calibration needs every sample. From there on, one in eight is held out.
constexpr size_t kLeastToHoldOut = 32;
constexpr size_t kMostMeasured = 64;
constexpr size_t kSamplesForBiases = 16;
constexpr size_t kSamplesForRanking = 4;

int64_t bytes_of_constants(const Graph& graph) {
  absl::flat_hash_set<std::pair<const void*, size_t>> counted;
  int64_t bytes = 0;
  walk(graph.body(), [&](const Op* op) {
    const Tensor* tensor = isa<Constant>(op) ? constant_of(op->result()) : nullptr;
    if (tensor && counted.emplace(tensor->bytes().data(), tensor->bytes().size()).second)
      bytes += static_cast<int64_t>(tensor->bytes().size());
  });
  return bytes;
}

class Quantizer {
 public:
  Quantizer(Graph& graph, const QuantizeOptions& options, QuantizeReport& report)
      : graph_(graph), options_(options), report_(report), plan_(graph, options.scheme) {}

  absl::StatusOr<std::unique_ptr<Graph>> run() && {
    if (std::all_of(plan_.units().begin(), plan_.units().end(), std::mem_fn(&Unit::only_moves)))
      return error("it has no layer of f32 that can be quantised");
    split_samples();
    if (options_.calibration) {
      report_.calibration = *options_.calibration;
      COCO_RETURN_IF_ERROR(with_context(adopt(graph_, plan_, report_.calibration),
                                        "the calibration does not fit the model"));
    } else {
      if (options_.correct_biases) floats_.samples = some_of(calibrating_, kSamplesForBiases);
      COCO_ASSIGN_OR_RETURN(report_.calibration,
                            calibrate(graph_, plan_, calibrating_, options_, floats_));
    }
    if (options_.integer_io) COCO_RETURN_IF_ERROR(note_ports());
    Choices choices{report_.calibration, keep_layers(), options_.integer_io};
    COCO_RETURN_IF_ERROR(options_.min_snr ? widen(choices.is_kept) : correct(choices.is_kept));
    if (!measuring_.empty())
      COCO_RETURN_IF_ERROR(measure_layers(plan_, choices, measuring_, options_, report_));
    report_.quantized_layers = layers_left(choices.is_kept).size();
    for (std::string& trap : find_traps(plan_, choices))
      report_.warnings.push_back(std::move(trap));
    if (report_.quantized_layers == 0) report_.warnings.emplace_back("every layer stays in floats");

    std::unique_ptr<Graph> quantized = write_quantized(plan_, choices).graph;
    if (options_.integer_io) make_ports_integers(*quantized);
    return quantized;
  }

 private:
  void split_samples() {
    std::vector<size_t> all(options_.data.size);
    std::iota(all.begin(), all.end(), 0);
    const bool holds_out = !options_.calibration && all.size() >= kLeastToHoldOut;
    measuring_ = some_of(all, holds_out ? std::min(all.size() / 8, kMostMeasured) : kMostMeasured);
    if (holds_out) {
      std::set_difference(all.begin(), all.end(), measuring_.begin(), measuring_.end(),
                          std::back_inserter(calibrating_));
    } else if (!options_.calibration) {
      calibrating_ = all;
    }
    report_.calibration_samples = calibrating_.size();
    report_.measured_samples = measuring_.size();
    report_.is_held_out = holds_out;
  }

  std::vector<bool> keep_layers() {
    report_.kept = plan_.floats();
    std::vector<std::string> reasons = find_hazards(plan_, report_.calibration);
    std::vector<bool> is_kept(reasons.size());
    for (size_t i = 0; i < reasons.size(); ++i) {
      const Unit& unit = plan_.units()[i];
      for (const Op* op : {unit.op, unit.bias_add, unit.activation}) {
        if (op && options_.keep_float && options_.keep_float(op)) reasons[i] = "it is to be kept";
      }
      is_kept[i] = !reasons[i].empty();
      if (is_kept[i]) report_.kept.push_back({OpSummary::of(unit.op), std::move(reasons[i])});
      if (is_kept[i] || report_.calibration.widened.count(unit.result()->name()) == 0) continue;
      is_kept[i] = true;
      report_.widened.push_back(OpSummary::of(unit.op));
    }
    return is_kept;
  }

  std::vector<size_t> layers_left(const std::vector<bool>& is_kept) const {
    std::vector<size_t> layers;
    for (size_t i = 0; i < is_kept.size(); ++i) {
      if (!is_kept[i] && !plan_.units()[i].only_moves) layers.push_back(i);
    }
    return layers;
  }

  absl::Status correct(const std::vector<bool>& is_kept) {
    if (floats_.samples.empty()) return absl::OkStatus();
    return correct_biases(plan_, is_kept, floats_, options_, report_.calibration);
  }

  // By the noise at the outputs when each alone is quantised, the worst first.
  absl::StatusOr<std::vector<size_t>> rank_layers(const std::vector<bool>& is_kept) const {
    COCO_ASSIGN_OR_RETURN(
        const OutputGauge gauge,
        OutputGauge::of(graph_, some_of(measuring_, kSamplesForRanking), options_));
    // A shift also makes up for the layers before, so it would be wrong without them.
    const Calibration unshifted{report_.calibration.ranges};
    std::vector<size_t> layers = layers_left(is_kept);
    std::vector<double> snrs(is_kept.size());
    for (size_t i = 0; i < layers.size(); ++i) {
      Choices alone{unshifted, is_kept};
      for (const size_t other : layers) alone.is_kept[other] = other != layers[i];
      COCO_ASSIGN_OR_RETURN(
          snrs[layers[i]], gauge.snr(*write_quantized(plan_, alone).graph,
                                     absl::StrCat("ranking layer ", i + 1, " of ", layers.size())));
    }
    std::sort(layers.begin(), layers.end(),
              [&](size_t a, size_t b) { return std::pair(snrs[a], a) < std::pair(snrs[b], b); });
    return layers;
  }

  // Keeps the shortest run of the worst layers that reaches min_snr, and then gives back those of
  // them that it can. The biases are corrected for what it leaves.
  absl::Status widen(std::vector<bool>& is_kept) {
    COCO_ASSIGN_OR_RETURN(const OutputGauge gauge, OutputGauge::of(graph_, measuring_, options_));
    const auto with = [&](absl::Span<const size_t> widened) {
      std::vector<bool> own = is_kept;
      for (const size_t index : widened) own[index] = true;
      return own;
    };
    const auto is_enough = [&](absl::Span<const size_t> widened) -> absl::StatusOr<bool> {
      const Choices choices{report_.calibration, with(widened), options_.integer_io};
      COCO_RETURN_IF_ERROR(correct(choices.is_kept));
      COCO_ASSIGN_OR_RETURN(const double snr,
                            gauge.snr(*write_quantized(plan_, choices).graph,
                                      absl::StrCat("trying ", widened.size(), " in floats")));
      return snr >= *options_.min_snr;
    };
    COCO_ASSIGN_OR_RETURN(bool is_reached, is_enough({}));
    if (is_reached) return absl::OkStatus();

    COCO_ASSIGN_OR_RETURN(std::vector<size_t> widened, rank_layers(is_kept));
    if (options_.integer_io) {
      COCO_ASSIGN_OR_RETURN(is_reached, is_enough(widened));
      if (!is_reached)
        return error(
            "with integers for inputs and outputs, even floats between them have less than ",
            *options_.min_snr, " dB");
    }
    size_t too_few = 0;
    for (size_t count = 1; too_few + 1 < widened.size();) {
      COCO_ASSIGN_OR_RETURN(is_reached, is_enough(absl::MakeSpan(widened).first(count)));
      if (is_reached) {
        widened.resize(count);
      } else {
        too_few = count;
      }
      count = std::min(std::max<size_t>(2 * too_few, 1), (too_few + widened.size()) / 2);
    }
    constexpr size_t kMostGivenBack = 16;
    for (size_t i = std::min(widened.size(), kMostGivenBack); widened.size() > 1 && i-- > 0;) {
      std::vector<size_t> fewer = widened;
      fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
      COCO_ASSIGN_OR_RETURN(is_reached, is_enough(fewer));
      if (is_reached) widened = std::move(fewer);
    }
    for (const size_t index : widened) {
      report_.widened.push_back(OpSummary::of(plan_.units()[index].op));
      report_.calibration.widened.insert(plan_.units()[index].result()->name());
    }
    report_.is_held_out = false;
    is_kept = with(widened);
    return correct(is_kept);
  }

  absl::Status note_ports() {
    const auto note = [&](const Value* value, const std::string& name, auto& ports) {
      if (!is_bounded(range_of(plan_.owner(value), plan_, report_.calibration)))
        return error(describe(value),
                     " has numbers that are huge or not finite, so it cannot be integers");
      ports.push_back({name, quantization_of(value, plan_, report_.calibration)});
      return absl::OkStatus();
    };
    for (size_t i = 0; i < graph_.num_inputs(); ++i) {
      if (is_f32(graph_.input(i)) && !graph_.input_default(i) && graph_.input(i)->has_uses())
        COCO_RETURN_IF_ERROR(
            note(graph_.input(i), graph_.input(i)->name(), report_.integer_inputs));
    }
    for (size_t i = 0; i < graph_.num_outputs(); ++i) {
      const std::string& name = graph_.output_name(i);
      if (is_f32(graph_.output(i)))
        COCO_RETURN_IF_ERROR(
            note(graph_.output(i), name.empty() ? absl::StrCat(i) : name, report_.integer_outputs));
    }
    return absl::OkStatus();
  }

  Graph& graph_;
  const QuantizeOptions& options_;
  QuantizeReport& report_;
  const Plan plan_;
  std::vector<size_t> calibrating_;
  std::vector<size_t> measuring_;
  FloatMeans floats_;
};

absl::Status check_options(const QuantizeOptions& options) {
  const DType dtype = options.scheme.activations;
  if (dtype != DType::kI8 && dtype != DType::kI16)
    return error("the scheme has activations of ", to_string(dtype), ", expected i8 or i16");
  if (options.scheme.weight_bits < 2 || options.scheme.weight_bits > 8)
    return error("the scheme has weights of ", options.scheme.weight_bits,
                 " bits, expected 2 to 8");
  if (!options.backend)
    return error("there is no backend to compute with; set QuantizeOptions::backend");
  if (const bool is_valid = options.percentile > 50 && options.percentile <= 100; !is_valid)
    return error("the percentile is ", options.percentile, ", expected above 50 and at most 100");
  if (options.data.size == 0 && !options.calibration)
    return error("there are no samples to calibrate on");
  if (options.data.size == 0 && options.min_snr)
    return error("there are no samples to measure the signal-to-noise ratio on");
  return absl::OkStatus();
}

}  // namespace
}  // namespace coco::quant

namespace coco {

absl::StatusOr<std::unique_ptr<Graph>> quantize(const Graph& graph, const QuantizeOptions& options,
                                                QuantizeReport* report) {
  COCO_CHECK(options.data.size == 0 || options.data.sample, "quantize", "data.sample is empty");
  COCO_RETURN_IF_ERROR(quant::check_options(options));
  COCO_ASSIGN_OR_RETURN(const std::unique_ptr<Graph> prepared, quant::prepare(graph, options));
  QuantizeReport own;
  own.bytes_before = quant::bytes_of_constants(graph);
  COCO_ASSIGN_OR_RETURN(std::unique_ptr<Graph> quantized,
                        quant::Quantizer(*prepared, options, own).run());
  own.bytes_after = quant::bytes_of_constants(*quantized);
  if (report) *report = std::move(own);
  return quantized;
}

}  // namespace coco
