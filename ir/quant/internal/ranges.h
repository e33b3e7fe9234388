// Choosing a value's range.
#ifndef COCO_IR_QUANT_INTERNAL_RANGES_H_
#define COCO_IR_QUANT_INTERNAL_RANGES_H_

#include "coco/ir/quant/internal/histogram.h"
#include "coco/ir/quant/quantize.h"

namespace coco::quant {

// If only an op such as Sigmoid reads `value`, the least error is that after it.
ValueRange choose_range(const Histogram& histogram, const Value* value,
                        const QuantizeOptions& options);

}  // namespace coco::quant

#endif  // COCO_IR_QUANT_INTERNAL_RANGES_H_
