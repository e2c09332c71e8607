// What the check engine says of mistakes in Brook+ source, in each form of shader.
#include <gmock/gmock.h>

#include "harness/runner.h"

namespace brcc::execution {
namespace {

using harness::Data;
using testing::HasSubstr;
using testing::Not;

Data floats(std::vector<unsigned> shape) { return Data::of(std::vector<float>(signature::countOf(shape), 1), shape); }

/// The engine reports on each line once, so each run gets a file name of its own.
std::string reportsOn(const std::string& source, std::vector<Data> arguments,
                      harness::Technique technique = harness::Technique::RuntimesChoice) {
  static int runs = 0;
  const auto compilation = harness::compile(fmt::format("#line 1 \"run{}.br\"\n{}", ++runs, source), "-w0");
  if (!compilation->succeeded()) return harness::messagesOf(*compilation);
  testing::internal::CaptureStderr();
  harness::run(compilation->kernels.back(), arguments, {"check", technique});
  return testing::internal::GetCapturedStderr();
}

TEST(Reports, AReadRacesWithAStoreInEitherOrder) {
  const auto shift = [](std::string_view index) {
    return fmt::format("kernel void k(out float u[]) {{ int i = instance().x; if (i > 0 && i < 7) u[i] = u[{}] + 1; }}",
                       index);
  };
  EXPECT_THAT(reportsOn(shift("i - 1"), {floats({8})}),
              HasSubstr("race on a scatter: reads u[1], which thread (1, 0)"));
  EXPECT_THAT(reportsOn(shift("i + 1"), {floats({8})}), HasSubstr("stores to u[2], which thread (1, 0) reads"));
  EXPECT_EQ(reportsOn(shift("i"), {floats({8})}), "");
  EXPECT_EQ(reportsOn(shift("0"), {floats({8})}), "");
  EXPECT_THAT(reportsOn("kernel void k(out float a[][], out float b[][]) { int2 p = instance().xy; a[p.y][p.x] = 2;"
                        " b[p.y][p.x] = b[2][1] + 1; }",
                        {floats({3, 4}), floats({3, 4})}),
              HasSubstr("b[2][1], which"));
}

TEST(Reports, AnUnsetElementIsNamedWhereItIsUsed) {
  const auto reading = [](std::string_view rest) {
    return reportsOn(fmt::format("typedef struct {{ float a[4]; }} Box;\nfloat first(Box b) {{ return b.a[0]; }}\n"
                                 "kernel void k(int n<>, out float o<>) {{ float s[2][4]; Box box;\n"
                                 "for (int i = 0; i < n; i++) s[1][i] = box.a[i] = 1;\n{} }}",
                                 rest),
                     {Data::of(std::vector{4, 2}), floats({2})});
  };
  EXPECT_THAT(reading("o = s[1][3];"),
              HasSubstr(".br:5: warning: thread (1, 0): reads s[1][3], which is uninitialised"));
  EXPECT_THAT(reading("o = box.a[n / 2 + 1] * 2;"), HasSubstr("reads an array in box, which is uninitialised"));
  EXPECT_THAT(reading("o = s[1][n + 9];"), HasSubstr("out of range at s[4][1]"));
  EXPECT_EQ(reading("o = n > 3 ? s[1][3] : s[1][1];"), "");
  EXPECT_EQ(reading("Box copy = box; o = first(copy) + copy.a[n - 1];"), "");
}

TEST(Reports, AWildIndexIsNotHiddenByABorder) {
  for (const auto technique : {harness::Technique::RuntimesChoice, harness::Technique::Translated}) {
    const std::string reports = reportsOn(
        "kernel void k(float u[], float table[], float few[3], int j<>, out float o<>) {"
        " o = u[instance().x - 1] + table[j] + u[j / 2] + few[j]; }",
        {floats({4}), floats({9}), floats({3}), Data::of(std::vector{0, -1, 99999, 0}), floats({4})}, technique);
    EXPECT_THAT(reports, HasSubstr("thread (2, 0): the gather at table[99999] is outside its stream of size [9]"));
    EXPECT_THAT(reports, HasSubstr("the gather at u[49999] is"));
    EXPECT_THAT(reports, HasSubstr("the gather at few[99999] is"));
  }
}

TEST(Reports, ASwapIsAdvisedOnlyIfItFitsEveryAccess) {
  const auto reading = [](std::string_view element) {
    return reportsOn(
        fmt::format("kernel void k(float g[][], out float o<>) {{ int2 p = instance().xy; o = {}; }}", element),
        {floats({32, 4}), floats({32, 4})});
  };
  EXPECT_THAT(reading("g[p.x][p.y]"), HasSubstr("swapping"));
  EXPECT_THAT(reading("g[p.y + 1][p.x]"), testing::AllOf(HasSubstr("clamped"), Not(HasSubstr("swapping"))));
}

TEST(Reports, SharedArraysAreNamed) {
  const auto inGroup = [](std::string_view body) {
    return reportsOn(
        fmt::format("Attribute[GroupSize(4)] kernel void k(out float o[]) {{ int t = instanceInGroup().x; {} }}", body),
        {floats({4})});
  };
  EXPECT_THAT(inGroup("shared float a[4], b[8]; a[t] = 1; b[2 * t + 1] = 2; syncGroup(); o[t] = a[t] + b[6];"),
              HasSubstr("uninitialised, at b[6]"));
  EXPECT_THAT(inGroup("shared float a[4]; shared float2 b[2][4]; a[t] = 1; b[1][t] = 2; o[t] = a[t] + b[1][0].y;"),
              HasSubstr("race on shared memory: reads b[1][0], which thread 0 of group 0 writes"));
  EXPECT_THAT(inGroup("shared float a[8]; a[2 * t] = a[2 * t + 1] = 1; syncGroup(); o[t] = a[t + 11];"),
              HasSubstr("out of range at a[11]"));
}

}  // namespace
}  // namespace brcc::execution
