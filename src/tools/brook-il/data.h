// The values that a user binds to a shader, and their forms as text.
#pragma once

#include <string>
#include <string_view>

#include "runtime/device/device.h"

namespace brcc::tool {

struct Size {
  std::uint32_t width = 0, height = 1;

  /// From "8" or "8x2".
  static Size parse(std::string_view text);
  std::size_t count() const { return std::size_t{width} * height; }
};

struct ScalarType;

class Data {
public:
  /// From TYPE[@WIDTH[xHEIGHT]][:VALUE,...].
  explicit Data(std::string_view description);

  /// These replace the values. A file whose name ends in .bin holds packed elements; any other holds text.
  void load(std::string_view path);
  void save(std::string_view path) const;

  /// Takes the size from the values if none was given, or zeros for the values if none were; they must then agree.
  void complete(std::string_view name);

  /// A line for each row.
  std::string text() const;

  device::Format format() const;
  Size size() const { return size_; }
  std::string& bytes() { return bytes_; }

private:
  void parseValues(std::string_view text);

  const ScalarType* scalar_ = nullptr;
  unsigned lanes_ = 1;
  Size size_;
  std::string bytes_;
};

}  // namespace brcc::tool
