// Small functions of one f32[], for the tests that link //:module. They are inline so that no other
// test has to.
#ifndef COCO_TEST_SUPPORT_CREATORS_H_
#define COCO_TEST_SUPPORT_CREATORS_H_

#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "coco/ir/module/module.h"
#include "coco/ir/ops/elementwise.h"
#include "coco/test/support/tiny_backend.h"
#include "gtest/gtest.h"

namespace coco::test {

inline Type scalar() { return Type(DType::kF32, {}); }
inline FunctionSchema scalar_schema() { return {{{"x", scalar()}}, {scalar()}}; }
inline UnitOptions tiny_options() { return {tiny_backend()}; }

// The function's input, whether or not a declared schema has made it.
inline Value* argument_of(FunctionBuilder& builder) {
  return builder.graph().num_inputs() > 0 ? builder.input(0) : builder.add_input("x", scalar());
}

// x + addend
inline Creator adds(float addend) {
  return [=](FunctionBuilder& builder) {
    builder.add_output(builder.apply<Add>({argument_of(builder), builder.constant(f32(addend))}));
    return absl::OkStatus();
  };
}

// x * parameter
inline Creator scales_by(const std::string& path) {
  return [=](FunctionBuilder& builder) {
    builder.add_output(
        builder.apply<Mul>({argument_of(builder), builder.get_or_add_parameter(path)}));
    return absl::OkStatus();
  };
}

// Passes x through each callee in turn.
inline Creator chain(const std::vector<std::string>& callees, bool inlined) {
  return [=](FunctionBuilder& builder) {
    Value* x = argument_of(builder);
    for (const std::string& callee : callees) {
      COCO_ASSIGN_OR_RETURN(const auto results, inlined ? builder.emit_call_to(callee, {x})
                                                        : builder.emit_call(callee, {x}));
      x = results[0];
    }
    builder.add_output(x);
    return absl::OkStatus();
  };
}
inline Creator inlines(const std::vector<std::string>& callees) { return chain(callees, true); }
inline Creator calls(const std::vector<std::string>& callees) { return chain(callees, false); }

inline Declaration with_schema(std::string name, Creator creator) {
  return {std::move(name), std::move(creator), nullptr, nullptr, scalar_schema()};
}
inline Declaration builtin(std::string name, FunctionSchema schema, Builtin body) {
  return {std::move(name), nullptr, nullptr, std::move(body), std::move(schema)};
}

// Fails the test on an error.
inline float number(const absl::StatusOr<StackValue>& result) {
  if (result.ok()) return result->to_tensor().values<float>()[0];
  ADD_FAILURE() << result.status();
  return std::numeric_limits<float>::quiet_NaN();
}

inline absl::StatusOr<StackValue> run(const CompilationUnit& unit, absl::string_view name,
                                      float x) {
  COCO_ASSIGN_OR_RETURN(const auto function, unit.get_function(name));
  return (*function)({f32(x)});
}
inline absl::StatusOr<StackValue> run(const Module& module, absl::string_view path, float x) {
  COCO_ASSIGN_OR_RETURN(const Method method, module.method(path));
  return method({f32(x)});
}

// Makes the graph return `addend` more.
inline absl::Status add_to_output(Graph& graph, float addend) {
  Builder builder(graph);
  graph.body()->set_output(0, builder.apply<Add>({graph.output(0), builder.constant(f32(addend))}));
  return builder.status();
}

}  // namespace coco::test

#endif  // COCO_TEST_SUPPORT_CREATORS_H_
