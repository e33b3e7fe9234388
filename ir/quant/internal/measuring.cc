#include "coco/ir/quant/internal/measuring.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "coco/ir/compare/tensors.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/quant/internal/sampling.h"
#include "coco/ir/quant/internal/scales.h"
#include "coco/ir/quant/internal/wording.h"

namespace coco::quant {
namespace {

struct Energy {
  // Tensors of unlike shapes have nothing in common.
  static Energy of(const Tensor& expected, const Tensor& found) {
    const absl::StatusOr<TensorDifference> difference = compare_tensors(expected, found);
    if (!difference.ok() || std::isinf(difference->largest_error))
      return {0, std::numeric_limits<double>::infinity()};
    return {difference->signal, difference->noise};
  }
  void operator+=(const Energy& other) {
    signal += other.signal;
    noise += other.noise;
  }
  double snr() const {
    return noise == 0 ? std::numeric_limits<double>::infinity() : 10 * std::log10(signal / noise);
  }

  double signal = 0;
  double noise = 0;
};

struct OutputError {
  static OutputError of(const Datum& expected, const Datum& found) {
    if (!expected.is_tensor() || !found.is_tensor()) return {};
    const Tensor& a = expected.tensor();
    const Tensor& b = found.tensor();
    OutputError error{Energy::of(a, b)};
    if (a.type() != b.type() || a.dtype() != DType::kF32 || a.rank() != 2 || a.shape()[1] < 2)
      return error;
    const auto top = [&](const Tensor& x, int64_t row) {
      const absl::Span<const float> own =
          x.values<float>().subspan(row * x.shape()[1], x.shape()[1]);
      return std::max_element(own.begin(), own.end()) - own.begin();
    };
    error.rows = a.shape()[0];
    for (int64_t row = 0; row < error.rows; ++row)
      error.agreeing += top(a, row) == top(b, row) ? 1 : 0;
    return error;
  }
  void operator+=(const OutputError& other) {
    energy += other.energy;
    rows += other.rows;
    agreeing += other.agreeing;
  }

  Energy energy{};
  int64_t rows = 0;
  int64_t agreeing = 0;
};

// In the order of the samples, so that threads do not change the sums.
template <class T>
T sum_over_samples(const std::vector<std::vector<T>>& samples, size_t index) {
  T sum;
  for (const std::vector<T>& sample : samples) {
    if (index < sample.size()) sum += sample[index];
  }
  return sum;
}

std::vector<OutputError> errors_of(const std::vector<Datum>& expected,
                                   const std::vector<Datum>& found) {
  std::vector<OutputError> errors(expected.size());
  std::transform(expected.begin(), expected.end(), found.begin(), errors.begin(), OutputError::of);
  return errors;
}

struct BinCounts {
  static constexpr size_t kBins = 60;

  static BinCounts of(const Tensor& tensor, ValueRange range, float step) {
    BinCounts made;
    const double per_unit = kBins / (double{range.max} - range.min);
    for (const float x : tensor.values<float>()) {
      const double place = (double{x} - range.min) * per_unit;
      ++made.counts[static_cast<size_t>(std::fmin(std::fmax(place, 0), kBins - 1))];
      made.coarse_majority += x == 0 ? 0 : std::abs(x) < 2 * step ? 1 : -1;
    }
    return made;
  }
  void operator+=(const BinCounts& other) {
    for (size_t i = 0; i < kBins; ++i) counts[i] += other.counts[i];
    coarse_majority += other.coarse_majority;
  }

  std::vector<int64_t> counts = std::vector<int64_t>(kBins);
  // Of the numbers other than 0: those within two steps, less the rest.
  int64_t coarse_majority = 0;
};

}  // namespace

absl::Status measure_layers(const Plan& plan, const Choices& choices,
                            absl::Span<const size_t> samples, const QuantizeOptions& options,
                            QuantizeReport& report) {
  // A layer has many elements, so these are enough for its errors.
  constexpr size_t kSamplesForLayers = 4;
  const Quantized quantized = write_quantized(plan, choices);
  std::vector<const Value*> results[2];  // In floats, and quantised.
  std::vector<QuantizeReport::LayerError> layers;
  std::vector<bool> is_listed;
  std::vector<float> steps;  // It is 0 where the op dictates it.
  // What such a function as Sigmoid ignores is clipped on purpose, so it counts with its layer.
  OpMap<const Op*> first_of(plan.graph());
  for (const Quantized::Layer& layer : quantized.layers) first_of[layer.unit->op] = layer.unit->op;
  for (const Quantized::Layer& layer : quantized.layers) {
    const Unit& unit = *layer.unit;
    // Such an op would only repeat the rounding of the layer before it.
    const bool repeats =
        unit.only_moves || (unit.op->kind().has(kKeepsValues) && unit.data.size() == 1 &&
                            !constant_of(unit.op->operand(0)));
    if (const Op* next = function_after(unit.result());
        next && first_of.contains(next) && !repeats) {
      first_of[next] = first_of[unit.op];
      continue;
    }
    results[0].push_back(unit.result());
    results[1].push_back(layer.result);
    const QuantizationParams own = quantization_of(unit.result(), plan, choices.calibration);
    const ValueRange range = range_of(own, plan.scheme().activations);
    steps.push_back(plan.fixed(unit.result()) ? 0 : own.scale);
    const float margin = (range.max - range.min) / 4;
    layers.push_back({OpSummary::of(first_of[unit.op]),
                      0,
                      0,
                      range,
                      {},
                      {range.min - margin, range.max + margin}});
    is_listed.push_back(!repeats);
  }
  const size_t count = layers.size();
  const TappedGraph floats(plan.graph(), results[0]);
  const TappedGraph integers(*quantized.graph, results[1]);

  std::vector<std::vector<OutputError>> outputs(samples.size());
  std::vector<std::vector<Energy>> totals(samples.size());
  std::vector<std::vector<Energy>> owns(samples.size());
  std::vector<std::vector<BinCounts>> spreads(samples.size());
  const size_t stride = (samples.size() + kSamplesForLayers - 1) / kSamplesForLayers;
  const auto measure = [&](size_t place, const std::vector<Datum>& inputs) -> absl::Status {
    const size_t watched = place % stride == 0 ? count : 0;
    std::vector<Tensor> expected(watched);
    totals[place].resize(watched);
    owns[place].resize(watched);
    spreads[place].resize(watched);
    const auto note = [&](size_t index, const Tensor& tensor) {
      if (watched == 0) return tensor;
      spreads[place][index] = BinCounts::of(tensor, layers[index].histogram_range, steps[index]);
      return expected[index] = tensor;
    };
    const auto compare = [&](size_t index, const Tensor& tensor) {
      if (watched > 0) totals[place][index] = Energy::of(expected[index], tensor);
      return tensor;
    };
    // The next layer inherits nothing.
    const auto isolate = [&](size_t index, const Tensor& tensor) {
      owns[place][index] = Energy::of(expected[index], tensor);
      return expected[index].type() == tensor.type() ? expected[index] : tensor;
    };
    COCO_ASSIGN_OR_RETURN(const auto wanted, floats.run(*options.backend, inputs, note));
    COCO_ASSIGN_OR_RETURN(const auto found, integers.run(*options.backend, inputs, compare));
    outputs[place] = errors_of(wanted, found);
    return watched > 0 ? integers.run(*options.backend, inputs, isolate).status()
                       : absl::OkStatus();
  };
  COCO_RETURN_IF_ERROR(for_each_sample(options, "measuring", samples, measure));

  for (size_t i = 0; i < plan.graph().num_outputs(); ++i) {
    const OutputError error = sum_over_samples(outputs, i);
    const std::string& name = plan.graph().output_name(i);
    report.outputs.push_back({name.empty() ? absl::StrCat(i) : name, error.energy.snr()});
    if (error.rows > 0)
      report.outputs.back().top1_agreement =
          static_cast<double>(error.agreeing) / static_cast<double>(error.rows);
  }
  std::vector<std::string> coarse;
  for (size_t i = 0; i < count; ++i) {
    if (!is_listed[i]) continue;
    layers[i].own_snr = sum_over_samples(owns, i).snr();
    layers[i].total_snr = sum_over_samples(totals, i).snr();
    BinCounts spread = sum_over_samples(spreads, i);
    layers[i].histogram = std::move(spread.counts);
    if (spread.coarse_majority > 0) coarse.push_back(name_of(layers[i].layer));
    report.layers.push_back(std::move(layers[i]));
  }
  // A layer's own SNR hides this, since the outliers are most of its signal.
  constexpr size_t kMostNamed = 12;
  if (coarse.size() > kMostNamed) {
    coarse[kMostNamed] = absl::StrCat("and ", coarse.size() - kMostNamed, " more");
    coarse.resize(kMostNamed + 1);
  }
  if (!coarse.empty())
    report.warnings.push_back(
        "outliers leave most results of these layers within two steps of 0, which activations of "
        "16 bits avoid: " +
        absl::StrJoin(coarse, ", "));
  return absl::OkStatus();
}

absl::StatusOr<OutputGauge> OutputGauge::of(const Graph& graph, std::vector<size_t> samples,
                                            const QuantizeOptions& options) {
  OutputGauge gauge(std::move(samples), options);
  COCO_ASSIGN_OR_RETURN(const auto code, Code::compile(graph, *options.backend));
  const auto note = [&](size_t place, const std::vector<Datum>& inputs) -> absl::Status {
    COCO_ASSIGN_OR_RETURN(gauge.expected_[place], code->run(inputs));
    return absl::OkStatus();
  };
  COCO_RETURN_IF_ERROR(for_each_sample(options, "measuring", gauge.samples_, note));
  return gauge;
}

absl::StatusOr<double> OutputGauge::snr(const Graph& quantized, absl::string_view step) const {
  COCO_ASSIGN_OR_RETURN(const auto code, Code::compile(quantized, *options_->backend));
  std::vector<std::vector<OutputError>> errors(samples_.size());
  const auto compare = [&](size_t place, const std::vector<Datum>& inputs) -> absl::Status {
    COCO_ASSIGN_OR_RETURN(const std::vector<Datum> found, code->run(inputs));
    errors[place] = errors_of(expected_[place], found);
    return absl::OkStatus();
  };
  COCO_RETURN_IF_ERROR(for_each_sample(*options_, step, samples_, compare));
  double worst = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i < quantized.num_outputs(); ++i) {
    if (kFloatTypes.contains(quantized.output(i)->type().dtype()))
      worst = std::min(worst, sum_over_samples(errors, i).energy.snr());
  }
  return worst;
}

}  // namespace coco::quant
