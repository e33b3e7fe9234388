#ifndef COCO_IR_OPS_QUANTIZATION_PARAMS_H_
#define COCO_IR_OPS_QUANTIZATION_PARAMS_H_

#include <cstdint>

namespace coco {

// An integer q stands for (q - zero_point) * scale.
struct QuantizationParams {
  friend bool operator==(const QuantizationParams& a, const QuantizationParams& b) {
    return a.scale == b.scale && a.zero_point == b.zero_point;
  }
  friend bool operator!=(const QuantizationParams& a, const QuantizationParams& b) {
    return !(a == b);
  }

  float scale = 1;
  int64_t zero_point = 0;
};

}  // namespace coco

#endif  // COCO_IR_OPS_QUANTIZATION_PARAMS_H_
