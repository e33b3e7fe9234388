#include "coco/ir/module/compilation_unit.h"

#include <utility>

#include "coco/ir/module/internal/units/unit.h"

namespace coco {

CompilationUnit::CompilationUnit(UnitOptions options)
    : unit_(std::make_shared<internal::Unit>(std::move(options))) {}

CompilationUnit::~CompilationUnit() { drop_all_functions(); }

const UnitOptions& CompilationUnit::options() const { return unit_->options(); }

absl::StatusOr<std::shared_ptr<GraphFunction>> CompilationUnit::create_function(std::string name,
                                                                                Creator creator) {
  COCO_ASSIGN_OR_RETURN(const auto function,
                        create_function({std::move(name), std::move(creator)}));
  return std::static_pointer_cast<GraphFunction>(function);
}

absl::StatusOr<std::shared_ptr<Function>> CompilationUnit::create_function(
    Declaration declaration) {
  return unit_->declare(std::move(declaration), /*is_method=*/false);
}

absl::Status CompilationUnit::define(std::vector<Declaration> batch) {
  return unit_->define_batch(std::move(batch), {});
}

std::shared_ptr<Function> CompilationUnit::find_function(absl::string_view name) const {
  return unit_->find(name);
}

absl::StatusOr<std::shared_ptr<Function>> CompilationUnit::get_function(
    absl::string_view name) const {
  return unit_->get(name);
}

std::vector<std::shared_ptr<Function>> CompilationUnit::functions() const {
  return unit_->functions();
}

absl::StatusOr<std::shared_ptr<Function>> CompilationUnit::replace_function(
    Declaration declaration) {
  return unit_->replace(std::move(declaration));
}

absl::Status CompilationUnit::remove_function(absl::string_view name) {
  return unit_->remove(name);
}

void CompilationUnit::drop_all_functions() {
  // A closure may hold the last reference to this very object.
  const std::shared_ptr<internal::Unit> unit = unit_;
  unit->drop_all();
}

absl::StatusOr<std::shared_ptr<const Graph>> CompilationUnit::graph_of(
    absl::string_view name) const {
  COCO_ASSIGN_OR_RETURN(const auto function, get_function(name));
  COCO_RETURN_IF_ERROR(function->ensure_defined());
  return unit_->graph_of(name);
}

}  // namespace coco
