#include "coco/ir/script/internal/evaluating/carrying.h"

#include <optional>
#include <utility>

namespace coco::internal::script {

absl::Status Carrying::enter(Locals& locals) {
  const Item unset =
      unusable(offset_, "is set only inside a run-time loop; give it a value before the loop");
  for (const absl::string_view name : names_) {
    Item& item = locals.try_emplace(name, unset).first->second;
    Form form = Form::of(item);
    if (const auto wider = known_.find(name); wider != known_.end())
      form =
          wider->second.fixed.unusable() ? wider->second : join(form, wider->second).value_or(form);
    COCO_ASSIGN_OR_RETURN(item, loop_.enter(item, form));
    forms_.push_back(std::move(form));
  }
  inside_ = locals;
  return absl::OkStatus();
}

bool Carrying::holds(const Flow& body) {
  bool all_hold = true;
  for (size_t i = 0; i < names_.size() && body[Flow::kOnward]; ++i) {
    const Form& form = forms_[i];
    if (form.fixed.unusable()) continue;
    const Form next = Form::of(body[Flow::kOnward]->locals.at(names_[i]));
    const std::optional<Form> wider = next.fixed.unusable() ? next : join(form, next);
    if (wider == form) continue;
    all_hold = false;
    const bool grows = form.kind == Form::kList && next.parts.size() > form.parts.size();
    known_.insert_or_assign(
        names_[i],
        wider ? *wider
              : Form::of(unusable(
                    offset_, absl::StrCat("is ", form.describe(),
                                          " before an iteration of a run-time loop and ",
                                          next.describe(), " after it",
                                          grows ? "; grow a tensor with Concat instead" : ""))));
  }
  return all_hold;
}

absl::StatusOr<Flow> Carrying::leave(Flow body, bool starts, bool ends) {
  const std::optional<Path> last = body.take(Flow::kOnward);
  const Locals& next = last ? last->locals : inside_;
  Path onward{{true}, inside_};
  for (size_t i = 0; i < names_.size(); ++i) {
    COCO_ASSIGN_OR_RETURN(onward.locals[names_[i]], loop_.leave(next.at(names_[i]), forms_[i]));
  }
  // What an iteration cannot read from the one before may still be read after the last.
  for (size_t i = 0; i < names_.size() && starts; ++i) {
    if (!forms_[i].fixed.unusable()) continue;
    COCO_ASSIGN_OR_RETURN(onward.locals[names_[i]], loop_.pass_out(next.at(names_[i])));
  }
  COCO_ASSIGN_OR_RETURN(onward.is_taken,
                        loop_.pass_out_flag(true, last ? last->is_taken : Item{false}));

  if (body[Flow::kReturn]) body[Flow::kReturn]->locals.clear();
  for (const Flow::Way way : {Flow::kBreak, Flow::kReturn}) {
    if (body[way]) COCO_RETURN_IF_ERROR(leave_early(*body[way]));
  }
  if (!starts || (last && ends) || body.num_paths() == 0) body[Flow::kOnward] = std::move(onward);
  body.settle();
  return body;
}

absl::Status Carrying::leave_early(Path& path) {
  COCO_ASSIGN_OR_RETURN(path.is_taken, loop_.pass_out_flag(false, path.is_taken));
  COCO_ASSIGN_OR_RETURN(path.result, loop_.pass_out(path.result));
  for (const absl::string_view name : names_in(path.locals)) {
    Item& item = path.locals.at(name);
    COCO_ASSIGN_OR_RETURN(item, loop_.pass_out(item));
  }
  return absl::OkStatus();
}

}  // namespace coco::internal::script
