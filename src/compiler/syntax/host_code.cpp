#include "compiler/syntax/host_code.h"

#include <algorithm>

#include "compiler/syntax/host_names.h"
#include "core/support/quote.h"

namespace brcc::syntax {
namespace {

Tokens tokensIn(const Inclusion& inclusion, Range range) {
  const auto begin = [](const Token& token) { return token.range.begin; };
  return {std::ranges::lower_bound(inclusion.tokens, range.begin, {}, begin),
          std::ranges::lower_bound(inclusion.tokens, range.end, {}, begin)};
}

std::string lineBreaksOf(std::string_view text, std::string_view lineBreak = "\n") {
  std::string breaks;
  for (const char c : text) {
    if (c == '\n') breaks += lineBreak;
  }
  return breaks;
}

/// The text, such that the C++ compiler ends each `//` comment where brcc did.
std::string textOf(const Inclusion& inclusion, Range range) {
  const std::vector<BackslashComment>& comments = inclusion.backslashComments;
  const auto begin = [](const BackslashComment& comment) { return comment.range.begin; };
  std::string text;
  for (auto comment = std::ranges::lower_bound(comments, range.begin, {}, begin);
       comment != comments.end() && comment->range.end <= range.end; ++comment) {
    text += inclusion.file->slice({range.begin, comment->continuesMacro ? comment->range.begin : comment->range.end});
    text += comment->continuesMacro ? "\\" : " //";
    range.begin = comment->range.end;
  }
  return text += inclusion.file->slice(range);
}

}  // namespace

HostCode::HostCode(const Outline& outline, Dialect dialect, const SourceManager& sources, Diagnostics& diagnostics)
    : outline_(outline), inclusions_(outline.source().inclusions), sources_(sources), isInlined_(inclusions_.size()) {
  isInlined_[0] = true;
  for (const std::span<const Item> items : {outline.items(), outline.templates()}) {
    for (const Item& item : items)
      if (item.kind == ItemKind::Kernel || item.isLibrary) remove(item, true);
  }
  for (const Include& include : outline.source().includes) {
    if (include.isForeign) markInlined(inclusionOf(include.directive.begin));
    const auto kernel = removed_.upper_bound(include.directive.begin);
    if (include.isMissing() && kernel != removed_.begin() && include.directive.begin < std::prev(kernel)->second) {
      diagnostics.report<Diag::IncludeNotFound>(include.directive, include.name);
    }
  }
  for (std::size_t i = 0; i < inclusions_.size(); ++i) {
    const std::size_t edits = streams_.edits.size();
    for (const Tokens code : keptParts(inclusions_[i])) findHostStreams(code, outline, dialect, diagnostics, streams_);
    if (streams_.edits.size() != edits) markInlined(i);
  }
}

std::size_t HostCode::inclusionOf(Location location) const {
  const auto base = [](const Inclusion& inclusion) { return inclusion.file->base; };
  return std::ranges::lower_bound(inclusions_, sources_.fileOf(location).base, {}, base) - inclusions_.begin();
}

Range HostCode::rangeOf(const Item& item) const {
  Range range = sources_.inFile(item.range());
  // Its first words may be a macro's arguments.
  const auto made =
      std::ranges::find_if(item.tokens, [](const Token& token) { return SourceManager::isInMacro(token.range.begin); });
  if (made != item.tokens.end()) range.begin = std::min(range.begin, sources_.inFile(made->range).begin);
  return range;
}

void HostCode::markInlined(std::size_t inclusion) {
  if (isInlined_[inclusion]) return;
  isInlined_[inclusion] = true;
  markInlined(inclusions_[inclusion].parent);
  // What it found beside itself could no longer be found from the stub.
  for (std::size_t i = inclusion + 1; i < inclusions_.size() && inclusions_[i].parent >= inclusion; ++i) {
    if (inclusions_[i].parent == inclusion && inclusions_[i].isBesideParent) markInlined(i);
  }
}

void HostCode::remove(const Item& item, bool isBrook) {
  Range range = rangeOf(item);
  const std::size_t inclusion = inclusionOf(range.begin);
  const Range file = inclusions_[inclusion].file->whole();
  if (range.end < range.begin || range.end > file.end) range.end = file.end;
  if (isBrook) markInlined(inclusion);
  removed_[range.begin] = std::max(removed_[range.begin], range.end);
}

void HostCode::removeIfUnused(std::span<const Helper> helpers) {
  if (helpers.empty()) return;
  const std::map<Location, Location> kernels = removed_;
  HostNames names;
  for (const Helper& helper : helpers) {
    remove(*helper.item, false);
    names.addHelper(*helper.item, helper.isBrook);
  }
  for (const Item& item : outline_.items()) {
    // Declaring a function is no use of it.
    if (item.kind == ItemKind::Function && !item.hasBody) remove(item, false);
  }
  for (const Inclusion& inclusion : inclusions_) {
    for (const Tokens code : keptParts(inclusion)) names.addCode(code);
  }
  removed_ = kernels;

  for (const Helper& helper : helpers) {
    const auto isUsed = [&](std::string_view name) { return names.isUsed(name); };
    if (helper.isSpareOverload || std::ranges::none_of(helper.item->names, isUsed))
      remove(*helper.item, helper.isBrook);
  }
}

std::vector<Tokens> HostCode::keptParts(const Inclusion& inclusion) const {
  std::vector<Tokens> parts;
  Range rest = inclusion.file->whole();
  for (auto gap = removed_.lower_bound(rest.begin); gap != removed_.end() && gap->first < rest.end; ++gap) {
    parts.push_back(tokensIn(inclusion, {rest.begin, std::max(rest.begin, gap->first)}));
    rest.begin = std::clamp(gap->second, rest.begin, rest.end);
  }
  parts.push_back(tokensIn(inclusion, rest));
  return parts;
}

Range HostCode::directiveBringing(std::size_t inclusion) const {
  while (!isInlined_[inclusions_[inclusion].parent]) inclusion = inclusions_[inclusion].parent;
  return inclusions_[inclusion].file->includedBy;
}

void HostCode::replace(const Item& kernel, std::string_view text) { replacements_[rangeOf(kernel).begin] += text; }

void HostCode::append(const Item& item, std::string lines) {
  const std::size_t inclusion = inclusionOf(item.range().begin);
  const Location end = (isInlined_[inclusion] ? rangeOf(item) : directiveBringing(inclusion)).end;
  additions_.push_back({{end, end}, std::move(lines)});
}

std::string HostCode::moveToHeader(const Item& item) {
  const std::size_t inclusion = inclusionOf(item.range().begin);
  if (isInlined_[inclusion]) {
    remove(item, false);
    return {};
  }
  const Range directive = directiveBringing(inclusion);
  removed_[directive.begin] = directive.end;
  const auto begin = [](const Include& include) { return include.directive.begin; };
  const std::string& respelling = std::ranges::find(outline_.source().includes, directive.begin, begin)->respelling;
  return respelling.empty() ? spell(tokensIn(inclusions_[inclusionOf(directive.begin)], directive)) : respelling;
}

/// The directives of removed text still apply to what follows it.
std::string HostCode::remainsOf(std::size_t inclusion, Range removed) const {
  const SourceFile& file = *inclusions_[inclusion].file;
  std::string text;
  for (const Token& token : tokensIn(inclusions_[inclusion], removed)) {
    if (!token.startsDirective() || (&token)[1].is("include") || (&token)[1].is("pragma")) continue;
    const Range directive = join(token.range, restOfLine(&token).back().range);
    text += lineBreaksOf(file.slice({removed.begin, directive.begin})) += textOf(inclusions_[inclusion], directive);
    removed.begin = std::min(directive.end, removed.end);
  }
  return text + lineBreaksOf(file.slice(removed));
}

void HostCode::write(std::size_t inclusion, bool withLineDirectives, std::string& output) const {
  if (inclusions_[inclusion].isLibrary) return;
  const SourceFile& file = *inclusions_[inclusion].file;
  const Range whole = file.whole();
  const auto lineDirective = [&](Location location) {
    const Position position = sources_.position(location);
    return withLineDirectives && position.line != 0 ? fmt::format("#line {} {}\n", position.line, quote(position.file))
                                                    : "";
  };
  const auto isHere = [&](Range range) { return range.begin >= whole.begin && range.begin < whole.end; };

  std::vector<Edit> edits;
  for (auto range = removed_.lower_bound(whole.begin); range != removed_.end() && range->first < whole.end; ++range) {
    const auto replacement = replacements_.find(range->first);
    const std::string start = replacement != replacements_.end() ? replacement->second : "";
    edits.push_back({{range->first, range->second}, start + remainsOf(inclusion, {range->first, range->second})});
  }
  for (const Edit& addition : additions_) {
    const Location where = addition.range.begin;
    if (where > whole.begin && where <= whole.end)
      edits.push_back({addition.range, '\n' + addition.replacement + lineDirective(where)});
  }
  for (const Edit& edit : streams_.edits) {
    if (isHere(edit.range))
      edits.push_back({edit.range, edit.replacement + lineBreaksOf(file.slice(edit.range), " \\\n")});
  }
  for (std::size_t i = inclusion + 1; i < inclusions_.size() && inclusions_[i].parent >= inclusion; ++i) {
    if (inclusions_[i].parent != inclusion || !isInlined_[i]) continue;
    Edit& edit = edits.emplace_back(Edit{inclusions_[i].file->includedBy, "\n"});
    write(i, withLineDirectives, edit.replacement);
    edit.replacement += lineDirective(edit.range.end);
  }
  for (const Include& include : outline_.source().includes) {
    if (!isHere(include.directive)) continue;
    if (!include.isRead && !include.isMissing()) {
      const auto first = std::ranges::find(inclusions_, include.identity, &Inclusion::identity);
      if (isInlined_[first - inclusions_.begin()]) edits.push_back({include.directive});
    }
    if (!include.respelling.empty()) edits.push_back({include.directive, include.respelling});
  }
  for (const Token& token : inclusions_[inclusion].tokens) {
    if (token.startsDirective() && (&token)[1].is("pragma") && (&token)[2].is("once") && inclusion != 0) {
      edits.push_back({join(token.range, (&token)[2].range)});
    }
  }
  // Of two edits of one text, the first counts. Additions go before them.
  std::ranges::stable_sort(
      edits, {}, [](const Edit& edit) { return std::pair(edit.range.begin, edit.range.end > edit.range.begin); });

  output += lineDirective(whole.begin);
  Location done = whole.begin + (file.text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  for (const Edit& edit : edits) {
    if (edit.range.begin < done) continue;
    output += textOf(inclusions_[inclusion], {done, edit.range.begin});
    output += edit.replacement;
    done = edit.range.end;
  }
  output += textOf(inclusions_[inclusion], {done, whole.end});
  if (output.ends_with('\x1A')) output.pop_back();
  if (!output.ends_with('\n')) output += '\n';
}

std::string HostCode::text(bool withLineDirectives) const {
  std::string output;
  write(0, withLineDirectives, output);
  return output;
}

}  // namespace brcc::syntax
