#include "coco/ir/ops/indexing.h"

#include <algorithm>

#include "coco/ir/cpu/internal/cpu_kernel.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/scalar_arithmetic.h"
#include "coco/ir/cpu/internal/loops/strided_copy.h"
#include "coco/ir/cpu/internal/loops/strides.h"
#include "coco/ir/cpu/internal/loops/widening.h"

namespace coco::internal {
namespace {

enum Operand { kX, kIndices, kUpdates };

// Runs of `length` consecutive elements of x.
struct Places {
  absl::Status allocate(int64_t count) {
    COCO_ASSIGN_OR_RETURN(int64_t* const data, scratch<int64_t>(count, owner));
    offsets = absl::MakeSpan(data, count);
    return absl::OkStatus();
  }

  absl::Span<int64_t> offsets;
  int64_t length = 1;
  Tensor owner;
};

// Counts `index` from the front.
absl::Status resolve_index(int64_t& index, int64_t size) {
  if (index < -size || index >= size) {
    return error("found the index ", index, ", expected one into an axis of size ", size);
  }
  if (index < 0) index += size;
  return absl::OkStatus();
}

// The offsets are the indices themselves, into an axis of `size`.
absl::StatusOr<Places> indices_into(const KernelContext& context, int64_t size) {
  const Tensor& indices = context.input(kIndices);
  Places places;
  COCO_RETURN_IF_ERROR(places.allocate(indices.num_elements()));
  COCO_ASSIGN_OR_RETURN(const Converter convert, converter(indices.dtype(), DType::kI64));
  convert(aligned_elements(indices), 1, indices.num_elements(), places.offsets.data());
  for (int64_t& index : places.offsets) COCO_RETURN_IF_ERROR(resolve_index(index, size));
  return places;
}

absl::StatusOr<Places> element_places(const KernelContext& context, int64_t signed_axis) {
  const Sizes shape = context.input(kX).shape();
  const size_t axis = from_front(signed_axis, shape.size());
  const Strides strides = dense_strides(shape);
  COCO_ASSIGN_OR_RETURN(Places places, indices_into(context, shape[axis]));
  int64_t* offset = places.offsets.data();
  for_each_index(context.input(kIndices).shape(), [&](Sizes position) {
    *offset *= strides[axis];
    for (size_t i = 0; i < shape.size(); ++i) *offset += i == axis ? 0 : position[i] * strides[i];
    ++offset;
  });
  return places;
}

absl::StatusOr<Places> slice_places(const KernelContext& context, size_t batch_dims) {
  const Tensor& indices = context.input(kIndices);
  const Sizes shape = context.input(kX).shape().subspan(batch_dims);
  const int64_t depth = indices.shape().back();
  const int64_t per_batch = num_elements(indices.shape().subspan(batch_dims));
  const Sizes coordinates = indices.values<int64_t>();
  Places places;
  places.length = num_elements(shape.subspan(depth));
  COCO_RETURN_IF_ERROR(places.allocate(indices.num_elements() / depth));
  for (int64_t first = 0; first < indices.num_elements(); first += depth) {
    int64_t slice = first / per_batch;
    for (int64_t axis = 0; axis < depth; ++axis) {
      int64_t index = coordinates[first + axis];
      COCO_RETURN_IF_ERROR(resolve_index(index, shape[axis]));
      slice = slice * shape[axis] + index;
    }
    places.offsets[first / depth] = slice * places.length;
  }
  return places;
}

// Reads the places from each of `blocks` equal parts of x.
absl::Status gather(KernelContext& context, const absl::StatusOr<Places>& places,
                    int64_t blocks = 1) {
  COCO_RETURN_IF_ERROR(places.status());
  const Tensor& x = context.input(kX);
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(x.dtype()));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate());
  if (num_elements(context.result_shape()) == 0) return absl::OkStatus();
  char* next = static_cast<char*>(result);
  for (int64_t start = 0; start < x.num_elements(); start += x.num_elements() / blocks) {
    for (const int64_t offset : places->offsets) {
      next = std::copy_n(&x.bytes()[(start + offset) * size], places->length * size, next);
    }
  }
  return absl::OkStatus();
}

template <class T>
T reduce(ScatterReduction reduction, T a, T b) {
  if (reduction == ScatterReduction::kAdd) return wrapping_add(a, b);
  if (reduction == ScatterReduction::kMul) return wrapping_multiply(a, b);
  return reduction == ScatterReduction::kMax ? larger(a, b) : smaller(a, b);
}

absl::Status scatter(KernelContext& context, const absl::StatusOr<Places>& places,
                     ScatterReduction reduction) {
  COCO_RETURN_IF_ERROR(places.status());
  const Tensor& x = context.input(kX);
  if (reduction != ScatterReduction::kNone) {
    return compute_widened<kComputableTypes>(context, [&](const auto& arrays) {
      std::copy_n(arrays.input(kX), x.num_elements(), arrays.result);
      const auto* update = arrays.input(kUpdates);
      for (const int64_t offset : places->offsets) {
        for (int64_t i = offset; i < offset + places->length; ++i) {
          arrays.result[i] = reduce(reduction, arrays.result[i], *update++);
        }
      }
    });
  }
  COCO_ASSIGN_OR_RETURN(const int64_t size, element_size(x.dtype()));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate());
  std::copy(x.bytes().begin(), x.bytes().end(), static_cast<char*>(result));
  const char* update = context.input(kUpdates).bytes().data();
  for (const int64_t offset : places->offsets) {
    std::copy_n(update, places->length * size, static_cast<char*>(result) + offset * size);
    update += places->length * size;
  }
  return absl::OkStatus();
}

}  // namespace

template <>
absl::Status cpu_kernel<Gather>(KernelContext& context) {
  const AroundAxis x(context.input(kX).shape(), context.attributes<Gather>().axis);
  COCO_ASSIGN_OR_RETURN(Places places, indices_into(context, x.size));
  for (int64_t& offset : places.offsets) offset *= x.inner;
  places.length = x.inner;
  return gather(context, places, x.outer);
}

template <>
absl::Status cpu_kernel<GatherElements>(KernelContext& context) {
  return gather(context, element_places(context, context.attributes<GatherElements>().axis));
}

template <>
absl::Status cpu_kernel<GatherND>(KernelContext& context) {
  return gather(context, slice_places(context, context.attributes<GatherND>().batch_dims));
}

template <>
absl::Status cpu_kernel<ScatterElements>(KernelContext& context) {
  const auto [axis, reduction] = context.attributes<ScatterElements>();
  return scatter(context, element_places(context, axis), reduction);
}

template <>
absl::Status cpu_kernel<ScatterND>(KernelContext& context) {
  return scatter(context, slice_places(context, /*batch_dims=*/0),
                 context.attributes<ScatterND>().reduction);
}

template <>
absl::Status cpu_kernel<NonZero>(KernelContext& context) {
  COCO_ASSIGN_OR_RETURN(const Tensor mask, converted(context, context.input(0), DType::kBool));
  const absl::Span<const bool> is_set = mask.values<bool>();
  const int64_t count = std::count(is_set.begin(), is_set.end(), true);
  const auto rank = static_cast<int64_t>(mask.rank());
  COCO_ASSIGN_OR_RETURN(int64_t* result, context.allocate<int64_t>(0, DType::kI64, {rank, count}));
  int64_t position = 0;
  int64_t column = 0;
  for_each_index(mask.shape(), [&](Sizes index) {
    if (!is_set[position++]) return;
    for (int64_t axis = 0; axis < rank; ++axis) result[axis * count + column] = index[axis];
    ++column;
  });
  return absl::OkStatus();
}

}  // namespace coco::internal
