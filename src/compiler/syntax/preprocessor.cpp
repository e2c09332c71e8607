#include "compiler/syntax/preprocessor.h"

#include <llvm/Support/Path.h>

#include <algorithm>
#include <unordered_set>

#include "compiler/syntax/condition.h"
#include "compiler/syntax/library.h"
#include "compiler/syntax/literal.h"
#include "compiler/syntax/macros.h"
#include "compiler/syntax/words.h"
#include "core/support/limits.h"

namespace brcc::syntax {
namespace {

class Preprocessor final : public TokenSource {
public:
  Preprocessor(const PreprocessorOptions& options, SourceManager& sources, Diagnostics& diagnostics)
      : options_(options), sources_(sources), diagnostics_(diagnostics), macros_(sources, diagnostics) {}

  Preprocessed run(const std::string& path, FileContents contents) && {
    std::vector<std::vector<Token>> definitions;
    for (const MacroDefinition& macro : options_.macros) {
      const SourceFile& file = sources_.addFile("<command line>", macro.name + " " + macro.value);
      macros_.define(
          restOfLine(definitions.emplace_back(tokenize(file.text, file.base, limits::tokens, sources_)).data()));
    }
    enter(path, std::move(contents), {});
    result_.tokens.reserve(result_.inclusions[0].tokens.size());
    macros_.expand(*this, result_.tokens);
    result_.tokens.push_back(result_.inclusions[0].tokens.back());
    result_.definesNdebug = macros_.isDefined("NDEBUG");
    return std::move(result_);
  }

  Token next() override {
    while (!files_.empty()) {
      const Token* token = files_.back().cursor++;
      if (token->kind == TokenKind::End) {
        leave();
      } else if (token->startsDirective()) {
        const Tokens line = restOfLine(token);
        files_.back().cursor = token + line.size();
        if (line.size() > 1) directive(line);
      } else if (isActive() && token->kind != TokenKind::OpenComment) {
        Token active = *token;
        active.isUnderDirective = !groups_.empty() || hasSeenPack_;
        active.packing = packings_.back();
        return active;
      }
    }
    return {};
  }

private:
  struct OpenFile {
    std::size_t inclusion;
    const Token* cursor;
    std::size_t outerGroups;
  };
  struct Header {
    std::string path;
    FileContents contents;
    bool isBesideParent;
    bool isLibrary = false;
  };
  struct Group {
    Tokens opener;
    bool isActive = false;
    bool isDone = false;  ///< No later branch can be taken.
    bool hasElse = false;
    bool dependsOnHost = false;
  };

  bool isActive() const { return groups_.empty() || groups_.back().isActive; }

  Inclusion& enter(std::string path, FileContents contents, Range directive) {
    const bool isText = contents.text.find('\0') == std::string::npos;
    bytes_ += contents.text.size();
    if (!isText || bytes_ > limits::sourceBytes) contents.text.clear();
    const SourceFile& file = sources_.addFile(std::move(path), std::move(contents.text), directive);
    if (bytes_ > limits::sourceBytes)
      diagnostics_.exceed(file.whole(), "the size of the source in bytes", limits::sourceBytes);
    if (!isText) diagnostics_.report<Diag::NotText>(file.whole());

    std::vector<BackslashComment> comments;
    std::vector<Token> tokens = tokenize(file.text, file.base, limits::tokens - tokenCount_, sources_, &comments);
    tokenCount_ += tokens.size() - 1;
    const Token& last = tokens[std::max<std::size_t>(tokens.size(), 2) - 2];
    if (tokenCount_ > limits::tokens) diagnostics_.exceed(last.range, "the number of tokens", limits::tokens);
    if (last.kind == TokenKind::OpenComment) diagnostics_.report<Diag::UnterminatedComment>(last.range);

    const std::size_t parent = files_.empty() ? 0 : files_.back().inclusion;
    files_.push_back({result_.inclusions.size(), tokens.data(), groups_.size()});
    return result_.inclusions.emplace_back(
        Inclusion{&file, std::move(contents.identity), std::move(tokens), parent, false, std::move(comments)});
  }

  void leave() {
    for (; groups_.size() > files_.back().outerGroups; groups_.pop_back()) {
      const Token& name = groups_.back().opener[1];
      diagnostics_.report<Diag::UnmatchedDirective>(name.range, name.text, "has no '#endif'");
    }
    files_.pop_back();
  }

  void directive(Tokens line) {
    const std::string_view name = line[1].text;
    if (name == "if" || name == "ifdef" || name == "ifndef") return beginGroup(line);
    if (name == "elif" || name == "else" || name == "endif") return continueGroup(line);
    if (!isActive()) return;
    if (name == "include") return include(line);
    if (name == "line" || line[1].kind == TokenKind::Number) return renumber(line);
    if (name == "error" || name == "warning") return userMessage(line);
    if (name == "define") {
      if (hasMacroName(line)) macros_.define(line.subspan(2));
    } else if (name == "undef") {
      if (hasMacroName(line)) macros_.undefine(line[2].text);
      expectEnd(line, 3);
    } else if (name == "pragma") {
      if (line.size() > 2 && line[2].is("pack")) pack(line.subspan(3));
      if (line.size() > 2 && line[2].is("once")) onceOnly_.insert(result_.inclusions[files_.back().inclusion].identity);
    } else if (name != "ident" && name != "include_next" && name != "import") {
      diagnostics_.report<Diag::UnknownDirective>(line[1].range, name);
    }
  }

  /// `()`, `(n)`, `(push)`, `(push, n)` or `(pop)`.
  void pack(Tokens arguments) {
    hasSeenPack_ = true;
    if (arguments.size() == 2) packings_.back() = 0;
    for (const Token& token : arguments) {
      if (token.is("push")) packings_.push_back(packings_.back());
      if (token.is("pop") && packings_.size() > 1) packings_.pop_back();
      if (token.kind == TokenKind::Number) packings_.back() = readLiteral(token.text).integer;
    }
  }

  bool hasMacroName(Tokens line) {
    if (line.size() > 2 && line[2].isIdentifier()) return true;
    diagnostics_.report<Diag::MalformedDirective>(line[line.size() > 2 ? 2 : 1].range, "a macro's name", line[1].text);
    return false;
  }

  void expectEnd(Tokens line, std::size_t length) {
    if (line.size() > length)
      diagnostics_.report<Diag::ExtraTokens>(join(line[length].range, line.back().range), line[1].text);
  }

  void test(Group& group, Tokens line) {
    Condition condition;
    if (line[1].is("if") || line[1].is("elif")) {
      condition = evaluateCondition(line, macros_, hasUnreadHeaders_, diagnostics_);
    } else if (hasMacroName(line)) {
      const bool isDefined = macros_.isDefined(line[2].text);
      condition = {isDefined == line[1].is("ifdef"), !isDefined && line[2].text.starts_with('_')};
      expectEnd(line, 3);
    }
    group.isActive = group.isDone = condition.holds;
    group.dependsOnHost |= condition.dependsOnHost;
  }

  void beginGroup(Tokens line) {
    Group group{.opener = line, .isDone = true};
    if (isActive()) test(group, line);
    groups_.push_back(group);
  }

  void continueGroup(Tokens line) {
    const Token& name = line[1];
    const bool isStray = groups_.size() == files_.back().outerGroups;
    if (isStray || (groups_.back().hasElse && !name.is("endif"))) {
      diagnostics_.report<Diag::UnmatchedDirective>(name.range, name.text,
                                                    isStray ? "has no '#if'" : "follows '#else'");
      return;
    }
    if (!name.is("elif")) expectEnd(line, 2);
    if (name.is("endif")) return groups_.pop_back();
    Group& group = groups_.back();
    group.hasElse = name.is("else");
    group.isActive = !group.isDone;
    if (group.isActive && !group.hasElse) test(group, line);
  }

  void userMessage(Tokens line) {
    // The C++ compiler sees the directive too, and it alone knows which way such a condition goes.
    if (!groups_.empty() && groups_.back().dependsOnHost) return;
    const Range range = join(line[0].range, line.back().range);
    if (line[1].is("error")) {
      diagnostics_.report<Diag::UserError>(range, spell(line.subspan(2)));
    } else {
      diagnostics_.report<Diag::UserWarning>(range, spell(line.subspan(2)));
    }
  }

  void renumber(Tokens line) {
    const Tokens operands = line.subspan(line[1].is("line") ? 2 : 1);
    const std::vector<Token> tokens = operands.empty() ? std::vector<Token>() : macros_.expand(operands);
    std::uint32_t number = 0;
    if (tokens.empty() || llvm::StringRef(tokens[0].text).getAsInteger(10, number) ||
        (tokens.size() > 1 && tokens[1].kind != TokenKind::String)) {
      diagnostics_.report<Diag::MalformedDirective>(line.back().range, "a line number and perhaps a file name", "line");
      return;
    }
    const Location where = line.back().range.begin;
    sources_.renumber(where, number,
                      tokens.size() > 1 ? unescape(tokens[1].text) : std::string(sources_.position(where).file));
  }

  void include(Tokens line) {
    const Range range = join(line[0].range, line.back().range);
    const Tokens operand = line.subspan(2);
    const bool isComputed = !operand.empty() && operand[0].isIdentifier();
    const std::string spelling = isComputed ? spell(macros_.expand(operand)) : spell(operand);
    const bool isQuoted = spelling.starts_with('"');
    const std::size_t end = spelling.find(isQuoted ? '"' : '>', 1);
    if ((!isQuoted && !spelling.starts_with('<')) || end == std::string::npos) {
      // A macro that only the C++ compiler has can name a host header.
      if (!isComputed) diagnostics_.report<Diag::MalformedDirective>(range, "\"file\" or <file>", "include");
      return;
    }
    if (files_.size() > limits::includeDepth) diagnostics_.exceed(range, "the depth of includes", limits::includeDepth);
    if (++includeCount_ > limits::includes) diagnostics_.exceed(range, "the number of includes", limits::includes);

    Include& include = result_.includes.emplace_back(Include{range, spelling.substr(1, end - 1), isQuoted});
    std::optional<Header> header = findHeader(include);
    hasUnreadHeaders_ |= !header;
    if (!header) return;
    include.path = header->path;
    include.identity = header->contents.identity;
    include.isRead = !onceOnly_.contains(include.identity);
    if (!include.isRead) return;
    Inclusion& inclusion = enter(header->path, std::move(header->contents), range);
    inclusion.isBesideParent = header->isBesideParent;
    inclusion.isLibrary = header->isLibrary;
  }

  /// The first file of exactly that name, or else the first in another letter case.
  std::optional<Header> findHeader(const Include& include) const {
    namespace path = llvm::sys::path;
    const std::string name = path::convert_to_slash(include.name, path::Style::windows);
    if (const auto text = libraryHeader(name)) return Header{name, {std::string(*text), name}, false, true};
    std::vector<std::string> folders = options_.includeFolders;
    if (include.isQuoted)
      folders.insert(folders.begin(), path::parent_path(sources_.fileOf(include.directive.begin).name).str());

    std::optional<Header> inOtherCase;
    for (const std::string& folder : folders) {
      const std::string candidate =
          folder.empty() || path::is_absolute(name) ? name : fmt::format("{}/{}", folder, name);
      std::optional<FileContents> contents = options_.readFile ? options_.readFile(candidate) : std::nullopt;
      if (!contents) continue;
      const bool isBesideParent = include.isQuoted && &folder == folders.data();
      if (contents->actualPath.empty()) return Header{candidate, std::move(*contents), isBesideParent};
      // <math.h> does not mean the program's own Math.h.
      if (!inOtherCase && wellKnownHeader(name) != name)
        inOtherCase = Header{contents->actualPath, *contents, isBesideParent};
    }
    return inOtherCase;
  }

  const PreprocessorOptions& options_;
  SourceManager& sources_;
  Diagnostics& diagnostics_;
  Macros macros_;
  Preprocessed result_;
  std::vector<OpenFile> files_;
  std::vector<Group> groups_;
  std::unordered_set<std::string> onceOnly_;
  std::size_t bytes_ = 0, tokenCount_ = 0, includeCount_ = 0;
  bool hasUnreadHeaders_ = false;
  bool hasSeenPack_ = false;
  std::vector<std::uint8_t> packings_{0};
};

}  // namespace

Preprocessed preprocess(const std::string& path, FileContents contents, const PreprocessorOptions& options,
                        SourceManager& sources, Diagnostics& diagnostics) {
  return Preprocessor(options, sources, diagnostics).run(path, std::move(contents));
}

}  // namespace brcc::syntax
