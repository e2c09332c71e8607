#include "compiler/syntax/doc_comment.h"

#include <llvm/ADT/StringRef.h>

namespace brcc::syntax {
namespace {

using llvm::StringRef;

constexpr StringRef blanks = " \t\r";

/// Removes the last line from `text`, and gives it without the blanks around it.
StringRef takeLastLine(StringRef& text) {
  const std::size_t start = text.rfind('\n') + 1;
  const StringRef line = text.substr(start);
  text = text.take_front(start).drop_back(start != 0);
  return line.trim(blanks);
}

void prepend(std::string& comment, StringRef line) {
  line.consume_front(" ");
  comment.insert(0, line.rtrim(blanks).str() + '\n');
}

}  // namespace

std::string commentAbove(const Item& item, const SourceManager& sources) {
  const Location start = sources.inFile(item.range()).begin;
  const SourceFile& file = sources.fileOf(start);
  StringRef before = file.slice({file.base, start});
  before.consume_front("\xEF\xBB\xBF");
  if (!takeLastLine(before).empty()) return {};

  std::string comment;
  if (before.rtrim(blanks).ends_with("*/")) {
    auto [code, block] = before.rtrim(blanks).drop_back(2).rsplit("/*");
    if (!takeLastLine(code).empty()) return {};
    while (!block.empty()) prepend(comment, takeLastLine(block).trim('*'));
  } else {
    for (StringRef line = takeLastLine(before); line.starts_with("//"); line = takeLastLine(before))
      prepend(comment, line.ltrim('/'));
  }
  return StringRef(comment).trim().str();
}

}  // namespace brcc::syntax
