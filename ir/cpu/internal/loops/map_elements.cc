#include "coco/ir/cpu/internal/loops/map_elements.h"

#include <algorithm>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "coco/ir/cpu/internal/kernels/conversion.h"
#include "coco/ir/cpu/internal/loops/strides.h"

namespace coco::internal {
namespace {

constexpr int64_t kChunkLength = 1024;
constexpr int64_t kWidestElement = 8;

struct Source {
  const char* data = nullptr;
  int64_t element_size = 0;
  Converter convert = nullptr;
  bool is_wide = false;
};

}  // namespace

absl::Status map_chunks(KernelContext& context, DType from, DType to, ChunkFunction f) {
  const auto shape = context.result_shape();
  const size_t count = context.num_inputs();
  absl::InlinedVector<Source, 2> sources(count);
  absl::InlinedVector<Strides, 2> strides(count, Strides(shape.size()));
  for (size_t i = 0; i < count; ++i) {
    if (!context.has(i)) continue;
    const Tensor& input = context.input(i);
    COCO_ASSIGN_OR_RETURN(const Converter convert, converter(input.dtype(), from));
    sources[i] = {static_cast<const char*>(aligned_elements(input)), bit_width(input.dtype()) / 8,
                  convert, input.dtype() == from};
    if (input.num_elements() != 1) strides[i] = broadcast_strides(input.shape(), shape.size());
  }
  const DType dtype = context.result_type().dtype();
  const int64_t result_size = bit_width(dtype) / 8;
  COCO_ASSIGN_OR_RETURN(const Converter narrow, converter(to, dtype));
  COCO_ASSIGN_OR_RETURN(void* result, context.allocate());

  // A buffer for each input, and the last for the results.
  const int64_t buffer_size = std::min(num_elements(shape), kChunkLength) * kWidestElement;
  std::vector<std::byte> buffers((count + 1) * buffer_size);
  absl::InlinedVector<const void*, 2> chunks(count);
  for_each_run(shape, strides, [&](const StridedRun& run) {
    for (int64_t done = 0; done < run.length; done += kChunkLength) {
      const int64_t length = std::min(run.length - done, kChunkLength);
      std::byte* buffer = buffers.data();
      for (size_t i = 0; i < count; ++i, buffer += buffer_size) {
        const Source& source = sources[i];
        if (!source.convert) continue;
        chunks[i] = source.data + (run.offsets[i] + done * run.steps[i]) * source.element_size;
        if (source.is_wide && run.steps[i] == 1) continue;
        source.convert(std::exchange(chunks[i], buffer), run.steps[i], length, buffer);
      }
      void* target = static_cast<char*>(result) + (run.position + done) * result_size;
      f(chunks, to == dtype ? target : buffer, length);
      if (to != dtype) narrow(buffer, 1, length, target);
    }
  });
  return absl::OkStatus();
}

}  // namespace coco::internal
