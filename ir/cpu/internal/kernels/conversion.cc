#include "coco/ir/cpu/internal/kernels/conversion.h"

#include <algorithm>
#include <memory>
#include <type_traits>
#include <utility>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/ops/bit_cast.h"
#include "coco/ir/ops/conversion.h"

namespace coco::internal {
namespace {

template <class From, class To>
void convert_run(const void* from, int64_t step, int64_t count, void* to) {
  const auto* source = static_cast<const From*>(from);
  auto* target = static_cast<To*>(to);
  if (std::is_same_v<From, float> && step == 0 && count > 0) {  // The usual case of broadcasting.
    std::fill_n(target, count, convert_element<To>(*source));
    return;
  }
  for (int64_t i = 0; i < count; ++i) target[i] = convert_element<To>(source[i * step]);
}

}  // namespace

absl::StatusOr<Converter> converter(DType from, DType to) {
  Converter found = nullptr;
  dispatch<kComputableTypes>(from, [&](auto source) {
    dispatch<kComputableTypes>(
        to, [&](auto target) { found = convert_run<decltype(source), decltype(target)>; });
  });
  if (found) return found;
  return absl::UnimplementedError(
      absl::StrCat("found elements of ", to_string(kComputableTypes.contains(from) ? to : from),
                   ", which can only be stored, expected ", kComputableTypes.to_string()));
}

const void* aligned_elements(const Tensor& tensor) {
  const void* data = nullptr;
  dispatch<kComputableTypes>(tensor.dtype(),
                             [&](auto zero) { data = tensor.values<decltype(zero)>().data(); });
  return data;
}

absl::StatusOr<Tensor> converted(const KernelContext& context, const Tensor& tensor, DType dtype,
                                 Narrowing how) {
  if (tensor.dtype() == dtype) return tensor;
  void* data = nullptr;
  if (kNarrowTypes.contains(tensor.dtype())) {
    COCO_ASSIGN_OR_RETURN(const Tensor floats,
                          context.allocate_scratch(DType::kF32, tensor.shape(), &data));
    unpack_narrow(tensor, static_cast<float*>(data));
    return converted(context, floats, dtype, how);
  }
  if (kNarrowTypes.contains(dtype)) {
    COCO_ASSIGN_OR_RETURN(const Tensor numbers, converted(context, tensor, DType::kF64));
    COCO_ASSIGN_OR_RETURN(Tensor result, context.allocate_scratch(dtype, tensor.shape(), &data));
    pack_narrow(numbers.values<double>(), dtype, how, data);
    return result;
  }
  COCO_ASSIGN_OR_RETURN(const Converter convert, converter(tensor.dtype(), dtype));
  COCO_ASSIGN_OR_RETURN(Tensor result, context.allocate_scratch(dtype, tensor.shape(), &data));
  convert(aligned_elements(tensor), 1, tensor.num_elements(), data);
  return result;
}

absl::Status set_converted_result(KernelContext& context, size_t index, const Tensor& tensor,
                                  Narrowing how) {
  COCO_ASSIGN_OR_RETURN(Tensor result,
                        converted(context, tensor, context.result_type(index).dtype(), how));
  context.set_result(index, std::move(result));
  return absl::OkStatus();
}

template <>
absl::Status cpu_kernel<Cast>(KernelContext& context) {
  const auto& to = context.attributes<Cast>();
  return set_converted_result(context, 0, context.input(0), {to.saturate, to.round_mode});
}

template <>
absl::Status cpu_kernel<CastLike>(KernelContext& context) {
  const auto& to = context.attributes<CastLike>();
  return set_converted_result(context, 0, context.input(0), {to.saturate, to.round_mode});
}

template <>
absl::Status cpu_kernel<BitCast>(KernelContext& context) {
  const Tensor& x = context.input(0);
  const DType to = context.result_type().dtype();
  COCO_ASSIGN_OR_RETURN(const Tensor bits,
                        Tensor::borrow(to == DType::kBool ? DType::kU8 : to, x.shape(), x.bytes(),
                                       std::make_shared<Tensor>(x)));
  return set_converted_result(context, 0, bits);
}

}  // namespace coco::internal
