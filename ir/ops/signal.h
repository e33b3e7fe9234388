// Fourier transforms, and what audio front ends use with them. The last axis of a signal has size
// 1 for real numbers, or 2 for their real and imaginary parts.
#ifndef COCO_IR_OPS_SIGNAL_H_
#define COCO_IR_OPS_SIGNAL_H_

#include <optional>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// The transform along `axis`, by default the last but one, of x cut or padded to `length`.
struct DFT : internal::PureOp<DFT> {
  static constexpr char kName[] = "coco.DFT";
  static constexpr char kOperands[] = "x, length?, axis?";
  enum Operand { kX, kLength, kAxis };
  struct Attributes {
    bool inverse = false;
    // The signal is real, and the spectrum has just its first length / 2 + 1 frequencies.
    bool onesided = false;
    COCO_ATTRIBUTES(inverse, onesided);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<Work>;
  std::optional<Work> work() const;
};

// The transform of each frame, times `window`. signal [N, L, 1 or 2] -> [N, frames, frequencies, 2]
struct STFT : internal::PureOp<STFT> {
  static constexpr char kName[] = "coco.STFT";
  static constexpr char kOperands[] = "signal, frame_step, window?, frame_length?";
  enum Operand { kSignal, kFrameStep, kWindow, kFrameLength };
  struct Attributes {
    bool onesided = true;
    COCO_ATTRIBUTES(onesided);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);

  using Interfaces = Implements<Work>;
  std::optional<Work> work() const;
};

namespace internal {

struct CosineWindowAttributes {
  bool periodic = true;  // It is a symmetric window of size + 1, without its last element.
  DType output_datatype = DType::kF32;
  COCO_ATTRIBUTES(periodic, output_datatype);
};

absl::StatusOr<Type> infer_cosine_window(const TypeContext& context, DType dtype);

template <class T>
struct CosineWindowOp : PureOp<T> {
  static constexpr char kOperands[] = "size";
  using Attributes = CosineWindowAttributes;
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes) {
    return infer_cosine_window(context, attributes.output_datatype);
  }
};

}  // namespace internal

struct HannWindow : internal::CosineWindowOp<HannWindow> {
  static constexpr char kName[] = "coco.HannWindow";
};
// With the coefficient 25/46, and not 0.54.
struct HammingWindow : internal::CosineWindowOp<HammingWindow> {
  static constexpr char kName[] = "coco.HammingWindow";
};
struct BlackmanWindow : internal::CosineWindowOp<BlackmanWindow> {
  static constexpr char kName[] = "coco.BlackmanWindow";
};

// Triangular filters that are evenly spaced on the mel scale: [dft_length / 2 + 1, bins].
struct MelWeightMatrix : internal::PureOp<MelWeightMatrix> {
  static constexpr char kName[] = "coco.MelWeightMatrix";
  static constexpr char kOperands[] = "bins, dft_length, sample_rate, lower_hertz, upper_hertz";
  enum Operand { kBins, kDftLength, kSampleRate, kLowerHertz, kUpperHertz };
  struct Attributes {
    DType output_datatype = DType::kF32;
    COCO_ATTRIBUTES(output_datatype);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

namespace internal {
using SignalOps = OpList<DFT, STFT, HannWindow, HammingWindow, BlackmanWindow, MelWeightMatrix>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_SIGNAL_H_
