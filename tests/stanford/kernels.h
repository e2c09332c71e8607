// Programs in Stanford's dialect declare their kernels by hand, so these must match the names that are linked.
#pragma once

#include <gmock/gmock.h>

#include <brook/brook.hpp>

void saxpy(float a, brook::stream x, brook::stream y, brook::stream result);
void copy(brook::stream a, brook::stream b);
void copy2(brook::stream a, brook::stream b);
void copy4(brook::stream a, brook::stream b);
void offset(float4 by, brook::stream a, brook::stream b);
void pick(brook::stream index, brook::stream table, brook::stream b);
void whereFrom(brook::stream a, brook::stream position);
void sum(brook::stream a, brook::stream total);
void sum(brook::stream a, float& total);
void compose(brook::stream first, brook::stream second);
void increment(brook::stream a, brook::stream b);
void appendDigit(brook::stream a, brook::stream b);
void repeat(brook::stream count, brook::stream& copies);
void split(brook::stream a, float limit, brook::stream& low, brook::stream& high);
void addBytes(brook::stream a, brook::stream b, brook::stream total);
void widen(brook::stream a, brook::stream wide, brook::stream real);
void narrow(brook::stream a, brook::stream b);
void keepPositive(brook::stream a, brook::stream b);
void multiply(brook::stream a, brook::stream b, brook::stream product);
void nearest(brook::stream a, brook::stream b);
void maskedForces(brook::stream mine, brook::stream others, float count, brook::stream force);
void weightedSums(brook::stream weight, brook::stream values, float count, brook::stream total);

namespace brcc::test {

using testing::ElementsAre;
using Floats = std::vector<float>;

inline constexpr float infinity = std::numeric_limits<float>::infinity();

/// `values` holds the components. Sizes come outermost first; by default there is one dimension.
template <class T = float, class Component = float>
brook::stream filled(const std::vector<Component>& values, std::vector<unsigned> sizes = {}) {
  if (sizes.empty()) sizes = {static_cast<unsigned>(values.size() * sizeof(Component) / sizeof(T))};
  const brook::stream stream(sizes.data(), sizes.size(), brook::getStreamType<T>());
  streamRead(stream, values.data());
  return stream;
}

template <class Component = float>
std::vector<Component> componentsOf(const brook::stream& stream) {
  std::vector<Component> values(std::size_t{stream->getTotalSize()} * stream->getElementSize() / sizeof(Component));
  streamWrite(stream, values.data());
  return values;
}

inline std::vector<unsigned> sizesOf(const brook::stream& stream) {
  return {stream->getExtents(), stream->getExtents() + stream->getDimension()};
}

}  // namespace brcc::test
