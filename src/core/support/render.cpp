#include "core/support/render.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/support/limits.h"

namespace brcc {
namespace {

constexpr std::size_t maxContext = 120;  ///< Bytes of a long line to show on each side of the caret.
constexpr std::size_t maxChain = 6;      ///< Macro expansions or includes to list.

bool isContinuationByte(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

/// Source text must not be able to drive the terminal.
std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; }, '?');
  return result;
}

class Renderer {
public:
  Renderer(const SourceManager& sources, Presentation presentation) : sources_(sources), presentation_(presentation) {}

  void diagnostic(const Diagnostic& diagnostic) {
    includeChain(diagnostic.range.begin);
    message(diagnostic.range, diagnostic.isError ? paint("1;31", "error:") : paint("1;35", "warning:"),
            paint("1", printable(diagnostic.message)) + fmt::format(" [{}]", info(diagnostic.id).name));
    macroChain(diagnostic.range);
    for (const Diagnostic::Note& note : diagnostic.notes) this->note(note.range, note.message);
  }

  std::string text;

private:
  std::string paint(std::string_view code, std::string_view words) const {
    return presentation_.hasColour ? fmt::format("\x1B[{}m{}\x1B[0m", code, words) : std::string(words);
  }

  std::string place(std::string_view file, std::uint32_t line, std::optional<std::uint32_t> column = {}) const {
    const bool isMsvc = presentation_.positions == PositionForm::Msvc;
    const std::string numbers =
        column ? fmt::format("{}{}{}", line, isMsvc ? ',' : ':', *column) : std::to_string(line);
    return isMsvc ? fmt::format("{}({}):", printable(file), numbers) : fmt::format("{}:{}:", printable(file), numbers);
  }

  void note(Range range, std::string_view words) { message(range, paint("1;36", "note:"), printable(words)); }

  void includeChain(Location location) {
    std::string chain;
    for (std::size_t i = 0; i < maxChain && (location = sources_.fileOf(location).includedBy.begin) != 0; ++i) {
      const Position position = sources_.position(location);
      chain.insert(0, fmt::format("In file included from {}\n", place(position.file, position.line)));
    }
    text += chain;
  }

  void macroChain(Range range) {
    std::vector<Location> chain;
    for (Location at = range.begin; SourceManager::isInMacro(at); at = sources_.expansionOf(at).use.begin) {
      chain.push_back(at);
    }
    for (std::size_t i = std::min(chain.size(), maxChain); i-- > 0;) {
      note(sources_.spellingOf(chain[i]),
           fmt::format("expanded from macro '{}'", sources_.expansionOf(chain[i]).macro));
    }
  }

  void message(Range range, std::string_view label, std::string_view words) {
    range = sources_.inFile(range);
    const Position position = sources_.position(range.begin);
    const std::string where = place(position.file, position.line, position.column);
    text += fmt::format("{} {} {}\n", paint("1", where), label, words);

    const std::size_t caret = std::min<std::size_t>(position.column - 1, position.lineText.size());
    const std::size_t first = caret - std::min(caret, maxContext);
    const std::string_view before = position.lineText.substr(first, caret - first);
    const std::string_view after = position.lineText.substr(caret, maxContext);
    std::string indent;
    for (const char c : before) {
      if (!isContinuationByte(c)) indent += c == '\t' ? '\t' : ' ';
    }
    const std::string_view marked = after.substr(0, range.end > range.begin ? range.end - range.begin : 1);
    const std::size_t width = marked.size() - std::ranges::count_if(marked, isContinuationByte);
    text += fmt::format("{:5} | {}{}\n      | {}{}\n", position.line, printable(before), printable(after), indent,
                        paint("1;32", "^" + std::string(std::max<std::size_t>(width, 1) - 1, '~')));
  }

  const SourceManager& sources_;
  Presentation presentation_;
};

}  // namespace

std::vector<const Diagnostic*> inSourceOrder(const Diagnostics& diagnostics, const SourceManager& sources) {
  std::vector<const Diagnostic*> sorted;
  for (const Diagnostic& diagnostic : diagnostics.all()) sorted.push_back(&diagnostic);
  std::ranges::stable_sort(sorted, {}, [&](const Diagnostic* diagnostic) {
    // An included file stands where its directive does.
    std::vector<Location> path;
    for (Location at = sources.inFile(diagnostic->range).begin; at != 0; at = sources.fileOf(at).includedBy.begin)
      path.insert(path.begin(), at);
    return path;
  });
  return sorted;
}

std::string render(const Diagnostics& diagnostics, const SourceManager& sources, Presentation presentation) {
  Renderer renderer(sources, presentation);
  for (const Diagnostic* diagnostic : inSourceOrder(diagnostics, sources)) renderer.diagnostic(*diagnostic);
  if (diagnostics.errorCount() >= limits::errors) renderer.text += "brcc: stopping after too many errors\n";
  return std::move(renderer.text);
}

}  // namespace brcc
