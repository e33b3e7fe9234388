#ifndef COCO_TEST_SUPPORT_TINY_BACKEND_H_
#define COCO_TEST_SUPPORT_TINY_BACKEND_H_

#include <memory>

#include "coco/ir/exec/backend.h"

namespace coco::test {

// Add and Mul, for f32 operands of one shape or one element. It is quick to build with a sanitizer.
std::shared_ptr<Backend> tiny_backend();

// An f32[].
Tensor f32(float value);

}  // namespace coco::test

#endif  // COCO_TEST_SUPPORT_TINY_BACKEND_H_
