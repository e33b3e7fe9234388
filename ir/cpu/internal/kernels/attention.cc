#include "coco/ir/ops/attention.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/loops/matrix_product.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/strided_copy.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/widening.h"
#include "coco/ir/cpu/internal/loops/window_ranges.h"
#include "coco/ir/cpu/internal/loops/workspace.h"

namespace coco::internal {
namespace {

// Where the rows of a tensor of heads are, in either of its forms.
struct Heads {
  Heads(Sizes shape, int64_t heads)
      : is_packed(shape.size() == 3),
        count(is_packed ? heads : shape[1]),
        length(shape[is_packed ? 1 : 2]),
        size(is_packed ? shape[2] / heads : shape[3]) {}

  int64_t offset(int64_t n, int64_t head, int64_t row = 0) const {
    return (is_packed ? (n * length + row) * count + head : (n * count + head) * length + row) *
           size;
  }
  int64_t row_stride() const { return is_packed ? count * size : size; }

  bool is_packed;
  int64_t count;
  int64_t length;
  int64_t size;
};

// Makes `result` from the past keys or values and the new ones.
template <class T>
absl::StatusOr<const T*> append_to_past(const KernelContext& context, size_t past, size_t fresh,
                                        size_t result, Workspace& arrays) {
  const auto shape = context.result_shape(result);
  const Heads all(shape, 0);
  const Heads added(context.input(fresh).shape(), all.count);
  const int64_t kept = (all.length - added.length) * all.size;
  COCO_ASSIGN_OR_RETURN(const T* before, arrays.input<T>(past));
  COCO_ASSIGN_OR_RETURN(const T* after, arrays.input<T>(fresh));
  COCO_ASSIGN_OR_RETURN(T* const joined, arrays.result<T>(result));
  T* to = joined;
  for (int64_t i = 0; to < joined + num_elements(shape); ++i) {
    if (before) to = std::copy_n(before + i * kept, kept, to);
    for (int64_t row = 0; row < added.length; ++row)
      to = std::copy_n(after + added.offset(i / all.count, i % all.count, row), all.size, to);
  }
  return joined;
}

// The keys among the first `count` that a query at `place` may see.
IndexRange visible_keys(const Attention::Attributes& attributes, int64_t place, int64_t count) {
  const int64_t before = attributes.left_window_size;
  const int64_t after = attributes.is_causal ? 0 : attributes.right_window_size;
  const int64_t end = after < 0 || after >= count - place ? count : place + after + 1;
  return {before < 0 || before >= place ? 0 : place - before, end};
}

// Turns a query's products into the weights of the values, and shows one stage of that.
template <class T>
struct ScoreRow {
  void weigh(const Attention::Attributes& attributes, T scale, IndexRange seen) const {
    constexpr T kHidden = -std::numeric_limits<T>::infinity();
    const auto show = [&](ScoreStage stage) {
      if (attributes.scores == stage) std::copy_n(scores, count, shown);
    };
    for (int64_t j = 0; j < count; ++j) scores[j] *= scale;
    show(ScoreStage::kProduct);
    for (int64_t j = 0; attributes.softcap > 0 && j < count; ++j)
      scores[j] = attributes.softcap * std::tanh(scores[j] / attributes.softcap);
    show(ScoreStage::kCapped);
    T most = kHidden;
    for (int64_t j = 0; j < count; ++j) {
      T bias = j < seen.begin || j >= seen.end ? kHidden : 0;
      if (mask && bias == 0) bias = !is_boolean ? mask[j] : mask[j] != 0 ? 0 : kHidden;
      scores[j] = bias == kHidden ? kHidden : scores[j] + bias;
      most = larger(most, scores[j]);
    }
    show(ScoreStage::kMasked);
    double sum = 0;
    for (int64_t j = 0; j < count; ++j)
      sum += scores[j] = most == kHidden ? 0 : std::exp(scores[j] - most);
    for (int64_t j = 0; most != kHidden && j < count; ++j) scores[j] /= static_cast<T>(sum);
    show(ScoreStage::kSoftmax);
  }

  int64_t count;
  T* scores;
  T* shown;
  const T* mask;
  bool is_boolean;
};

template <class T>
absl::Status attend(KernelContext& context) {
  using Op = Attention;
  const auto& attributes = context.attributes<Op>();
  const auto shape = context.result_shape(3);
  const int64_t count = shape[3];
  const Heads queries(context.input(Op::kQuery).shape(), shape[1]);
  const Heads keys(context.result_shape(1), 0);
  const Heads values(context.result_shape(2), 0);
  Workspace arrays(context);
  COCO_ASSIGN_OR_RETURN(const T* query, arrays.input<T>(Op::kQuery));
  COCO_ASSIGN_OR_RETURN(const T* mask, arrays.input<T>(Op::kMask));
  COCO_ASSIGN_OR_RETURN(const int64_t* lengths, arrays.input<int64_t>(Op::kKeyLengths));
  COCO_ASSIGN_OR_RETURN(const T* key,
                        append_to_past<T>(context, Op::kPastKey, Op::kKey, 1, arrays));
  COCO_ASSIGN_OR_RETURN(const T* value,
                        append_to_past<T>(context, Op::kPastValue, Op::kValue, 2, arrays));
  COCO_ASSIGN_OR_RETURN(T* const y, arrays.result<T>(0));
  COCO_ASSIGN_OR_RETURN(T* const shown, arrays.result<T>(3));
  if (num_elements(shape) == 0) return arrays.finish();
  COCO_ASSIGN_OR_RETURN(T* const scores, arrays.zeros<T>({queries.length, count}));

  const Heads results(context.result_shape(0), shape[1]);
  const Sizes mask_shape = mask ? context.input(Op::kMask).shape() : Sizes(shape);
  const Strides mask_strides = broadcast_strides(mask_shape, 4);
  const bool is_boolean = mask && context.input(Op::kMask).dtype() == DType::kBool;
  const T scale = attributes.scale ? *attributes.scale : 1 / std::sqrt(static_cast<T>(keys.size));
  const int64_t past = context.has(Op::kPastKey) ? context.input(Op::kPastKey).shape()[2] : 0;
  for (int64_t i = 0; i < shape[0] * shape[1]; ++i) {
    const int64_t n = i / shape[1];
    const int64_t head = i % shape[1];
    const int64_t shared = head / (queries.count / keys.count);
    const int64_t length = lengths ? lengths[n] : count;
    if (length < 0 || length > count)
      return error("a key length is ", length, ", expected 0 to ", count);
    std::fill_n(scores, queries.length * count, 0);
    multiply_add_transposed<T>(queries.length, keys.size, count,
                               {query + queries.offset(n, head), queries.row_stride()},
                               {key + keys.offset(n, shared), keys.size}, {scores, count});
    for (int64_t row = 0; row < queries.length; ++row) {
      const int64_t place = row + (lengths ? length - queries.length : past);
      const int64_t masked = n * mask_strides[0] + head * mask_strides[1] + row * mask_strides[2];
      ScoreRow<T>{count, scores + row * count, shown + (i * queries.length + row) * count,
                  mask ? mask + masked : nullptr, is_boolean}
          .weigh(attributes, scale,
                 visible_keys(attributes, place, std::min(length, mask_shape.back())));
    }
    multiply_add<T>(queries.length, count, values.size, {scores, count},
                    {value + values.offset(n, shared), values.size},
                    {y + results.offset(n, head), results.row_stride()});
  }
  return arrays.finish();
}

template <class T>
absl::Status rotate(const KernelContext& context, const Arrays<T>& arrays) {
  using Op = RotaryEmbedding;
  const auto& attributes = context.attributes<Op>();
  const Tensor& x = context.input(Op::kX);
  const Heads heads(x.shape(), attributes.num_heads);
  const Sizes table = context.input(Op::kCos).shape();
  const int64_t pairs = table.back();
  std::copy_n(arrays.input(Op::kX), x.num_elements(), arrays.result);
  for (int64_t token = 0; token < x.shape()[0] * heads.length; ++token) {
    int64_t row = token;
    if (context.has(Op::kPositions)) {
      row = context.input(Op::kPositions).values<int64_t>()[token];
      if (row < 0 || row >= table[0])
        return error("a position is ", row, ", expected 0 to ", table[0] - 1);
    }
    const T* cos = arrays.input(Op::kCos) + row * pairs;
    const T* sin = arrays.input(Op::kSin) + row * pairs;
    for (int64_t head = 0; head < heads.count; ++head) {
      T* y = arrays.result + heads.offset(token / heads.length, head, token % heads.length);
      for (int64_t i = 0; i < pairs; ++i) {
        T& a = y[attributes.interleaved ? 2 * i : i];
        T& b = y[attributes.interleaved ? 2 * i + 1 : pairs + i];
        b = sin[i] * std::exchange(a, cos[i] * a - sin[i] * b) + cos[i] * b;
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

template <>
absl::Status cpu_kernel<Attention>(KernelContext& context) {
  const bool needs_doubles = context.input(Attention::kQuery).dtype() == DType::kF64 ||
                             context.input(Attention::kValue).dtype() == DType::kF64 ||
                             context.attributes<Attention>().softmax_precision == DType::kF64;
  return needs_doubles ? attend<double>(context) : attend<float>(context);
}

template <>
absl::Status cpu_kernel<RotaryEmbedding>(KernelContext& context) {
  return compute_widened<kFloatTypes>(context,
                                      [&](auto arrays) { return rotate(context, arrays); });
}

template <>
absl::Status cpu_kernel<TensorScatter>(KernelContext& context) {
  using Op = TensorScatter;
  const auto& attributes = context.attributes<Op>();
  const Tensor& cache = context.input(Op::kCache);
  const Tensor& update = context.input(Op::kUpdate);
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(cache.dtype()));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate());
  cache.bytes().copy(static_cast<char*>(result), cache.bytes().size());
  const AroundAxis from(update.shape(), attributes.axis);
  const AroundAxis to(cache.shape(), attributes.axis);
  for (int64_t outer = 0; from.offset(outer, 0, 0) < update.num_elements(); ++outer) {
    const int64_t n = outer / (from.outer / cache.shape()[0]);
    const int64_t start =
        context.has(Op::kStarts) ? context.input(Op::kStarts).values<int64_t>()[n] : 0;
    if (start < 0 || (attributes.mode == CacheMode::kLinear && start > to.size - from.size))
      return error("a start is ", start, ", expected 0 to ", to.size - from.size);
    for (int64_t i = 0; i < from.size; ++i) {
      update.bytes().copy(
          static_cast<char*>(result) + to.offset(outer, (start % to.size + i) % to.size, 0) * size,
          from.inner * size, from.offset(outer, i, 0) * size);
    }
  }
  return absl::OkStatus();
}

}  // namespace coco::internal
