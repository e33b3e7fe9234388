#include "coco/ir/exec/code.h"

#include <utility>

#include "coco/core/internal/memory/release.h"
#include "coco/ir/exec/internal/interpreter.h"
#include "coco/ir/graph/cast.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/expansion.h"
#include "coco/ir/graph/internal/structure/access.h"
#include "coco/ir/graph/notes.h"
#include "coco/ir/graph/opaque.h"
#include "coco/ir/graph/verifier.h"
#include "coco/ir/ops/call.h"
#include "coco/ir/ops/control_flow.h"
#include "coco/ir/ops/scan.h"

namespace coco {

class Code::Compiler {
 public:
  Compiler(Code& code, const Graph& graph, const Backend& backend, const CompileOptions& options)
      : code_(code), backend_(backend), options_(options), registers_(graph.manager()) {}

  // Returns the routine's index.
  absl::StatusOr<uint32_t> compile_block(const Block* block) {
    const auto index = static_cast<uint32_t>(code_.routines_.size());
    code_.routines_.emplace_back();
    const size_t depth = positions_.size();
    positions_.push_back(0);

    Routine routine;
    std::vector<Register> own;
    for (const Value* argument : block->arguments())
      routine.arguments.push_back(define(argument, own));
    for (const Op* op : block->ops()) {
      COCO_ASSIGN_OR_RETURN(Instruction instruction, compile_op(op, own));
      routine.instructions.push_back(std::move(instruction));
      ++positions_[depth];
    }
    for (const Value* output : block->outputs()) {
      routine.outputs.push_back(read(output));
      routine.output_types.push_back(output->type());
    }
    for (const Register own_register : own) {
      const size_t last = lifetimes_[own_register].last_position;
      const bool ends_early = last < routine.instructions.size();
      (ends_early ? routine.instructions[last].released : routine.released).push_back(own_register);
    }
    positions_.pop_back();
    code_.routines_[index] = std::move(routine);
    code_.num_registers_ = lifetimes_.size();
    return index;
  }

 private:
  // A read from a nested block counts at the op that holds it, in the block that defines the value.
  struct Lifetime {
    size_t depth;
    size_t last_position;
  };

  Register define(const Value* value, std::vector<Register>& own) {
    if (value->has_notes() && lifetimes_.size() >= code_.inputs_.size()) {
      code_.register_names_.resize(lifetimes_.size() - code_.inputs_.size());
      code_.register_names_.push_back(value->name());
    }
    lifetimes_.push_back({positions_.size() - 1, positions_.back()});
    return own.emplace_back(registers_[value] = static_cast<Register>(lifetimes_.size() - 1));
  }

  Register read(const Value* value) {
    if (!value) return kAbsentRegister;
    Lifetime& lifetime = lifetimes_[registers_[value]];
    lifetime.last_position = positions_[lifetime.depth];
    return registers_[value];
  }

  absl::StatusOr<Instruction> compile_op(const Op* op, std::vector<Register>& own) {
    Instruction instruction{op->any_attributes(),
                            {},
                            {},
                            {},
                            {},
                            {},
                            {},
                            Diagnostic{op->location(), describe(op)}.to_string()};
    if (op->has_notes()) {
      instruction.name = op->name();
      instruction.location = op->location();
    }
    const absl::Status bound = bind(op, instruction);
    if (!bound.ok()) return error_at(op, bound);
    for (const Value* operand : op->operands()) instruction.operands.push_back(read(operand));
    for (const Block* block : op->blocks()) {
      COCO_ASSIGN_OR_RETURN(const uint32_t index, compile_block(block));
      instruction.blocks.push_back(index);
    }
    for (const Value* result : op->results()) instruction.results.push_back(define(result, own));
    return instruction;
  }

  absl::Status bind(const Op* op, Instruction& instruction) const {
    if (isa<Constant, If, Loop, Scan>(op)) return absl::OkStatus();
    if (const auto* call = dyn_cast<Call>(op)) return link(call->attributes(), instruction);
    const Kernel* kernel = backend_.find(op->kind());
    if (!kernel && isa<Opaque>(op)) {
      const std::string* why = find_metadata(op->metadata(), Opaque::kReasonKey);
      return absl::UnimplementedError(
          absl::StrCat("the backend has no kernel for it, since it is opaque: ",
                       why ? *why : "coco does not model this operator, or this form of it"));
    }
    if (!kernel) return absl::UnimplementedError("the backend has no kernel for it");
    if (op->num_blocks() > 0) return absl::UnimplementedError("a kernel cannot run nested blocks");
    instruction.kernel = *kernel;
    return absl::OkStatus();
  }

  absl::Status link(const Call::Attributes& call, Instruction& instruction) const {
    if (!options_.link) return error("there are no functions to find ", call.callee, " among");
    COCO_ASSIGN_OR_RETURN(Callee callee, options_.link(call.callee));
    COCO_CHECK(callee.code || callee.native, "Code::compile", "link gave an empty Callee");
    if (!callee.code) {
      instruction.kernel = std::move(callee.native);
      return absl::OkStatus();
    }
    const Routine& body = callee.code->body();
    if (body.arguments.size() != call.inputs.size() || body.outputs.size() != call.outputs.size()) {
      return error(call.callee, " has ", internal::count_of(body.arguments.size(), "input"),
                   " and ", internal::count_of(body.outputs.size(), "output"), ", expected ",
                   call.inputs.size(), " and ", call.outputs.size());
    }
    instruction.callee = std::move(callee.code);
    return absl::OkStatus();
  }

  Code& code_;
  const Backend& backend_;
  const CompileOptions& options_;
  internal::ValueArray<Register> registers_;
  std::vector<Lifetime> lifetimes_;
  std::vector<size_t> positions_;  // Of the op being compiled, in each block around it.
};

absl::StatusOr<std::shared_ptr<const Code>> Code::compile(const Graph& graph,
                                                          const Backend& backend,
                                                          const CompileOptions& options) {
  COCO_RETURN_IF_ERROR(verify(graph));
  const auto needs_expansion = [&](const Op* op) {
    return op->kind().is_composite() && !backend.find(op->kind());
  };
  bool has_composites = false;
  walk(graph.body(), [&](const Op* op) { has_composites |= needs_expansion(op); });
  const std::unique_ptr<Graph> expanded = has_composites ? graph.clone() : nullptr;
  if (expanded) {
    COCO_RETURN_IF_ERROR(expand_composites(*expanded, needs_expansion));
    return compile(*expanded, backend, options);
  }

  std::shared_ptr<Code> code(new Code);
  for (const Value* input : graph.body()->arguments()) {
    code->inputs_.push_back({input->name(), input->type(), graph.input_default(input->index())});
  }
  COCO_RETURN_IF_ERROR(
      Compiler(*code, graph, backend, options).compile_block(graph.body()).status());
  return code;
}

Code::~Code() {
  std::vector<std::shared_ptr<const void>> callees;
  for (Routine& routine : routines_) {
    for (Instruction& instruction : routine.instructions) {
      if (instruction.callee) callees.push_back(std::move(instruction.callee));
    }
  }
  internal::release_in_a_loop(std::move(callees));
}

absl::StatusOr<std::vector<Datum>> Code::run(std::vector<Datum> inputs,
                                             const RunOptions& options) const {
  internal::Data data(std::make_move_iterator(inputs.begin()),
                      std::make_move_iterator(inputs.end()));
  COCO_RETURN_IF_ERROR(internal::interpret(*this, data, options));
  inputs.assign(std::make_move_iterator(data.begin()), std::make_move_iterator(data.end()));
  return inputs;
}

}  // namespace coco
