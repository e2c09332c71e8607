#include "harness/expected.h"

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

namespace brcc {

namespace fs = std::filesystem;

fs::path inSourceTree(const fs::path& path) { return BRCC_SOURCE_TREE / path; }

std::string contentsOf(const fs::path& file) { return (std::stringstream() << std::ifstream(file).rdbuf()).str(); }

void expectContents(const fs::path& file, const std::string& text) {
  if (std::getenv("BRCC_UPDATE_EXPECTED") != nullptr && contentsOf(file) != text) std::ofstream(file) << text;
  EXPECT_EQ(contentsOf(file), text) << "If the change is right, build the target update_expected.";
}

}  // namespace brcc
