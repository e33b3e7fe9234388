#include "coco/ir/rewrite/checker.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/graph/bindings.h"
#include "coco/ir/rewrite/numbers.h"
#include "coco/ir/rewrite/samples.h"

namespace coco {

double rounding_tolerance(DType dtype) {
  switch (dtype) {
    case DType::kF64:
      return 1e-10;
    case DType::kF32:
      return 1e-4;
    case DType::kF16:
      return 1e-2;
    case DType::kBF16:
      return 5e-2;
    default:
      return 0;
  }
}

namespace internal {
namespace {

constexpr RunOptions kLimits = {/*max_tensor_bytes=*/int64_t{1} << 30, /*max_steps=*/1'000'000};

// The first or the second half of the region's outputs, with only the ops that they need.
absl::StatusOr<std::shared_ptr<const Code>> compile_side(const Graph& region, bool after,
                                                         const Backend& backend) {
  const std::unique_ptr<Graph> side = region.clone();
  const size_t half = region.num_outputs() / 2;
  for (size_t i = half; i-- > 0;) side->body()->remove_output(after ? i : half + i);
  for (Op* op = side->body()->back(); op;) {
    Op* last = std::exchange(op, op->prev());
    if (!last->has_uses()) side->manager().erase(last);
  }
  return Code::compile(*side, backend);
}

std::string find_difference(const Datum& before, const Datum& after, Contract contract) {
  if (before.is_tensor() && after.is_tensor())
    return internal::find_difference(before.tensor(), after.tensor(), contract);
  if (!before && !after) return "";
  if (!before.is_sequence() || !after.is_sequence() ||
      before.elements().size() != after.elements().size()) {
    return "it is not the same sort of value, or not as long";
  }
  std::string difference;
  for (size_t i = 0; i < before.elements().size() && difference.empty(); ++i) {
    difference = internal::find_difference(before.elements()[i], after.elements()[i], contract);
  }
  return difference;
}

// Nothing if the trial says nothing, and otherwise the difference or "".
std::optional<std::string> compare(const Code& before, const Code& after,
                                   const std::vector<Datum>& inputs, Contract contract) {
  const std::vector<Type>& declared = before.body().output_types;
  const auto expected = before.run(inputs, kLimits);
  if (!expected.ok()) return std::nullopt;
  bool has_elements = false;
  for (size_t i = 0; i < expected->size(); ++i) {
    const Datum& result = (*expected)[i];
    // Such inputs cannot arise in the real graph, which knows more of this result.
    if (result && !Bindings().bind(declared[i], result.type()).ok()) return std::nullopt;
    has_elements |= !result.is_tensor() || result.tensor().num_elements() > 0;
  }
  const auto found = after.run(inputs, kLimits);
  if (absl::IsUnimplemented(found.status()) || absl::IsResourceExhausted(found.status()))
    return std::nullopt;
  if (!found.ok()) return absl::StrCat("the new ops fail: ", found.status().message());
  std::string difference;
  for (size_t i = 0; i < expected->size() && difference.empty(); ++i) {
    difference = find_difference((*expected)[i], (*found)[i], contract);
  }
  if (difference.empty() && !has_elements) return std::nullopt;
  return difference;
}

bool has_unknown_size(const Value* value) {
  const Type& type = value->type();
  return type.has_rank() && std::count(type.shape().begin(), type.shape().end(), Dim()) > 0;
}

struct Trial {
  Flavour flavour;
  Unknowns unknowns = Unknowns::kAlike;
};

// What to try at each size.
std::vector<Trial> trials_for(const Graph& region, Contract contract) {
  std::vector<Trial> trials = {{Flavour::kPlain}};
  if (region.num_inputs() == 0) return trials;
  trials.push_back({Flavour::kAwkward});
  if (contract == Contract::kExact) trials.push_back({Flavour::kExtreme});
  const auto inputs = region.body()->arguments();
  if (std::any_of(inputs.begin(), inputs.end(), has_unknown_size)) {
    trials.push_back({Flavour::kPlain, Unknowns::kByAxis});
    trials.push_back({Flavour::kPlain, Unknowns::kApart});
  }
  return trials;
}

}  // namespace

std::string find_difference(const Tensor& before, const Tensor& after, Contract contract) {
  if (before.type() != after.type()) {
    return absl::StrCat("the result is ", after.type().to_string(), ", expected ",
                        before.type().to_string());
  }
  if (contract == Contract::kLossy || before == after) return "";
  const std::vector<double> expected = to_doubles(before);
  const std::vector<double> found = to_doubles(after);
  const bool is_float = kFloatTypes.contains(before.dtype());
  double allowed = 0;
  for (const double value : expected) {
    if (std::isfinite(value))
      allowed = std::max(allowed, std::abs(value) * rounding_tolerance(before.dtype()));
  }
  for (size_t i = 0; i < expected.size(); ++i) {
    const double a = expected[i];
    const double b = found[i];
    const bool is_same =
        (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
    if (is_same || (contract == Contract::kRounding && std::abs(a - b) <= allowed)) continue;
    return absl::StrFormat("element %d of %s is %.9g, expected %.9g", i, before.type().to_string(),
                           b, a);
  }
  return is_float ? "" : absl::StrCat("the elements of ", before.type().to_string(), " differ");
}

Verdict check(const Proposal& proposal, Contract contract, const Backend* backend) {
  if (!backend) return {Verdict::kUnchecked};
  const std::shared_ptr<Graph> region = extract_region(proposal);
  const auto before = compile_side(*region, /*after=*/false, *backend);
  const auto after = compile_side(*region, /*after=*/true, *backend);
  if (!before.ok() || !after.ok() || region->num_outputs() == 0) return {Verdict::kUnchecked};

  const auto inputs = region->body()->arguments();
  const bool is_static = std::all_of(inputs.begin(), inputs.end(),
                                     [](const Value* x) { return x->type().is_static(); });
  const int sizes_wanted = is_static ? 1 : 2;
  int sizes_run = 0;
  const std::vector<Trial> trials = trials_for(*region, contract);
  // The larger sizes are for a region that small ones do not suit, such as a wide window.
  for (const int64_t size : {2, 1, 7, 16, 32, 64}) {
    bool has_run = false;
    for (const auto& [flavour, unknowns] : trials) {
      const std::optional<std::vector<Datum>> sample =
          sample_inputs(*region, size, flavour, kLimits, unknowns);
      const std::optional<std::string> difference =
          sample ? compare(**before, **after, *sample, contract) : std::nullopt;
      has_run |= difference.has_value();
      if (difference && !difference->empty()) {
        for (size_t i = 0; i < sample->size(); ++i)
          region->set_input_default(i, (*sample)[i].tensor());
        return {Verdict::kDiffers, *difference, region};
      }
    }
    if (has_run && ++sizes_run == sizes_wanted) return {Verdict::kAgrees};
    if (is_static) break;
  }
  return {Verdict::kUnchecked};
}

}  // namespace internal
}  // namespace coco
