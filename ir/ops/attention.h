// The layers of a transformer. A tensor of heads is [N, heads, sequence, size], or else, where an
// attribute says how many heads there are, [N, sequence, heads * size].
#ifndef COCO_IR_OPS_ATTENTION_H_
#define COCO_IR_OPS_ATTENTION_H_

#include <optional>
#include <vector>

#include "coco/ir/ops/internal/pure_op.h"

namespace coco {

// How far the scores have come when Attention gives them as its last result.
enum class ScoreStage : uint8_t { kProduct, kCapped, kMasked, kSoftmax };
constexpr const char* enum_names(ScoreStage /*unused*/) {
  return "product, capped, masked, softmax";
}

// Softmax(cap(scale * query * keys) + mask) * values, where the keys and values follow their past
// ones, and several heads of the query may share one of theirs. The results are that, all the keys,
// all the values, and the scores [N, heads, queries, keys]. A query that sees no key gives zeros.
//
// A mask of bools says which keys a query sees, and keys beyond a mask's last axis are unseen, as
// are those beyond `key_lengths` [N]. A query's place among the keys counts from the end of the
// past ones or, with `key_lengths`, so that the last query is at the last key.
struct Attention : internal::PureOp<Attention> {
  static constexpr char kName[] = "coco.Attention";
  static constexpr char kOperands[] =
      "query, key, value, mask?, past_key?, past_value?, key_lengths?";
  enum Operand { kQuery, kKey, kValue, kMask, kPastKey, kPastValue, kKeyLengths };
  static constexpr int kResults = 4;
  struct Attributes {
    int64_t q_num_heads = 0;
    int64_t kv_num_heads = 0;
    std::optional<float> scale;      // By default 1 / sqrt(size).
    float softcap = 0;               // Above 0, cap(x) is softcap * tanh(x / softcap).
    bool is_causal = false;          // A query sees no key after its own place.
    int64_t left_window_size = -1;   // Unless it is -1, nor any further than this before it,
    int64_t right_window_size = -1;  // or after it.
    DType softmax_precision = DType::kUnknown;  // The least that a backend may use.
    ScoreStage scores = ScoreStage::kProduct;
    COCO_ATTRIBUTES(q_num_heads, kv_num_heads, scale, softcap, is_causal, left_window_size,
                    right_window_size, softmax_precision, scores);
  };
  static absl::StatusOr<std::vector<Type>> infer(const TypeContext& context,
                                                 const Attributes& attributes);

  using Interfaces = Implements<Work>;
  std::optional<Work> work() const;
};

// Rotates pairs of each head's first R elements. `cos` and `sin` are [N, sequence, R / 2], or are
// tables [P, R / 2] in which `positions` i64[N, sequence] picks rows.
struct RotaryEmbedding : internal::PureOp<RotaryEmbedding> {
  static constexpr char kName[] = "coco.RotaryEmbedding";
  static constexpr char kOperands[] = "x, cos, sin, positions?";
  enum Operand { kX, kCos, kSin, kPositions };
  struct Attributes {
    int64_t num_heads = 0;
    int64_t rotary_embedding_dim = 0;  // R. With 0, it is the whole head.
    bool interleaved = false;          // A pair is two neighbours, and not one of each half.
    COCO_ATTRIBUTES(num_heads, rotary_embedding_dim, interleaved);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

// With kCircular, what passes the end of the cache goes on from its start.
enum class CacheMode : uint8_t { kLinear, kCircular };
constexpr const char* enum_names(CacheMode /*unused*/) { return "linear, circular"; }

// `cache` with `update` written along `axis`, from starts i64[N] or else from 0.
struct TensorScatter : internal::PureOp<TensorScatter> {
  static constexpr char kName[] = "coco.TensorScatter";
  static constexpr char kOperands[] = "cache, update, starts?";
  enum Operand { kCache, kUpdate, kStarts };
  struct Attributes {
    int64_t axis = -2;
    CacheMode mode = CacheMode::kLinear;
    COCO_ATTRIBUTES(axis, mode);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context, const Attributes& attributes);
};

namespace internal {
using AttentionOps = OpList<Attention, RotaryEmbedding, TensorScatter>;
}  // namespace internal
}  // namespace coco

#endif  // COCO_IR_OPS_ATTENTION_H_
