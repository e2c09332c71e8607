#include "tools/brook-il/data.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>
#include <system_error>

#include "core/system/system.h"
#include "tools/brook-il/commands.h"

namespace brcc::tool {

struct ScalarType {
  std::string_view name;
  device::Channel channel;
  unsigned bytes;
  bool (*parse)(std::string_view word, char* target);
  std::string (*print)(const char* source);
};

namespace {

using device::Channel;

template <class T>
bool parseWhole(std::string_view word, T& value, auto... base) {
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, base...);
  return error == std::errc() && end == word.data() + word.size();
}

/// A hexadecimal number gives the bits themselves.
template <class T>
bool parseScalar(std::string_view word, char* target) {
  if (word.starts_with("0x")) {
    std::uint64_t bits = 0;
    if (!parseWhole(word.substr(2), bits, 16) || bits >> (8 * sizeof(T) - 1) > 1) return false;
    std::memcpy(target, &bits, sizeof(T));
    return true;
  }
  T value{};
  if (!parseWhole(word.substr(word.starts_with('+') ? 1 : 0), value)) return false;
  std::memcpy(target, &value, sizeof value);
  return true;
}

template <class T>
std::string printScalar(const char* source) {
  T value;
  std::memcpy(&value, source, sizeof value);
  return fmt::format("{}", +value);
}

template <class T>
constexpr ScalarType scalarType(std::string_view name, Channel channel = Channel::Word) {
  return {name, channel, sizeof(T), parseScalar<T>, printScalar<T>};
}

constexpr ScalarType scalarTypes[] = {
    scalarType<float>("float"),
    scalarType<double>("double"),
    scalarType<std::int32_t>("int"),
    scalarType<std::uint32_t>("uint"),
    scalarType<std::int16_t>("short", Channel::Int16),
    scalarType<std::uint16_t>("ushort", Channel::UInt16),
    scalarType<std::int8_t>("char", Channel::Int8),
    scalarType<std::uint8_t>("uchar", Channel::UInt8),
};

/// Removes the separator and what follows it from `text`, and returns the latter.
std::optional<std::string_view> cutAfter(std::string_view& text, char separator) {
  const std::size_t position = text.find(separator);
  if (position == std::string_view::npos) return std::nullopt;
  const std::string_view tail = text.substr(position + 1);
  text = text.substr(0, position);
  return tail;
}

}  // namespace

Size Size::parse(std::string_view text) {
  std::string_view width = text;
  const std::string_view height = cutAfter(width, 'x').value_or("1");
  Size size;
  if (!parseWhole(width, size.width) || !parseWhole(height, size.height) || size.count() == 0 ||
      size.count() > INT32_MAX)
    throw std::runtime_error(fmt::format("'{}' is not a size such as 64 or 8x8, of fewer than 2^31 elements", text));
  return size;
}

Data::Data(std::string_view description) {
  const std::optional<std::string_view> values = cutAfter(description, ':');
  if (const std::optional<std::string_view> size = cutAfter(description, '@')) size_ = Size::parse(*size);
  std::string_view name = description;
  if (!name.empty() && name.back() >= '1' && name.back() <= '4') {
    lanes_ = name.back() - '0';
    name.remove_suffix(1);
  }
  scalar_ = std::ranges::find(scalarTypes, name, &ScalarType::name);
  if (scalar_ == std::end(scalarTypes) || scalar_->bytes * lanes_ > 16)
    throw std::runtime_error(fmt::format("'{}' is not a type such as float4, int or double2", description));
  if (values) parseValues(*values);
}

device::Format Data::format() const {
  return {scalar_->channel, static_cast<std::uint8_t>(scalar_->bytes == 8 ? 2 * lanes_ : lanes_)};
}

void Data::parseValues(std::string_view text) {
  constexpr std::string_view separators = " \t\r\n,";
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  bytes_.clear();
  for (std::size_t start = 0; (start = text.find_first_not_of(separators, start)) != std::string_view::npos;) {
    const std::string_view word = text.substr(start, text.find_first_of(separators, start) - start);
    char value[8];
    if (!scalar_->parse(word, value))
      throw std::runtime_error(fmt::format("'{:.40}' is not a value of type {}", word, scalar_->name));
    bytes_.append(value, scalar_->bytes);
    start += word.size();
  }
}

void Data::load(std::string_view path) {
  bytes_ = readFile(path);
  if (!path.ends_with(".bin")) parseValues(std::string(bytes_));
  if (bytes_.empty()) throw std::runtime_error(fmt::format("'{}' holds no values", path));
}

void Data::save(std::string_view path) const {
  std::ofstream file(system::pathOf(path), std::ios::binary);
  file << (path.ends_with(".bin") ? bytes_ : text()) << std::flush;
  if (!file) throw std::system_error(errno, std::generic_category(), fmt::format("cannot write '{}'", path));
}

void Data::complete(std::string_view name) {
  const std::size_t elementBytes = format().bytes();
  if (size_.width == 0) size_.width = (bytes_.size() + elementBytes - 1) / elementBytes;
  if (size_.width == 0) throw std::runtime_error(fmt::format("{} needs a size or values", name));
  if (bytes_.empty()) bytes_.resize(size_.count() * elementBytes);
  if (bytes_.size() != size_.count() * elementBytes)
    throw std::runtime_error(fmt::format("{} needs {} values, but has {:g}", name, size_.count() * lanes_,
                                         static_cast<double>(bytes_.size()) / scalar_->bytes));
}

std::string Data::text() const {
  std::string text;
  for (std::size_t scalar = 1; scalar * scalar_->bytes <= bytes_.size(); ++scalar) {
    text += scalar_->print(&bytes_[(scalar - 1) * scalar_->bytes]);
    text += scalar % lanes_ != 0 ? ',' : scalar / lanes_ % size_.width != 0 ? ' ' : '\n';
  }
  return text;
}

}  // namespace brcc::tool
