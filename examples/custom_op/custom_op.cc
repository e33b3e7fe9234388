// An op declared outside the library. It needs no registration, and is the equal of a built-in.
#include <iostream>

#include "coco/ir/ir.h"

// x * sigmoid(beta * x)
struct Swish : coco::OpOf<Swish> {
  static constexpr char kName[] = "acme.Swish";
  static constexpr char kOperands[] = "x";
  static constexpr coco::Traits kTraits = coco::kPure;

  struct Attributes {
    float beta = 1;
    COCO_ATTRIBUTES(beta);
  };

  static absl::StatusOr<coco::Type> infer(const coco::TypeContext& context) {
    COCO_RETURN_IF_ERROR(context.dtype(coco::kFloatTypes).status());
    return context.type(0);
  }
};

int main() {
  coco::Graph graph("gate");
  coco::Builder builder(graph);
  coco::Value* x = graph.add_input("x", {coco::DType::kF32, {coco::Dim::symbol("N"), 16}});

  Swish::Attributes attributes;
  attributes.beta = 1.5F;
  coco::Value* gate = builder.apply<Swish>({x}, attributes);
  graph.add_output("y", builder.apply<coco::Mul>({x, gate}));

  // Verifying, cloning and printing all follow from the declaration.
  if (const absl::Status status = coco::verify(graph); !status.ok()) {
    std::cerr << status.message() << '\n';
    return 1;
  }
  std::cout << coco::to_string(*graph.clone());
}
