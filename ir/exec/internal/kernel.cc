#include "coco/ir/exec/kernel.h"

#include <algorithm>
#include <utility>

#include "coco/core/located_status.h"
#include "coco/ir/exec/internal/memory_meter.h"
#include "coco/ir/graph/inference.h"

namespace coco {
namespace internal {

absl::Status invoke(const Kernel& kernel, const AnyAttributes& attributes,
                    absl::Span<const Datum> inputs, const RunOptions& options, RunState& state,
                    std::vector<Datum>& results) {
  const OpKind& kind = attributes.kind();
  const size_t count = std::max<size_t>(inputs.size(), kind.mechanics.arity.fixed);
  absl::InlinedVector<const Type*, 8> types(count);
  absl::InlinedVector<const Tensor*, 8> tensors(count);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i]) types[i] = &inputs[i].type();
    if (inputs[i].is_tensor()) tensors[i] = &inputs[i].tensor();
  }
  ResultTypes result_types;
  COCO_RETURN_IF_ERROR(
      infer(*Access::record(attributes), TypeContext(kind, types, tensors), result_types));
  if (!kind.mechanics.infer) result_types.resize(std::max<int>(results.size(), kind.num_results));
  if (results.empty()) results.resize(result_types.size());
  if (results.size() != result_types.size()) {
    return error("found ", count_of(results.size(), "result"), ", expected ", result_types.size());
  }

  KernelContext context(attributes, inputs, result_types, absl::MakeSpan(results), options, state);
  COCO_RETURN_IF_ERROR(kernel(context));
  for (size_t i = 0; i < results.size(); ++i) {
    const Type& wanted = result_types[i];
    const bool may_be_empty = wanted.kind() == Type::Kind::kOptional;
    if (may_be_empty || (results[i] && agree(results[i].type(), wanted))) continue;
    return absl::InternalError(absl::StrCat("the kernel gave ",
                                            results[i] ? results[i].type().to_string() : "nothing",
                                            " for result ", i, ", expected ", wanted.to_string()));
  }
  return absl::OkStatus();
}

absl::Status check_tensor_size(DType dtype, Sizes shape, const RunOptions& options) {
  double bytes = bit_width(dtype) / 8.0;
  for (const int64_t size : shape) bytes *= static_cast<double>(size);
  if (bytes <= static_cast<double>(options.max_tensor_bytes)) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat(Type(dtype, Shape(shape.begin(), shape.end())).to_string(),
                   " is larger than the limit of ", options.max_tensor_bytes, " bytes"));
}

}  // namespace internal

const Type& KernelContext::result_type(size_t index) const {
  COCO_CHECK(index < results_.size(), "KernelContext::result_type", "there is no such result");
  return result_types_[index];
}

absl::InlinedVector<int64_t, 4> KernelContext::result_shape(size_t index) const {
  COCO_CHECK(result_type(index).is_static(), "KernelContext::result_shape",
             absl::StrCat("the type rule of ", attributes_.kind().name, " gave ",
                          result_type(index).to_string(), ", so the kernel must give the shape"));
  absl::InlinedVector<int64_t, 4> shape;
  for (const Dim& dim : result_type(index).shape()) shape.push_back(dim.value());
  return shape;
}

void KernelContext::set_result(size_t index, Datum value) {
  COCO_CHECK(index < results_.size(), "KernelContext::set_result", "there is no such result");
  results_[index] = std::move(value);
}

absl::StatusOr<Tensor> KernelContext::allocate_scratch(DType dtype, Sizes shape,
                                                       void** data) const {
  COCO_RETURN_IF_ERROR(internal::check_tensor_size(dtype, shape, options_));
  absl::StatusOr<Tensor> tensor = Tensor::allocate(dtype, shape, data);
  if (tensor.ok()) state_.allocated += internal::footprint(*tensor);
  return tensor;
}

Datum KernelContext::take(size_t index) {
  const Datum& input = datum(index);
  state_.has_taken_input = true;
  return state_.owns_inputs ? std::move(const_cast<Datum&>(input)) : Datum(input);
}

uint64_t KernelContext::next_seed(std::optional<uint64_t> own) {
  constexpr uint64_t kOddStep = 0x9E3779B97F4A7C15;  // Keeps near seeds' sequences apart.
  return own.value_or(options_.seed) + ++state_.draws * kOddStep;
}

absl::StatusOr<void*> KernelContext::allocate_bytes(size_t index, DType dtype, Sizes shape) {
  void* data = nullptr;
  COCO_ASSIGN_OR_RETURN(Tensor tensor, allocate_scratch(dtype, shape, &data));
  set_result(index, std::move(tensor));
  return data;
}

absl::StatusOr<std::vector<Datum>> run_kernel(const Kernel& kernel, const AnyAttributes& attributes,
                                              absl::Span<const Datum> inputs,
                                              const RunOptions& options) {
  std::vector<Datum> results;
  internal::RunState state;
  const absl::Status status = internal::invoke(kernel, attributes, inputs, options, state, results);
  if (!status.ok()) return with_context(status, attributes.kind().short_name());
  return results;
}

}  // namespace coco
