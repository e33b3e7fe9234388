#include "coco/ir/quant/internal/sampling.h"

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "coco/core/located_status.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/graph/builder.h"

namespace coco::quant {
namespace {

struct TapOp : OpOf<TapOp> {
  static constexpr char kName[] = "quant.Tap";
  static constexpr char kOperands[] = "x";
  struct Attributes {
    int64_t index = 0;
    COCO_ATTRIBUTES(index);
  };
  static absl::StatusOr<Type> infer(const TypeContext& context) { return context.type(0); }
};

}  // namespace

TappedGraph::TappedGraph(const Graph& graph, absl::Span<const Value* const> values) {
  IrMapping twins;
  graph_ = graph.clone(twins);
  Builder builder(*graph_);
  for (size_t i = 0; i < values.size(); ++i) {
    Value* value = twins[values[i]];
    Op* next = value->producer() ? value->producer()->next() : graph_->body()->front();
    next ? builder.move_before(next) : builder.move_to_end(graph_->body());
    Op* tap = builder.create<TapOp>({value}, {static_cast<int64_t>(i)});
    value->replace_all_uses_with(tap->result());
    tap->set_operand(0, value);
  }
}

absl::StatusOr<std::vector<Datum>> TappedGraph::run(const Backend& backend,
                                                    std::vector<Datum> inputs, Tap tap) const {
  Backend own = backend;
  own.add<TapOp>([tap](KernelContext& context) {
    context.set_result(0, tap(context.attributes<TapOp>().index, context.input(0)));
    return absl::OkStatus();
  });
  COCO_ASSIGN_OR_RETURN(const std::shared_ptr<const Code> code, Code::compile(*graph_, own));
  return code->run(std::move(inputs));
}

absl::Status for_each_sample(
    const QuantizeOptions& options, absl::string_view step, absl::Span<const size_t> samples,
    absl::FunctionRef<absl::Status(size_t place, const std::vector<Datum>& inputs)> work) {
  std::mutex mutex;
  size_t next = 0;
  size_t done = 0;
  size_t end = samples.size();  // Or the place of the first failure.
  absl::Status status;
  const auto take_turns = [&] {
    for (std::unique_lock lock(mutex); next < end;) {
      const size_t place = next++;
      lock.unlock();
      const absl::StatusOr<std::vector<Datum>> inputs = options.data.sample(samples[place]);
      const absl::Status own = inputs.ok() ? work(place, *inputs) : inputs.status();
      lock.lock();
      if (options.progress) options.progress(step, ++done, samples.size());
      if (own.ok() || place > end) continue;
      end = place;
      const auto& describe = options.data.describe;
      status = !inputs.ok()
                   ? own
                   : with_context(
                         own, absl::StrCat("sample ", samples[place],
                                           describe ? ", from " + describe(samples[place]) : ""));
    }
  };
  const size_t count =
      options.threads > 0 ? options.threads : std::min(std::thread::hardware_concurrency(), 8U);
  std::vector<std::thread> helpers;
  while (helpers.size() + 1 < std::min(count, samples.size())) helpers.emplace_back(take_turns);
  take_turns();
  for (std::thread& helper : helpers) helper.join();
  return status;
}

std::vector<size_t> some_of(absl::Span<const size_t> samples, size_t count) {
  std::vector<size_t> chosen(std::min(count, samples.size()));
  for (size_t i = 0; i < chosen.size(); ++i)
    chosen[i] = samples[(2 * i + 1) * samples.size() / (2 * chosen.size())];
  return chosen;
}

}  // namespace coco::quant
