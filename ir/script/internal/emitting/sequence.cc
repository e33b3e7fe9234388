#include "coco/ir/script/internal/emitting/sequence.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "coco/core/internal/text/name_list.h"
#include "coco/ir/ops/reshape.h"
#include "coco/ir/script/internal/emitting/formula.h"
#include "coco/ir/script/internal/emitting/indexing.h"

namespace coco::internal::script {
namespace {

using SharedSequence = std::shared_ptr<const Sequence>;

SharedSequence make_range(Item start, Item step, Item length) {
  auto range = std::make_shared<Sequence>(Sequence::kRange, std::move(length));
  range->source = std::move(start);
  range->step = std::move(step);
  return range;
}

Item make_iterator(Sequence::Kind kind, Item length, std::vector<SharedSequence> parts) {
  auto whole = std::make_shared<Sequence>(kind, std::move(length));
  whole->parts = std::move(parts);
  return {Iterable{std::move(whole), /*can_be_kept=*/false}};
}

absl::StatusOr<Item> call_range(Emitter& emitter, std::vector<Item> bounds, size_t offset) {
  for (Item& bound : bounds) {
    COCO_ASSIGN_OR_RETURN(bound, to_integer(emitter, bound, "an argument of range", offset));
  }
  const Item start = bounds.size() == 1 ? integer(0) : bounds[0];
  const Item stop = bounds[bounds.size() == 1 ? 0 : 1];
  const Item step = bounds.size() == 3 ? bounds[2] : integer(1);
  if (identical(step, integer(0)))
    return emitter.source().error(offset, "the step of a range cannot be 0");

  Formula f(emitter, offset);
  const Item steps = identical(step, integer(1)) ? f(stop, "-", start)
                     : identical(step, integer(-1))
                         ? f(start, "-", stop)
                         : f(integer(0), "-", f(f(start, "-", stop), "//", step));
  const Item length = f.max(steps, integer(0));
  return f.finish({Iterable{make_range(start, step, length), /*can_be_kept=*/length.is_number()}});
}

absl::StatusOr<Item> call_enumerate(Emitter& emitter, const std::vector<Item>& items,
                                    size_t offset) {
  COCO_ASSIGN_OR_RETURN(const SharedSequence counted, sequence_of(emitter, items[0], offset));
  COCO_ASSIGN_OR_RETURN(const Item start,
                        to_integer(emitter, items.size() == 2 ? items[1] : integer(0),
                                   "the start of enumerate", offset));
  return make_iterator(Sequence::kZip, counted->length,
                       {make_range(start, integer(1), counted->length), counted});
}

absl::StatusOr<Item> call_zip(Emitter& emitter, const std::vector<Item>& items, size_t offset) {
  Formula f(emitter, offset);
  std::vector<SharedSequence> parts;
  Item length = integer(0);
  for (const Item& item : items) {
    COCO_ASSIGN_OR_RETURN(const SharedSequence part, sequence_of(emitter, item, offset));
    length = parts.empty() ? part->length : f.min(length, part->length);
    parts.push_back(part);
  }
  return f.finish(make_iterator(Sequence::kZip, length, std::move(parts)));
}

// The fewest and the most.
std::pair<size_t, size_t> argument_counts(Builtin builtin) {
  if (builtin == Builtin::kRange) return {1, 3};
  if (builtin == Builtin::kEnumerate) return {1, 2};
  if (builtin == Builtin::kZip) return {0, std::numeric_limits<size_t>::max()};
  return {builtin == Builtin::kList || builtin == Builtin::kTuple ? 0 : 1, 1};
}

absl::Status check_arguments(Builtin builtin, const Arguments& arguments) {
  const absl::string_view name = name_at(enum_names(builtin), static_cast<size_t>(builtin));
  for (const absl::string_view keyword : arguments.keywords) {
    if (builtin != Builtin::kEnumerate || keyword != "start" || arguments.num_positional() != 1)
      return error("script's ", name, " has no argument '", keyword, "'");
  }
  const auto [fewest, most] = argument_counts(builtin);
  const size_t count = arguments.items.size();
  if (count >= fewest && count <= most) return absl::OkStatus();
  return error(name, " is given ", count_of(count, "argument"), ", expected ",
               count < fewest ? "at least " : "at most ", count < fewest ? fewest : most);
}

}  // namespace

absl::StatusOr<Item> Sequence::at(Emitter& emitter, const Item& position, size_t offset) const {
  if (source.group() && position.get<Number>() && adaptable_dtype(source) == DType::kUnknown) {
    return emitter.source().error(offset, "a loop over ", source.describe(),
                                  " is unrolled, so what is zipped with it needs a fixed length");
  }
  if (kind == kElements)
    return subscript(emitter, source, {{Index::kItem, offset, position}}, offset);
  Formula f(emitter, offset);
  if (kind == kRange) return f.finish(f(source, "+", f(position, "*", step)));
  if (kind == kReversed) {
    COCO_ASSIGN_OR_RETURN(const Item mirrored,
                          f.finish(f(f(length, "-", integer(1)), "-", position)));
    return parts[0]->at(emitter, mirrored, offset);
  }
  std::vector<Item> items;
  for (const SharedSequence& part : parts) {
    COCO_ASSIGN_OR_RETURN(items.emplace_back(), part->at(emitter, position, offset));
  }
  return emitter.group(std::move(items), /*is_list=*/false, offset);
}

bool Sequence::reads_group() const {
  return source.group() || std::any_of(parts.begin(), parts.end(), [](const SharedSequence& part) {
           return part->reads_group();
         });
}

absl::StatusOr<SharedSequence> sequence_of(Emitter& emitter, const Item& x, size_t offset) {
  if (x.get<Iterable>()) return x.get<Iterable>()->sequence;
  if (const auto* module = x.get<ModulePath>()) {
    COCO_ASSIGN_OR_RETURN(const Item submodules,
                          emitter.at(offset, emitter.batch().submodules(*module)));
    return sequence_of(emitter, submodules, offset);
  }
  COCO_ASSIGN_OR_RETURN(Item length, length_of(emitter, x, offset));
  auto sequence = std::make_shared<Sequence>(Sequence::kElements, std::move(length));
  sequence->source = x;
  hold(x);
  return sequence;
}

absl::StatusOr<std::vector<Item>> elements_of(Emitter& emitter, const Item& x, size_t offset) {
  if (x.group()) return x.group()->items;
  COCO_ASSIGN_OR_RETURN(const SharedSequence sequence, sequence_of(emitter, x, offset));
  const auto* length = sequence->length.get<int64_t>();
  if (!length) {
    return emitter.source().error(offset, "the length of ", x.describe(),
                                  " is known only when the function runs, expected a constant");
  }
  if (static_cast<size_t>(*length) > Group::kMaxSize)
    return emitter.source().error(offset, "a tuple or list has more than ", Group::kMaxSize,
                                  " elements");
  std::vector<Item> items;
  for (int64_t i = 0; i < *length; ++i) {
    COCO_ASSIGN_OR_RETURN(items.emplace_back(), sequence->at(emitter, integer(i), offset));
    emitter.batch().budget().charge(items.back());
    COCO_RETURN_IF_ERROR(emitter.check_limits(offset));
  }
  return items;
}

absl::StatusOr<std::vector<Item>> unpack(Emitter& emitter, const Item& x, size_t count,
                                         size_t offset) {
  if (x.group() && x.group()->items.size() == count) return x.group()->items;
  const Item wanted = integer(static_cast<int64_t>(count));
  if (x.get<SizeList>()) {
    Formula f(emitter, offset);
    // The Reshape fails the run if the rank is another.
    COCO_ASSIGN_OR_RETURN(const Item sizes,
                          f.finish(f.op<Reshape>({x, f.list({wanted})}, {/*allow_zero=*/true})));
    return elements_of(emitter, x.with_value(sizes.graph_value()), offset);
  }
  const absl::StatusOr<SharedSequence> sequence = sequence_of(emitter, x, offset);
  if (sequence.ok() && identical((*sequence)->length, wanted))
    return elements_of(emitter, x, offset);
  return emitter.source().error(offset, "cannot unpack ", x.describe(), " into ",
                                count_of(count, "name"));
}

absl::StatusOr<Item> contains(Emitter& emitter, const Item& whole, const Item& x, size_t offset) {
  if (!whole.group() && !whole.get<Iterable>())
    return emitter.source().error(offset, "'in' looks in ", whole.describe(),
                                  ", expected a tuple, a list or a range");
  COCO_ASSIGN_OR_RETURN(const std::vector<Item> elements, elements_of(emitter, whole, offset));
  Formula f(emitter, offset);
  Item any{false};
  for (const Item& element : elements) {
    const Item same = identical(x, element) ? Item{true} : f.truth(f(x, "==", element));
    if (identical(same, {true})) return f.finish(same);
    if (!same.get<bool>()) any = any.get<bool>() ? same : f(any, "|", same);
  }
  return f.finish(any);
}

absl::StatusOr<Item> call_builtin(Emitter& emitter, Builtin builtin, const Arguments& arguments,
                                  size_t offset) {
  if (const absl::Status status = check_arguments(builtin, arguments); !status.ok())
    return emitter.source().error(offset, status.message());
  const std::vector<Item>& items = arguments.items;
  if (builtin == Builtin::kRange) return call_range(emitter, items, offset);
  if (builtin == Builtin::kEnumerate) return call_enumerate(emitter, items, offset);
  if (builtin == Builtin::kZip) return call_zip(emitter, items, offset);
  if (builtin == Builtin::kLen || builtin == Builtin::kReversed) {
    COCO_ASSIGN_OR_RETURN(const SharedSequence sequence, sequence_of(emitter, items[0], offset));
    if (builtin == Builtin::kLen) return sequence->length;
    return make_iterator(Sequence::kReversed, sequence->length, {sequence});
  }
  COCO_ASSIGN_OR_RETURN(std::vector<Item> elements,
                        items.empty() ? items : elements_of(emitter, items[0], offset));
  return emitter.group(std::move(elements), builtin == Builtin::kList, offset);
}

}  // namespace coco::internal::script
