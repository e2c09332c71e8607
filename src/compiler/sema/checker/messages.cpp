// `printf` and `assert`.
#include <llvm/ADT/StringExtras.h>

#include "compiler/sema/checker/checker.h"
#include "compiler/syntax/literal.h"

namespace brcc::sema {
namespace {

using signature::FormatPiece;

/// As in C, a string ends at its first NUL.
std::string textOf(const syntax::Expr& string) {
  std::string text = syntax::unescape(string.word.text);
  for (const syntax::Expr* more : string.operands) text += syntax::unescape(more->word.text);
  return text.substr(0, text.find('\0'));
}

std::string asFormat(std::string_view text) {
  std::string format;
  for (const char c : text) format.append(c == '%' ? 2 : 1, c);
  return format;
}

/// Empty if kernels have the conversion.
std::string_view faultOf(const FormatPiece& piece) {
  if (piece.conversion == 0) return "is unfinished";
  if (piece.conversion == '*' || piece.conversion == '$') return "must give its own width and precision, in order";
  const llvm::StringRef length = piece.length;
  const bool hasLength = piece.isReal() ? length == "l"
                         : piece.isInteger() && piece.conversion != 'c'
                             ? llvm::is_contained({"hh", "h", "l", "ll", "j", "z"}, length)
                             : false;
  const bool isKnown = piece.isInteger() || piece.isReal() || piece.conversion == 's' || piece.spell("") == "%%";
  if (!isKnown || (!length.empty() && !hasLength)) return "is no conversion that kernels have";
  constexpr std::size_t mostDigits = 3;
  const auto [width, precision] = llvm::StringRef(piece.options).ltrim("-+ #0").split('.');
  return std::max(width.size(), precision.size()) > mostDigits ? "has a width or precision above 999" : "";
}

std::string padded(std::string text, const FormatPiece& piece) {
  const auto [start, precision] = llvm::StringRef(piece.options).split('.');
  std::size_t width = 0, longest = piece.options.find('.') != std::string_view::npos ? 0 : text.size();
  llvm::to_integer(start.ltrim("-+ #0"), width, 10);
  llvm::to_integer(precision, longest, 10);
  text.resize(std::min(text.size(), longest));
  return start.contains('-') ? fmt::format("{:<{}}", text, width) : fmt::format("{:>{}}", text, width);
}

}  // namespace

Expr* Checker::print(const syntax::Expr& source) {
  if (source.operands.empty() || source.operands[0]->kind != syntax::ExprKind::String) {
    report<Diag::NotConstant>(source.range, "the format of printf", "string");
    return error(source.range);
  }
  if (source.operands.size() > 1 + signature::log::mostArguments)
    diagnostics_->exceed(source.range, "the number of values in this printf", signature::log::mostArguments);
  const std::string given = textOf(*source.operands[0]);
  Expr call{.kind = ExprKind::Print, .range = source.range, .type = Type::none()};
  std::string format;
  std::size_t arity = 1;
  for (const FormatPiece& piece : signature::parseFormat(given)) {
    format += piece.text;
    if (piece.isLast) break;
    if (const std::string_view fault = faultOf(piece); !fault.empty()) {
      report<Diag::InvalidFormat>(source.operands[0]->range, piece.spell(piece.length), fault);
      return error(source.range);
    }
    if (piece.conversion == '%') {
      format += "%%";
    } else if (arity++ < source.operands.size()) {
      format += printedArgument(piece, *source.operands[arity - 1], call);
    }
  }
  if (arity == source.operands.size()) return withMessage(std::move(call), std::move(format));
  report<Diag::ArgumentCount>(source.range, "printf with this format", arity, source.operands.size());
  return error(source.range);
}

std::string Checker::printedArgument(const FormatPiece& piece, const syntax::Expr& argument, Expr& call) {
  if (piece.conversion == 's' && argument.kind == syntax::ExprKind::String)
    return asFormat(padded(textOf(argument), piece));
  Expr* printed = value(argument);
  const Type type = printed->type;
  if (type.isError()) return {};

  const bool wantsLong = piece.length.starts_with('l') || piece.length == "j";
  const bool fits = piece.isReal() ? isReal(type.scalar)
                                   : piece.isInteger() && type.isInteger() &&
                                         (isLong(type.scalar) == wantsLong || piece.length == "z");
  if (!type.isScalar() || !fits) {
    const std::string_view wanted = piece.isReal()       ? "a float or a double"
                                    : !piece.isInteger() ? "a string literal"
                                    : wantsLong          ? "a 64-bit integer"
                                                         : "an integer of up to 32 bits";
    report<Diag::InvalidArgument>(argument.range, piece.spell(piece.length), wanted, spell(type));
    return {};
  }
  call.operands.push_back(convertScalar(printed, promoted(type.scalar)));
  if (bitsOf(type.scalar) == 64) return piece.spell(piece.isReal() ? "l" : "ll");
  return piece.spell(piece.length.starts_with('h') ? piece.length : "");
}

Expr* Checker::assertion(const syntax::Expr& source) {
  if (source.operands.size() != 1) {
    report<Diag::ArgumentCount>(source.range, "assert", 1, source.operands.size());
    return error(source.range);
  }
  Expr expr{.kind = ExprKind::Construct, .range = source.range, .type = Type::none()};
  if (outline_.source().definesNdebug) {
    expr.operands = {constant(0, Scalar::Int, source.range)};
    return make(std::move(expr));
  }
  // In `assert(x > 0 && "why")`, the string is only there to be seen.
  const syntax::Expr* test = source.operands[0];
  if (test->kind == syntax::ExprKind::Binary && test->word.text == "&&" &&
      test->operands[1]->kind == syntax::ExprKind::String)
    test = test->operands[0];
  expr.kind = ExprKind::Assert;
  expr.operands = {condition(*test)};

  const SourceManager& sources = outline_.sources();
  const Range written = sources.inFile(source.range);
  const Position position = sources.position(written.begin);
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(sources.fileOf(written.begin).slice(written), words);
  return withMessage(std::move(expr),
                     fmt::format("{}:{}: {} failed", position.file, position.line, llvm::join(words, " ")));
}

Expr* Checker::withMessage(Expr expr, std::string text) {
  expr.index = messageCount_++;
  if (context_->function != nullptr)
    context_->function->messages[expr.index] = {std::move(text), expr.kind == ExprKind::Assert};
  return make(std::move(expr));
}

}  // namespace brcc::sema
