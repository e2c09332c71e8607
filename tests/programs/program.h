// A random sequence of host calls, as data. Any subsequence of a thread's steps is a valid program too.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace brcc::programs {

/// A position or a size, x first.
using Point = std::array<int, 4>;
/// Numbers below 128; lanes that the type lacks are 0.
using Element = std::array<int, 4>;
using Elements = std::vector<Element>;

/// The number of each is that of its lanes.
enum class Type : std::uint8_t { Int = 1, UChar2, Float3, Record };

struct Box {
  Point start{}, size{1, 1, 1, 1};

  std::size_t count() const { return std::size_t{1} * size[0] * size[1] * size[2] * size[3]; }
  bool contains(const Point& position) const;
  bool overlaps(const Box& other) const;
  /// With x fastest.
  std::vector<Point> positions() const;
  bool operator==(const Box&) const = default;
};

/// A stream, or a sub-stream of it.
struct View {
  std::size_t stream = 0;
  Box box;
};

/// The transfers, and then the kernels of kernels_of_type.br.
enum class Action : std::uint8_t {
  Read,
  ReadAsync,
  Poke,  ///< The host changes a wrapped array itself.
  Write,
  WriteAsync,
  Peek,  ///< The host looks at one.
  Assign,
  Replace,
  Turn,
  Mix,
  Locate,
  Fan,
  Gather,
  Put,
  Bump,
  PutInGroups,
  Beside,
  Halves,
  Reduce,
  ReduceToLast,
  ReduceToValue
};

struct Step {
  Action action;
  std::vector<View> views;  ///< In the order of the parameters.
  std::optional<Box> domain;
  Point shift{};
  int salt = 0;  ///< A constant, or the seed of the data that is read.
};

/// Where a stream lies in an array of the host's. Several may overlap there.
struct Wrap {
  std::size_t array = 0, offset = 0;
};

/// A stream has elements of its own, unless it wraps an array or is a part of an earlier stream.
struct Declaration {
  Point shape;
  int seed = 0;  ///< Of the data that it is given at the start, in the order of the declarations.
  std::optional<Wrap> wrap;
  std::optional<View> partOf;
};

/// No thread changes an element that another uses, but threads may write parts of one stream, and may write a stream
/// again with the values that it has while others read it.
struct Program {
  Type type = Type::Int;
  unsigned rank;
  bool isCrowded;  ///< It has several threads, and streams that are large enough for `cpu` to put calls off.
  std::vector<Declaration> streams;
  std::vector<std::size_t> arrayLengths;
  std::vector<std::vector<Step>> threads;
};

std::size_t indexOf(const Point& position, const Point& shape);

/// The data that `Read` and `ReadAsync` send, and that streams start with.
Elements elementsFrom(int seed, std::size_t count, Type type);

std::string print(const Program& program);

}  // namespace brcc::programs
