#include "coco/ir/exec/interpreter.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "coco/core/text.h"
#include "coco/ir/exec/loop_state.h"
#include "coco/ir/graph/bindings.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/ops/control_flow.h"

namespace coco::internal {
namespace {

// Fills in the defaults, and checks the types.
absl::Status complete_inputs(const Code& code, Data& data) {
  const std::vector<Code::Input>& inputs = code.inputs();
  if (data.size() > inputs.size()) {
    return error("found ", count_of(data.size(), "input"), ", expected ", inputs.size());
  }
  if (data.size() < inputs.size()) data.resize(inputs.size());
  Bindings bindings;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Type& declared = inputs[i].type;
    const bool is_optional = declared.kind() == Type::Kind::kOptional;
    if (!data[i]) data[i] = inputs[i].default_value;
    if (data[i] ? !declared.is_known() || declared == data[i].type() : is_optional) continue;
    const absl::Status status = data[i] ? bindings.bind(declared, data[i].type())
                                        : error("is missing, expected ", declared.to_string());
    if (status.ok()) continue;
    const std::string& name = inputs[i].name;
    return error("input ", name.empty() ? absl::StrCat(i) : quote_if_needed(name), " ",
                 status.message());
  }
  return absl::OkStatus();
}

class Interpreter {
 public:
  // `data` passes values into and out of each routine and kernel.
  Interpreter(Data& data, const RunOptions& options) : data_(data), options_(options) {}

  absl::Status run(const Code& code) {
    absl::Status status = enter_code(code);
    while (status.ok()) {
      Frame& frame = frames_.back();
      if (frame.next != frame.end) {
        status = start(*frame.next);
        continue;
      }
      leave_routine();
      if (frames_.empty()) return status;
      status = resume(*frames_.back().next);
    }
    return with_trace(status);
  }

 private:
  // One routine in progress. `next` stays on an instruction until that has finished.
  struct Frame {
    const Code* code;
    const Routine* routine;
    const Instruction* next;
    const Instruction* end;
    size_t base;                      // Of its code's registers.
    std::unique_ptr<LoopState> loop;  // While `next` is a Loop.
  };

  Datum& at(Register index) { return registers_[frames_.back().base + index]; }

  absl::Status enter_code(const Code& code) {
    COCO_RETURN_IF_ERROR(complete_inputs(code, data_));
    const size_t base = registers_.size();
    for (size_t i = 0; i < code.num_registers(); ++i) registers_.emplace_back();
    enter_routine(code, code.body(), base);
    return absl::OkStatus();
  }

  void enter_routine(const Code& code, const Routine& routine, size_t base) {
    const Instruction* first = routine.instructions.data();
    frames_.push_back({&code, &routine, first, first + routine.instructions.size(), base, nullptr});
    store(routine.arguments);
  }

  void enter_block(const Instruction& instruction, size_t index) {
    const Frame& frame = frames_.back();
    enter_routine(*frame.code, frame.code->routines()[instruction.blocks[index]], frame.base);
  }

  void leave_routine() {
    const Frame& frame = frames_.back();
    const Routine& routine = *frame.routine;
    const bool is_body = &routine == &frame.code->body();
    if (is_body && routine.outputs.size() == 1) {
      data_.push_back(std::move(at(routine.outputs[0])));  // Saves two atomic operations.
    } else {
      load(routine.outputs);
    }
    if (is_body) {
      while (registers_.size() > frame.base) registers_.pop_back();
    } else {
      for (const Register index : routine.released) at(index) = Datum();
    }
    frames_.pop_back();
  }

  void load(const std::vector<Register>& indices) {
    for (const Register index : indices)
      data_.push_back(index == kAbsentRegister ? Datum() : at(index));
  }

  void store(const std::vector<Register>& indices) {
    for (size_t i = indices.size(); i-- > 0; data_.pop_back())
      at(indices[i]) = std::move(data_.back());
  }

  absl::Status take_step() {
    if (steps_++ < options_.max_steps) return absl::OkStatus();
    return absl::ResourceExhaustedError(
        absl::StrCat("the run passed its limit of ", options_.max_steps, " steps"));
  }

  absl::Status start(const Instruction& instruction) {
    COCO_RETURN_IF_ERROR(take_step());
    load(instruction.operands);
    if (instruction.callee) return enter_code(*instruction.callee);
    if (instruction.kernel) {
      results_.assign(instruction.results.size(), Datum());
      COCO_RETURN_IF_ERROR(
          invoke(instruction.kernel, instruction.attributes, data_, options_, results_));
      data_.assign(std::make_move_iterator(results_.begin()),
                   std::make_move_iterator(results_.end()));
    } else if (const auto* constant = instruction.attributes.get<Constant>()) {
      data_.emplace_back(constant->value);
    } else if (instruction.kind() == kind_of<If>()) {
      COCO_ASSIGN_OR_RETURN(const bool condition, only_element<bool>("condition", data_[0]));
      data_.clear();
      enter_block(instruction, condition ? If::kThen : If::kElse);
      return absl::OkStatus();
    } else {
      const Routine& block = frames_.back().code->routines()[instruction.blocks[0]];
      COCO_ASSIGN_OR_RETURN(frames_.back().loop, LoopState::start(block, data_));
      return iterate(instruction);
    }
    return finish(instruction);
  }

  // A routine that `instruction` entered has ended.
  absl::Status resume(const Instruction& instruction) {
    if (!frames_.back().loop) return finish(instruction);
    COCO_RETURN_IF_ERROR(frames_.back().loop->end_iteration(data_, options_));
    return iterate(instruction);
  }

  absl::Status iterate(const Instruction& instruction) {
    std::unique_ptr<LoopState>& loop = frames_.back().loop;
    if (loop->begin_iteration(data_)) {
      COCO_RETURN_IF_ERROR(take_step());
      enter_block(instruction, 0);
      return absl::OkStatus();
    }
    COCO_RETURN_IF_ERROR(std::exchange(loop, nullptr)->finish(data_));
    return finish(instruction);
  }

  absl::Status finish(const Instruction& instruction) {
    store(instruction.results);
    for (const Register index : instruction.released) at(index) = Datum();
    ++frames_.back().next;
    return absl::OkStatus();
  }

  // Names the op that failed, and then the nearest few that were running it.
  absl::Status with_trace(const absl::Status& status) const {
    constexpr size_t kLongestTrace = 8;
    if (frames_.empty()) return status;
    std::string message = absl::StrCat(frames_.back().next->label, ": ", status.message());
    const size_t shown = std::min(frames_.size() - 1, kLongestTrace);
    for (size_t i = 0; i < shown; ++i) {
      absl::StrAppend(&message, "\n  run by ", frames_[frames_.size() - 2 - i].next->label);
    }
    if (shown + 1 < frames_.size())
      absl::StrAppend(&message, "\n  and ", frames_.size() - 1 - shown, " more");
    return {status.code(), message};
  }

  Data& data_;
  const RunOptions& options_;
  absl::InlinedVector<Datum, 16> registers_;
  absl::InlinedVector<Frame, 4> frames_;
  std::vector<Datum> results_;
  int64_t steps_ = 0;
};

}  // namespace

absl::Status interpret(const Code& code, Data& data, const RunOptions& options) {
  return Interpreter(data, options).run(code);
}

}  // namespace coco::internal
