#include "compiler/syntax/words.h"

#include <algorithm>

namespace brcc::syntax {
namespace {

std::string_view withoutWidth(std::string_view word) {
  if (!word.empty() && word.back() >= '1' && word.back() <= '4') word.remove_suffix(1);
  return word;
}

template <std::size_t size>
bool isAmong(std::string_view word, const std::string_view (&words)[size]) {
  return std::ranges::find(words, word) != std::end(words);
}

}  // namespace

bool isBuiltinTypeWord(std::string_view word) {
  static constexpr std::string_view withWidths[] = {"float", "int",   "double", "uint", "char",
                                                    "uchar", "short", "ushort", "bool"};
  static constexpr std::string_view others[] = {"void", "unsigned", "signed", "long"};
  return (!word.ends_with('1') && isAmong(withoutWidth(word), withWidths)) || isAmong(word, others);
}

bool isReducedPrecisionType(std::string_view word) {
  static constexpr std::string_view families[] = {"half", "fixed", "shortfixed"};
  return isAmong(withoutWidth(word), families);
}

bool isCppKeyword(std::string_view word) {
  static constexpr std::string_view keywords[] = {"alignas",       "alignof",     "and",
                                                  "and_eq",        "asm",         "auto",
                                                  "bitand",        "bitor",       "bool",
                                                  "break",         "case",        "catch",
                                                  "char",          "class",       "compl",
                                                  "concept",       "const",       "const_cast",
                                                  "consteval",     "constexpr",   "constinit",
                                                  "continue",      "decltype",    "default",
                                                  "delete",        "do",          "double",
                                                  "dynamic_cast",  "else",        "enum",
                                                  "explicit",      "export",      "extern",
                                                  "false",         "float",       "for",
                                                  "friend",        "goto",        "if",
                                                  "inline",        "int",         "long",
                                                  "mutable",       "namespace",   "new",
                                                  "noexcept",      "not",         "not_eq",
                                                  "nullptr",       "operator",    "or",
                                                  "or_eq",         "private",     "protected",
                                                  "public",        "register",    "reinterpret_cast",
                                                  "requires",      "return",      "short",
                                                  "signed",        "sizeof",      "static",
                                                  "static_assert", "static_cast", "struct",
                                                  "switch",        "template",    "this",
                                                  "thread_local",  "throw",       "true",
                                                  "try",           "typedef",     "typeid",
                                                  "typename",      "union",       "unsigned",
                                                  "using",         "virtual",     "void",
                                                  "volatile",      "wchar_t",     "while",
                                                  "xor",           "xor_eq"};
  return isAmong(word, keywords);
}

}  // namespace brcc::syntax
