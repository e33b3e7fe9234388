#include "coco/test/support/tiny_backend.h"

#include <functional>

#include "coco/ir/ops/elementwise.h"

namespace coco::test {
namespace {

template <class Combine>
absl::Status elementwise(KernelContext& context) {
  const auto a = context.input(0).values<float>();
  const auto b = context.input(1).values<float>();
  COCO_ASSIGN_OR_RETURN(float* out, context.allocate<float>());
  for (size_t i = 0; i < (a.size() == 1 ? b : a).size(); ++i) {
    out[i] = Combine()(a[i % a.size()], b[i % b.size()]);
  }
  return absl::OkStatus();
}

}  // namespace

std::shared_ptr<Backend> tiny_backend() {
  auto backend = std::make_shared<Backend>();
  backend->add<Add>(elementwise<std::plus<>>).add<Mul>(elementwise<std::multiplies<>>);
  return backend;
}

Tensor f32(float value) { return Tensor::scalar(value); }

}  // namespace coco::test
