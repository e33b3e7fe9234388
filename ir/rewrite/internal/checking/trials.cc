#include "coco/ir/rewrite/internal/checking/trials.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "coco/ir/compare/internal/effort.h"
#include "coco/ir/rewrite/numbers.h"

namespace coco::internal {
namespace {

// The sizes of the numbers at which a region may bend.
class Bends {
 public:
  Bends(const Graph& region, double largest) : largest_(largest) {
    walk(region.body(), [&](const Op* op) {
      for (const auto& attribute : op->any_attributes().list()) add(attribute.second);
    });
  }

  // An even choice of them, in rising order, if there are more.
  std::vector<double> at_most(size_t most) const {
    std::vector<double> all(sizes_.begin(), sizes_.end());
    if (all.size() <= most) return all;
    std::vector<double> chosen(most);
    for (size_t i = 0; i < most; ++i) chosen[i] = all[i * (all.size() - 1) / (most - 1)];
    return chosen;
  }

 private:
  // Integer attributes are axes and sizes, which data is not compared with.
  void add(const Attribute& attribute) {
    if (const auto* number = attribute.get<float>()) add_number(*number);
    if (const auto* tensor = attribute.get<Tensor>()) add_elements(*tensor);
    if (const auto* list = attribute.get<Attribute::List>()) {
      for (const Attribute& element : *list) add(element);
    }
  }

  // A threshold is one number, or one for each channel. A larger tensor is a weight.
  void add_elements(const Tensor& tensor) {
    constexpr int64_t kMostTaken = 8;
    constexpr int64_t kMostChannels = 4096;
    if (tensor.num_elements() > kMostChannels) return;
    std::vector<double> values = to_doubles(tensor);
    if (values.size() > kMostTaken) {
      const auto [least, most] = std::minmax_element(values.begin(), values.end());
      values = {*least, *most};
    }
    for (const double value : values) add_number(value);
  }

  void add_number(double number) {
    if (number != 0 && std::abs(number) <= largest_ / 2) sizes_.insert(std::abs(number));
  }

  double largest_;
  std::set<double> sizes_;
};

// Under kRounding, an input's square must stay finite, or the original itself goes wrong.
double largest_input(const Graph& region, Contract contract) {
  bool has_f16 = false;
  walk(region.body(), [&](const Op* op) {
    for (const Value* operand : op->operands())
      has_f16 |= operand && !operand->producer() && operand->type().dtype() == DType::kF16;
  });
  if (contract == Contract::kExact) return has_f16 ? 65504 : 1e38;
  return has_f16 ? 128 : 0x1p40;
}

// Each bend, the points just beside it, and those halfway to the next, with both signs.
std::vector<double> points_around(const std::vector<double>& bends) {
  std::vector<double> points;
  double last = 0;
  for (const double bend : bends) {
    for (const double point : {(last + bend) / 2, bend * (1 - 0x1p-7), bend, bend * (1 + 0x1p-7)})
      points.insert(points.end(), {point, -point});
    last = bend;
  }
  if (!bends.empty()) points.insert(points.end(), {1.5 * last, -1.5 * last, 0});
  return points;
}

// The likeliest to show a fault come first.
std::vector<double> magnitudes_for(const std::vector<double>& bends, double largest) {
  std::vector<double> magnitudes;
  const auto add = [&](double size) {
    const double magnitude = std::min(std::exp2(std::ceil(std::log2(size))), largest);
    const auto is_near = [&](double other) { return magnitude <= other && other <= 2 * magnitude; };
    if (std::none_of(magnitudes.begin(), magnitudes.end(), is_near))
      magnitudes.push_back(magnitude);
  };
  for (const double size : {0x1p10, 0x1p5, 0x1p-10, 0x1p17}) add(size);
  for (auto bend = bends.rbegin(); bend != bends.rend(); ++bend) {
    if (*bend > 2 || *bend < 0x1p-12) add(2 * *bend);
    if (*bend < 0x1p-12) add(16 / *bend);  // As a factor, it puts a later bend that far out.
  }
  return magnitudes;
}

bool has_unknown_size(const Value* value) {
  const Type& type = value->type();
  return type.has_rank() && std::count(type.shape().begin(), type.shape().end(), Dim()) > 0;
}

}  // namespace

Trials::Trials(const Graph& region, Contract contract) : plain_({{Flavour::kPlain}}) {
  constexpr size_t kMostBends = 16;
  constexpr double kEffortForAll = 0x1p33;
  if (region.num_inputs() == 0) return;
  const auto affordable =
      static_cast<size_t>(std::min(kEffortForAll / std::max(effort_of(region), 1.0), 64.0));

  if (affordable > 1) plain_.push_back({Flavour::kAwkward});
  if (affordable > 1 && contract == Contract::kExact) plain_.push_back({Flavour::kExtreme});
  const auto inputs = region.body()->arguments();
  if (std::any_of(inputs.begin(), inputs.end(), has_unknown_size)) {
    plain_.push_back({Flavour::kPlain, Unknowns::kByAxis});
    plain_.push_back({Flavour::kPlain, Unknowns::kApart});
  }
  if (contract == Contract::kLossy) return;

  const double largest = largest_input(region, contract);
  const std::vector<double> bends = Bends(region, largest).at_most(kMostBends);
  for (const double magnitude : magnitudes_for(bends, largest))
    wide_.push_back({Flavour::kScaled, Unknowns::kAlike, magnitude});
  points_ = points_around(bends);
  if (!points_.empty())
    wide_.insert(wide_.begin() + 1, {Flavour::kPoints, Unknowns::kAlike, 0, points_});
  wide_.resize(std::clamp<size_t>(affordable, 1, wide_.size()));
}

int Trials::rounds(const Sampling& sampling, int64_t elements) {
  const auto wanted = static_cast<int64_t>(std::max<size_t>(sampling.points.size(), 32));
  return static_cast<int>(elements == 0 ? 1 : (wanted + elements - 1) / elements);
}

}  // namespace coco::internal
