// The operator that an op is. The target accepts an op if there is one, and export writes it.
#ifndef COCO_IR_TFLITE_INTERNAL_EXPORT_TRANSLATION_H_
#define COCO_IR_TFLITE_INTERNAL_EXPORT_TRANSLATION_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/tflite/internal/file/model.h"

namespace coco::internal::tflite {

// An input or an output. It is absent if it has neither a value nor a literal.
struct Port {
  // How the tensor comes from the value. All but the first take operators of their own, unless the
  // value is a constant.
  enum class Form : uint8_t {
    kAsItIs,
    kInt32,       // The value has i64.
    kTransposed,  // By `numbers`.
    kSizes,       // It is `numbers`, where a 0 stands for the value's size on that axis.
  };

  const Value* value = nullptr;
  Tensor literal{};
  Form form = Form::kAsItIs;
  std::vector<int64_t> numbers{};
  Scales scales{};  // If the op says what they are.
};

// It may stand for neighbours of the op too: its inputs may be those of an op before, and its
// outputs those of an op after, such as an activation.
struct Translation {
  OperatorEntry entry;  // Without its tensors.
  std::vector<Port> inputs{};
  std::vector<Port> outputs{};
  DType dtype = DType::kUnknown;  // Of its data.
  // It moves or compares elements, so all its quantised tensors need the same scale.
  bool has_one_scale = false;
  std::vector<TensorEntry> intermediates{};
};

// Fails, saying why, unless LiteRT has such an operator. An Opaque op's points into the op.
absl::StatusOr<Translation> translate(const Op* op);

// That of a neighbour which stands for this op too, as ARG_MAX does for a Cast to i32 after it.
std::optional<Translation> translate_absorber(const Op* op);

// Fails unless TFLite Micro has it too.
absl::Status check_in_micro(const Translation& translation);
inline constexpr size_t kMostConcatenatedInMicro = 10;

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_EXPORT_TRANSLATION_H_
