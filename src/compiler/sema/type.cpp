#include "compiler/sema/type.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <set>

#include "compiler/syntax/words.h"

namespace brcc::sema {
namespace {

using signature::scalarNames;

std::string dimensionsOf(const Type& type) {
  if (!type.isArray()) return {};
  return (type.length != 0 ? fmt::format("[{}]", type.length) : "[]") + dimensionsOf(*type.element);
}

}  // namespace

std::uint64_t Type::leafCount() const {
  return isStruct() ? record->leafCount : isArray() ? length * element->leafCount() : isWide() ? width : 1;
}

std::uint32_t Type::wordCount() const {
  if (isNumeric()) return width * wordsOf(scalar);
  return isStruct() ? record->wordCount : isArray() ? length * element->wordCount() : 0;
}

const Type* Type::onlyArray() const {
  return isStruct() && record->fields.size() == 1 && record->fields[0].type.isArray() ? &record->fields[0].type
                                                                                      : nullptr;
}

bool Type::containsArray() const { return isArray() || (isStruct() && record->containsArray); }

bool Type::operator==(const Type& other) const {
  if (kind != other.kind) return false;
  if (isArray()) return length == other.length && *element == *other.element;
  return isNumeric() ? scalar == other.scalar && width == other.width : record == other.record;
}

std::optional<Type> builtinType(std::string_view words) {
  if (words == "void") return Type::none();
  // As in C, the words come in any order.
  const auto split = llvm::split(words, ' ');
  std::multiset<llvm::StringRef> sorted(split.begin(), split.end());
  const bool isUnsigned = !sorted.extract("unsigned").empty();
  const bool hasSign = isUnsigned || !sorted.extract("signed").empty();
  const std::string others = llvm::join(sorted, " ");
  llvm::StringRef rest = others;
  if (rest == "int short") rest = "short";
  if (rest.empty()) rest = "int";
  if (rest == "long long" || rest == "int long long")
    return Type::of(isUnsigned ? Scalar::ULongLong : Scalar::LongLong);
  unsigned width = 1;
  if (rest.back() >= '2' && rest.back() <= '4') {
    width = rest.back() - '0';
    rest = rest.drop_back();
  }
  const auto* found = std::ranges::find(scalarNames, std::string_view(rest));
  if (found == scalarNames.end()) return std::nullopt;
  const auto rank = found - scalarNames.begin();
  if (isLong(static_cast<Scalar>(rank)) || (hasSign && !isSigned(static_cast<Scalar>(rank)))) return std::nullopt;
  Type type = Type::of(static_cast<Scalar>(rank + isUnsigned), width);
  if (hasSign) type.alias = words;
  return type;
}

std::optional<Type> unreservedType(std::string_view word) {
  if (word.empty()) return std::nullopt;
  Type type = Type::of(Scalar::Float, llvm::isDigit(word.back()) ? word.back() - '0' : 1);
  type.alias = word;
  if (syntax::isReducedPrecisionType(word)) {
    type.encoding = word.starts_with("half")    ? Encoding::Plain
                    : word.starts_with("fixed") ? Encoding::Fixed
                                                : Encoding::ShortFixed;
    return type;
  }
  const bool isExact = syntax::isExactWidthType(word);
  if (!isExact && !syntax::isLongVectorType(word)) return std::nullopt;
  const Scalar signedType = word.ends_with("8_t")    ? Scalar::Char
                            : word.ends_with("16_t") ? Scalar::Short
                            : word.ends_with("32_t") ? Scalar::Int
                                                     : Scalar::LongLong;
  type.scalar = static_cast<Scalar>(static_cast<int>(signedType) + word.starts_with('u'));
  type.isInt64 = isExact && isLong(type.scalar);
  return type;
}

signature::Extents extentsOf(const Type& type) {
  signature::Extents extents;
  for (const Type* level = &type; level->isArray(); level = level->element) extents.push_back(level->length);
  return extents;
}

signature::Element elementOf(const Type& declared) {
  const Type& type = declared.innermost();
  if (!type.isStruct()) return signature::Element::of({type.scalar, type.width, type.encoding, type.isInt64});
  std::vector<signature::Member> members;
  members.reserve(type.record->fields.size());
  for (const Field& field : type.record->fields)
    members.push_back({std::string(field.name), elementOf(field.type), extentsOf(field.type)});
  return signature::Element::ofStruct(plainName(type), std::move(members), type.record->packing);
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

std::string declarationOf(const Type& type, std::string_view name) {
  return fmt::format("{} {}{}", plainName(type.innermost()), name, dimensionsOf(type));
}

std::string spell(const Type& type) {
  if (!type.alias.empty()) return std::string(type.alias);
  return type.isArray() ? spell(type.innermost()) + dimensionsOf(type) : plainName(type);
}

}  // namespace brcc::sema
