// Files of the source tree whose contents a test makes. The target `update_expected` rewrites them.
#pragma once

#include <filesystem>
#include <string>

namespace brcc {

/// `path` starts at the root of the source tree.
std::filesystem::path inSourceTree(const std::filesystem::path& path);
std::string contentsOf(const std::filesystem::path& file);

/// Fails the test unless the file holds `text`; under BRCC_UPDATE_EXPECTED, writes it instead.
void expectContents(const std::filesystem::path& file, const std::string& text);

}  // namespace brcc
