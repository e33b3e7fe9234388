// operator<< for the types of :core and :ir, as their text. ir.h does not include this, so that it
// stays quick to compile, and a program's own operators stay the only ones.
#ifndef COCO_IR_GRAPH_OSTREAM_H_
#define COCO_IR_GRAPH_OSTREAM_H_

#include <ostream>

#include "coco/core/diagnostic.h"
#include "coco/core/qualified_name.h"
#include "coco/ir/graph/any_attributes.h"
#include "coco/ir/graph/graph.h"

namespace coco {

std::ostream& operator<<(std::ostream& out, const Location& location);
std::ostream& operator<<(std::ostream& out, const Diagnostic& diagnostic);
std::ostream& operator<<(std::ostream& out, const QualifiedName& name);

std::ostream& operator<<(std::ostream& out, DType dtype);
std::ostream& operator<<(std::ostream& out, const DTypeSet& dtypes);
std::ostream& operator<<(std::ostream& out, const Dim& dim);
std::ostream& operator<<(std::ostream& out, const Shape& shape);
std::ostream& operator<<(std::ostream& out, const Type& type);
std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

std::ostream& operator<<(std::ostream& out, const Attribute& attribute);
// "Conv2D(stride=[2, 2])", without the defaults.
std::ostream& operator<<(std::ostream& out, const AnyAttributes& attributes);
std::ostream& operator<<(std::ostream& out, const OpKind& kind);

// "%x: f32[N,3]".
std::ostream& operator<<(std::ostream& out, const Value& value);
std::ostream& operator<<(std::ostream& out, const Op& op);
std::ostream& operator<<(std::ostream& out, const Graph& graph);

}  // namespace coco

#endif  // COCO_IR_GRAPH_OSTREAM_H_
