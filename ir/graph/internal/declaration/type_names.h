// What the compiler's own spelling of a type or an enumerator tells, at compile time.
#ifndef COCO_IR_GRAPH_INTERNAL_DECLARATION_TYPE_NAMES_H_
#define COCO_IR_GRAPH_INTERNAL_DECLARATION_TYPE_NAMES_H_

#include <cstdint>
#include <type_traits>
#include <utility>

namespace coco::internal {

// Not string_view::find, which GCC cannot evaluate at compile time under -fsanitize=undefined.
constexpr bool contains_text(const char* text, const char* part) {
  for (; *text != '\0'; ++text) {
    int i = 0;
    while (part[i] != '\0' && part[i] == text[i]) ++i;
    if (part[i] == '\0') return true;
  }
  return false;
}

// A hash of the qualified name of the op type T and of the name that it declares, or 0 if other
// source files could give that name to another type.
template <class T>
constexpr uint64_t type_id() {
  uint64_t hash = 0xCBF29CE484222325;
  const auto mix = [&](char next) { hash = (hash ^ static_cast<uint8_t>(next)) * 0x100000001B3; };
  const char* name = __PRETTY_FUNCTION__;
  while (*name != '=') ++name;  // As in "... [with T = acme::Swish]".
  for (; *name != ';' && name[1] != '\0'; ++name) {
    if (*name == '(' || *name == '{') return 0;  // Anonymous, local or a lambda.
    mix(*name);
  }
  // A template's arguments can be spelled alike and still differ.
  for (name = T::kName; *name != '\0'; ++name) mix(*name);
  return hash | 1;  // No address is odd.
}

// A value that is no enumerator is spelled as a number, after a cast.
template <auto Value>
constexpr bool is_spelled_by_name() {
  const char* end = __PRETTY_FUNCTION__;
  while (*end != '\0') ++end;
  const char* last = end - 2;
  while (*last >= '0' && *last <= '9') --last;
  return *last != ')' && *last != ' ' && *last != '-';
}

template <class Enum, int Number, class = void>
inline constexpr bool kIsEnumerator = false;
template <class Enum, int Number>
inline constexpr bool
    kIsEnumerator<Enum, Number, std::enable_if_t<is_spelled_by_name<static_cast<Enum>(Number)>()>> =
        true;

// How many of the numbers from `First` on are enumerators.
template <class Enum, int First, int... Offsets>
constexpr int count_enumerators(std::integer_sequence<int, Offsets...> /*offsets*/) {
  return (0 + ... + kIsEnumerator<Enum, First + Offsets>);
}

}  // namespace coco::internal

#endif  // COCO_IR_GRAPH_INTERNAL_DECLARATION_TYPE_NAMES_H_
