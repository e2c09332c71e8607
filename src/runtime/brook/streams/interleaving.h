// Between an array of structs, as the host has it, and an array for each field, as a storage has them.
#pragma once

#include <optional>
#include <span>

#include "runtime/brook/streams/byte_shuffle.h"
#include "runtime/brook/streams/element_type.h"

namespace brcc::runtime {

class Interleaving {
public:
  enum class Direction : std::uint8_t { Split, Join };

  /// `count` is about how many elements will be moved, which decides whether tables are worth making.
  Interleaving(const ElementType& type, Direction direction, std::size_t count);

  /// `arrays` has the structs, and then each field. Only one side is changed, and never the padding of a struct.
  void run(std::span<std::byte* const> arrays, std::size_t count) const;

private:
  void planShuffle();
  void copyEach(std::span<std::byte* const> arrays, std::size_t begin, std::size_t end) const;
  std::size_t elementBytes(std::size_t array) const;

  const ElementType& type_;
  Direction direction_;
  std::size_t blockLength_ = 0;  ///< The fewest elements that are whole vectors in every array.
  std::optional<ByteShuffle> shuffle_;
};

}  // namespace brcc::runtime
