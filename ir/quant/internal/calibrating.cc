#include "coco/ir/quant/internal/calibrating.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/ops/math.h"
#include "coco/ir/quant/internal/equalizing.h"
#include "coco/ir/quant/internal/hazards.h"
#include "coco/ir/quant/internal/ranges.h"
#include "coco/ir/quant/internal/sampling.h"
#include "coco/ir/quant/internal/scales.h"

namespace coco::quant {
namespace {

// With several histograms, there is one for each index on `axis`.
void observe(const Tensor& tensor, size_t axis, std::vector<Histogram>& histograms) {
  const absl::Span<const float> x = tensor.values<float>();
  if (histograms.size() == 1) return histograms[0].add(x);
  std::vector<std::vector<float>> short_runs(histograms.size());
  for_each_channel_run(tensor.shape(), axis, [&](int64_t channel, int64_t first, int64_t count) {
    count == 1 ? short_runs[channel].push_back(x[first])
               : histograms[channel].add(x.subspan(first, count));
  });
  for (size_t i = 0; i < histograms.size(); ++i) histograms[i].add(short_runs[i]);
}

std::vector<double> channel_means(const Tensor& tensor, size_t axis) {
  const float* x = tensor.values<float>().data();
  std::vector<double> means(tensor.shape()[axis]);
  for_each_channel_run(tensor.shape(), axis, [&](int64_t channel, int64_t first, int64_t count) {
    for (int64_t i = first; i < first + count; ++i) means[channel] += x[i];
  });
  const int64_t count = std::max<int64_t>(tensor.num_elements() / tensor.shape()[axis], 1);
  for (double& mean : means) mean /= static_cast<double>(count);
  return means;
}

Tensor shifted(const Tensor& tensor, size_t axis, absl::Span<const double> shifts) {
  std::vector<float> x(tensor.values<float>().begin(), tensor.values<float>().end());
  for_each_channel_run(tensor.shape(), axis, [&](int64_t channel, int64_t first, int64_t count) {
    for (int64_t i = first; i < first + count; ++i) x[i] += static_cast<float>(shifts[channel]);
  });
  return Tensor::of<float>(tensor.shape(), x);
}

// To scale or shift by one number loses nothing, if the steps of the result are those of the
// operand.
std::optional<ValueRange> range_that_follows(const Value* value, const Plan& plan,
                                             const Calibration& calibration) {
  const Op* op = value->producer();
  if (!isa<Mul, Add, Sub>(op)) return std::nullopt;
  const size_t side = constant_of(op->operand(0)) ? 1 : 0;
  const Value* x = op->operand(side);
  const Tensor* number = constant_of(op->operand(1 - side));
  if (!number || number->num_elements() != 1 ||
      calibration.ranges.count(plan.owner(x)->name()) == 0 ||
      !is_bounded(range_of(x, plan, calibration)))
    return std::nullopt;
  const float k = number->values<float>()[0];
  const auto image = [&](float end) {
    return isa<Mul>(op) ? end * k : isa<Add>(op) ? end + k : side == 0 ? end - k : k - end;
  };
  const ValueRange from =
      range_of(quantization_of(x, plan, calibration), plan.scheme().activations);
  const ValueRange to{std::min(image(from.min), image(from.max)),
                      std::max(image(from.min), image(from.max))};
  return to.min <= 0 && to.max >= 0 ? std::optional(to) : std::nullopt;
}

// The values of which a reader, or the user, wants just the extremes that a range might clip.
ValueMap<bool> find_unclipped(const Plan& plan) {
  ValueMap<bool> found(plan.graph());
  for (const Op* op : plan.graph().body()->ops()) {
    if (isa<Softmax, ReduceMax, ReduceMin, GlobalMaxPool, ChannelsLast<GlobalMaxPool>, TopK, ArgMax,
            ArgMin>(op))
      found[plan.owner(op->operand(0))] = true;
  }
  for (const Value* output : plan.graph().body()->outputs()) found[plan.owner(output)] = true;
  return found;
}

// An op that must share a scale, and computes new numbers, needs room for its operands too.
void widen_shared_ranges(const Plan& plan, Calibration& calibration) {
  for (const Unit& unit : plan.units()) {
    if (!unit.shares_scale || unit.stays_in_range || plan.fixed(unit.result())) continue;
    ValueRange& range = calibration.ranges.at(unit.result()->name());
    for (const size_t index : unit.data) {
      const ValueRange own = range_of(unit.op->operand(index), plan, calibration);
      range = {std::min(range.min, own.min), std::max(range.max, own.max)};
    }
  }
}

std::string quoted(const std::string& name) { return '"' + absl::Utf8SafeCEscape(name) + '"'; }

// `sizes` says for which layers there may be a list, and how long that is.
absl::Status check_lists(const char* what, const std::map<std::string, std::vector<float>>& lists,
                         const std::map<std::string, int64_t>& sizes, bool are_positive) {
  for (const auto& [name, list] : lists) {
    const auto size = sizes.find(name);
    if (size == sizes.end())
      return error("it has ", what, " for ", quoted(name), ", which is no layer that takes any");
    if (static_cast<int64_t>(list.size()) != size->second)
      return error("it has ", list.size(), " ", what, " for ", quoted(name), ", expected ",
                   size->second);
    for (const float number : list) {
      if (are_positive ? !std::isnormal(number) || number < 0 : !std::isfinite(number))
        return error("among the ", what, " for ", quoted(name), " is ", number);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Calibration> calibrate(Graph& graph, const Plan& plan,
                                      absl::Span<const size_t> samples,
                                      const QuantizeOptions& options, FloatMeans& floats) {
  const std::vector<const Value*>& values = plan.calibrated();
  const std::vector<ChannelGroup> groups =
      options.equalize ? find_channel_groups(plan) : std::vector<ChannelGroup>();
  ValueMap<std::vector<Histogram>> seen(graph);
  ValueMap<std::pair<const ChannelGroup*, size_t>> grouped(graph);  // With its axis.
  for (const Value* value : values) seen[value].resize(1);
  for (const ChannelGroup& group : groups) {
    for (const ChannelGroup::Member& member : group.members) {
      grouped[member.value] = {&group, member.axis};
      if (auto* own = seen.find(member.value)) own->resize(group.makers[0]->channels());
    }
  }

  std::vector<const Value*> taps = values;
  ValueMap<size_t> unit_of(graph);  // By its sum.
  for (size_t i = 0; i < plan.units().size(); ++i) {
    const Unit& unit = plan.units()[i];
    if (!unit.bias) continue;
    unit_of[unit.sum()] = i;
    if (!seen.contains(unit.sum())) taps.push_back(unit.sum());
  }
  floats.means.assign(floats.samples.size(), std::vector<std::vector<double>>(plan.units().size()));
  const TappedGraph tapped(graph, taps);
  std::vector<std::mutex> mutexes(values.size());
  const auto watch = [&](size_t place, const std::vector<Datum>& inputs) {
    const auto chosen = std::find(floats.samples.begin(), floats.samples.end(), samples[place]);
    const auto tap = [&](size_t index, const Tensor& tensor) {
      if (const size_t* unit = unit_of.find(taps[index]); unit && chosen != floats.samples.end())
        floats.means[chosen - floats.samples.begin()][*unit] =
            channel_means(tensor, plan.units()[*unit].weights->channel_axis);
      if (index >= values.size()) return tensor;
      const auto* member = grouped.find(values[index]);
      const std::scoped_lock lock(mutexes[index]);
      observe(tensor, member ? member->second : 0, *seen.find(values[index]));
      return tensor;
    };
    return tapped.run(*options.backend, inputs, tap).status();
  };
  COCO_RETURN_IF_ERROR(for_each_sample(options, "calibrating", samples, watch));

  Calibration calibration;
  for (const ChannelGroup& group : groups) {
    const std::vector<float>& factors = calibration.equalizing_factors[group.name()] =
        choose_factors(group, seen, options.scheme);
    apply_factors(graph, group, factors);
    for (auto& sample : floats.means) {
      for (const Unit* maker : group.makers) {
        std::vector<double>& means = sample[maker - plan.units().data()];
        for (size_t i = 0; i < means.size(); ++i) means[i] *= factors[i];
      }
    }
  }
  const ValueMap<bool> is_unclipped = find_unclipped(plan);
  for (const Value* value : values) {
    const std::vector<Histogram>& channels = seen.at(value);
    Histogram all;
    if (const auto* member = grouped.find(value)) {
      const std::vector<float>& factors = calibration.equalizing_factors[member->first->name()];
      // The readers divide a channel's errors by its factor.
      const bool weighs = options.method == RangeMethod::kLeastError;
      for (size_t i = 0; i < channels.size(); ++i)
        all.add(channels[i], factors[i], weighs ? 1 / (factors[i] * factors[i]) : 1);
    } else {
      all = channels[0];
    }
    const bool may_follow = !grouped.contains(value) && !function_after(value) &&
                            !options.scheme.symmetric && !options.scheme.powers_of_two &&
                            options.scheme.activations == DType::kI8;
    const auto follows = may_follow ? range_that_follows(value, plan, calibration) : std::nullopt;
    const bool takes_all =
        is_unclipped.contains(value) && options.method == RangeMethod::kLeastError;
    calibration.ranges[value->name()] = takes_all ? all.range()
                                        : follows ? *follows
                                                  : choose_range(all, value, options);
  }
  widen_shared_ranges(plan, calibration);
  return calibration;
}

absl::Status adopt(Graph& graph, const Plan& plan, const Calibration& calibration) {
  absl::flat_hash_set<absl::string_view> names;
  for (const Value* value : plan.calibrated()) names.insert(value->name());
  for (const auto& [name, range] : calibration.ranges) {
    if (!names.contains(name))
      return error("it has a range for ", quoted(name), ", which is no value that takes one");
    if (!(range.min <= range.max))
      return error("the range of ", quoted(name), " ends before it begins");
  }
  for (const Value* value : plan.calibrated()) {
    if (calibration.ranges.count(value->name()) == 0)
      return error("it has no range for ", quoted(value->name()));
  }
  const std::vector<ChannelGroup> groups = find_channel_groups(plan);
  std::map<std::string, int64_t> sizes;
  for (const ChannelGroup& group : groups) sizes[group.name()] = group.makers[0]->channels();
  COCO_RETURN_IF_ERROR(
      check_lists("factors", calibration.equalizing_factors, sizes, /*are_positive=*/true));
  sizes.clear();
  std::set<std::string> strangers = calibration.widened;
  for (const Unit& unit : plan.units()) {
    strangers.erase(unit.result()->name());
    if (unit.bias) sizes[unit.result()->name()] = unit.channels();
  }
  if (!strangers.empty())
    return error("it widens ", quoted(*strangers.begin()), ", which is no layer");
  COCO_RETURN_IF_ERROR(
      check_lists("shifts", calibration.bias_shifts, sizes, /*are_positive=*/false));

  for (const ChannelGroup& group : groups) {
    const auto factors = calibration.equalizing_factors.find(group.name());
    if (factors != calibration.equalizing_factors.end())
      apply_factors(graph, group, factors->second);
  }
  return absl::OkStatus();
}

// A layer's shift depends on those before it. So that one pass finds them all, each sample is
// corrected by its own errors as it goes, and those are averaged afterwards.
absl::Status correct_biases(const Plan& plan, const std::vector<bool>& is_kept,
                            const FloatMeans& floats, const QuantizeOptions& options,
                            Calibration& calibration) {
  const std::vector<size_t>& samples = floats.samples;
  calibration.bias_shifts.clear();
  const Quantized quantized = write_quantized(plan, {calibration, is_kept, options.integer_io});
  std::vector<const Unit*> units;
  std::vector<const Value*> sums;
  for (const Quantized::Layer& layer : quantized.layers) {
    if (!layer.unit->bias) continue;
    units.push_back(layer.unit);
    sums.push_back(layer.sum);
  }
  if (units.empty()) return absl::OkStatus();
  const TappedGraph integers(*quantized.graph, sums);
  // By sample, unit and channel.
  std::vector errors(samples.size(), std::vector<std::vector<double>>(units.size()));
  const auto measure = [&](size_t place, const std::vector<Datum>& inputs) {
    const auto correct = [&](size_t index, const Tensor& sum) {
      const size_t axis = units[index]->weights->channel_axis;
      const std::vector<double> means = channel_means(sum, axis);
      errors[place][index] = floats.means[place][units[index] - plan.units().data()];
      for (size_t i = 0; i < means.size(); ++i) errors[place][index][i] -= means[i];
      return shifted(sum, axis, errors[place][index]);
    };
    return integers.run(*options.backend, inputs, correct).status();
  };
  COCO_RETURN_IF_ERROR(for_each_sample(options, "correcting biases", samples, measure));

  const auto count = static_cast<double>(samples.size());
  for (size_t index = 0; index < units.size(); ++index) {
    std::vector<float>& shifts = calibration.bias_shifts[units[index]->result()->name()];
    shifts.resize(units[index]->channels());
    for (size_t i = 0; i < shifts.size(); ++i) {
      double mean = 0;
      double square = 0;
      for (const auto& sample : errors) {
        mean += sample[index][i] / count;
        square += sample[index][i] * sample[index][i] / count;
      }
      // The part of the mean that chance explains is left out.
      const double chance = (square - mean * mean) / std::max(count - 1, 1.0);
      if (mean * mean > chance) shifts[i] = static_cast<float>(mean - chance / mean);
    }
  }
  return absl::OkStatus();
}

}  // namespace coco::quant
