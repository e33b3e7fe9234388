// What the manual's C++ samples take for granted. tools/checks/samples.py compiles them after this.
#ifndef COCO_TEST_DOCS_CONTEXT_H_
#define COCO_TEST_DOCS_CONTEXT_H_

#include <memory>
#include <string>

#include "coco/ir/command/command.h"
#include "coco/ir/cpu/cpu.h"
#include "coco/ir/exec/code.h"
#include "coco/ir/ir.h"
#include "coco/ir/module/module.h"
#include "coco/ir/passes/passes.h"
#include "coco/ir/script/script.h"
#include "coco/ir/text/module_text.h"
#include "coco/ir/text/parser.h"

extern coco::Graph graph;
extern coco::Block* block;
extern coco::OpManager ops;
extern coco::Value* x;
extern coco::Type type;
extern coco::Tensor gain;
extern coco::Tensor image;
extern coco::Tensor weight;
extern coco::Module module;
extern coco::Module submodule;
extern coco::Resolvers resolvers;
extern std::string source;

// A user's own ops.
struct Square : coco::OpOf<Square> {
  static constexpr char kName[] = "acme.Square";
};
struct Twice : coco::OpOf<Twice> {
  static constexpr char kName[] = "acme.Twice";
};
absl::Status twice_kernel(coco::KernelContext& context);

#endif  // COCO_TEST_DOCS_CONTEXT_H_
