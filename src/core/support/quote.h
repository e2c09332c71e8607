#pragma once

#include <string>
#include <string_view>

namespace brcc {

/// A C string literal, in ASCII and free of trigraphs, that holds exactly these bytes.
std::string quote(std::string_view text);
void appendQuoted(std::string& output, std::string_view text);

}  // namespace brcc
