// Distributions ship fmt only as a shared library, which brcc cannot use and the runtime should not need. Its
// header-only mode would take several seconds more for every file, so this one file compiles the functions that
// `fmt::format` and `fmt::print` call. The linker says so if other code needs more, as <fmt/ranges.h> does.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

#include <cstdio>
#include <string>

namespace {

[[gnu::used]] std::string (*const toString)(fmt::string_view, fmt::format_args) = fmt::vformat;
[[gnu::used]] void (*const toStandardOutput)(fmt::string_view, fmt::format_args) = fmt::vprint;
[[gnu::used]] void (*const toFile)(std::FILE*, fmt::string_view, fmt::format_args) = fmt::vprint;
#if FMT_VERSION >= 110000
[[gnu::used]] void (*const toFileAtOnce)(std::FILE*, fmt::string_view, fmt::format_args) = fmt::vprint_buffered;
#endif

}  // namespace
