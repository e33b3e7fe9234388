#ifndef COCO_IR_MODULE_GRAPH_FUNCTION_H_
#define COCO_IR_MODULE_GRAPH_FUNCTION_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "coco/ir/module/function.h"
#include "coco/ir/module/parameter.h"

namespace coco {

class FunctionBuilder;
namespace internal {
struct Definition;
}

// Builds a function's graph. It runs at most once, when the function is first needed, and is then
// freed. It should reach its module through the builder: capturing the Module would keep that
// alive.
using Creator = std::function<absl::Status(FunctionBuilder&)>;

// A function that is a graph. It compiles its Code on first use.
class GraphFunction final : public Function {
  // Lets make_shared, and nobody else outside, reach the constructor.
  struct Key {
    explicit Key() = default;
  };

 public:
  enum class State : uint8_t { kDeclared, kDefining, kDefined, kFailed };

  GraphFunction(Key key, Header&& header, std::shared_ptr<internal::Unit> unit);

  // One that has left its unit is kFailed.
  State state() const;
  bool is_graph_function() const override { return true; }
  // Defines what it calls too. After a failure it gives the same error every time.
  absl::Status ensure_defined() override { return definition().status(); }
  absl::Status set_schema(FunctionSchema schema) override;

  // The graph as it is now. An update makes another, and leaves this one alone.
  absl::StatusOr<std::shared_ptr<const Graph>> graph();
  // What a method's graph takes as its last inputs.
  absl::StatusOr<std::vector<NamedParameter>> parameters();
  absl::StatusOr<std::shared_ptr<const Code>> code();

  // Edits a copy of the graph, verifies it and swaps it in, or changes nothing. The signature must
  // stay. Functions that reach it through Call ops follow; those that inlined it do not. A creator
  // or the hook of the same unit cannot do this.
  absl::Status update(absl::FunctionRef<absl::Status(Graph&)> edit);

 private:
  friend class FunctionBuilder;
  friend class internal::Unit;

  // What it is defined from: one or the other, until that has begun.
  struct Source {
    Creator creator;
    std::shared_ptr<const Graph> graph;
  };
  // What other threads may read without the unit's lock.
  struct Published {
    State state = State::kDeclared;
    absl::Status failure;
    std::shared_ptr<const internal::Definition> definition;
    std::shared_ptr<const internal::Runnable> runnable;
  };

  Published published() const;
  void publish(Published next);
  absl::StatusOr<std::shared_ptr<const internal::Definition>> definition();

  absl::StatusOr<FunctionSchema> find_schema(bool with_hidden_inputs) override;
  absl::StatusOr<std::shared_ptr<const internal::Runnable>> runnable() override;
  void retire(const char* how) override;

  const std::shared_ptr<internal::Unit> unit_;

  // Guarded by the unit's lock.
  Source source_;
  std::optional<FunctionSchema> declared_schema_;
  bool is_compiling_ = false;

  // Written under both locks, and so read under either.
  mutable std::mutex mutex_;
  Published published_;
};

}  // namespace coco

#endif  // COCO_IR_MODULE_GRAPH_FUNCTION_H_
