#ifndef COCO_IR_EXEC_CODE_H_
#define COCO_IR_EXEC_CODE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "coco/ir/exec/backend.h"
#include "coco/ir/graph/graph.h"

namespace coco {

class Code;

// The index of a Datum among a run's. Each value of the graph has its own.
using Register = uint32_t;
inline constexpr Register kAbsentRegister = ~Register{0};

// What a Call runs: other Code, or else a C++ function.
struct Callee {
  std::shared_ptr<const Code> code;
  Kernel native;
};

struct Instruction {
  const OpKind& kind() const { return attributes.kind(); }

  AnyAttributes attributes;
  std::vector<Register> operands;
  std::vector<Register> results;
  // Nothing reads these after this instruction.
  std::vector<Register> released;
  // Indices into Code::routines(), for an If, a Loop or a Scan.
  std::vector<uint32_t> blocks;
  // Empty for a Constant, an If, a Loop, a Scan, and a Call that has `callee`.
  Kernel kernel;
  std::shared_ptr<const Code> callee;
  // The op's location and name, for errors.
  std::string label;
  std::string name{};
  Location location{};
};

// A block of the graph. All routines of a Code share its registers.
struct Routine {
  std::vector<Register> arguments;
  std::vector<Instruction> instructions;
  std::vector<Register> outputs;
  std::vector<Type> output_types;
  // Its own registers that are still set when it ends.
  std::vector<Register> released;
};

struct CompileOptions {
  // Gives what a Call's name means. Without it, a Call is an error.
  std::function<absl::StatusOr<Callee>(const std::string& name)> link{};
};

// A graph, compiled. It is immutable and holds all that it needs, so it outlives the graph and the
// backend, and runs from many threads at once. Its parts are open to other interpreters.
class Code {
 public:
  struct Input {
    std::string name;
    Type type;
    Tensor default_value;
  };

  // Verifies the graph, and puts its definition in the place of each composite op that has no
  // kernel. Fails, naming the op, if any other lacks one.
  static absl::StatusOr<std::shared_ptr<const Code>> compile(const Graph& graph,
                                                             const Backend& backend,
                                                             const CompileOptions& options = {});
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;
  ~Code();

  // Checks the inputs against their types, and returns the outputs. An input that is empty, or left
  // out at the end, takes its default. Each intermediate is freed after its last use.
  absl::StatusOr<std::vector<Datum>> run(std::vector<Datum> inputs,
                                         const RunOptions& options = {}) const;

  const std::vector<Input>& inputs() const { return inputs_; }
  // The first is the graph's body.
  const std::vector<Routine>& routines() const { return routines_; }
  const Routine& body() const { return routines_.front(); }
  size_t num_registers() const { return num_registers_; }
  // The name of the value that it holds, or "".
  absl::string_view register_name(Register index) const {
    if (index < inputs_.size()) return inputs_[index].name;
    index -= inputs_.size();
    return index < register_names_.size() ? register_names_[index] : absl::string_view();
  }

 private:
  class Compiler;
  Code() = default;

  std::vector<Input> inputs_;
  std::vector<Routine> routines_;
  size_t num_registers_ = 0;
  std::vector<std::string> register_names_;  // After the inputs', up to the last that has one.
};

}  // namespace coco

#endif  // COCO_IR_EXEC_CODE_H_
