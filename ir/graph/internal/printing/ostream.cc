#include "coco/ir/graph/ostream.h"

#include "coco/ir/graph/describe.h"
#include "coco/ir/graph/printer.h"

namespace coco {

std::ostream& operator<<(std::ostream& out, const Location& location) {
  return out << location.to_string();
}
std::ostream& operator<<(std::ostream& out, const Diagnostic& diagnostic) {
  return out << diagnostic.to_string();
}
std::ostream& operator<<(std::ostream& out, const QualifiedName& name) { return out << name.str(); }

std::ostream& operator<<(std::ostream& out, DType dtype) { return out << to_string(dtype); }
std::ostream& operator<<(std::ostream& out, const DTypeSet& dtypes) {
  return out << dtypes.to_string();
}
std::ostream& operator<<(std::ostream& out, const Dim& dim) { return out << dim.to_string(); }
std::ostream& operator<<(std::ostream& out, const Type& type) { return out << type.to_string(); }
std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << to_string(shape); }
std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  return out << to_string(Attribute(tensor));
}

std::ostream& operator<<(std::ostream& out, const Attribute& attribute) {
  return out << to_string(attribute);
}
std::ostream& operator<<(std::ostream& out, const OpKind& kind) { return out << kind.short_name(); }

std::ostream& operator<<(std::ostream& out, const AnyAttributes& attributes) {
  out << attributes.kind() << '(';
  const char* separator = "";
  for (const auto& [name, value] : attributes.list_changed())
    out << std::exchange(separator, ", ") << name << '=' << value;
  return out << ')';
}

std::ostream& operator<<(std::ostream& out, const Value& value) {
  return out << describe(&value) << ": " << value.type();
}
std::ostream& operator<<(std::ostream& out, const Op& op) { return out << to_string(&op); }
std::ostream& operator<<(std::ostream& out, const Graph& graph) { return out << to_string(graph); }

}  // namespace coco
