#ifndef COCO_IR_ONNX_INTERNAL_EXPORT_REPEATED_LAYERS_H_
#define COCO_IR_ONNX_INTERNAL_EXPORT_REPEATED_LAYERS_H_

#include <array>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "coco/ir/graph/inference.h"
#include "coco/ir/graph/internal/structure/access.h"

namespace coco::internal::onnx {

// Networks repeat their layers. This keeps a T for each op, and finds it again for a later op of
// that graph with the same attributes, types and metadata. Only small ops of one result are kept.
template <class T>
class RepeatedLayers {
 public:
  // Null if there is none.
  const T* find(const Op* op) const {
    const auto found = Signature::fits(op) ? layers_.find(key_of(op)) : layers_.end();
    if (found == layers_.end() || *found->second.metadata != Access::metadata(op)) return nullptr;
    return &found->second.kept;
  }
  void keep(const Op* op, T kept) {
    if (Signature::fits(op))
      layers_.insert_or_assign(key_of(op), Layer{&Access::metadata(op), std::move(kept)});
  }

 private:
  using Key = std::array<const void*, 2 + Signature::kMaxOperands>;
  struct Layer {
    const Metadata* metadata;
    T kept;
  };

  static Key key_of(const Op* op) {
    const auto [attributes, operands] = Signature(op);
    return {attributes, Access::type(op->result()), operands[0], operands[1], operands[2]};
  }

  absl::flat_hash_map<Key, Layer> layers_;
};

}  // namespace coco::internal::onnx

#endif  // COCO_IR_ONNX_INTERNAL_EXPORT_REPEATED_LAYERS_H_
