#include "core/il/scanner.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace brcc::il {
namespace {

char toLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool isCapital(char c) { return toLower(c) != c; }
bool isLetter(char c) { return toLower(c) >= 'a' && toLower(c) <= 'z'; }
bool isDigit(char c) { return c >= '0' && c <= '9'; }

std::string_view prefixWhere(std::string_view text, auto holds) {
  return {text.begin(), std::ranges::find_if_not(text, holds)};
}

}  // namespace

Diagnostic locate(Severity severity, SyntaxError fault, std::string_view text, std::uint32_t line) {
  if (fault.position == 0) return {severity, line, 0, std::move(fault.message)};
  const std::string_view before = text.substr(0, fault.position - 1);
  const auto column = static_cast<std::uint32_t>(fault.position - (before.rfind('\n') + 1));
  return {severity, line + static_cast<std::uint32_t>(std::ranges::count(before, '\n')), column,
          std::move(fault.message)};
}

bool equalsIgnoringCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, toLower, toLower);
}

char Scanner::peek() const { return position_ < text_.size() ? toLower(text_[position_]) : '\0'; }

void Scanner::skipSpace() {
  for (; peek() == ' ' || (peek() >= '\t' && peek() <= '\r'); ++position_)
    if (peek() == '\f' || peek() == '\v') noteExtension("form feeds and vertical tabs");
}

bool Scanner::atEnd() {
  skipSpace();
  return position_ == text_.size();
}

bool Scanner::atLetter() const { return isLetter(peek()); }
bool Scanner::atDigit() const { return isDigit(peek()); }
bool Scanner::atCapital() const { return atLetter() && isCapital(text_[position_]); }

bool Scanner::atAnotherStatement() {
  if (peek() == 'm' && isDigit(text_[position_ - 1])) noteExtension("'m' right after a number");
  return !atEnd() && atLetter();
}

bool Scanner::startedInCapitals() const {
  Scanner start(text_);
  start.skipSpace();
  return std::ranges::any_of(start.takeLetters(), isCapital);
}

bool Scanner::startsWithWord(std::string_view word) const {
  const char next = word.size() < rest().size() ? rest()[word.size()] : '\0';
  return !isLetter(next) && !isDigit(next) && startsWith(word);
}

bool Scanner::accept(std::string_view word) {
  if (!startsWith(word)) return false;
  skip(word.size());
  return true;
}

bool Scanner::acceptKeyword(std::string_view word) {
  if (!startsWith(word)) return false;
  if (!rest().starts_with(word)) noteExtension(fmt::format("'{}' for '{}'", rest().substr(0, word.size()), word));
  skip(word.size());
  return true;
}

bool Scanner::acceptExtension(std::string_view word) {
  if (startsWith(word)) noteExtension(fmt::format("'{}' here", word));
  return accept(word);
}

std::optional<unsigned> Scanner::acceptOneOf(std::span<const std::string_view> words) {
  for (unsigned i = 0; i < words.size(); ++i)
    if (!words[i].empty() && accept(words[i])) return i;
  return std::nullopt;
}

bool Scanner::acceptPunctuation(char c) {
  skipSpace();
  return accept({&c, 1});
}

void Scanner::expectPunctuation(char c) {
  if (!acceptPunctuation(c)) failExpecting(fmt::format("'{}'", c));
}

std::string_view Scanner::peekWord() const {
  return prefixWhere(rest(), [](char c) { return isLetter(c) || isDigit(c) || c == '_'; });
}

std::string_view Scanner::takeLetters() {
  const std::string_view letters = prefixWhere(rest(), isLetter);
  skip(letters.size());
  return letters;
}

void Scanner::skipSpaceInBrackets() {
  const Scanner start = *this;
  skipSpace();
  if (position_ != start.position_) start.noteExtension("a space here");
}

unsigned Scanner::takeChoice(std::span<const std::string_view> words, std::string_view what) {
  skipSpaceInBrackets();
  const std::optional<unsigned> choice = acceptOneOf(words);
  if (!choice) failExpecting(what);
  skipSpaceInBrackets();
  expectPunctuation(')');
  return *choice;
}

std::uint32_t Scanner::takeDigits(int base) {
  const std::string_view digits = rest();
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error == std::errc::result_out_of_range) fail("this number does not fit in 32 bits");
  if (error != std::errc()) failExpecting("a number");
  skip(end - digits.data());
  return value;
}

std::uint32_t Scanner::takeUnsigned() {
  skipSpace();
  return takeDigits(acceptExtension("0x") ? 16 : 10);
}

std::uint32_t Scanner::takeArgument() {
  const std::uint32_t value = takeUnsigned();
  expectPunctuation(')');
  return value;
}

std::uint32_t Scanner::takeLiteral() {
  skipSpace();
  if (accept("0x")) return takeDigits(16);
  Scanner magnitude = *this;
  const bool isNegative = magnitude.accept("-");
  if (!isNegative) magnitude.acceptExtension("+");
  const std::size_t digits = prefixWhere(magnitude.rest(), isDigit).size();
  Scanner after = magnitude;
  after.skip(digits);
  const bool hasExponent = after.accept("e") && (after.atDigit() || after.peek() == '-' || after.peek() == '+');
  const std::string_view next = magnitude.rest().substr(digits, 1);
  if (digits == 0 || hasExponent || next == "." || equalsIgnoringCase(next, "f"))
    return std::bit_cast<std::uint32_t>(takeFloat());
  const std::uint32_t value = magnitude.takeUnsigned();
  if (isNegative && value > 1U << 31) fail("this number does not fit in 32 bits");
  *this = magnitude;
  return isNegative ? 0 - value : value;
}

/// AMD's assembler rounds to a double first.
float Scanner::takeFloat() {
  skipSpace();
  acceptExtension("+");
  const std::string_view digits = rest();
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc::result_out_of_range) fail("this number is outside the range of a double");
  if (error != std::errc()) failExpecting("a number");
  const std::string_view number = digits.substr(0, end - digits.data());
  const std::size_t point = number.find('.');
  const bool lacksFraction = point != std::string_view::npos && prefixWhere(number.substr(point + 1), isDigit).empty();
  if (lacksFraction || !std::isfinite(value)) noteExtension(fmt::format("the number '{}'", number));
  skip(number.size());
  accept("f");
  return static_cast<float>(value);
}

void Scanner::noteExtension(std::string_view what) const {
  if (syntax_ == Syntax::Amd) fail(fmt::format("AMD's assembler does not take {}", what));
}

void Scanner::fail(std::string message) const {
  throw SyntaxError{static_cast<std::uint32_t>(position_ + 1), std::move(message)};
}

void Scanner::failExpecting(std::string_view what) const {
  constexpr std::size_t longestQuote = 40;
  if (rest().empty()) fail(fmt::format("expected {}, found the end of the line", what));
  const auto byte = static_cast<unsigned char>(peek());
  if (byte < ' ' || byte > '~') fail(fmt::format("expected {}, found the byte 0x{:02X}", what, byte));
  const std::size_t length = std::clamp<std::size_t>(peekWord().size(), 1, longestQuote);
  fail(fmt::format("expected {}, found '{}'", what, rest().substr(0, length)));
}

}  // namespace brcc::il
