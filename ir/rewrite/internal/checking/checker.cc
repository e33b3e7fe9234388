#include "coco/ir/rewrite/internal/checking/checker.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "coco/ir/compare/internal/effort.h"
#include "coco/ir/compare/tensors.h"
#include "coco/ir/exec/internal/linker.h"
#include "coco/ir/graph/internal/inference/symbol_bindings.h"
#include "coco/ir/rewrite/internal/checking/trials.h"

namespace coco::internal {
namespace {

Verdict unchecked(absl::string_view reason) {
  return {Verdict::kUnchecked, "", nullptr, std::string(reason)};
}

constexpr RunOptions kLimits = {/*max_tensor_bytes=*/int64_t{1} << 30, /*max_steps=*/1'000'000};

// The first or the second half of the region's outputs, with only the ops that they need.
absl::StatusOr<std::shared_ptr<const Code>> compile_side(const Graph& region, bool after,
                                                         const PassOptions& options) {
  const std::unique_ptr<Graph> side = region.clone();
  const size_t half = region.num_outputs() / 2;
  Block* body = side->body();
  for (size_t i = 0; after && i < half; ++i) body->set_output(i, body->output(half + i));
  while (body->num_outputs() > half) body->remove_output(body->num_outputs() - 1);
  for (Op* op = body->back(); op;) {
    Op* last = std::exchange(op, op->prev());
    if (!last->has_uses()) side->manager().erase(last);
  }
  return compile_with_callees(*side, *options.backend, options.symbols);
}

// The tensors of the outputs, with a null one after each that is not a tensor, so that two lists
// are alike only if their outputs are.
std::vector<Tensor> tensors_in(const std::vector<Datum>& outputs) {
  std::vector<Tensor> tensors;
  for (const Datum& output : outputs) {
    if (output.is_sequence())
      tensors.insert(tensors.end(), output.elements().begin(), output.elements().end());
    tensors.push_back(output.tensor());
  }
  return tensors;
}

bool has_empty(const std::vector<Tensor>& tensors) {
  return std::any_of(tensors.begin(), tensors.end(), [](const Tensor& x) {
    return x && x.num_elements() == 0 && x.type().rank() > 1;  // A list of no axes is usual.
  });
}

class Checker {
 public:
  Checker(const std::shared_ptr<Graph>& region, Contract contract, Leeway leeway,
          const Code& before, const Code& after)
      : region_(region),
        contract_(contract),
        precision_(contract == Contract::kRounding ? leeway.precision : DType::kUnknown),
        steps_(contract == Contract::kIntegerSteps ? leeway.steps : 0),
        skips_empty_(leeway.assumes_no_empty_tensors),
        before_(before),
        after_(after),
        trials_(*region, contract) {}

  Verdict run() {
    const auto inputs = region_->body()->arguments();
    const bool is_static = std::all_of(inputs.begin(), inputs.end(),
                                       [](const Value* x) { return x->type().is_static(); });
    int sizes_run = 0;
    // The larger sizes are for a region that small ones do not suit, such as a wide window.
    for (const int64_t size : {2, 1, 7, 16, 32, 64}) {
      if (size > 7) limits_.max_tensor_bytes = 1 << 24;  // Each unknown axis multiplies the cost.
      bool has_run = false;
      for (Sampling sampling : trials_.plain()) {
        sampling.size = size;
        has_run |= try_sample(sampling);
      }
      if (has_run && ++sizes_run == 1) try_wide(size);
      if (!difference_.empty()) return {Verdict::kDiffers, difference_, region_};
      if (sizes_run == (is_static ? 1 : 2)) return {Verdict::kAgrees};
      if (is_static) break;
    }
    return unchecked("no random inputs gave results to compare");
  }

 private:
  void try_wide(int64_t size) {
    // A wide integer may be a size or a count, which must not make the run much larger.
    limits_.max_tensor_bytes =
        std::clamp<int64_t>(64 * largest_bytes_, 1 << 22, kLimits.max_tensor_bytes);
    limits_.max_steps = 16 * static_cast<int64_t>(region_->manager().size()) + 4096;
    is_wide_ = true;
    for (Sampling sampling : trials_.wide()) {
      sampling.size = size;
      for (const int rounds = Trials::rounds(sampling, most_elements_); sampling.round < rounds;
           ++sampling.round) {
        // Indices must stay small for the floats to be tried at all.
        sampling.has_plain_integers = false;
        if (try_sample(sampling)) continue;
        sampling.has_plain_integers = true;
        try_sample(sampling);
      }
    }
    limits_ = kLimits;
    is_wide_ = false;
  }

  // Says whether the trial said anything. It does nothing once a difference has been found.
  bool try_sample(const Sampling& sampling) {
    if (!difference_.empty()) return true;
    std::optional<std::vector<Datum>> inputs = sample_inputs(*region_, sampling, limits_);
    if (inputs && !round_to(precision_, *inputs)) return false;
    const auto expected = inputs ? run_before(*inputs) : std::nullopt;
    if (!expected || (skips_empty_ && (has_empty(tensors_in(*inputs)) || has_empty(*expected))))
      return false;
    const auto found = after_.run(*inputs, limits_);
    if (absl::IsUnimplemented(found.status()) || absl::IsResourceExhausted(found.status()))
      return false;
    difference_ = found.ok()
                      ? find_difference(*inputs, *expected, tensors_in(*found), sampling.flavour)
                      : absl::StrCat("the new ops fail: ", found.status().message());
    if (!difference_.empty()) {
      for (size_t i = 0; i < inputs->size(); ++i)
        region_->set_input_default(i, (*inputs)[i].tensor());
      return true;
    }
    if (!is_wide_) note_sizes(*inputs, *expected);
    return std::any_of(expected->begin(), expected->end(),
                       [](const Tensor& x) { return !x || x.num_elements() > 0; });
  }

  std::optional<std::vector<Tensor>> run_before(const std::vector<Datum>& inputs) const {
    const auto outputs = before_.run(inputs, limits_);
    if (!outputs.ok()) return std::nullopt;
    for (size_t i = 0; i < outputs->size(); ++i) {
      const Datum& output = (*outputs)[i];
      // Such inputs cannot arise in the real graph, which knows more of this result.
      if (output && !Bindings().bind(before_.body().output_types[i], output.type()).ok())
        return std::nullopt;
    }
    return tensors_in(*outputs);
  }

  void note_sizes(const std::vector<Datum>& inputs, const std::vector<Tensor>& outputs) {
    const auto note = [&](const Tensor& tensor) {
      if (tensor)
        largest_bytes_ = std::max(largest_bytes_, static_cast<int64_t>(tensor.bytes().size()));
    };
    std::for_each(outputs.begin(), outputs.end(), note);
    for (size_t i = 0; i < inputs.size(); ++i) {
      note(inputs[i].tensor());
      if (!region_->input_default(i))
        most_elements_ = std::max(most_elements_, inputs[i].tensor().num_elements());
    }
  }

  // How `found` breaks the contract, or "".
  std::string find_difference(const std::vector<Datum>& inputs, const std::vector<Tensor>& expected,
                              const std::vector<Tensor>& found, Flavour flavour) {
    const auto is_same_sort = [](const Tensor& a, const Tensor& b) { return !a == !b; };
    if (!std::equal(expected.begin(), expected.end(), found.begin(), found.end(), is_same_sort))
      return "it is not the same sort of value, or not as long";
    usual_magnitudes_.resize(std::max(usual_magnitudes_.size(), expected.size()));
    for (size_t i = 0; i < expected.size(); ++i) {
      if (!expected[i]) continue;
      const Type& type = expected[i].type();
      if (type != found[i].type())
        return absl::StrCat("the result is ", found[i].type().to_string(), ", expected ",
                            type.to_string());
      if (contract_ == Contract::kLossy) continue;
      const absl::StatusOr<TensorDifference> difference = compare_tensors(expected[i], found[i]);
      if (!difference.ok()) return std::string(difference.status().message());
      if (!is_wide_ && flavour != Flavour::kExtreme)
        usual_magnitudes_[i] = std::max(usual_magnitudes_[i], difference->magnitude);
      if (contract_ == Contract::kExact ? difference->num_different == 0
                                        : is_rounding(*difference, inputs, expected, i))
        continue;
      return absl::StrFormat("element %d of %s is %.9g, expected %.9g", difference->worst_index,
                             type.to_string(), difference->actual, difference->expected);
    }
    return "";
  }

  // Far from ordinary values, the original may be the one that has lost its digits: to cancellation
  // near zero, to overflow, or because the last place of an input moves it as much.
  bool is_rounding(const TensorDifference& difference, const std::vector<Datum>& inputs,
                   const std::vector<Tensor>& expected, size_t index) const {
    constexpr double kLastPlaces = 64;
    const double own = rounding_tolerance(expected[index].dtype());
    const double tolerance = own > 0 ? std::max(own, rounding_tolerance(precision_)) : 0;
    if (difference.relative_error() <= tolerance) return true;
    if (steps_ > 0 && kIntegerTypes.contains(expected[index].dtype()))
      return difference.largest_error <= static_cast<double>(steps_);
    if (!is_wide_) return false;
    if (!std::isfinite(difference.expected) ||
        (tolerance > own && !std::isfinite(difference.actual)) ||
        difference.largest_error <= tolerance * usual_magnitudes_[index])
      return true;
    const std::optional<std::vector<Tensor>> nearby = run_before(nudged(inputs));
    if (!nearby || nearby->size() != expected.size() || !(*nearby)[index]) return false;
    const absl::StatusOr<TensorDifference> movement =
        compare_tensors(expected[index], (*nearby)[index]);
    // 64 last places of an f16 would excuse too much.
    const double allowed =
        movement.ok() ? (tolerance > 1e-3 ? 4 : kLastPlaces) * movement->largest_error : 0;
    return difference.largest_error <= allowed;
  }

  const std::shared_ptr<Graph>& region_;
  const Contract contract_;
  const DType precision_;
  const int64_t steps_;
  const bool skips_empty_;
  const Code& before_;
  const Code& after_;
  const Trials trials_;
  RunOptions limits_ = kLimits;
  bool is_wide_ = false;
  std::string difference_;
  // What the plain trials have shown.
  std::vector<double> usual_magnitudes_;
  int64_t largest_bytes_ = 0;
  int64_t most_elements_ = 0;
};

}  // namespace

Verdict check(const std::shared_ptr<Graph>& region, Contract contract, const PassOptions& options,
              Leeway leeway) {
  if (!options.backend || !region || region->num_outputs() == 0)
    return unchecked("there are no outputs to compare");
  if (!is_small_enough_to_check(*region, /*versions=*/2))
    return unchecked("it would take too long");
  const auto before = compile_side(*region, /*after=*/false, options);
  const auto after = compile_side(*region, /*after=*/true, options);
  if (!before.ok() || !after.ok())
    return unchecked((before.ok() ? after : before).status().message());
  return Checker(region, contract, leeway, **before, **after).run();
}

std::vector<Datum> inputs_of(const Verdict& verdict) {
  std::vector<Datum> inputs(verdict.reproducer->num_inputs());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = verdict.reproducer->input_default(i);
  return inputs;
}

}  // namespace coco::internal
