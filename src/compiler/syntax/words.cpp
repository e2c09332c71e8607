#include "compiler/syntax/words.h"

#include <llvm/ADT/StringRef.h>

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

constexpr std::string_view operatorWord = "operator";
constexpr std::string_view operatorNames[] = {
    "operator+", "operator-", "operator*",  "operator/",  "operator%",  "operator&",
    "operator|", "operator^", "operator~",  "operator!",  "operator<<", "operator>>",
    "operator<", "operator>", "operator<=", "operator>=", "operator==", "operator!="};

}  // namespace

std::string_view operatorName(std::string_view spelling) {
  const auto* found = std::ranges::find(operatorNames, spelling,
                                        [](std::string_view name) { return name.substr(operatorWord.size()); });
  return found != std::end(operatorNames) ? *found : std::string_view();
}

bool isOperatorName(std::string_view name) { return name.starts_with(operatorWord) && isAmong(name, operatorNames); }

bool isBuiltinTypeWord(std::string_view word) {
  static constexpr std::string_view withWidths[] = {"float", "int",   "double", "uint", "char",
                                                    "uchar", "short", "ushort", "bool"};
  static constexpr std::string_view others[] = {"void", "unsigned", "signed", "long"};
  return (!word.ends_with('1') && isAmong(withoutWidth(word), withWidths)) || isAmong(word, others);
}

bool isReducedPrecisionType(std::string_view word) {
  static constexpr std::string_view families[] = {"half", "fixed", "shortfixed"};
  return !word.ends_with('1') && isAmong(withoutWidth(word), families);
}

bool isExactWidthType(std::string_view word) {
  static constexpr std::string_view signedTypes[] = {"int8_t", "int16_t", "int32_t", "int64_t"};
  return isAmong(word.substr(word.starts_with('u')), signedTypes);
}

bool isLongVectorType(std::string_view word) {
  static constexpr std::string_view signedTypes[] = {"longlong2", "longlong3", "longlong4"};
  return isAmong(word.substr(word.starts_with('u')), signedTypes);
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
  static_assert(std::ranges::is_sorted(keywords));
  return std::ranges::binary_search(keywords, word);
}

bool isTakenInCpp(std::string_view word) {
  static constexpr std::string_view macros[] = {"linux", "unix",   "errno",  "NULL",    "EOF",  "NAN", "INFINITY",
                                                "stdin", "stdout", "stderr", "MaxRank", "M_PI", "M_E"};
  return isCppKeyword(word) || isAmong(word, macros);
}

std::string_view wellKnownHeader(std::string_view name) {
  static constexpr std::string_view headers[] = {"assert.h",
                                                 "ctype.h",
                                                 "errno.h",
                                                 "fcntl.h",
                                                 "float.h",
                                                 "limits.h",
                                                 "malloc.h",
                                                 "math.h",
                                                 "memory.h",
                                                 "signal.h",
                                                 "stdarg.h",
                                                 "stddef.h",
                                                 "stdint.h",
                                                 "stdio.h",
                                                 "stdlib.h",
                                                 "string.h",
                                                 "time.h",
                                                 "sys/stat.h",
                                                 "sys/time.h",
                                                 "sys/timeb.h",
                                                 "sys/types.h",
                                                 "GL/gl.h",
                                                 "GL/glu.h",
                                                 "GL/glut.h",
                                                 "GL/glew.h",
                                                 "CAL/cal.h",
                                                 "CAL/calcl.h",
                                                 "CAL/cal_ext.h",
                                                 "brook/brook.h",
                                                 "brook/brook.hpp",
                                                 "brook/brt.hpp",
                                                 "brook/Device.h",
                                                 "brook/Kernel.h",
                                                 "brook/KernelDesc.h",
                                                 "brook/KernelInterface.h",
                                                 "brook/Stream.h",
                                                 "brook/VectorDataType.h"};
  const auto* found =
      std::ranges::find_if(headers, [&](llvm::StringRef header) { return header.equals_insensitive(name); });
  return found != std::end(headers) ? *found : std::string_view();
}

}  // namespace brcc::syntax
