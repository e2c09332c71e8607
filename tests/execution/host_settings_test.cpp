// The locale and the floating-point mode of the program that compiles and calls a kernel change nothing.
#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>

#include <bit>
#include <cfenv>
#include <clocale>
#include <filesystem>
#include <fstream>

#include "execution/forms.h"

#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

namespace brcc::execution {
namespace {

/// Makes a locale with a decimal comma, so that none need be installed.
bool useDecimalComma() {
  llvm::SmallString<128> made;
  if (llvm::sys::fs::createUniqueDirectory("brcc-locale", made)) return false;
  const std::string folder(made);
  std::ofstream(folder + "/numbers")
      << "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n";
  std::ofstream(folder + "/letters")
      << "<code_set_name> ASCII\n<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n";
  // It complains of the categories that are left out.
  std::ignore =
      std::system(fmt::format("localedef -c -i {0}/numbers -f {0}/letters {0}/comma 2>/dev/null", folder).c_str());
  setenv("LOCPATH", folder.c_str(), 1);
  const bool isSet = std::setlocale(LC_NUMERIC, "comma") != nullptr;
  unsetenv("LOCPATH");
  std::filesystem::remove_all(folder);
  return isSet;
}

class HostSettings : public testing::Test {
  void TearDown() override {
    std::fesetenv(FE_DFL_ENV);
    std::setlocale(LC_NUMERIC, "C");
  }
};

TEST_F(HostSettings, ADecimalCommaChangesNoLiteralAndNothingThatIsPrinted) {
  ASSERT_TRUE(useDecimalComma());
  ASSERT_STREQ(std::localeconv()->decimal_point, ",");
  std::string printed;
  {
    const harness::CapturedOutput output;
    runEachForm(R"(kernel void k(float a<>, out float o<>) { o = a * 0.5f + 1.25e1f; printf("%.2f;", o); })",
                {Data::of(std::vector{3.0F}), Data::of(std::vector{0.0F})}, [](const std::vector<Data>&) {});
    printed = output.text();
  }
  EXPECT_EQ(printed.substr(0, 6), "14.00;");
}

TEST_F(HostSettings, RoundingAndFlushingChangeNoResult) {
  std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
  const std::vector<std::uint32_t> one{std::bit_cast<std::uint32_t>(1.0F)};
  // A literal, a constant that the compiler folds, one that only an engine can, and plain arithmetic.
  runEachForm(
      "kernel void k(float a<>, out float4 o<>) {"
      "  float third = 25; third = 1 / third; o = float4(0.7f, third, a * (0x1p-140f * 4), a + 0x1p-30f); }",
      {Data::of(one), Data::of(std::vector<std::uint32_t>(4), {1})}, [](const std::vector<Data>& results) {
        EXPECT_EQ(results[1].as<std::uint32_t>(),
                  (std::vector<std::uint32_t>{0x3F333333, 0x3D23D70A, 0x800, 0x3F800000}));
      });
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
}

}  // namespace
}  // namespace brcc::execution
