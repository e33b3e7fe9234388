// What a chip, a runtime or a file format can take. See docs/lowering.md.
//
//   coco::Target chip("chip");
//   chip.accept<coco::Conv2D>({coco::limit::max_window(3)})
//       .accept<coco::Add, coco::ReLU>()
//       .require(coco::limit::static_shapes());
#ifndef COCO_IR_LOWER_TARGET_H_
#define COCO_IR_LOWER_TARGET_H_

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "coco/ir/graph/graph.h"
#include "coco/ir/lower/limit.h"
#include "coco/ir/lower/quantization_scheme.h"
#include "coco/ir/memory/rules.h"
#include "coco/ir/rewrite/rule.h"

namespace coco {

// A value, which is safe to read from many threads if its limits are. It starts with nothing but
// constants, which every target accepts.
class Target {
 public:
  explicit Target(std::string name);

  // Accepts the ops of those types that are within all the limits. A type may be given again with
  // other limits, and either set will then do.
  template <class... Types>
  Target& accept(const std::vector<OpLimit>& limits = {}) {
    (accept(kind_of<Types>(), limits), ...);
    return *this;
  }
  Target& accept(const OpKind& kind, std::vector<OpLimit> limits = {});
  // The same for every kind that `admits` accepts, such as those with a trait or a kernel.
  Target& accept_kinds(std::function<bool(const OpKind&)> admits, std::vector<OpLimit> limits = {});
  // A limit on every op. These are checked first, and limits in their order, so one may rely on
  // those before it.
  Target& require(OpLimit limit);

  // A rule for an op that is refused. It may make ops that need lowering in turn. It may give a
  // result in another element type, which is then cast back.
  Target& add_lowering(Rule rule);
  // A rule for any op, which is applied wherever all that it makes is accepted.
  Target& add_fusion(Rule rule);
  // Lets a refused op compute in `to` in the place of `from`, between Casts. That is lossy if `to`
  // holds fewer integers.
  Target& add_dtype_fallback(DType from, DType to);
  // Has lower() lay the graph out with its channels last.
  Target& prefer_channels_last();
  // How `coco quantize` treats a graph for this target. lower() does not read it.
  Target& set_quantization_scheme(QuantizationScheme scheme) {
    scheme_ = std::move(scheme);
    return *this;
  }
  // What its kernels allow of a plan of memory. lower() does not read it either.
  Target& set_memory_rules(MemoryRules rules) {
    memory_rules_ = std::move(rules);
    return *this;
  }
  // A last step of lower(), such as noting in the graph what it has been lowered to.
  Target& add_finalizer(std::function<absl::Status(Graph&)> finalizer);

  // Each judges the op alone, and not those in its blocks. check() says why it is refused.
  bool accepts(const Op* op) const { return may_accept(op->kind()) && check(op).ok(); }
  absl::Status check(const Op* op) const;
  // Whether it accepts some ops of that kind.
  bool may_accept(const OpKind& kind) const;

  const std::string& name() const { return name_; }
  const std::vector<Rule>& lowerings() const { return lowerings_; }
  const std::vector<Rule>& fusions() const { return fusions_; }
  bool prefers_channels_last() const { return prefers_channels_last_; }
  const QuantizationScheme& quantization_scheme() const { return scheme_; }
  const MemoryRules& memory_rules() const { return memory_rules_; }
  absl::Status finalize(Graph& graph) const;

 private:
  using Limits = std::vector<OpLimit>;

  std::string name_;
  absl::flat_hash_map<uint64_t, std::vector<Limits>> by_kind_;  // By the identity of a kind.
  std::vector<std::pair<std::function<bool(const OpKind&)>, Limits>> by_test_;
  Limits required_;
  std::vector<Rule> lowerings_;
  std::vector<Rule> fusions_;
  std::vector<std::function<absl::Status(Graph&)>> finalizers_;
  bool prefers_channels_last_ = false;
  QuantizationScheme scheme_;
  MemoryRules memory_rules_;
};

}  // namespace coco

#endif  // COCO_IR_LOWER_TARGET_H_
