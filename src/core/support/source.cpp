#include "core/support/source.h"

#include <algorithm>

namespace brcc {
namespace {

/// Counts from 1.
std::uint32_t physicalLine(const SourceFile& file, std::uint32_t offset) {
  if (file.lineStarts.empty()) {
    const std::string& text = file.text;
    file.lineStarts.push_back(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    for (std::uint32_t i = 0; i < text.size(); ++i) {
      if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) file.lineStarts.push_back(i + 1);
    }
  }
  return std::upper_bound(file.lineStarts.begin() + 1, file.lineStarts.end(), offset) - file.lineStarts.begin();
}

}  // namespace

const SourceFile& SourceManager::addFile(std::string name, std::string text, Range includedBy) {
  const Location base = files_.empty() ? 1 : files_.back().whole().end + 1;
  return files_.emplace_back(SourceFile{std::move(name), std::move(text), base, includedBy});
}

void SourceManager::renumber(Location directive, std::uint32_t line, std::string name) {
  SourceFile& file = files_[indexOfFile(directive)];
  file.lineDirectives.push_back({physicalLine(file, directive - file.base) + 1, line, std::move(name)});
}

std::uint32_t SourceManager::addExpansion(std::string_view macro, Range use) {
  expansions_.push_back({macro, use, inFile(use)});
  return static_cast<std::uint32_t>(expansions_.size() - 1);
}

Range SourceManager::expand(Range spelling, std::uint32_t expansion) {
  const Location location = macroBit | static_cast<Location>(macroTokens_.size());
  macroTokens_.push_back({spelling, expansion});
  return {location, location};
}

Range SourceManager::inFile(Range range) const {
  return {isInMacro(range.begin) ? expansionOf(range.begin).fileUse.begin : range.begin,
          isInMacro(range.end) ? expansionOf(range.end).fileUse.end : range.end};
}

std::size_t SourceManager::indexOfFile(Location location) const {
  const Location begin = inFile({location, 0}).begin;
  return std::ranges::upper_bound(files_, begin, {}, &SourceFile::base) - files_.begin() - 1;
}

Position SourceManager::position(Location location) const {
  const SourceFile& file = fileOf(location);
  const std::uint32_t offset = inFile({location, 0}).begin - file.base;
  const std::uint32_t line = physicalLine(file, offset);
  const std::uint32_t start = std::min(offset, file.lineStarts[line - 1]);
  const std::size_t end = line < file.lineStarts.size() ? file.lineStarts[line] : file.text.size();
  std::string_view text = std::string_view(file.text).substr(start, end - start);
  while (text.ends_with('\n') || text.ends_with('\r')) text.remove_suffix(1);

  const auto after = std::ranges::upper_bound(file.lineDirectives, line, {}, &SourceFile::LineDirective::physicalLine);
  if (after == file.lineDirectives.begin()) return {file.name, line, offset - start + 1, text};
  return {after[-1].name, after[-1].line + (line - after[-1].physicalLine), offset - start + 1, text};
}

}  // namespace brcc
