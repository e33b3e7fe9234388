#include "coco/ir/memory/plan.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "coco/core/status.h"
#include "coco/ir/graph/describe.h"
#include "coco/ir/memory/internal/planning/lifetimes.h"
#include "coco/ir/memory/internal/type_sizes.h"

namespace coco {
namespace memory {
namespace {

// Storages, with each that is written in place joined to the one that it overwrites.
struct SharedBuffers {
  explicit SharedBuffers(const Lifetimes& lifetimes) {
    const std::vector<Storage>& storages = lifetimes.storages;
    buffer_of.reserve(storages.size());
    for (size_t i = 0; i < storages.size(); ++i) {
      const BufferRequest& own = storages[i].buffer;
      const Step& step = lifetimes.steps[own.start];
      const auto* dead =
          std::find_if(step.overwritable.begin(), step.overwritable.end(), [&](size_t operand) {
            const BufferRequest& other = storages[operand].buffer;
            return other.end == own.start + 1 && !other.fixed_offset;
          });
      if (dead == step.overwritable.end() || step.result != i || own.fixed_offset) {
        buffer_of.push_back(buffers.size());
        buffers.push_back(own);
      } else {
        buffer_of.push_back(buffer_of[*dead]);
        buffers[buffer_of[i]].end = own.end;
      }
    }
  }

  std::vector<BufferRequest> buffers;
  std::vector<size_t> buffer_of;  // For each storage.
};

// The packer would catch two that collide, but it could not name them.
absl::Status check_fixed_offsets(const Lifetimes& lifetimes) {
  std::map<int64_t, const Storage*> by_offset;
  for (const Storage& storage : lifetimes.storages) {
    const BufferRequest& own = storage.buffer;
    if (!own.fixed_offset || own.size == 0) continue;
    auto above = by_offset.lower_bound(*own.fixed_offset + own.size);
    while (above != by_offset.begin()) {
      const auto [offset, other] = *std::prev(above);
      if (offset + other->buffer.size <= *own.fixed_offset) break;
      if (other->buffer.end > own.start)
        return error(describe(other->value), " and ", describe(storage.value),
                     " are live at once, and their fixed offsets overlap");
      by_offset.erase(std::prev(above));
    }
    by_offset.emplace_hint(above, *own.fixed_offset, &storage);
  }
  return absl::OkStatus();
}

std::string label_of(const Step& step) {
  if (step.kind == Step::Kind::kOp) {
    const bool is_named = !step.op->name().empty() ||
                          (step.op->num_results() > 0 && !step.op->result()->name().empty());
    return is_named ? describe(step.op) : describe_with_location(step.op);
  }
  return absl::StrCat(step.kind == Step::Kind::kBlockStart ? "the start of " : "the end of ",
                      step.op ? describe(step.block) : "the graph");
}

MemoryReport report_of(const Graph& graph, const Lifetimes& lifetimes, const SharedBuffers& shared,
                       const Packing& packing) {
  MemoryReport report{packing.arena_bytes, packing.lower_bound, {}, {}};
  report.steps.reserve(lifetimes.steps.size());
  for (const Step& step : lifetimes.steps) report.steps.push_back(label_of(step));

  const TypeSizes sizes(graph);
  std::vector<std::optional<size_t>> latest(shared.buffers.size());  // The entry that each holds.
  for (size_t i = 0; i < lifetimes.storages.size(); ++i) {
    const auto& [value, own, is_kept] = lifetimes.storages[i];
    const size_t buffer = shared.buffer_of[i];
    if (latest[buffer]) report.entries[*latest[buffer]].end = own.start;
    latest[buffer] = i;
    report.entries.push_back({value ? describe(value) : "scratch",
                              value ? sizes.type_of(value).to_string() : "",
                              packing.offsets[buffer], own.size, own.start, own.end});
  }
  return report;
}

template <class Tables, class Key>
const Placement* find_in(const Tables& tables, const Key* key, const char* call) {
  COCO_CHECK(key, call, "the key is null");
  const auto table = tables.find(&key->manager());
  return table == tables.end() ? nullptr : table->second.find(key);
}

template <class Tables, class Key>
Placement& add_to(Tables& tables, const Key* key, const char* call) {
  COCO_CHECK(key, call, "the key is null");
  return tables.try_emplace(&key->manager(), key->manager()).first->second[key];
}

}  // namespace
}  // namespace memory

const Placement* MemoryPlan::find(const Value* value) const {
  return memory::find_in(values_, value, "MemoryPlan::find");
}

const Placement& MemoryPlan::at(const Value* value) const {
  const Placement* found = memory::find_in(values_, value, "MemoryPlan::at");
  COCO_CHECK(found, "MemoryPlan::at", describe(value) + " is a constant, or was not planned");
  return *found;
}

const Placement* MemoryPlan::find_scratch(const Op* op) const {
  return memory::find_in(scratch_, op, "MemoryPlan::find_scratch");
}

void MemoryPlan::place(const Value* value, const Placement& placement) {
  memory::add_to(values_, value, "MemoryPlan::place") = placement;
}

void MemoryPlan::place_scratch(const Op* op, const Placement& placement) {
  memory::add_to(scratch_, op, "MemoryPlan::place_scratch") = placement;
}

absl::StatusOr<MemoryPlan> plan_memory(const Graph& graph, const PlanOptions& options,
                                       MemoryReport* report) {
  COCO_ASSIGN_OR_RETURN(const auto lifetimes,
                        memory::Lifetimes::of(graph, options.rules, options.symbols));
  const memory::SharedBuffers shared(lifetimes);
  COCO_RETURN_IF_ERROR(memory::check_fixed_offsets(lifetimes));
  COCO_ASSIGN_OR_RETURN(const Packing packing, pack_buffers(shared.buffers, options.packing));

  MemoryPlan plan;
  plan.arena_bytes = packing.arena_bytes;
  plan.lower_bound = packing.lower_bound;
  const auto placement_of = [&](size_t storage) {
    const BufferRequest& own = lifetimes.storages[storage].buffer;
    return Placement{packing.offsets[shared.buffer_of[storage]], own.size, own.start, own.end};
  };
  for (const auto& [value, storage] : lifetimes.values) plan.place(value, placement_of(storage));
  for (const memory::Step& step : lifetimes.steps) {
    if (step.scratch) plan.place_scratch(step.op, placement_of(*step.scratch));
  }
  COCO_RETURN_IF_ERROR(check_plan(graph, plan, options));
  if (report) *report = memory::report_of(graph, lifetimes, shared, packing);
  return plan;
}

}  // namespace coco
