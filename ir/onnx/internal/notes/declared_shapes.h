// Nothing holds a model to the shapes that it declares for anything but its inputs, and they are
// often stale. So they stay out of types, which passes rely on, and are carried as notes.
#ifndef COCO_IR_ONNX_INTERNAL_NOTES_DECLARED_SHAPES_H_
#define COCO_IR_ONNX_INTERNAL_NOTES_DECLARED_SHAPES_H_

#include "absl/strings/string_view.h"
#include "coco/ir/graph/value.h"

namespace coco::internal::onnx {

// What a runtime does enforce: the sort of value, and its element type.
Type without_shape(const Type& type);

// Notes the shape of `declared`, if it says anything that `actual` leaves open.
void note_shape(const Type& declared, const Type& actual, absl::string_view prefix,
                Metadata& metadata);
// `actual`, with what it leaves open taken from that note.
Type with_noted_shape(const Type& actual, absl::string_view prefix, const Metadata& metadata);

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_NOTES_DECLARED_SHAPES_H_
