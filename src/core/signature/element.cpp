#include "core/signature/element.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace brcc::signature {
namespace {

std::uint32_t roundUp(std::uint32_t bytes, std::uint32_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

/// The subscripts of the n-th element of an array.
std::string subscriptsOf(std::uint32_t n, const Extents& extents) {
  std::string text;
  for (auto extent = extents.rbegin(); extent != extents.rend(); ++extent) {
    text.insert(0, fmt::format("[{}]", n % *extent));
    n /= *extent;
  }
  return text;
}

void addLeaves(const Member& member, std::vector<Leaf>& leaves) {
  for (std::uint32_t n = 0; n < countOf(member.extents); ++n) {
    const std::string path = fmt::format(".{}{}", member.name, subscriptsOf(n, member.extents));
    const std::uint32_t offset = member.offset + n * member.element.bytes;
    for (const Leaf& leaf : member.element.leaves)
      leaves.push_back({leaf.type, path + leaf.path, offset + leaf.offset});
  }
}

}  // namespace

std::string_view Numeric::componentName() const {
  return encoding == Encoding::Plain ? nameOf(scalar) : encoding == Encoding::Fixed ? "fixed" : "shortfixed";
}

std::string Numeric::name() const {
  if (isLong(scalar) && width == 1) {
    if (isInt64) return isSigned(scalar) ? "int64_t" : "uint64_t";
    return isSigned(scalar) ? "long long" : "unsigned long long";
  }
  return width == 1 ? std::string(componentName()) : fmt::format("{}{}", componentName(), width);
}

std::uint32_t Numeric::componentBytes() const {
  return encoding == Encoding::Plain ? (bitsOf(scalar) + 7) / 8 : encoding == Encoding::Fixed ? 1 : 2;
}

std::uint32_t countOf(const Extents& extents) {
  return std::accumulate(extents.begin(), extents.end(), 1U, std::multiplies());
}

std::string bracketsOf(const Extents& extents) {
  std::string text;
  for (const std::uint32_t extent : extents) text += extent != 0 ? fmt::format("[{}]", extent) : "[]";
  return text;
}

Element Element::of(Numeric type) {
  if (type.isWide()) {
    std::vector<Member> components;
    for (const char letter : std::string_view("xyzw", type.width)) components.push_back({{letter}, of({type.scalar})});
    Element vector = ofStruct(type.name(), std::move(components));
    vector.wideVector = type;
    return vector;
  }
  return {.name = type.name(), .leaves = {Leaf{type}}, .bytes = type.bytes(), .alignment = type.componentBytes()};
}

Element Element::ofStruct(std::string name, std::vector<Member> members, std::uint32_t packing) {
  Element whole{std::move(name), std::move(members)};
  for (Member& member : whole.members) {
    const std::uint32_t natural = member.element.alignment;
    const std::uint32_t alignment = packing != 0 ? std::min(natural, packing) : natural;
    member.offset = roundUp(whole.bytes, alignment);
    whole.bytes = member.offset + countOf(member.extents) * member.element.bytes;
    whole.alignment = std::max(whole.alignment, alignment);
    addLeaves(member, whole.leaves);
  }
  whole.bytes = roundUp(whole.bytes, whole.alignment);
  return whole;
}

bool Element::isFlat() const {
  std::vector<Member> flattened;
  flattened.reserve(leaves.size());
  for (const Leaf& leaf : leaves) flattened.push_back({leaf.path, of(leaf.type)});
  const Element flat = ofStruct(name, std::move(flattened));
  return flat.bytes == bytes && std::ranges::equal(flat.leaves, leaves, {}, &Leaf::offset, &Leaf::offset);
}

}  // namespace brcc::signature
