#include "coco/ir/exec/internal/interpreter.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

#include "coco/core/internal/text/quoting.h"
#include "coco/core/located_status.h"
#include "coco/ir/exec/internal/iteration.h"
#include "coco/ir/exec/internal/memory_meter.h"
#include "coco/ir/exec/watch.h"
#include "coco/ir/graph/constant.h"
#include "coco/ir/graph/internal/inference/symbol_bindings.h"
#include "coco/ir/ops/control_flow.h"

namespace coco::internal {
namespace {

// The usual case, in which there is nothing to bind or to report.
bool plainly_fits(const Code::Input& input, const Datum& datum) {
  const Type& declared = input.type;
  if (!datum.is_tensor()) return false;
  if (declared.has_rank()) return declared == datum.type();
  return !declared.is_known() ||
         (declared.is_tensor() &&
          (declared.dtype() == DType::kUnknown || declared.dtype() == datum.type().dtype()));
}

// Fills in the defaults, and checks the types.
[[gnu::noinline]] absl::Status complete_inputs(const Code& code, Data& data) {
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
    if (!data[i] && is_optional) continue;
    const absl::Status status = data[i] ? bindings.bind(declared, data[i].type())
                                        : error("is missing, expected ", declared.to_string());
    if (status.ok()) continue;
    const std::string& name = inputs[i].name;
    return error("input ", name.empty() ? absl::StrCat(i) : quote_if_needed(name), " ",
                 status.message());
  }
  return absl::OkStatus();
}

}  // namespace

class Interpreter {
 public:
  // `data` passes values into and out of each routine and kernel.
  Interpreter(Data& data, const RunOptions& options) : data_(data), options_(options) {}
  ABSL_ATTRIBUTE_ALWAYS_INLINE ~Interpreter() = default;

  ABSL_ATTRIBUTE_ALWAYS_INLINE absl::Status begin_run(const Code& code) {
    COCO_RETURN_IF_ERROR(check_inputs(code));
    if (ABSL_PREDICT_FALSE(options_.max_memory_bytes != std::numeric_limits<int64_t>::max()))
      start_meter();
    begin(code, code.body(), add_registers(code));
    return absl::OkStatus();
  }

  // Goes on to the end, which leaves the outputs in `data`, or until `stop` is next in the body.
  ABSL_ATTRIBUTE_ALWAYS_INLINE absl::Status run_until(const Instruction* stop) {
    while (true) {
      const bool has_ended = frame_.next == frame_.end;
      if (has_ended) {
        if (stop && outer_.empty()) return absl::OkStatus();
        end_routine();
        if (outer_.empty()) return absl::OkStatus();
      } else if (frame_.next == stop && outer_.empty()) {
        return absl::OkStatus();
      }
      const absl::Status status = has_ended ? resume() : start(*frame_.next);
      if (!status.ok()) return with_trace(status);
    }
  }

 private:
  // One routine in progress. `next` stays on an instruction until that has finished.
  struct Frame {
    const Code* code;
    const Routine* routine;
    const Instruction* next;
    const Instruction* end;
    size_t base;                      // Of its code's registers.
    std::unique_ptr<Iteration> loop;  // While `next` is a Loop or a Scan.
  };

  Datum& at(Register index) { return registers_[frame_.base + index]; }

  absl::Status check_inputs(const Code& code) {
    const std::vector<Code::Input>& inputs = code.inputs();
    const bool fit =
        std::equal(inputs.begin(), inputs.end(), data_.begin(), data_.end(), plainly_fits);
    return fit ? absl::OkStatus() : complete_inputs(code, data_);
  }

  // Returns their base.
  size_t add_registers(const Code& code) {
    const size_t base = registers_.size();
    for (size_t i = 0; i < code.num_registers(); ++i) registers_.emplace_back();
    return base;
  }

  void begin(const Code& code, const Routine& routine, size_t base) {
    frame_.code = &code;
    frame_.routine = &routine;
    frame_.next = routine.instructions.data();
    frame_.end = frame_.next + routine.instructions.size();
    frame_.base = base;
    store(routine.arguments);
  }

  absl::Status enter_callee(const Code& code) {
    COCO_RETURN_IF_ERROR(check_inputs(code));
    outer_.push_back(std::move(frame_));
    begin(code, code.body(), add_registers(code));
    return absl::OkStatus();
  }

  void enter_block(const Instruction& instruction, size_t index) {
    const Frame& outer = outer_.emplace_back(std::move(frame_));
    begin(*outer.code, outer.code->routines()[instruction.blocks[index]], outer.base);
  }

  void end_routine() {
    const Routine& routine = *frame_.routine;
    if (routine.outputs.size() == 1 && is_in_body()) {
      data_.push_back(std::move(at(routine.outputs[0])));  // Saves two atomic operations.
    } else {
      load(routine.outputs);
    }
  }

  bool is_in_body() const { return frame_.routine == &frame_.code->body(); }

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

  [[gnu::noinline]] absl::Status start(const Instruction& instruction) {
    COCO_RETURN_IF_ERROR(take_step());
    load(instruction.operands);
    if (instruction.callee) return enter_callee(*instruction.callee);
    if (instruction.kernel) {
      if (!data_.empty() && data_[0].is_sequence()) hand_over_first_operand(instruction);
      const auto compute = [&](const RunOptions& options) {
        results_.assign(instruction.results.size(), Datum());
        return invoke(instruction.kernel, instruction.attributes, data_, options, state_, results_);
      };
      COCO_RETURN_IF_ERROR(meter_ ? run_metered(compute) : compute(options_));
      data_.assign(std::make_move_iterator(results_.begin()),
                   std::make_move_iterator(results_.end()));
    } else if (const auto* constant = instruction.attributes.get<Constant>()) {
      data_.emplace_back(constant->value);
      if (meter_) meter_->exempt(data_.back());
    } else if (instruction.kind() == kind_of<If>()) {
      COCO_ASSIGN_OR_RETURN(const bool condition, only_element<bool>("condition", data_[0]));
      data_.clear();
      enter_block(instruction, condition ? If::kThen : If::kElse);
      return absl::OkStatus();
    } else {
      const Routine& block = frame_.code->routines()[instruction.blocks[0]];
      COCO_ASSIGN_OR_RETURN(frame_.loop, instruction.kind() == kind_of<Loop>()
                                             ? start_loop(block, data_)
                                             : start_scan(instruction, block, data_));
      return iterate(instruction);
    }
    return finish(instruction);
  }

  // Goes back to the instruction that entered the routine that has ended.
  [[gnu::noinline]] absl::Status resume() {
    for (const Register index : frame_.routine->released) at(index) = Datum();
    if (is_in_body()) registers_.resize(frame_.base);
    frame_ = std::move(outer_.back());
    outer_.pop_back();
    const Instruction& instruction = *frame_.next;
    if (!frame_.loop) return finish(instruction);
    const auto reserve = [&](int64_t bytes) { return reserve_memory(bytes); };
    COCO_RETURN_IF_ERROR(frame_.loop->end_step(data_, options_, reserve));
    return iterate(instruction);
  }

  // Lets a kernel change a sequence in place, if this is its last use.
  void hand_over_first_operand(const Instruction& instruction) {
    const std::vector<Register>& released = instruction.released;
    const Register first = instruction.operands[0];
    if (!options_.watcher && std::find(released.begin(), released.end(), first) != released.end())
      at(first) = Datum();
  }

  [[gnu::noinline]] void start_meter() {
    meter_ = std::make_unique<MemoryMeter>();
    for (const Datum& input : data_) meter_->exempt(input);
  }

  [[gnu::noinline]] absl::Status run_metered(
      absl::FunctionRef<absl::Status(const RunOptions&)> step) {
    // A sequence that grows in place is counted only for what it gains.
    const bool has_sequence = !data_.empty() && data_[0].is_sequence();
    const void* const list = has_sequence ? &data_[0].elements() : nullptr;
    const int64_t before = has_sequence ? footprint(data_[0].elements()) : 0;
    COCO_RETURN_IF_ERROR(
        meter_->run(options_, state_, step, [&](auto visit) { visit_held(visit); }));
    for (const Datum& result : results_) {
      if (result.is_sequence())
        state_.allocated +=
            footprint(result.elements()) - (&result.elements() == list ? before : 0);
    }
    return absl::OkStatus();
  }

  absl::Status reserve_memory(int64_t bytes) {
    if (!meter_) return absl::OkStatus();
    return meter_->reserve(bytes, options_, state_, [&](auto visit) { visit_held(visit); });
  }

  void visit_held(MemoryMeter::Visit visit) const {
    const auto visit_stacks = [&](const Frame& frame) {
      if (!frame.loop) return;
      for (const Steps& steps : frame.loop->stacks) visit(steps.buffer());
    };
    std::for_each(registers_.begin(), registers_.end(), visit);
    std::for_each(data_.begin(), data_.end(), visit);
    std::for_each(outer_.begin(), outer_.end(), visit_stacks);
    visit_stacks(frame_);
  }

  absl::Status iterate(const Instruction& instruction) {
    std::unique_ptr<Iteration>& loop = frame_.loop;
    const auto reserve = [&](int64_t bytes) { return reserve_memory(bytes); };
    COCO_ASSIGN_OR_RETURN(const bool goes_on, loop->begin_step(data_, reserve));
    if (goes_on) {
      COCO_RETURN_IF_ERROR(take_step());
      enter_block(instruction, 0);
      return absl::OkStatus();
    }
    COCO_RETURN_IF_ERROR(loop->finish(data_, reserve));
    loop.reset();
    return finish(instruction);
  }

  absl::Status finish(const Instruction& instruction) {
    store(instruction.results);
    if (ABSL_PREDICT_FALSE(options_.watcher != nullptr)) COCO_RETURN_IF_ERROR(show(instruction));
    for (const Register index : instruction.released) at(index) = Datum();
    ++frame_.next;
    return absl::OkStatus();
  }

  [[gnu::noinline]] absl::Status show(const Instruction& instruction) {
    COCO_CHECK(*options_.watcher, "RunOptions::watcher", "the function is empty");
    const Datum absent;
    const auto watched = [&](const std::vector<Register>& indices) {
      std::vector<WatchedValue> values;
      values.reserve(indices.size());
      for (const Register index : indices)
        values.push_back(
            {frame_.code->register_name(index), index == kAbsentRegister ? absent : at(index)});
      return values;
    };
    return (*options_.watcher)({instruction.attributes, instruction.name, instruction.location,
                                watched(instruction.operands), watched(instruction.results),
                                outer_.size()});
  }

  // Names the op that failed, and then the nearest few that were running it.
  [[gnu::cold]] absl::Status with_trace(const absl::Status& status) const {
    constexpr size_t kLongestTrace = 8;
    std::string message = absl::StrCat(frame_.next->label, ": ", status.message());
    const size_t shown = std::min(outer_.size(), kLongestTrace);
    for (size_t i = 0; i < shown; ++i) {
      absl::StrAppend(&message, "\n  run by ", outer_[outer_.size() - 1 - i].next->label);
    }
    if (shown < outer_.size())
      absl::StrAppend(&message, "\n  and ", outer_.size() - shown, " more");
    return with_location(with_message(status, message), frame_.next->location);
  }

  Data& data_;
  const RunOptions& options_;
  absl::InlinedVector<Datum, 16> registers_;
  Frame frame_{};
  std::vector<Frame> outer_;
  std::vector<Datum> results_;
  int64_t steps_ = 0;
  RunState state_{/*owns_inputs=*/true};
  std::unique_ptr<MemoryMeter> meter_;  // If there is a limit.
};

absl::Status interpret(const Code& code, Data& data, const RunOptions& options) {
  Interpreter interpreter(data, options);
  COCO_RETURN_IF_ERROR(interpreter.begin_run(code));
  return interpreter.run_until(nullptr);
}

struct PausedRun::State {
  State(const Code& code, Data inputs, const RunOptions& options)
      : code(code), data(std::move(inputs)), options(options) {}

  const Code& code;
  Data data;
  RunOptions options;
  Interpreter interpreter{data, options};
  absl::Status status = interpreter.begin_run(code);
  size_t done = 0;
};

PausedRun::PausedRun(const Code& code, absl::Span<const Datum> inputs, const RunOptions& options)
    : state_(std::make_unique<State>(code, Data(inputs.begin(), inputs.end()), options)) {}

PausedRun::~PausedRun() = default;

absl::Status PausedRun::run_first(size_t count) {
  if (state_->status.ok() && count > state_->done) {
    state_->done = count;
    state_->status = state_->interpreter.run_until(state_->code.body().instructions.data() + count);
  }
  return state_->status;
}

absl::StatusOr<std::vector<Datum>> PausedRun::finish() && {
  COCO_RETURN_IF_ERROR(state_->status);
  COCO_RETURN_IF_ERROR(state_->interpreter.run_until(nullptr));
  return std::vector<Datum>(state_->data.begin(), state_->data.end());
}

}  // namespace coco::internal
