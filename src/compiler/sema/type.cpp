#include "compiler/sema/type.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>

#include "core/signature/element.h"

namespace brcc::sema {
namespace {

using signature::scalarNames;

void addLeaves(const Type& type, const std::string& path, std::vector<Leaf>& leaves) {
  if (type.isStruct()) {
    for (const Field& field : type.record->fields)
      addLeaves(field.type, fmt::format("{}.{}", path, field.name), leaves);
  } else if (type.isArray()) {
    for (std::uint32_t i = 0; i < type.length; ++i) addLeaves(*type.element, fmt::format("{}[{}]", path, i), leaves);
  } else {
    leaves.push_back({type, path});
  }
}

std::string dimensionsOf(const Type& type) {
  if (!type.isArray()) return {};
  return (type.length != 0 ? fmt::format("[{}]", type.length) : "[]") + dimensionsOf(*type.element);
}

}  // namespace

std::uint64_t Type::leafCount() const {
  return isStruct() ? record->leafCount : isArray() ? length * element->leafCount() : 1;
}

std::uint32_t Type::wordCount() const {
  if (isNumeric()) return scalar == Scalar::Double ? 2 * width : width;
  return isStruct() ? record->wordCount : isArray() ? length * element->wordCount() : 0;
}

bool Type::containsArray() const { return isArray() || (isStruct() && record->containsArray); }

bool Type::operator==(const Type& other) const {
  if (kind != other.kind) return false;
  if (isArray()) return length == other.length && *element == *other.element;
  return isNumeric() ? scalar == other.scalar && width == other.width : record == other.record;
}

std::vector<Leaf> leavesOf(const Type& type) {
  std::vector<Leaf> leaves;
  addLeaves(type, {}, leaves);
  return leaves;
}

std::optional<Type> builtinType(std::string_view words) {
  if (words == "void") return Type::none();
  llvm::StringRef rest = words;
  const bool isUnsigned = rest.consume_front("unsigned");
  const bool hasSign = isUnsigned || rest.consume_front("signed");
  rest = rest.ltrim();
  if (rest == "short int") rest = "short";
  if (rest.empty()) rest = "int";
  unsigned width = 1;
  if (rest.back() >= '2' && rest.back() <= '4') {
    width = rest.back() - '0';
    rest = rest.drop_back();
  }
  const auto* found = std::ranges::find(scalarNames, std::string_view(rest));
  if (found == scalarNames.end()) return std::nullopt;
  const auto rank = found - scalarNames.begin();
  if (hasSign && !isSigned(static_cast<Scalar>(rank))) return std::nullopt;
  Type type = Type::of(static_cast<Scalar>(rank + isUnsigned), width);
  if (hasSign) type.alias = words;
  return type.wordCount() <= 4 ? std::optional(type) : std::nullopt;
}

std::string plainName(const Type& type) {
  switch (type.kind) {
    case Type::Kind::Error: return "<error>";
    case Type::Kind::Void: return "void";
    case Type::Kind::Struct: return type.record->name.empty() ? "struct" : std::string(type.record->name);
    case Type::Kind::Array: return plainName(type.innermost()) + dimensionsOf(type);
    case Type::Kind::Numeric: break;
  }
  return signature::Numeric{type.scalar, type.width}.name();
}

std::string spell(const Type& type) {
  if (!type.alias.empty()) return std::string(type.alias);
  return type.isArray() ? spell(type.innermost()) + dimensionsOf(type) : plainName(type);
}

}  // namespace brcc::sema
