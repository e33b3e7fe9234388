// The parts of translate().
#ifndef COCO_IR_TFLITE_INTERNAL_EXPORT_TRANSLATOR_H_
#define COCO_IR_TFLITE_INTERNAL_EXPORT_TRANSLATOR_H_

#include <optional>
#include <vector>

#include "coco/ir/graph/cast.h"
#include "coco/ir/ops/builtin_ops.h"
#include "coco/ir/tflite/internal/export/translation.h"

namespace coco::internal::tflite {

// Each member that gives a Status begins the translation, or says why there is none.
class Translator {
 public:
  explicit Translator(const Op* op);

  absl::StatusOr<Translation> run() &&;

  // The one op that reads it, if there is one, and it may be absorbed.
  static const Op* sole_user(const Value* value);

 private:
  using Integers = std::vector<int64_t>;

  // In translator.cc: the tools.
  static Port literal(Sizes numbers);
  static Port scalar(int64_t number);
  // A tensor of indices, in i32.
  static Port indices(const Value* value);
  // The op that gives it, if it has a sole_user(), and both may be absorbed.
  template <class T>
  static const T* sole_producer(const Value* value) {
    return sole_user(value) && may_absorb(value->producer()) ? dyn_cast<T>(value->producer())
                                                             : nullptr;
  }
  static bool may_absorb(const Op* op);
  static bool came_from(const Op* op, Code code);
  // The Cast to i32 that is all that reads it, or else the value itself.
  static const Value* narrowed(const Value* value);

  const Value* x() const { return op_->operand(0); }
  const Type& result_type() const { return op_->result()->type(); }
  std::optional<Integers> numbers(size_t operand) const;
  // The float op's attributes, if it is a T or an Integer<T>.
  template <class T>
  const typename T::Attributes* as() const {
    return attributes_.get<T>();
  }
  Options& options() { return made_.entry.options; }
  // Its outputs are the op's results.
  absl::Status begin(Code code, std::vector<Port> inputs);
  absl::Status begin_on_operands(Code code);
  absl::Status check_row() const;

  // In computing.cc.
  Scales scales_of(size_t operand) const;
  Port scaled(size_t operand) const {
    return {op_->operand(operand), {}, {}, {}, scales_of(operand)};
  }
  Port weight(Code code) const;
  Port bias(bool is_required) const;
  absl::Status fuse_activation();
  absl::Status set_window(const SlidingWindow& window, AutoPad auto_pad);
  template <size_t Rank>
  absl::Status conv(const typename Conv<Rank>::Attributes& attributes);
  absl::Status transpose_conv(const ConvTranspose2D::Attributes& attributes);
  absl::Status pool(Code code, AutoPad auto_pad, bool counts_padding);
  absl::Status fully_connected();
  absl::Status batch_matmul();
  absl::Status along_last_axis(Code code, int64_t axis);
  absl::Status reduction(Code code, const ReductionAttributes& attributes);
  absl::Status resize(const Resize::Attributes& attributes);
  absl::Status clamp();
  absl::Status dequantize();
  absl::Status division();
  std::optional<absl::Status> computing();

  // In moving.cc.
  absl::Status reshape();
  absl::Status concat(int64_t axis);
  absl::Status pad(PadMode mode);
  absl::Status slice();
  absl::Status split(int64_t axis);
  absl::Status expand();
  absl::Status gather(int64_t axis);
  absl::Status gather_nd();
  absl::Status arg_extreme(Code code, const ArgExtremeAttributes& attributes);
  absl::Status top_k(const TopK::Attributes& attributes);
  absl::Status convert(DType to);
  absl::Status moving();

  const Op* op_;
  std::optional<IntegerForm> integer_;
  AnyAttributes attributes_;
  Translation made_{};
};

// The least and the greatest result of a ReLU, or of a Clip with constant bounds.
std::optional<std::pair<float, float>> clamp_of(const Op* op);

// Whether a Gather's indices are what the lowering wrap-indices makes.
bool are_wrapped(const Value* indices);

}  // namespace coco::internal::tflite

#endif  // COCO_IR_TFLITE_INTERNAL_EXPORT_TRANSLATOR_H_
