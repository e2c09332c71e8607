// The files under tests/files. Each holds an input and then, as comments, what it must give; see docs/internals/ir.md.
#include <gtest/gtest.h>

#include <set>
#include <sstream>

#include "core/ir/printer.h"
#include "core/ir/reader.h"
#include "core/ir/verifier.h"
#include "core/opt/passes.h"
#include "files/runtime_passes.h"
#include "harness/compiler.h"
#include "harness/expected.h"
#include "runtime/lift/pass_table.h"

namespace brcc {
namespace {

namespace fs = std::filesystem;

/// The rest of the line that starts with `label`.
std::string setting(const std::string& input, const std::string& label) {
  const std::size_t found = ('\n' + input).find('\n' + label);
  const std::size_t start = found + label.size();
  return found == std::string::npos ? "" : input.substr(start, input.find('\n', start) - start);
}

std::string compileBrook(const std::string& input) {
  const auto result = harness::compile(input, setting(input, "// flags:"));
  return harness::messagesOf(*result) + result->listing;
}

std::string runPasses(const std::string& input) try {
  ir::Function function = ir::read(input);
  std::istringstream names(setting(input, "; passes:"));
  for (std::string name; names >> name;) {
    const auto* pass = std::ranges::find(opt::passTable, name, &opt::Pass::name);
    if (pass == opt::passTable.end()) throw std::runtime_error("no pass is called " + name);
    pass->run(function);
    ir::requireValid(function, name);
  }
  return ir::print(function);
} catch (const std::invalid_argument& error) {
  return fmt::format("error: {}\n", error.what());
}

std::string runRuntimePass(const std::string& input) {
  test::LaunchSize size;
  if (const std::string sizes = setting(input, "; launch: "); !sizes.empty())
    std::istringstream(sizes) >> size.width >> size.height;
  return test::beforeAndAfter(setting(input, "; pass: "), input, size);
}

std::string commentedOut(const std::string& text, const std::string& mark) {
  std::istringstream lines(text.substr(0, text.find_last_not_of('\n') + 1));
  std::string comments;
  for (std::string line; std::getline(lines, line);)
    comments += fmt::format("{}{}{}\n", mark, line.empty() ? "" : " ", line);
  return comments;
}

std::set<fs::path> testFiles() {
  std::set<fs::path> files;
  for (const fs::directory_entry& folder : fs::directory_iterator(inSourceTree("tests/files")))
    if (folder.is_directory()) files.insert(fs::directory_iterator(folder), {});
  return files;
}

class File : public testing::TestWithParam<fs::path> {};

TEST_P(File, GivesWhatItExpects) {
  const fs::path& file = GetParam();
  const fs::path kind = file.extension();
  const std::string mark = kind == ".br" ? "//" : ";";
  const std::string divider = fmt::format("\n{} ---- expected\n", mark);
  const std::string contents = contentsOf(file);
  const std::string input = contents.substr(0, contents.find(divider));
  const std::string output = kind == ".br"   ? compileBrook(input)
                             : kind == ".ir" ? runPasses(input)
                                             : runRuntimePass(input);
  // So that an update cannot turn a test of success into one of failure unnoticed.
  EXPECT_EQ(output.find("error: ") != std::string::npos, file.stem().string().starts_with("fail_")) << output;
  expectContents(file, input + divider + commentedOut(output, mark));
}

INSTANTIATE_TEST_SUITE_P(Files, File, testing::ValuesIn(testFiles()), [](const auto& test) {
  return test.param.parent_path().filename().string() + '_' + test.param.stem().string();
});

TEST(Files, EachPassHasOne) {
  std::set<std::string> tested;
  for (const fs::path& file : testFiles())
    tested.insert(setting(contentsOf(file), file.extension() == ".il" ? "; pass: " : "; passes: "));
  for (const std::string_view pass : lift::passTable) EXPECT_TRUE(tested.contains(std::string(pass))) << pass;
  for (const opt::Pass& pass : opt::passTable) EXPECT_TRUE(tested.contains(std::string(pass.name))) << pass.name;
}

}  // namespace
}  // namespace brcc
