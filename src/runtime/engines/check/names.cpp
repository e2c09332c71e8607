#include "runtime/engines/check/names.h"

#include <fmt/format.h>

#include <charconv>

namespace brcc::check {
namespace {

/// The number after each `[` or `.` that has one, and 0 for each `[]`.
std::vector<std::uint32_t> numbersIn(std::string_view text) {
  std::vector<std::uint32_t> numbers;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '[' && text[i] != '.') continue;
    std::uint32_t number = 0;
    const bool hasNumber = std::from_chars(text.data() + i + 1, text.data() + text.size(), number).ec == std::errc();
    if (hasNumber || text[i] == '[') numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

Names::Names(const il::Program& program) : slices_(program.ldsDwordsPerThread != 0 ? program.threadsPerGroup : 1) {
  for (const std::string& row : program.comments)
    if (row.starts_with("  ")) readRow(std::string_view(row).substr(2));
  for (const il::Array& array : program.indexedTemps) {
    const std::string slot = fmt::format("x{}", array.number);
    arrays_.try_emplace(slot, Array{slot, {array.size}}).first->second.size = array.size;
  }
}

/// Such as `i2       float4 bodies[], resource 2`.
void Names::readRow(std::string_view row) {
  const std::string slot(row.substr(0, row.find(' ')));
  const std::string_view meaning = row.substr(slot.size(), row.find_first_of(",:") - slot.size());
  const std::size_t end = std::min(meaning.find_first_of("[<"), meaning.size());
  const std::size_t start = meaning.substr(0, end).rfind(' ') + 1;
  Array array{std::string(meaning.substr(start, end - start)), numbersIn(meaning.substr(end))};
  const std::vector<std::uint32_t> numbers = numbersIn(slot);
  if (slot.starts_with("lds[") && numbers.size() == 2 && numbers[0] <= numbers[1]) {
    array.size = numbers[1] - numbers[0] + 1;
    shared_[numbers[0]] = std::move(array);
  } else if (meaning.find(" pitch of ") != std::string_view::npos && slot.starts_with("cb") && numbers.size() == 1) {
    pitches_[array.name] = {std::strtoul(slot.c_str() + 2, nullptr, 10), numbers[0]};
  } else {
    if (slot.starts_with("g[")) scattersInGlobal_ = std::max(numbers[0], 1U);
    arrays_[slot] = std::move(array);
  }
}

std::string Names::Array::element(std::int64_t index) const {
  std::string inner;
  for (std::size_t axis = extents.size(); axis-- > 1 && index >= 0;) {
    if (extents[axis] == 0) return fmt::format("element {} of {}", index, name);
    inner.insert(0, fmt::format("[{}]", index % extents[axis]));
    index /= extents[axis];
  }
  return fmt::format("{}[{}]{}", name, index, inner);
}

std::string Names::of(const std::string& slot) const {
  const auto array = arrays_.find(slot);
  return array != arrays_.end() ? array->second.name : slot;
}

std::string Names::scatterElement(const std::string& memory, std::uint32_t index, const device::Launch& launch) const {
  const std::uint32_t sharing = memory == "g" ? scattersInGlobal_ : 1;
  const auto known = arrays_.find(memory != "g"  ? memory
                                  : sharing == 1 ? "g[]"
                                                 : fmt::format("g[{}i+{}]", sharing, index % sharing));
  if (known == arrays_.end()) return Array{memory}.element(static_cast<std::int32_t>(index));
  Array array = known->second;
  // A shader puts the last index that there is in place of one that is outside a row, or that would overflow.
  const bool isReplaced = array.extents.size() > 1 && index == UINT32_MAX;
  if (isReplaced || (sharing != 1 && index / sharing == INT32_MAX / sharing)) return "an element of " + array.name;
  if (const auto pitch = pitches_.find(array.name); pitch != pitches_.end() && array.extents.size() == 2) {
    const auto [buffer, slot] = pitch->second;
    if (buffer < launch.constants.size() && slot < launch.constants[buffer].size())
      array.extents[1] = launch.constants[buffer][slot][0];
  }
  return array.element(static_cast<std::int32_t>(index / sharing));
}

std::string Names::localElement(std::uint32_t array, std::uint32_t slot) const {
  const Array& known = arrays_.at(fmt::format("x{}", array));
  if (known.extents.empty()) return fmt::format("an array in {}", known.name);
  std::int64_t elements = 1;
  for (const std::uint32_t extent : known.extents) elements = std::min<std::int64_t>(elements * extent, known.size);
  return known.element(static_cast<std::int32_t>(slot) * elements / known.size);
}

std::string Names::sharedElement(std::optional<std::uint32_t> owner, std::uint32_t word) const {
  auto after = shared_.upper_bound(static_cast<std::int32_t>(word) < 0 ? 0 : word);
  if (after == shared_.begin())
    return owner ? fmt::format("dword {} of thread {}", word, *owner) : fmt::format("dword {}", word);
  const auto& [first, array] = *--after;
  if (array.extents.empty()) return array.name;
  std::int64_t elements = 1;
  for (const std::uint32_t extent : array.extents) elements = std::min<std::int64_t>(elements * extent, INT32_MAX);
  const std::int64_t wordsInElement =
      std::max<std::int64_t>(array.size * slices_ / std::max<std::int64_t>(elements, 1), 1);
  // An index below 0 has wrapped round by the time that it is divided into a thread and an offset.
  const std::int64_t inSlice = static_cast<std::int32_t>(word - first) / wordsInElement;
  return array.element(static_cast<std::int32_t>(owner.value_or(0) * (array.size / wordsInElement) + inSlice));
}

}  // namespace brcc::check
